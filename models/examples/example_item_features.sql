{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.apply(trainset.example_item_recipe(), ref('example_items'), ref('example_item_state')) }}
{%- endif %}
