{{ config(
    enabled=trainset.input_is_set('trainset_actions'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_actions') %}
{{- trainset.incremental('loaded_at', loaded_at='loaded_at', append_only=trainset.search_settings().append_only) }}

{{ trainset.search_log(
    'trainset_actions',
    required={'user_id': 'id', 'item_id': 'id', 'acted_at': 'timestamp', 'action': 'text'},
    allow_null=true
) }}
{%- endif %}
