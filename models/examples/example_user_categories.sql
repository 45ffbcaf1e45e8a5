{{ config(enabled=project_name == 'trainset', materialized='view') }}
{%- if project_name == 'trainset' %}

select
    user_id,
    category,
    count(*) as events
from {{ ref('demo_activity') }}
where user_id is not null
group by user_id, category
{%- endif %}
