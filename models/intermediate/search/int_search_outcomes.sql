{{ config(enabled=trainset.input_is_set('trainset_searches'), materialized='view') }}
{%- if trainset.input_is_set('trainset_searches') %}

select
    search_id,
    item_id,
    searched_at,
    min(clicked_at) as clicked_at,
    min(long_click_at) as long_click_at,
    case when count(case when disliked then 1 end) > 0 then 0 else max(grade) end as label
from {{ ref('int_search_dwells') }}
group by search_id, item_id, searched_at
{%- endif %}
