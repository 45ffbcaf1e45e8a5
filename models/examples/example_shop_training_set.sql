{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.apply(trainset.example_shop_selection(), ref('example_shop_features'), ref('example_shop_selection')) }}
{%- endif %}
