{{ config(enabled=trainset.input_is_set('trainset_activity'), materialized='view') }}
{%- if trainset.input_is_set('trainset_activity') %}

select *
from {{ ref('stg_churn_activity') }}
where user_id is not null and occurred_at is not null
{%- endif %}
