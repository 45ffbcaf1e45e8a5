{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}
{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('int_churn_outcomes'), 'cutoff_at'),
]) }}
{%- set period = trainset.churn_settings().period %}
{{- trainset._declare_roles({'user_id': 'id', 'cutoff_at': 'id', 'churned': 'label'}) }}
{{- trainset._declare_windows({} if period == 'auto' else {'churned': period}) }}

select
    user_id,
    cutoff_at,
    case when return_events = 0 then 1 else 0 end as churned
from {{ ref('int_churn_outcomes') }}
{%- endif %}
