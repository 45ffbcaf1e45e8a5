{{ config(enabled=trainset.input_is_set('trainset_activity'), materialized='view') }}
{%- if trainset.input_is_set('trainset_activity') %}

select *
from {{ ref('churn_training_set') }}
where cutoff_at = (
    select max(cutoffs.cutoff_at)
    from {{ ref('churn_cutoffs') }} as cutoffs
    where not cutoffs.is_scoring
)
{%- endif %}
