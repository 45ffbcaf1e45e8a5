{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.fit(trainset.example_item_recipe(), ref('example_items')) }}
{%- endif %}
