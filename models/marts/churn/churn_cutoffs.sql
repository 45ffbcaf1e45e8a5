{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}

{{ trainset.cutoff_schedule(
    events=ref('int_churn_events'), event_time='occurred_at',
    horizon=plan.period, cutoffs=plan.cutoffs, every=plan.cycle,
    observed_until=plan.observed_until, max_silence=plan.max_silence, scoring=true
) }}
{%- endif %}
