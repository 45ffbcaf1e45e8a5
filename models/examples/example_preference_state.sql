{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.fit(trainset.example_preference_recipe(), ref('example_user_categories')) }}
{%- endif %}
