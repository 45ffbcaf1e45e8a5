{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset.input_is_set('trainset_candidates')) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset.search_context_features(
    ref('int_search_candidates'), events=ref('int_search_events'), sessions=ref('int_search_session_states')
) }}
{%- endif %}
