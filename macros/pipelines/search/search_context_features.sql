{% macro search_context_features(spine, events, sessions) %}
    {#- Parsing needs only the refs in the arguments, and dbt renders even a disabled model. #}
    {%- do return('') if not execute %}
    {%- set settings = trainset.search_settings() %}
    {%- set bins = trainset._plan_search_bins(trainset.column_kinds(spine), settings).search %}
    {%- set event_columns = trainset._render_columns('search', 'bins', bins + ['counted_at', 'clicked_at', 'long_click_at'], none) | join(', ') %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'results') %}
        -- The results to compute features for.
        select * from {{ spine }} where {{ trainset.needs_repair('searched_at') }}
    {%- endcall %}
    {%- call trainset._add_cte(ctes, 'searches') %}
-- One row per search.
{{ trainset.deduplicate(
    'results', key='search_id', columns=['search_id', 'searched_at'] + bins,
    fix='Give all candidates of one search_id the same user, query and time.'
) }}
    {%- endcall %}
    {%- do trainset._add_session_state_ctes(ctes, sessions, settings) %}
    {%- do trainset._add_reformulation_ctes(ctes) %}
    {%- call trainset._add_cte(ctes, 'grouped_events') %}
        -- The results of a search share these bins, and those with no click share their times too.
        select {{ event_columns }}, count(*) as _impression_count
        from {{ events }}
        group by {{ event_columns }}
    {%- endcall %}
    {%- do trainset._add_click_count_ctes(
        ctes, 'searches', events, bins, none, settings, {'events': 'grouped_events', 'event_weight': '_impression_count'}
    ) %}
    {%- call trainset._render_query(ctes) %}
        select
            counted.*,
            coalesce(query_terms, 0) as query_terms,
            session_searches,
            session_clicks,
            session_seconds,
            seconds_since_last_search,
            case when in_session.query = last_query then 1 when in_session.query <> last_query then 0 end as query_repeated,
            {% for name in ['kept', 'added', 'removed'] %}
            case when last_query is not null then terms_{{ name }} end as query_terms_{{ name }}{{ ',' if not loop.last }}
            {% endfor %}
        from counted
        inner join in_session on in_session.search_id = counted.search_id
        left join reformulations on reformulations.search_id = counted.search_id
    {% endcall %}
{% endmacro %}


{#- Appends `in_session`: each search with the state in which the user's last earlier action left the session. -#}
{% macro _add_session_state_ctes(ctes, sessions, settings) %}
    {% call trainset._add_cte(ctes, 'last_actions') %}
-- The time of the user's last action before each search.
{{ trainset.window_features(
    spine='searches', as_of='searched_at', events=sessions, event_time='acted_at', by='user_id',
    windows=['all'], measures={'last_acted_at': trainset.max('acted_at')}
) }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'in_session') %}
        -- The session state after that action, unless the session has timed out.
        select
            search_id,
            query,
            last_query,
            {{ trainset._sql('bigint', 'coalesce(sessions.searches, 0)') }} as session_searches,
            {{ trainset._sql('bigint', 'coalesce(sessions.clicks, 0)') }} as session_clicks,
            coalesce({{ trainset.seconds_between('session_started_at', 'searched_at') }}, 0) as session_seconds,
            {{ trainset.seconds_between('last_searched_at', 'searched_at') }} as seconds_since_last_search
        from last_actions
        left join {{ sessions }} as sessions
            on sessions.user_id = last_actions.user_id
            and sessions.acted_at = case
                when {{ trainset.seconds_between('last_acted_at_all', 'searched_at') }} <= {{ settings.gap_seconds }} then last_acted_at_all
            end
    {% endcall %}
{% endmacro %}


{% macro _add_reformulation_ctes(ctes) %}
    {% call trainset._add_cte(ctes, 'both_queries') %}
        -- The query, and the session's previous query.
        select search_id, 1 as is_new, query from in_session
        union all
        select search_id, 0, last_query from in_session
    {% endcall %}
    {% do trainset._add_query_token_ctes(ctes, 'both_queries') %}
    {% call trainset._add_cte(ctes, 'reformulations') %}
        -- The terms that the query keeps, adds and removes.
        select
            search_id,
            count(case when in_new = 1 then 1 end) as query_terms,
            count(case when in_new = 1 and in_old = 1 then 1 end) as terms_kept,
            count(case when in_old = 0 then 1 end) as terms_added,
            count(case when in_new = 0 then 1 end) as terms_removed
        from (
            select search_id, max(is_new) as in_new, 1 - min(is_new) as in_old
            from both_queries
            inner join query_tokens on query_tokens.query = both_queries.query
            group by search_id, token
        ) as terms
        group by search_id
    {% endcall %}
{% endmacro %}


{#- Appends `query_tokens`: one row for each distinct `query` of `source` and each distinct token in it. -#}
{% macro _add_query_token_ctes(ctes, source) %}
    {% call trainset._add_cte(ctes, 'distinct_queries') %}
        -- Each distinct query is tokenized once.
        select distinct query from {{ source }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'all_tokens') %}
-- One row per query and token.
{{ trainset.token_rows('distinct_queries', 'query', keep='query', for_search=true) }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'query_tokens') %}
        -- A repeated token counts once.
        select distinct query, token from all_tokens
    {% endcall %}
{% endmacro %}
