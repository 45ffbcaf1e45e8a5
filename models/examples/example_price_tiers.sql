{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.apply(trainset.example_price_tier_recipe(), ref('demo_shop_products'), ref('example_price_tier_state')) }}
{%- endif %}
