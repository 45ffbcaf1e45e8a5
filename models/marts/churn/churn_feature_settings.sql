{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

-- If the split fails, this table must stay in step with the sets.
-- depends_on: {{ ref('int_churn_splits') }}

{{ trainset._render_churn_resolved_settings(
    trainset.churn_plan(), cutoffs=ref('churn_cutoffs'), event_types=ref('int_churn_event_types'),
    customers=ref('stg_churn_customers') if trainset.input_is_set('trainset_customers') else none
) }}
{%- endif %}
