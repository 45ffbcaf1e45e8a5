{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset._render_search_resolved_settings(
    ref('int_search_log_end'), ref('stg_search_clicks'),
    ref('int_search_item_actions') if trainset.input_is_set('trainset_actions') else none
) }}
{%- endif %}
