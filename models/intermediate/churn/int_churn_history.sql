{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}
{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('churn_cutoffs'), 'cutoff_at'),
    trainset.watch(ref('int_churn_samples'), 'cutoff_at'),
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
    trainset.watch(ref('int_churn_new_items'), 'known_at'),
    trainset.watch(ref('int_churn_days'), 'occurred_at'),
]) }}

{{ trainset._render_churn_history(
    dict(trainset.churn_plan(), few_cutoffs=trainset._has_few_cutoffs(ref('churn_cutoffs'))),
    samples=trainset.rows_to_repair(ref('int_churn_samples'), 'cutoff_at'),
    events=ref('int_churn_events'),
    new_items=ref('int_churn_new_items'),
    days=ref('int_churn_days'),
    event_types=ref('int_churn_event_types')
) | trim }}
{%- endif %}
