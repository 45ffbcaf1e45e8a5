{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset.input_is_set('trainset_candidates')) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset.search_match_features(
    ref('int_search_candidate_history' if trainset.input_is_set('trainset_actions') else 'int_search_candidates'),
    items=ref('int_search_items'),
    title_terms=ref('int_search_title_terms'),
    expected_clicks=ref('int_search_expected_clicks')
) }}
{%- endif %}
