{{ config(
    enabled=trainset.input_is_set('trainset_searches'),
    materialized=trainset.materialization_for('trainset_search', 'view')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set logged = ref('stg_search_searches') %}
{%- set burst = settings.rate_limits[0] if settings.rate_limits else none %}
{%- set longest_limit = settings.rate_limits[-1] if settings.rate_limits else none %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(logged, 'searched_at', ahead=longest_limit.duration if burst else '0d'),
]) }}
{%- set categories = ['query_category'] | select('in', trainset.column_kinds(logged)) | list %}
{%- set fix = 'Give each search its own id: map search_id in trainset_searches_columns and the two other logs.' %}
{%- set ordering = 'partition by actor order by searched_at, search_id' %}

-- Copies of a search may differ in their time, and in nothing else.
with copies as (
    select
        search_id,
        {{ trainset._render_search_user_id('user_id', settings) }} as user_id,
        query,
        {%- for name in categories %}
            {{ name }},
        {%- endfor %}
        searched_at,
        user_id is not null as has_logged_user_id
    from {{ trainset.rows_to_repair(logged, 'searched_at', back=settings.bot_lookback, by='search_id') }} as logged
    where search_id is not null and searched_at is not null
),

-- One row per search, at the time of its earliest copy. A search with no user is its own actor.
merged as (
    select
        search_id,
        user_id,
        query,
        {%- for name in categories %}
            {{ name }},
        {%- endfor %}
        min(searched_at) as searched_at,
        max(searched_at) as last_copy_at,
        user_id is null and count(case when has_logged_user_id then 1 end) > 0 as has_placeholder_user,
        coalesce('u' || user_id, 's' || search_id) as actor
    from copies
    group by search_id, user_id, query{{ ', query_category' if categories }}
),

-- An aggregate over all rows, so that an incremental refresh cannot filter a conflict out before it is checked.
id_check as (
    select min(search_id) as reused_id
    from (
        select search_id from merged
        group by search_id
        having
            count(*) > 1
            or max({{ trainset.seconds_between('searched_at', 'last_copy_at') }}) > {{ settings.gap_seconds }}
    ) as reused_ids
),

-- A limit of n searches is exceeded where the nth search before this one is inside the limit's window.
rated as (
    select
        merged.*,
        lag(searched_at) over ({{ ordering }}) as previous_search_at,
        case
            {%- for rate_limit in settings.rate_limits %}
                {%- set nth_previous = 'lag(searched_at, ' ~ rate_limit.search_count ~ ') over (' ~ ordering ~ ')' %}
                when
                    {{ trainset.seconds_between(nth_previous, 'searched_at') }}
                    < {{ rate_limit.seconds }} then searched_at
            {%- else %}
                when false then searched_at
            {%- endfor %}
        end as exceeded_at
    from merged
    cross join id_check
    where
        case
            when reused_id is not null then {{ trainset._render_error('search', [
                'the search_id ', 'reused_id',
                ' has rows that differ in user, query or category, or are more than session_gap apart. ' ~ fix
            ]) }}
            else 0
        end = 0
        and {{ trainset._render_zero_user_guard(logged, settings) | indent(8) }}
),

-- The times of the actor's previous and next search over a limit.
flagged as (
    select
        *,
        max(exceeded_at) over ({{ ordering }} rows between unbounded preceding and current row) as last_exceeded_at,
        min(exceeded_at) over (
            {{ ordering }} rows between current row and {{ longest_limit.search_count if burst else 0 }} following
        ) as next_exceeded_at
    from rated
),

-- An actor is a bot for {{ settings.bot_seconds }} seconds after exceeding a limit.
classified as (
    select
        *,
        coalesce(
            {{ trainset.seconds_between('last_exceeded_at', 'searched_at') }} < {{ settings.bot_seconds }}, false
        ) as is_bot
    from flagged
)

select
    search_id,
    user_id,
    searched_at,
    query,
    {%- for name in categories %}
        {{ name }},
    {%- endfor %}
    actor,
    has_placeholder_user,
    is_bot,
    -- A search at a bot's pace counts in features only after the shortest window has passed within the limits.
    case
        when is_bot then null
        {%- if burst %}
            when
                {{ trainset.seconds_between('previous_search_at', 'searched_at') }}
                * {{ burst.search_count }} < {{ burst.seconds }}
                then case
                    when
                        {{ trainset.seconds_between('searched_at', 'next_exceeded_at') }}
                        < {{ burst.seconds }} then null
                    else {{ trainset.add_seconds('searched_at', burst.seconds) }}
                end
        {%- endif %}
        else searched_at
    end as counted_at,
    -- When a later search identifies the user as a bot. Clicks over expected omits this search from then on.
    case
        when
            not is_bot
            and {{ trainset.seconds_between('searched_at', 'next_exceeded_at') }}
            < {{ longest_limit.seconds if burst else 0 }} then next_exceeded_at
    end as retracted_at
from classified
{%- endif %}
