{% macro search_click_features(spine, events, context) %}
    {%- do return('') if not execute %}
    {{- trainset._render_click_feature_ctes(spine, events, context) | trim }}

select * from features
{% endmacro %}


{#- A `with` clause whose last CTE, `features`, is the result of `search_click_features`. DuckDB loses the row count of a
    subquery that has CTEs of its own, and would hash every feature row to join it, so these belong at the top level. -#}
{% macro _render_click_feature_ctes(spine, events, context) %}
    {%- do return('') if not execute %}
    {%- set settings = trainset.search_settings() %}
    {%- set columns = trainset.column_kinds(spine) %}
    {%- set bins = trainset._plan_search_bins(columns, settings) %}
    {%- set selected = ['counted.*'] %}
    {%- for name in trainset.column_kinds(context) if name not in columns %}
        {%- do selected.append('context.' ~ trainset._quote_identifier(name)) %}
    {%- endfor %}
    {%- set ctes = [] %}
    {%- do trainset._add_click_count_ctes(ctes, trainset.rows_to_repair(spine, 'searched_at'), events, bins.result, bins.crosses, settings) %}
    {%- call trainset._add_cte(ctes, 'features') %}
        -- The click counts of each result, and the features that all results of its search share.
        select
            {{ selected | join(',\n            ') }}
        from counted
        left join {{ trainset.rows_to_repair(context, 'searched_at') }} as context on context.search_id = counted.search_id
    {%- endcall %}
    {%- call trainset._render_query(ctes) %}{% endcall %}
{%- endmacro %}


{#- Appends `counted`: `bin_counts` of impressions, clicks and long clicks. `grouping` is {events, event_weight}: a CTE that is
    read instead of `events`, with the same column types, and its column that holds the number of impressions in each row. -#}
{% macro _add_click_count_ctes(ctes, spine, events, bins, crosses, settings, grouping=none) %}
    {% set timeline = dict(trainset._plan_timeline('bin_counts', spine, 'searched_at', events, 'counted_at'), **(grouping or {})) %}
    {% set targets = {
        'click': trainset.outcome('true', known_at='clicked_at'),
        'long_click': trainset.outcome('true', known_at='long_click_at'),
    } %}
    {% set plan = trainset._plan_bin_counts(timeline, bins, crosses, targets, settings.windows, statistics=none, smoothing=20, prior=none) %}
    {% set counts = trainset._add_bin_count_ctes(ctes, timeline, plan) %}
    {% call trainset._add_cte(ctes, 'counted') %}
{{ trainset._render_spine_with_features([], timeline, counts.features, counts.joins) | trim }}
    {% endcall %}
{% endmacro %}


{#- The names of the columns that `search_click_features` returns, in order. -#}
{% macro _list_search_feature_columns(spine, context) %}
    {% if not execute %}
        {{ return([]) }}
    {% endif %}
    {% set settings, columns = trainset.search_settings(), trainset.column_kinds(spine) %}
    {% set bins = trainset._plan_search_bins(columns, settings) %}
    {% set counts = trainset._describe_click_counts(bins.result | list, bins.crosses, settings) %}
    {{ return(columns | list + counts | list + trainset.column_kinds(context) | reject('in', columns) | list) }}
{% endmacro %}
