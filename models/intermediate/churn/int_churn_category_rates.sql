{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}
{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('churn_last_categories'), 'cutoff_at'),
    trainset.watch(ref('int_churn_outcomes'), 'cutoff_at'),
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
]) }}

with closed_samples as (
    select
        categories.last_category,
        outcomes.return_events,
        outcomes.return_known_at,
        {{ plan.label_closes_at }} as closed_at
    from {{ ref('int_churn_outcomes') }} as outcomes
    inner join {{ ref('churn_last_categories') }} as categories using (user_id, cutoff_at)
),

-- Returns are counted rather than churn, because a return that has not arrived yet must still look like churn.
counted as (
    {{ trainset.bin_counts(
        spine=trainset.rows_to_repair(ref('churn_last_categories'), 'cutoff_at'), as_of='cutoff_at',
        events='closed_samples', event_time='closed_at', bins=['last_category'],
        targets={'return': trainset.outcome('return_events > 0', known_at='return_known_at')},
        windows=['all'], statistics=['rate']
    ) | trim | indent(4) }}
)

select
    user_id,
    cutoff_at,
    1 - last_category_return_rate_all as last_category_churn_rate
from counted
{%- endif %}
