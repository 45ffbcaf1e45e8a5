{{ config(
    enabled=trainset.input_is_set('trainset_searches')
        and trainset.input_is_set('trainset_candidates')
        and trainset.input_is_set('trainset_actions')
) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset.search_history_features(
    ref('int_search_candidates'), actions=ref('int_search_item_actions'), events=ref('int_search_events')
) }}
{%- endif %}
