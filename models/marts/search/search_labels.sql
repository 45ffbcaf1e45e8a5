{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set pages = ref('int_search_pages') %}
{%- set label_actions = ref('int_search_label_actions') if trainset._uses_label_actions() else none %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_searches'), 'searched_at'),
    trainset.watch(pages, 'searched_at'),
    trainset._watch_search_log(ref('stg_search_impressions'), ref('int_search_searches')),
    trainset.watch(ref('int_search_clicks'), 'searched_at'),
    trainset.watch(ref('int_search_dwells'), 'searched_at'),
    trainset.watch(ref('int_search_log_end'), 'observed_until', ahead=settings.session_gap),
] + ([trainset.watch(label_actions, 'searched_at')] if label_actions else [])) }}
{{- trainset._declare_roles({
    'search_id': 'id', 'item_id': 'id', 'label': 'label', 'effective_click': 'other', 'position': 'other',
}) }}
{{- trainset._declare_group('search_id') }}
{{- trainset._declare_position('position') }}

with pages as (
    select * from {{ pages }}
    where {{ trainset.needs_repair('searched_at') }}
),

-- One row per search and item, at its best position on any page.
shown as (
    select
        pages.search_id,
        impressions.item_id,
        min(impressions.position) as position,
        min(pages.shown_at) as shown_at,
        min(pages.counted_at) as counted_at
    from {{ ref('stg_search_impressions') }} as impressions
    inner join pages on impressions.search_id = pages.page_id
    where impressions.item_id is not null and impressions.position >= 0
    group by pages.search_id, impressions.item_id
),

-- These results were clicked, so they are no negatives, but the click's time cannot be used.
invalid_clicks as (
    select distinct
        search_id,
        item_id
    from {{ ref('int_search_clicks') }}
    where problem in ('incomplete', 'before_search') and {{ trainset.needs_repair('searched_at') }}
),

-- A result with no valid click and none of label_actions has the label 0.
results as (
    select
        shown.*,
        {%- set label = trainset._sql('greatest', 'outcomes.label, actions.action_label') if label_actions
            else 'outcomes.label' %}
        coalesce({{ label }}, 0) as label,
        {{ label }} is null and invalid_clicks.item_id is not null as has_unknown_label
    from shown
    left join {{ trainset.rows_to_repair(ref('int_search_outcomes'), 'searched_at') }} as outcomes
        on shown.search_id = outcomes.search_id and shown.item_id = outcomes.item_id
    {%- if label_actions %}
        left join {{ label_actions }} as actions
            on shown.search_id = actions.search_id and shown.item_id = actions.item_id
    {%- endif %}
    left join invalid_clicks on shown.search_id = invalid_clicks.search_id and shown.item_id = invalid_clicks.item_id
),

-- The counts that the search-level exclusions read.
totals as (
    select
        search_id,
        count(*) as result_count,
        count(distinct position) as position_count,
        count(case when position <= {{ settings.max_position }} and not has_unknown_label then 1 end) as usable_count,
        max(case when position <= {{ settings.max_position }} then label end) as best_label
    from results
    group by search_id
),

-- The exclusions that apply to a whole search.
searches as (
    select
        pages.search_id,
        pages.searched_at,
        pages.is_bot,
        {{ trainset.seconds_between('pages.searched_at', 'log_end.observed_until') }}
        <= {{ settings.gap_seconds }} as is_unfinished,
        case
            when totals.usable_count < {{ settings.min_impressions }} then 'too_few_impressions'
            when totals.best_label = 0 then 'no_click'
        end as exclusion_reason
    from totals
    inner join pages on totals.search_id = pages.page_id
    cross join {{ ref('int_search_log_end') }} as log_end
    {%- if not settings.allow_position_ties %}
        where case
            when totals.position_count < totals.result_count then {{ trainset._render_error('search', [
                'the search_id ', 'totals.search_id', ' has ', 'totals.result_count', ' items in ',
                'totals.position_count',
                ' positions. If position restarts on each page, map it to the overall rank in '
                ~ 'trainset_impressions_columns. If items share positions, set allow_position_ties: true '
                ~ 'in trainset_search.'
            ]) }}
            else 0
        end = 0
    {%- endif %}
)

select
    results.search_id,
    results.item_id,
    results.position,
    results.label,
    case when results.label >= 2 then 1 else 0 end as effective_click,
    case
        when searches.is_bot then 'bot'
        when searches.is_unfinished then 'unfinished'
        when results.position > {{ settings.max_position }} then 'beyond_max_position'
        when results.has_unknown_label then 'invalid_click_time'
        else searches.exclusion_reason
    end as exclusion_reason,
    searches.searched_at,
    results.shown_at,
    results.counted_at
from results
inner join searches on results.search_id = searches.search_id
{%- endif %}
