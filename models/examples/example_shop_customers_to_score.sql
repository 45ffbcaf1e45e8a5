{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

with newest as (
    select max(ordered_at) as cutoff_at from {{ ref('demo_shop_orders') }}
)

select
    customers.customer_id,
    newest.cutoff_at
from {{ ref('demo_shop_customers') }} as customers
cross join newest
{%- endif %}
