{{ config(enabled=project_name == 'trainset', materialized='view') }}
{%- if project_name == 'trainset' %}

select
    orders.customer_id,
    orders.ordered_at,
    tiers.price_tier
from {{ ref('demo_shop_lines') }} as order_lines
inner join {{ ref('demo_shop_orders') }} as orders on order_lines.order_id = orders.order_id
inner join {{ ref('example_price_tiers') }} as tiers on order_lines.product_id = tiers.product_id
{%- endif %}
