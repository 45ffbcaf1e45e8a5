{{ config(enabled=project_name == 'trainset', materialized='view') }}
{%- if project_name == 'trainset' %}

{{ trainset.split(ref('demo_shop_samples'), key=['customer_id', 'cutoff_at'], group='customer_id') }}
{%- endif %}
