{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}

{{ trainset._render_search_log_end(ref('int_search_actions')) }}
{%- endif %}
