{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

select
    cutoff_at,
    count(*) as samples,
    sum(churned) as churners,
    avg(churned) as churn_rate,
    count(case when split = 'train' then 1 end) as training_samples
from {{ ref('churn_training_set') }}
group by cutoff_at
order by cutoff_at
{%- endif %}
