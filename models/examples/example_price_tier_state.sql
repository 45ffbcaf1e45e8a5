{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.fit(trainset.example_price_tier_recipe(), ref('demo_shop_products')) }}
{%- endif %}
