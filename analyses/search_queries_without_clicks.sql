{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}

select
    query,
    count(distinct search_id) as searches,
    count(distinct case when exclusion_reason = 'no_click' then search_id end) as searches_without_click
from {{ ref('int_search_events') }}
group by query
order by searches_without_click desc, query asc
limit 50
{%- endif %}
