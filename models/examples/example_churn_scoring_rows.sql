{{ config(enabled=trainset.input_is_demo('trainset_activity'), materialized='view') }}
{%- if trainset.input_is_demo('trainset_activity') %}

select *
from {{ ref('churn_scoring_set') }}
inner join {{ ref('churn_last_categories') }} using (user_id, cutoff_at)
{%- endif %}
