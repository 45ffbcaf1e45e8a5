{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.apply(trainset.example_count_recipe(), ref('example_counts'), ref('example_count_state')) }}
{%- endif %}
