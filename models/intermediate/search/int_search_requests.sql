{{ config(enabled=trainset.input_is_set('trainset_searches'), materialized='view') }}
{%- if trainset.input_is_set('trainset_searches') %}

select
    search_id,
    user_id,
    searched_at,
    {%- if 'query_category' in trainset.column_kinds(ref('int_search_pages')) %}
        query_category,
    {%- endif %}
    query,
    retracted_at
from {{ ref('int_search_pages') }}
where page_id = search_id
{%- endif %}
