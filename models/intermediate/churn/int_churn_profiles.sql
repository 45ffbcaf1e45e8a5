{{ config(enabled=trainset.input_is_set('trainset_activity') and trainset.input_is_set('trainset_customers')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{{ trainset._render_churn_profiles(
    trainset.churn_settings(), samples=ref('int_churn_samples'), customers=ref('stg_churn_customers')
) }}
{%- endif %}
