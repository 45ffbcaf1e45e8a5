{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}
{{- trainset.incremental('occurred_at', loaded_at='loaded_at', append_only=trainset.churn_settings().append_only) }}

{{ trainset.churn_activity() }}
{%- endif %}
