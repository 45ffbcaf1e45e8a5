{#- Distinct counts on hot keys in n log n. A value is in the window during the union of its events' intervals (see
    block_aggregation.sql). Trimmed so that they do not overlap, each interval adds one. Returns the last CTE's name. -#}
{% macro _add_distinct_count_ctes(ctes, plan, measure) %}
    {% set visible, name, value = trainset._plan_visibility(plan), plan.window_cte ~ measure.id, measure.input_columns[0] %}

    {% call trainset._add_cte(ctes, name ~ '_deltas') %}
        -- Hot keys over {{ trainset._format_window(plan.window) }}: 1 when a value enters, -1 when it leaves, and 0 at each query point.
        {% if visible.last %}
        select {{ plan.key_list }}, case when _delta > 0 then _first else _last + 1 end as _as_of, _delta
        from (
            select
                {{ plan.key_list }},
                {% set over = 'over (\n    partition by ' ~ plan.key_list ~ ', ' ~ value ~ ' order by ' ~ visible.first ~ ', _at\n    rows between '
                    ~ ('unbounded' if plan.available_at else 1) ~ ' preceding and 1 preceding\n)' %}
                {% set covered_until = trainset._render_running_aggregate('max', visible.last, over) %}
                greatest({{ visible.first }}, coalesce({{ covered_until | indent(16) }} + 1, {{ visible.first }})) as _first,
                {{ visible.last }} as _last
            from {{ plan.name }}_events
            where _is_hot and {{ value }} is not null
        ) as intervals
        cross join {{ trainset._render_sign_table('_delta') }}
        where _first <= _last
        {% else %}
        select {{ plan.key_list }}, min({{ visible.first }}) as _as_of, 1 as _delta
        from {{ plan.name }}_events
        where _is_hot and {{ value }} is not null
        group by {{ plan.key_list }}, {{ value }}
        {% endif %}
        union all
        select {{ trainset._render_key_list(plan, 'points') }}, _as_of, 0
        {{ trainset._render_hot_points(plan) | indent(8) }}
    {% endcall %}

    {#- If the window has a start, a key's deltas sum to zero, so each key's total begins at zero. -#}
    {% set running = trainset._add_running_total_ctes(
        ctes, dict(plan, sums=['_delta'], windows=[plan.window]), name ~ '_deltas', ['_as_of', '-abs(_delta)']
    ) %}
    {% call trainset._add_cte(ctes, name) %}
        -- The distinct count at each query point is the running total of those deltas.
        select {{ plan.key_list }}, _as_of, _distinct_count
        from (
            select
                {{ plan.key_list }}, _as_of, _delta,
                {{ running.totals['_delta'] | indent(16) }} as _distinct_count
            from {{ running.source }}
        ) as running
        where _delta = 0
    {% endcall %}
    {{ return(name) }}
{% endmacro %}


{#- Distinct counts over all time on non-hot keys. Returns the CTE's name. -#}
{% macro _add_first_occurrence_cte(ctes, plan, measure) %}
    {% set name, value = plan.window_cte ~ measure.id ~ '_first', measure.input_columns[0] %}
    {% call trainset._add_cte(ctes, name) %}
        -- Over all time, a distinct count is the number of first occurrences before the query point.
        select {{ trainset._render_key_list(plan, 'points') }}, _as_of, count(*) as _distinct_count
        from {{ plan.name }}_points as points
        inner join (
            select {{ plan.key_list }}, min({{ trainset._plan_visibility(plan).first }}) as _first
            from {{ plan.name }}_events
            where {{ value }} is not null{{ ' and not _is_hot' if not plan.few_samples }}
            group by {{ plan.key_list }}, {{ value }}
        ) as occurrences on {{ trainset._render_key_match(plan, 'occurrences', 'points') }} and _first <= _as_of
        group by {{ trainset._render_key_list(plan, 'points') }}, _as_of
    {% endcall %}
    {{ return(name) }}
{% endmacro %}
