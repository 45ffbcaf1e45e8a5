{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}
{#- int_churn_features looks at the staged log's columns, so that counts as an input too. #}
{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('int_churn_splits'), 'cutoff_at'),
    trainset.watch(ref('int_churn_history'), 'cutoff_at'),
    trainset.watch(ref('int_churn_category_rates'), 'cutoff_at'),
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
] + (
    [trainset.watch(ref('int_churn_profiles'), 'cutoff_at')] if trainset.input_is_set('trainset_customers') else []
)) }}

select *
from {{ ref('int_churn_splits') }}
inner join {{ ref('int_churn_features') }} using (user_id, cutoff_at)
{%- endif %}
