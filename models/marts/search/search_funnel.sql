{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set rules = trainset._list_search_rules() %}
{%- set has_actions = trainset.input_is_set('trainset_actions') %}
{%- set problems = ['incomplete', 'no_impression', 'before_search', 'retried', 'late'] %}
{%- set reasons = [
    'bot', 'unfinished', 'beyond_max_position', 'invalid_click_time', 'too_few_impressions', 'no_click'
] %}

-- Each count is named <log>_<rule>, and holds the rows that the rule removes or repairs.
with logged_searches as (
    select
        count(*) as searches_logged,
        count(case when search_id is null or searched_at is null then 1 end) as searches_incomplete
    from {{ ref('stg_search_searches') }}
),

page_counts as (
    select
        count(*) as page_count,
        count(case when has_placeholder_user then 1 end) as searches_placeholder_user,
        count(case when page_id <> search_id then 1 end) as searches_next_page,
        count(case when is_bot then 1 end) as searches_bot,
        count(case when page_id = search_id and not is_bot and searched_at > observed_until then 1 end)
            as searches_after_observed_until
    from {{ ref('int_search_pages') }}
    cross join {{ ref('int_search_log_end') }}
),

clicks as (
    select
        count(*) as clicks_logged,
        {%- for problem in problems %}
            count(case when problem = '{{ problem }}' then 1 end) as clicks_{{ problem }},
        {%- endfor %}
        count(case when problem is null and logged_at < clicked_at then 1 end) as clicks_clock_skew,
        count(case when problem is null and dwell_was_invalid then 1 end) as clicks_invalid_dwell,
        count(case when problem is null then 1 end) - (select count(*) from {{ ref('int_search_outcomes') }})
            as clicks_repeated
    from {{ ref('int_search_clicks') }}
),

dwells as (
    select
        count(case when is_ended_by_tie then 1 end) as clicks_tied_search,
        count(case when dwell_source = 'inferred' and not is_ended_by_tie then 1 end) as clicks_inferred_dwell,
        count(case when dwell_source = 'none' then 1 end) as clicks_no_dwell,
        count(case when dwell_source = 'logged' then 1 end) as logged_dwell_count
    from {{ ref('int_search_dwells') }}
),

{% if has_actions -%}
actions as (
    select
        count(*) as actions_logged,
        count(case when item_id is null or acted_at is null then 1 end) as actions_incomplete,
        count(case when item_id is not null and acted_at is not null then 1 end)
        - (select count(*) from {{ ref('int_search_item_actions') }}) as actions_bot
    from {{ ref('stg_search_actions') }}
),

{% endif -%}
{% if trainset._uses_label_actions() -%}
raised_labels as (
    select count(case when raised.action_label > coalesce(outcomes.label, 0) then 1 end) as impressions_raised_label
    from {{ ref('int_search_label_actions') }} as raised
    left join {{ ref('int_search_outcomes') }} as outcomes
        on raised.search_id = outcomes.search_id and raised.item_id = outcomes.item_id
),

{% endif -%}
impressions as (
    select
        count(*) as impressions_logged,
        count(case when shown.item_id is not null and shown.position >= 0 then shown.search_id end) as complete_count,
        count(case when shown.item_id is not null and shown.position >= 0 then pages.page_id end) as joined_count
    from {{ ref('stg_search_impressions') }} as shown
    left join {{ ref('int_search_pages') }} as pages on shown.search_id = pages.page_id
),

labels as (
    select
        {%- for reason in reasons %}
            count(case when exclusion_reason = '{{ reason }}' then 1 end) as impressions_{{ reason }},
        {%- endfor %}
        count(*) as result_count
    from {{ ref('search_labels') }}
),

counts as (
    select
        *,
        searches_logged - searches_incomplete - page_count as searches_repeated,
        impressions_logged - complete_count as impressions_incomplete,
        complete_count - joined_count as impressions_no_search,
        joined_count - result_count as impressions_repeated
    from logged_searches
    cross join page_counts
    cross join clicks
    cross join dwells
    cross join impressions
    cross join labels
    {%- if has_actions %}
        cross join actions
    {%- endif %}
    {%- if trainset._uses_label_actions() %}
        cross join raised_labels
        where {{ trainset._render_label_actions_guard(ref('stg_search_actions')) }}
    {%- endif %}
),

rules as (
    {%- set rows = [] %}
    {%- for log_name, rule, effect, description in rules %}
        {%- do rows.append([loop.index, log_name, rule, effect, description]) %}
    {%- endfor %}
    {{ trainset._render_constant_rows(['step', 'log_name', 'rule', 'effect', 'description'], rows) | indent(4) }}
),

counted as (
    select
        rules.*,
        counts.logged_dwell_count,
        case rules.step
            {%- for log_name, rule, effect, description in rules %}
                when {{ loop.index }} then counts.{{ log_name }}_{{ rule }}
            {%- endfor %}
        end as row_count
    from rules
    cross join counts
)

select
    step,
    log_name,
    rule,
    case when effect = 'remove' then row_count else 0 end as rows_removed,
    case when effect = 'repair' then row_count else 0 end as rows_repaired,
    cast(
        sum(case effect when 'read' then row_count when 'remove' then -row_count else 0 end)
            over (partition by log_name order by step) as bigint
    ) as rows_left,
    case
        when rule in ('inferred_dwell', 'no_dwell') and logged_dwell_count = 0
            then 'The click log has no dwell times. ' || description
        else description
    end as description
from counted
{%- endif %}
