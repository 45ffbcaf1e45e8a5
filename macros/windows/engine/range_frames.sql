{#- Counts from the total before each pane, and before the first pane at or after each boundary. See counts.sql. -#}
{% macro _add_range_frame_ctes(ctes, plan, name) %}
    {% set running = trainset._add_running_total_ctes(ctes, plan, plan.name ~ '_panes', ['_at']) %}

    {% call trainset._add_cte(ctes, plan.name ~ '_totals_before') %}
        -- The running total of each counter before each pane.
        select
            {{ plan.key_list }},
            _at,
            {% for sum in plan.sums %}
            {{ running.totals[sum] | indent(12) }} - {{ sum }} as {{ sum }},
            {% endfor %}
            _is_point
        from {{ running.source }}
    {% endcall %}
    {% do trainset._add_frame_count_cte(ctes, plan, name, plan.name ~ '_totals_before', plan.key_list) %}
{% endmacro %}


{#- The CTE `totals` has each key's totals before each of its panes, and `partition` lists columns that identify the key. -#}
{% macro _add_frame_count_cte(ctes, plan, name, totals, partition) %}
    {% call trainset._add_cte(ctes, name) %}
        -- The count in each window: the total before its end minus the total before its start.
        select {{ plan.key_list }}, {{ plan.count_columns | join(', ') }}, _as_of
        from (
            select
                {{ plan.key_list }},
                {% for counter in plan.counters %}
                {% for window in plan.windows %}
                {{ trainset._render_total_before(partition, counter, window.shift) | indent(16) }}
                {%- if window.length %} - {{ trainset._render_total_before(partition, counter, window.shift + window.length) | indent(16) }}
                {%- endif %} as {{ counter.name }}_{{ loop.index }},
                {% endfor %}
                {% endfor %}
                _at as _as_of,
                _is_point
            from {{ totals }}
        ) as framed
        where _is_point = 1
    {% endcall %}
{% endmacro %}


{% macro _render_total_before(partition, counter, offset) %}
    {% if not offset %}
        {{ return(counter.known_name) }}
    {% endif %}
    {% set frame = 'range ' ~ trainset._render_labelled_duration(offset) ~ ' preceding' %}
    {{ return('first_value(' ~ counter.name ~ ') over (\n    partition by ' ~ partition ~ ' order by _at ' ~ frame ~ '\n)') }}
{% endmacro %}
