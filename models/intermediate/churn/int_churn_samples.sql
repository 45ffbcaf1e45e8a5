{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('churn_cutoffs'), 'cutoff_at'),
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
    trainset.watch(ref('int_churn_days'), 'occurred_at'),
]) }}

{{ trainset._render_churn_samples(
    trainset.churn_plan(), cutoffs=ref('churn_cutoffs'), events=ref('int_churn_events'), days=ref('int_churn_days')
) }}
{%- endif %}
