{{ config(
    enabled=trainset.input_is_set('trainset_searches') and trainset.input_is_set('trainset_actions'),
    materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{{- trainset.incremental('acted_at', inputs=[
    trainset.watch(ref('stg_search_actions'), 'acted_at'),
    trainset.watch(ref('int_search_pages'), 'searched_at'),
]) }}

with complete_actions as (
    select
        {{ trainset._render_search_user_id('user_id', settings) }} as user_id,
        item_id,
        acted_at,
        action
    from {{ ref('stg_search_actions') }}
    where item_id is not null and acted_at is not null and {{ trainset.needs_repair('acted_at') }}
),

bot_searches as (
    select
        user_id,
        shown_at as searched_at
    from {{ ref('int_search_pages') }}
    where is_bot
),

-- An action is a bot's if its user searched as a bot within session_gap before it.
checked as (
    {{ trainset.window_features(
        spine='complete_actions', as_of='acted_at', events='bot_searches', event_time='searched_at', by='user_id',
        windows=[settings.gap_seconds ~ 's'], measures={'bot_search_count': trainset.count()}
    ) | indent(4) }}
)

select
    user_id,
    item_id,
    acted_at,
    action
from checked
where bot_search_count_{{ settings.gap_seconds }}s = 0
{%- endif %}
