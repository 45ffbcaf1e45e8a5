{{ config(
    enabled=trainset.input_is_set('trainset_searches') and trainset.input_is_set('trainset_actions'),
    materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_events'), 'searched_at'),
    trainset.watch(ref('int_search_item_actions'), 'acted_at'),
]) }}

{{ trainset.search_history_features(
    ref('int_search_events'), actions=ref('int_search_item_actions'), events=ref('int_search_events')
) }}
{%- endif %}
