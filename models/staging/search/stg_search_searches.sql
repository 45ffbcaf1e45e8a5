{{ config(
    enabled=trainset.input_is_set('trainset_searches'),
    materialized=trainset.materialization_for('trainset_search', 'view')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{{- trainset.incremental('loaded_at', loaded_at='loaded_at', append_only=trainset.search_settings().append_only) }}

{{ trainset.search_log(
    'trainset_searches',
    required={'search_id': 'id', 'user_id': 'id', 'searched_at': 'timestamp', 'query': 'text'},
    optional={'query_category': 'text'}
) }}
{%- endif %}
