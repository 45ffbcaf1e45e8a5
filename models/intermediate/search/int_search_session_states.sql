{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{{- trainset.incremental('acted_at', inputs=[
    trainset.watch(ref('int_search_pages'), 'searched_at'),
    trainset.watch(ref('int_search_clicks'), 'searched_at'),
]) }}

-- One row per user and time of action.
with actions_by_time as (
    select
        substring(actor, 2) as user_id,
        acted_at,
        count(case when action_type = 'search' then 1 end) as searches,
        count(case when action_type = 'click' then 1 end) as clicks
    from {{ trainset.rows_to_repair(ref('int_search_actions'), 'acted_at', by='actor') }} as actions
    where actor like 'u%'
    group by actor, acted_at
),

sessions as (
    {{ trainset.sessionize('actions_by_time', by='user_id', time='acted_at', gap=settings.session_gap) | indent(4) }}
),

queries as (
    select
        user_id,
        searched_at,
        -- Of different searches in the same microsecond, none is the last.
        case when min(query) = max(query) then min(query) end as query
    from {{ ref('int_search_requests') }}
    where user_id is not null
    group by user_id, searched_at
),

-- Running totals within each session.
states as (
    select
        user_id,
        acted_at,
        session_started_at,
        sum(searches) over (partition by user_id, session_started_at order by acted_at) as searches,
        sum(clicks) over (partition by user_id, session_started_at order by acted_at) as clicks,
        max(case when searches > 0 then acted_at end)
            over (partition by user_id, session_started_at order by acted_at) as last_searched_at
    from sessions
)

select
    states.*,
    queries.query as last_query
from states
left join queries
    on states.user_id = queries.user_id and states.last_searched_at = queries.searched_at
{%- endif %}
