{{ config(enabled=trainset.input_is_set('trainset_searches'), materialized='view') }}
{%- if trainset.input_is_set('trainset_searches') %}

select
    actor,
    case when page_id = search_id then 'search' else 'page' end as action_type,
    shown_at as acted_at,
    search_id,
    searched_at,
    shown_at,
    user_id,
    null as item_id,
    null as logged_at,
    null as dwell_seconds,
    null as disliked,
    null as problem
from {{ ref('int_search_pages') }}
union all
select
    actor,
    'click' as action_type,
    clicked_at as acted_at,
    search_id,
    searched_at,
    shown_at,
    null as user_id,
    item_id,
    logged_at,
    dwell_seconds,
    disliked,
    problem
from {{ ref('int_search_clicks') }}
where is_action
{%- endif %}
