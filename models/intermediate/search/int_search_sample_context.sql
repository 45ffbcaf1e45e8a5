{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_events'), 'searched_at'),
    trainset.watch(ref('int_search_session_states'), 'acted_at'),
] + (
    [trainset.watch(ref('int_search_sample_history'), 'searched_at')]
    if trainset.input_is_set('trainset_actions') else []
)) }}

{{ trainset.search_context_features(
    ref('int_search_samples'), events=ref('int_search_events'), sessions=ref('int_search_session_states')
) }}
{%- endif %}
