{{ config(enabled=trainset.input_is_demo('trainset_activity')) }}
{%- if trainset.input_is_demo('trainset_activity') %}

{{ trainset.apply(
    trainset.example_churn_recipe(), ref('example_churn_scoring_rows'), ref('example_churn_state'), scoring=true
) }}
{%- endif %}
