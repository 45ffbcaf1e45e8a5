{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_events'), 'searched_at'),
    trainset.watch(ref('int_search_expected_clicks'), 'searched_at'),
    trainset._watch_search_items(ref('int_search_items')),
    trainset.watch(ref('int_search_title_terms'), 'first_shown_at', ahead=settings.session_gap),
] + (
    [trainset.watch(ref('int_search_sample_history'), 'searched_at')]
    if trainset.input_is_set('trainset_actions') else []
)) }}

{{ trainset.search_match_features(
    ref('int_search_samples'),
    items=ref('int_search_items'),
    title_terms=ref('int_search_title_terms'),
    expected_clicks=ref('int_search_expected_clicks')
) }}
{%- endif %}
