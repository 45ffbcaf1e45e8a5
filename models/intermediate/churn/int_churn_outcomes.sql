{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}
{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('churn_cutoffs'), 'cutoff_at'),
    trainset.watch(ref('int_churn_samples'), 'cutoff_at'),
    trainset.watch(ref('stg_churn_activity'), 'occurred_at', ahead=plan.period),
    trainset.watch(ref('int_churn_days'), 'occurred_at', ahead=plan.period),
]) }}
{{- trainset._declare_roles({'return_events': 'other', 'return_known_at': 'other'}) }}
{%- set key_events = 'days.key_events' if plan.key_event else 'days.events' %}
{%- set known_at = 'key_event_known_at' if plan.key_event or plan.available_at else 'first_event_at' %}

-- churn_cutoffs has checked that the log covers the label window of each cutoff but the scoring one.
with samples as (
    select
        user_id,
        cutoff_at,
        {{ plan.label_closes_at }} as closed_at
    from {{ ref('int_churn_samples') }}
    where
        cutoff_at in (
            select cutoffs.cutoff_at
            from {{ ref('churn_cutoffs') }} as cutoffs
            where not cutoffs.is_scoring
        )
        and {{ trainset.needs_repair('cutoff_at') }}
)

select
    samples.user_id,
    samples.cutoff_at,
    {{ trainset._sql('bigint', 'coalesce(sum(' ~ key_events ~ '), 0)') }} as return_events,
    min(days.{{ known_at }}) as return_known_at
from samples
left join {{ trainset.rows_to_repair(ref('int_churn_days'), 'occurred_at') }} as days
    on samples.user_id = days.user_id and days.occurred_at between samples.cutoff_at and samples.closed_at
group by samples.user_id, samples.cutoff_at
{%- endif %}
