{#- Without `incremental`, search_training_set runs this query itself: a table would write the features twice, and the
    query is too long for a view in Spark's metastore. -#}
{{ config(
    enabled=trainset.input_is_set('trainset_searches') and trainset.materialization_for('trainset_search') != 'table',
    materialized='trainset_incremental'
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_events'), 'searched_at'),
    trainset.watch(ref('int_search_sample_matches'), 'searched_at'),
    trainset.watch(ref('int_search_sample_context'), 'searched_at'),
]) }}

{{ trainset.search_click_features(
    ref('int_search_sample_matches'), events=ref('int_search_events'), context=ref('int_search_sample_context')
) }}
{%- endif %}
