{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{{ trainset.churn_event_types(trainset.churn_plan(), ref('int_churn_events'), ref('churn_cutoffs')) }}
{%- endif %}
