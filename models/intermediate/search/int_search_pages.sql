{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set searches = ref('int_search_searches') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(searches, 'searched_at', ahead=settings.session_gap),
    trainset._watch_search_log(ref('stg_search_impressions'), searches),
]) }}
{{- trainset._configure_planner() }}
{%- set ordering = 'order by searched_at, first_position, search_id' %}
{%- set by_query = 'partition by actor, query ' ~ ordering %}
{%- set by_sequence = 'partition by actor, query, sequence_number ' ~ ordering %}

with searches as (
    select * from {{ searches }}
    where {{ trainset.needs_repair('searched_at', back=(2 * settings.gap_seconds) ~ 's') }}
),

-- Each distinct query is tokenized once.
queries as (
    select
        query,
        nullif({{ trainset.normalize_text('query', for_search=true) }}, '') as normalized_query
    from searches
    group by query
),

-- The lowest and highest position of each logged search.
position_ranges as (
    select
        search_id,
        min(position) as first_position,
        max(position) as last_position
    from {{ ref('stg_search_impressions') }}
    where
        item_id is not null and position >= 0
        {%- if settings.incremental %}
            and search_id in (select searches.search_id from searches)
        {%- endif %}
    group by search_id
),

requests as (
    select
        searches.*,
        queries.normalized_query
    from searches
    left join queries on searches.query = queries.query
),

paginating_actors as (
    select distinct searches.actor
    from searches
    inner join position_ranges on searches.search_id = position_ranges.search_id
    where position_ranges.first_position > 1
),

-- Only the requests of users who paginate are sorted.
sortable as (
    select
        requests.search_id,
        requests.searched_at,
        requests.actor,
        requests.normalized_query as query,
        position_ranges.first_position,
        position_ranges.last_position
    from requests
    inner join paginating_actors on requests.actor = paginating_actors.actor
    inner join position_ranges on requests.search_id = position_ranges.search_id
    where not requests.is_bot
),

-- A request continues the user's previous one for the same query if all its positions are higher.
compared as (
    select
        *,
        case
            when
                first_position > lag(last_position) over ({{ by_query }})
                and {{ trainset.seconds_between('lag(searched_at) over (' ~ by_query ~ ')', 'searched_at') }}
                <= {{ settings.gap_seconds }}
                then 0
            else 1
        end as starts_sequence
    from sortable
),

-- Consecutive pages share a sequence_number.
sequences as (
    select
        *,
        sum(starts_sequence) over ({{ by_query }} rows between unbounded preceding and current row) as sequence_number
    from compared
),

-- The first page of each sequence gives it its id and time.
first_pages as (
    select
        search_id as page_id,
        first_value(search_id) over ({{ by_sequence }} rows between unbounded preceding and current row) as search_id,
        min(searched_at) over ({{ by_sequence }} rows between unbounded preceding and current row) as searched_at
    from sequences
)

select
    requests.search_id as page_id,
    requests.searched_at as shown_at,
    coalesce(first_pages.search_id, requests.search_id) as search_id,
    coalesce(first_pages.searched_at, requests.searched_at) as searched_at,
    requests.user_id,
    requests.normalized_query as query,
    {%- if 'query_category' in trainset.column_kinds(searches) %}
        requests.query_category,
    {%- endif %}
    requests.actor,
    requests.is_bot,
    requests.has_placeholder_user,
    requests.counted_at,
    requests.retracted_at
from requests
left join first_pages
    on
        requests.search_id = first_pages.page_id
        and {{ trainset.seconds_between('first_pages.searched_at', 'requests.searched_at') }}
        <= {{ settings.gap_seconds }}
{%- endif %}
