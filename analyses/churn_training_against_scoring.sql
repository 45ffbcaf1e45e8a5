{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{% for name in ['churn_training_set', 'churn_scoring_set'] %}
{{ 'union all' if not loop.first }}
select
    '{{ name }}' as model,
    cutoff_at,
    count(*) as samples,
    avg(days_since_last_event) as mean_days_since_last_event,
    avg(tenure_days) as mean_tenure_days
from {{ ref(name) }}
group by cutoff_at
{% endfor %}
order by cutoff_at
{%- endif %}
