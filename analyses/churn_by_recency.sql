{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

select
    floor(days_since_last_event / 7) as weeks_silent,
    count(*) as samples,
    avg(churned) as churn_rate
from {{ ref('churn_training_set') }}
where split = 'train'
group by 1
order by 1
{%- endif %}
