{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set item_kinds = trainset.column_kinds(ref('int_search_items')) %}
{%- set key = 'title_id' if 'title_id' in item_kinds else 'item_id' %}

with titles as (
    {%- if key == 'title_id' %}
        -- Each distinct title of an item joins the corpus once it is valid and the item has been shown.
        select
            title_id,
            title,
            min(affects_from) as first_shown_at
        from {{ ref('int_search_items') }}
        where title_id is not null
        group by title_id, title
    {%- else %}
        select * from {{ ref('int_search_items') }}
    {%- endif %}
),

tokens as (
    {{ trainset.token_rows(
        'titles', 'title' if 'title' in item_kinds else 'null', keep=[key, 'first_shown_at'], for_search=true
    ) | indent(4) }}
)

select
    {{ key }},
    first_shown_at,
    token,
    count(*) as occurrences
from tokens
group by {{ key }}, first_shown_at, token
{%- endif %}
