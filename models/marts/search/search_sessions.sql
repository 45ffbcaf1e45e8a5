{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('int_search_pages'), 'searched_at'),
    trainset.watch(ref('int_search_clicks'), 'searched_at'),
]) }}

with actions as (
    select * from {{ trainset.rows_to_repair(ref('int_search_actions'), 'acted_at', by='actor') }} as actions
),

sessions as (
    {{ trainset._render_sessions(
        'actions', ['actor'], trainset._sql('micros', 'acted_at'), settings.gap_seconds * 1000000,
        output_filter="action_type = 'search'"
    ) | trim | indent(4) }}
)

select
    search_id,
    user_id,
    searched_at,
    session_id,
    session_started_at
from sessions
{%- endif %}
