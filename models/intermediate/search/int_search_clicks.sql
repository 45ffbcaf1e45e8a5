{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set pages = ref('int_search_pages') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_searches'), 'searched_at'),
    trainset.watch(pages, 'searched_at'),
    trainset._watch_search_log(ref('stg_search_impressions'), ref('int_search_searches')),
    trainset._watch_search_log(ref('stg_search_clicks'), ref('int_search_searches')),
]) }}
{{- trainset._configure_planner() }}
{{- trainset._check_search_time_kinds(pages, ref('stg_search_clicks')) }}
{%- set staged = trainset.column_kinds(ref('stg_search_clicks')) %}
{%- set dwell = 'logged.dwell_seconds' if 'dwell_seconds' in staged else 'nullif(0, 0)' %}
{%- set by_result = 'partition by search_id, item_id, has_valid_time order by logged_at' %}
{%- set by_click = 'partition by search_id, item_id, has_valid_time, click_number' %}
{%- set kept_columns = 'search_id, item_id, logged_at, actor, searched_at, shown_at, has_valid_time, is_shown' %}

-- Each click with its page, and with its time and dwell validated.
with clicks as (
    select
        coalesce(pages.search_id, logged.search_id) as search_id,
        logged.item_id,
        logged.clicked_at as logged_at,
        pages.actor,
        pages.searched_at,
        pages.shown_at,
        {{ 'case when logged.disliked then 1 else 0 end' if 'disliked' in staged else '0' }} as dislike_flag,
        -- The upper bound also catches NaN and infinity.
        case when {{ dwell }} between 0 and 1e9 then {{ dwell }} end as dwell_seconds,
        case when {{ dwell }} not between 0 and 1e9 then 1 else 0 end as invalid_dwell_flag,
        coalesce(
            {{ trainset.seconds_between('logged.clicked_at', 'pages.shown_at') }} <= {{ settings.skew_seconds }}, false
        ) as has_valid_time
    from {{ ref('stg_search_clicks') }} as logged
    left join {{ pages }} as pages on logged.search_id = pages.page_id
    where {{ trainset.needs_repair('pages.searched_at') }}
),

-- The clicked results that any page of their search showed. match_count is clicks times impressions.
shown as (
    select
        clicks.search_id,
        clicks.item_id,
        count(*) as match_count
    from clicks
    inner join {{ pages }} as pages on clicks.search_id = pages.search_id
    inner join {{ ref('stg_search_impressions') }} as impressions
        on pages.page_id = impressions.search_id and clicks.item_id = impressions.item_id
    where impressions.position >= 0
    group by clicks.search_id, clicks.item_id
),

-- The only click on a result has no copies, so it needs no sorting.
classified as (
    select
        clicks.*,
        shown.search_id is not null as is_shown,
        coalesce(shown.match_count = 1, false) as is_only_click
    from clicks
    left join shown on clicks.search_id = shown.search_id and clicks.item_id = shown.item_id
),

-- A click within retry_window of the previous one on its result is a copy of it.
compared as (
    select
        *,
        has_valid_time and coalesce(
            {{ trainset.seconds_between('lag(logged_at) over (' ~ by_result ~ ', shown_at)', 'logged_at') }}
            <= {{ settings.retry_seconds }},
            false
        ) as is_retry
    from classified
    where not is_only_click
),

-- The copies of a click share a click_number.
numbered as (
    select
        *,
        count(case when not is_retry then 1 end) over ({{ by_result }}) as click_number
    from compared
),

-- Each copy of a click gets the values of all its copies.
merged as (
    select
        {{ kept_columns }},
        is_retry,
        max(dislike_flag) over ({{ by_click }}) as dislike_flag,
        max(dwell_seconds) over ({{ by_click }}) as dwell_seconds,
        max(invalid_dwell_flag) over ({{ by_click }}) as invalid_dwell_flag
    from numbered
    union all
    select
        {{ kept_columns }},
        false as is_retry,
        dislike_flag,
        dwell_seconds,
        invalid_dwell_flag
    from classified
    where is_only_click
)

select
    search_id,
    item_id,
    logged_at,
    case when logged_at < shown_at then shown_at else logged_at end as clicked_at,
    actor,
    searched_at,
    shown_at,
    dislike_flag = 1 as disliked,
    dwell_seconds,
    invalid_dwell_flag = 1 as dwell_was_invalid,
    -- A click is part of its user's session whether or not it labels a result.
    has_valid_time and not is_retry as is_action,
    case
        when search_id is null or item_id is null or logged_at is null then 'incomplete'
        when not is_shown then 'no_impression'
        when not has_valid_time then 'before_search'
        when is_retry then 'retried'
        when {{ trainset.seconds_between('searched_at', 'logged_at') }} > {{ settings.click_seconds }} then 'late'
        when {{ trainset._render_is_unobserved('searched_at', 'logged_at', settings) }} then 'late'
    end as problem
from merged
{%- endif %}
