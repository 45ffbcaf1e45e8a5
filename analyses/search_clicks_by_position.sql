{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}

select
    position,
    count(*) as impressions,
    {{ trainset.ratio('count(clicked_at)', 'count(*)') }} as click_rate,
    {{ trainset.ratio('count(long_click_at)', 'count(*)') }} as long_click_rate
from {{ ref('int_search_events') }}
group by position
order by position
{%- endif %}
