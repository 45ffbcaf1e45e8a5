{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

-- The settings follow the split. If that fails, this table must stay in step with the training set.
-- depends_on: {{ ref('churn_feature_settings') }}

select *
from {{ ref('int_churn_features') }}
where cutoff_at = (select max(cutoffs.cutoff_at) from {{ ref('churn_cutoffs') }} as cutoffs)
{%- endif %}
