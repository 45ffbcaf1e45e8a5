{{ config(
    enabled=trainset.input_is_set('trainset_searches') and trainset._has_logged_columns(),
    materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set searches, impressions = ref('stg_search_searches'), ref('stg_search_impressions') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(searches, 'searched_at'),
    trainset.watch(ref('int_search_searches'), 'searched_at'),
    trainset.watch(ref('int_search_pages'), 'searched_at'),
    trainset._watch_search_log(impressions, ref('int_search_searches')),
]) }}
{%- set columns = trainset._fetch_logged_columns(searches, impressions) %}
{%- set search_names = columns | selectattr('input', 'eq', 'searches') | map(attribute='name') | list %}
{%- set impression_names = columns | selectattr('input', 'eq', 'impressions') | map(attribute='name') | list %}
{%- set keys = ['search_id', 'item_id', 'searched_at'] %}

with{% if search_names %} logged_searches as (
    select * from {{ searches }}
    where {{ trainset.needs_repair('searched_at') }}
),

-- A search has the values of the earliest copy of its first page.
first_searches as (
    {{ trainset.deduplicate(
        'logged_searches', key='search_id', order_by='searched_at', columns=['search_id'] + search_names
    ) | indent(4) }}
),
{%- endif %}

logged_results as (
    select
        pages.search_id,
        impressions.item_id,
        pages.searched_at,
        pages.shown_at,
        {%- for name in impression_names %}
            impressions.{{ trainset._quote_identifier(name) }},
        {%- endfor %}
        impressions.position
    from {{ impressions }} as impressions
    inner join {{ ref('int_search_pages') }} as pages on impressions.search_id = pages.page_id
    where
        impressions.item_id is not null and impressions.position >= 0
        and {{ trainset.needs_repair('pages.searched_at') }}
),

-- A result has the values of its best position.
best_results as (
    {{ trainset.deduplicate(
        'logged_results', key=['search_id', 'item_id'], order_by='position',
        columns=keys + ['shown_at'] + impression_names
    ) | indent(4) }}
),

shown as (
    select -- noqa: LT09
        best_results.*
        {%- for name in search_names %},
            first_searches.{{ trainset._quote_identifier(name) }}
        {%- endfor %}
    from best_results
    {%- if search_names %}
        left join first_searches on best_results.search_id = first_searches.search_id
    {%- endif %}
),

-- Each page is a result list of its own, since a further page is in the future of the first.
features as (
    {{ trainset._render_logged_features('shown', keys, columns, 'search_id, shown_at') | trim | indent(4) }}
)

select * from features
{%- endif %}
