{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.entity_diagram(trainset.example_shop(), format='sql') }}
{%- endif %}
