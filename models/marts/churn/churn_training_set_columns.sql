{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

-- depends_on: {{ ref('churn_feature_settings') }}

{{ trainset._describe_churn_columns(
    trainset.churn_plan(), ref('churn_training_set'), event_types=ref('int_churn_event_types'),
    customers=ref('stg_churn_customers') if trainset.input_is_set('trainset_customers') else none
) }}
{%- endif %}
