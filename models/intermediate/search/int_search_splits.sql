{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}

with searches as (
    select
        search_id,
        searched_at
    from {{ ref('int_search_sample_context') }}
),

-- Test is split off first and validation second, so that both gaps come out of the training share.
-- A gap covers the pages and the clicks that come within session_gap of a search.
with_test as (
    {{ trainset._render_search_split('searches', {'train': 0.9, 'test': 0.1}) | indent(4) }}
),

before_test as (
    select
        search_id,
        searched_at
    from with_test
    where split = 'train'
),

with_validation as (
    {{ trainset._render_search_split('before_test', {'train': 8 / 9, 'validation': 1 / 9}) | indent(4) }}
),

divided as (
    select * from with_validation
    union all
    select * from with_test
    where split is null or split = 'test'
),

split_starts as (
    select
        min(case when split = 'validation' then searched_at end) as validation_start,
        min(case when split = 'test' then searched_at end) as test_start
    from divided
),

-- The time until which each label depends on the log.
outcomes as (
    select
        search_id,
        {{ trainset.add_seconds('clicked_at', settings.grade_seconds) }} as known_at
    from {{ ref('int_search_dwells') }}
    {%- if trainset._uses_label_actions() %}
        union all
        select
            search_id,
            {{ trainset.add_seconds('acted_at', '0.000001') }} as known_at
        from {{ ref('int_search_label_actions') }}
    {%- endif %}
),

-- A label that depends on the next split's period puts its search in the gap too.
overlapping as (
    select distinct divided.search_id
    from divided
    inner join outcomes on divided.search_id = outcomes.search_id
    cross join split_starts
    where
        outcomes.known_at
        > case divided.split when 'train' then validation_start when 'validation' then test_start end
)

select
    divided.search_id,
    case when overlapping.search_id is null then divided.split end as split,
    case when overlapping.search_id is null then divided.fold end as fold
from divided
left join overlapping on divided.search_id = overlapping.search_id
{%- endif %}
