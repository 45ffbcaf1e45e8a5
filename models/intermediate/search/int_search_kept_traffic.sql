{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set traffic = ref('int_search_traffic') %}
{%- set by_query = trainset.column_kinds(traffic) | select('in', settings.query_dimensions) | list %}

with kept as (
    select * from {{ traffic }}
    where exclusion_reason is null
){% if settings.reweight and by_query %},

weighted as (
    {{ trainset.reweight('kept', traffic, by_query if settings.reweight is true else settings.reweight) | indent(4) }}
){% endif %}

select * from {{ 'weighted' if settings.reweight and by_query else 'kept' }}
{%- endif %}
