{{ config(enabled=project_name == 'trainset', materialized='view') }}
{%- if project_name == 'trainset' %}

select
    items.item_id,
    items.category,
    items.price,
    count(clicks.item_id) as clicks
from {{ ref('demo_items') }} as items
left join {{ ref('demo_clicks') }} as clicks on items.item_id = clicks.item_id
group by items.item_id, items.category, items.price
{%- endif %}
