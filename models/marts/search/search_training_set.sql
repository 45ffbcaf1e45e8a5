{#- The split moves as the log grows, so an incremental run stores the features and joins it on in a view. -#}
{%- set is_incremental_run = trainset.materialization_for('trainset_search') != 'table' %}
{{- config(
    enabled=trainset.input_is_set('trainset_searches'), materialized='view' if is_incremental_run else 'table'
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set matches, context = ref('int_search_sample_matches'), ref('int_search_sample_context') %}
{%- set kept = ref('int_search_kept_traffic') %}
{%- set weights = ref('int_search_propensity_weights')
    if trainset._has_search_setting('propensity_weights') else none %}
{{- trainset._declare_roles({'user_id': 'id', 'searched_at': 'id'}) }}
{{- trainset._declare_search_extra_features() }}

{% if is_incremental_run -%}
with features as (
    select * from {{ ref('int_search_sample_features') }}
)
{%- else -%}
{{ trainset._render_click_feature_ctes(matches, ref('int_search_events'), context) | trim }}
{%- endif %}

select
    features.search_id,
    features.item_id,
    labels.position,
    labels.label,
    labels.effective_click,
    {%- if weights %}
        weights.propensity,
        {{ 'kept.sample_weight * ' if settings.reweight }}weights.propensity_weight as sample_weight,
    {%- elif settings.reweight %}
        kept.sample_weight,
    {%- endif %}
    splits.split,
    splits.fold
    {%- for name in trainset._list_search_feature_columns(matches, context) if name not in ['search_id', 'item_id'] %},
        features.{{ trainset._quote_identifier(name) }}
    {%- endfor %}
from features
left join {{ ref('search_labels') }} as labels
    on features.search_id = labels.search_id and features.item_id = labels.item_id
left join {{ ref('int_search_splits') }} as splits on features.search_id = splits.search_id
{%- if weights %}
    left join {{ weights }} as weights on features.search_id = weights.search_id and features.item_id = weights.item_id
{%- endif %}
{%- if settings.reweight %}
    left join {{ kept }} as kept on features.search_id = kept.search_id and features.item_id = kept.item_id
{%- endif %}
{%- endif %}
