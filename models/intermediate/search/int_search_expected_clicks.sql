{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_events'), 'searched_at'),
]) }}
{%- set events = ref('int_search_events') %}
{%- set hour_micros, prior_weight = 3600000000, 20 %}
{%- set search_hour = trainset._render_floor_to(trainset._sql('micros', 'shown.searched_at'), hour_micros) %}
{%- set earlier_hours = 'partition by position order by hour_start rows between unbounded preceding and 1 preceding' %}

with changes as (
    {{ trainset._render_click_changes(events, 'position', '1') | indent(4) }}
    union all
    -- Each hour with a search needs a row, even if nothing is counted in it.
    select
        position,
        {{ trainset._sql('micros', 'searched_at') }} as changed_at,
        0 as weight,
        0 as clicks
    from {{ events }}
    where {{ trainset.needs_repair('searched_at') }}
),

-- Times are in microseconds, and {{ hour_micros }} is one hour.
hourly_changes as (
    select
        position,
        {{ trainset._render_floor_to('changed_at', hour_micros) }} as hour_start,
        {{ trainset._sql('double', 'sum(weight)') }} as impressions,
        {{ trainset._sql('double', 'sum(clicks)') }} as clicks
    from changes
    group by position, {{ trainset._render_floor_to('changed_at', hour_micros) }}
),

-- Totals before each hour, for the position and for all positions.
totals as (
    select
        position,
        hour_start,
        {%- for name in ['impressions', 'clicks'] %}
            coalesce(sum({{ name }}) over ({{ earlier_hours }}), 0) as position_{{ name }},
            sum({{ name }}) over (order by hour_start) - sum({{ name }}) over (partition by hour_start)
                as all_{{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from hourly_changes
)

select
    shown.item_id,
    shown.query,
    shown.searched_at,
    shown.counted_at,
    shown.clicked_at,
    shown.retracted_at,
    -- The click rate of the position, smoothed by {{ prior_weight }} impressions at the overall rate.
    (totals.position_clicks + {{ prior_weight }} * totals.all_clicks / totals.all_impressions)
    / (totals.position_impressions + {{ prior_weight }}) as expected_clicks
from {{ trainset.rows_to_repair(events, 'searched_at') }} as shown
inner join totals
    on shown.position = totals.position and {{ search_hour }} = totals.hour_start
where totals.all_impressions > 0 and shown.counted_at is not null
{%- endif %}
