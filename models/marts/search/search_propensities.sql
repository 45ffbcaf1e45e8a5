{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset._has_search_setting('propensity_weights')) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset._render_propensities(ref('int_search_position_pairs'), labels=ref('search_labels')) }}
{%- endif %}
