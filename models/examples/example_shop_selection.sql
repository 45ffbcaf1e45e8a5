{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.fit(trainset.example_shop_selection(), ref('example_shop_features')) }}
{%- endif %}
