{{ config(enabled=trainset.input_is_set('trainset_activity'), materialized='view') }}
{%- if trainset.input_is_set('trainset_activity') %}

-- depends_on: {{ ref('int_churn_category_rates') }}

select *
from {{ ref('int_churn_history') }}
{% if 'category' in trainset.churn_plan().columns %}
inner join {{ ref('int_churn_category_rates') }} using (user_id, cutoff_at)
{% endif %}
{% if trainset.input_is_set('trainset_customers') %}
inner join {{ ref('int_churn_profiles') }} using (user_id, cutoff_at)
{% endif %}
{%- endif %}
