{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset.input_is_set('trainset_candidates')) }}
{%- if trainset.input_is_set('trainset_searches') %}

-- depends_on: {{ ref('search_feature_settings') }}

{{ trainset.search_click_features(
    ref('int_search_candidate_matches'), events=ref('int_search_events'), context=ref('int_search_candidate_context')
) }}
{%- endif %}
