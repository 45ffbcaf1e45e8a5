{{ config(
    enabled=trainset.input_is_set('trainset_searches'),
    materialized=trainset.materialization_for('trainset_search', 'view')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{{- trainset.incremental('loaded_at', loaded_at='loaded_at', append_only=trainset.search_settings().append_only) }}
{{- trainset._declare_roles({'dwell_seconds': 'other', 'disliked': 'other'}) }}

{{ trainset.search_log(
    'trainset_clicks',
    required={'search_id': 'id', 'item_id': 'id', 'clicked_at': 'timestamp'},
    optional={'dwell_seconds': 'number', 'disliked': 'boolean'}
) }}
{%- endif %}
