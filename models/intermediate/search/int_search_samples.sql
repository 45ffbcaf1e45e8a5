{{ config(enabled=trainset.input_is_set('trainset_searches'), materialized='view') }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set results = ref(
    'int_search_sample_history' if trainset.input_is_set('trainset_actions') else 'int_search_events'
) %}
{%- set hidden = [
    'search_id', 'position', 'exclusion_reason', 'shown_at', 'counted_at', 'retracted_at',
    'clicked_at', 'first_clicked_at', 'long_click_at'
] %}

select -- noqa: LT09
    search_id
    {%- for name in trainset.column_kinds(results) if name not in hidden %},
        {{ trainset._quote_identifier(name) }}
    {%- endfor %}
from {{ results }}
where exclusion_reason is null
{%- endif %}
