{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}

select
    split,
    min(searched_at) as first_searched_at,
    max(searched_at) as last_searched_at,
    count(distinct search_id) as searches,
    count(*) as results,
    avg(label) as mean_label,
    avg(effective_click) as effective_click_rate
from {{ ref('search_training_set') }}
group by split
order by first_searched_at
{%- endif %}
