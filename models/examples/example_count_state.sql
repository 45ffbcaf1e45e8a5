{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.fit(trainset.example_count_recipe(), ref('example_counts')) }}
{%- endif %}
