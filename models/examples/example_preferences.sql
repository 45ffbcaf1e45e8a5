{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.apply(
    trainset.example_preference_recipe(), ref('example_user_categories'), ref('example_preference_state')
) }}
{%- endif %}
