{{ config(enabled=trainset.input_is_demo('trainset_activity')) }}
{%- if trainset.input_is_demo('trainset_activity') %}

{{ trainset.fit(trainset.example_churn_recipe(), ref('example_churn_training_rows')) }}
{%- endif %}
