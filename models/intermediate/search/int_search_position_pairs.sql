{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset._has_search_setting('propensity_weights')) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset._render_position_pairs(
    ref('search_labels'), requests=ref('int_search_requests'), splits=ref('int_search_splits')
) }}
{%- endif %}
