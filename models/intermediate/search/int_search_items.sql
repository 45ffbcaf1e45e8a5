{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set listed = ref('stg_search_items') if trainset.input_is_set('trainset_items') else none %}
{%- set staged = trainset.column_kinds(listed) if listed else {} %}
{%- set names = staged | reject('in', ['item_id', 'valid_from', 'valid_to']) | list %}
{%- set has_versions = 'valid_from' in staged %}

with shown as (
    select
        item_id,
        min(shown_at) as first_shown_at
    from {{ ref('search_labels') }}
    where coalesce(exclusion_reason, '') <> 'bot'
    group by item_id
){% if listed %},

items as (
    {%- if has_versions %}
        {%- set first_shown_at = trainset._sql('timestamp', trainset._sql('micros', 'first_shown_at')) %}
        {{ trainset._render_change_log(
            listed, 'item_id', names, extra_times='select item_id, ' ~ first_shown_at ~ ' from shown'
        ) | indent(4) }}
    {%- else %}
        {{ trainset.deduplicate(
            listed, key='item_id', columns=['item_id'] + names,
            fix='Give trainset_items one row for each item, or map valid_from in trainset_items_columns.'
        ) | trim | indent(4) }}
    {%- endif %}
),

cleaned as (
    select
        coalesce(items.item_id, shown.item_id) as item_id,
        {%- for name in names %}
            {%- if name == 'title' %}
                nullif({{ trainset.normalize_text('items.title', for_search=true) }}, '') as title,
            {%- elif name in ['quality', 'price'] %}
                case when abs(items.{{ name }}) < 1e300 then items.{{ name }} end as {{ name }},
            {%- else %}
                items.{{ trainset._quote_identifier(name) }},
            {%- endif %}
        {%- endfor %}
        {%- if has_versions %}
            items.valid_from,
            -- A version affects no feature until its item has been shown.
            case when {{ first_shown_at }} < items.valid_from then items.valid_from else {{ first_shown_at }} end
                as affects_from,
        {%- endif %}
        shown.first_shown_at
    from items
    {{ 'left' if has_versions else 'full' }} join shown on items.item_id = shown.item_id
){% endif %}

select -- noqa: LT09
    *
    {%- if has_versions and 'title' in names %},
        item_id || ':' || {{ trainset._sql('random.md5', 'title') }} as title_id
    {%- endif %}
from {{ 'cleaned' if listed else 'shown' }}
{%- endif %}
