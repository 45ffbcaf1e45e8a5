{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset._has_search_setting('propensity_weights')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set impressions, pages = ref('stg_search_impressions'), ref('int_search_pages') %}
{%- set is_logged = 'propensity' in trainset.column_kinds(impressions) %}
{{- trainset._declare_roles({'propensity': 'other', 'propensity_weight': 'other'}) }}

with{% if is_logged %} logged as (
    select
        pages.search_id,
        impressions.item_id,
        impressions.position,
        max(impressions.propensity) as propensity
    from {{ impressions }} as impressions
    inner join {{ pages }} as pages on impressions.search_id = pages.page_id
    group by pages.search_id, impressions.item_id, impressions.position
),

-- A logged propensity replaces the estimate.
{%- endif %}
results as (
    select
        labels.search_id,
        labels.item_id,
        labels.label,
        {{ 'coalesce(logged.propensity, estimated.propensity)' if is_logged else 'estimated.propensity' }} as propensity
    from {{ ref('search_labels') }} as labels
    left join {{ ref('search_propensities') }} as estimated on labels.position = estimated.position
    {%- if is_logged %}
        left join logged
            on
                labels.search_id = logged.search_id
                and labels.item_id = logged.item_id
                and labels.position = logged.position
    {%- endif %}
    where labels.exclusion_reason is null
)

select
    search_id,
    item_id,
    propensity,
    -- A ranker compares each positive with the rest of its search, so all rows of a search share one weight.
    avg(case
        when label = 0 then null
        when propensity * {{ settings.max_propensity_weight }} < 1 then {{ settings.max_propensity_weight }}
        else 1 / propensity
    end) over (partition by search_id) as propensity_weight
from results
where
    case
        when propensity is null then {{ trainset._render_error('search', [
            'the propensities of the search_id ', 'search_id',
            ' cannot be estimated: the training searches have too few clicks on items that one query showed at several '
            ~ 'positions. Map propensity in trainset_impressions_columns, or set propensity_weights: false.'
        ]) }}
        when propensity <= 0 or propensity > 1 then {{ trainset._render_error('search', [
            'the search_id ', 'search_id', ' has the propensity ', 'propensity',
            '. Map propensity in trainset_impressions_columns to a probability that is above 0 and at most 1.'
        ]) }}
        else 0
    end = 0
{%- endif %}
