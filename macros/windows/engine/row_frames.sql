{#- Accumulators on hot keys, for all windows over one sort. boundary_merges.sql counts the rows back to each boundary, and
    every accumulator then reads a frame of that many rows, with no search. `plan` is from `_plan_partial_aggregates`.

    DuckDB's segment tree reads single rows at both ends of a frame. For `min`, `max` and `count` it alternates between
    the two ends, and each move scans the pages between them, which is quadratic on a hot key. Their frames are therefore
    split at the last page boundary, where no single rows are read. Windows with the same end share the second part. -#}

{#- For a log that is its own spine. Returns {joins, expressions}. -#}
{% macro _add_event_frame_ctes(ctes, window_plan) %}
    {% set plan = trainset._plan_partial_aggregates(dict(window_plan, name=window_plan.name ~ '_own')) %}
    {% call trainset._add_cte(ctes, plan.name ~ '_rows') %}
        -- The input of each measure. _at is the event's time in microseconds since 1970.
        select
            {% for column in plan.select_list %}
            {{ column }},
            {% endfor %}
            {{ plan.event_time }} as _at
        from {{ plan.events }} as events
        where {{ trainset._render_is_valid_event(plan, plan.event_time) }}
    {% endcall %}
    {% set framed, expressions = trainset._add_row_frame_cte(ctes, plan, has_point_rows=false), {} %}
    {% for window in plan.windows %}
        {% set prefix = framed ~ '._window' ~ loop.index %}
        {% for measure in plan.measure_plans %}
            {% set parts = [] %}
            {% for column in measure.accumulator_columns %}
                {% do parts.append([prefix ~ column]) %}
            {% endfor %}
            {% do expressions.setdefault(measure.name, {}).update({window.name: trainset._finalize_measure(plan, measure, parts)}) %}
        {% endfor %}
    {% endfor %}
    {{ return({'joins': [trainset._render_spine_join(plan, framed)], 'expressions': expressions}) }}
{% endmacro %}


{#- For the hot keys of any spine, in place of block aggregation. Returns the name of the last CTE. -#}
{% macro _add_hot_key_frame_ctes(ctes, plan) %}
    {% set inputs = plan.accumulators.values() | map(attribute='input') | unique | list %}
    {% call trainset._add_cte(ctes, plan.name ~ '_rows') %}
        -- The events of hot keys, and their query points as rows with no input.
        select {{ plan.key_list }}, _at, 1 as _is_event, {{ inputs | join(', ') }}
        from {{ plan.name }}_events
        where _is_hot
        union all
        select {{ trainset._render_key_list(plan, 'points') }}, _as_of, 0{{ ', null' * inputs | length }}
        {{ trainset._render_hot_points(plan) | indent(8) }}
    {% endcall %}
    {{ return(trainset._add_row_frame_cte(ctes, plan, has_point_rows=true)) }}
{% endmacro %}


{#- Reads `<name>_rows`, and returns the name of a CTE with the column `_window<number><accumulator>` at each query point.
    A query point is the first of its tied rows, so its frames hold none of them. -#}
{% macro _add_row_frame_cte(ctes, plan, has_point_rows) %}
    {% set stages, offsets = [], trainset._get_boundary_offsets(plan.windows) %}
    {% set distances = trainset._add_distance_ctes(stages, dict(plan, sums=[]), offsets, has_point_rows) %}
    {% call trainset._add_cte(ctes, plan.name ~ '_framed') %}
        -- Aggregates over frames of counted rows.
        with {{ stages | join(',\n') | indent(8) }}
        select *
        from (
            select
                {{ plan.key_list }},
                {% for window in plan.windows %}
                {% set prefix, end_number = '_window' ~ loop.index, offsets.index(window.shift) + 1 %}
                {% set start = '_to_boundary_' ~ (offsets.index(window.shift + window.length) + 1) if window.length else '_to_key_start' %}
                {% for column, accumulator in plan.accumulators.items() %}
                {% if accumulator.function == 'count' and accumulator.input == plan.inputs.get('1') and not has_point_rows %}
                {{ start }} - _to_boundary_{{ end_number }} as {{ prefix }}{{ column }},
                {% else %}
                {{ trainset._render_row_frame_aggregate(accumulator, start, end_number) | indent(16) }} as {{ prefix }}{{ column }},
                {% endif %}
                {% endfor %}
                {% endfor %}
                _at as _as_of,
                {{ '_is_event = 0' if has_point_rows else '_starts_time' }} as _is_point
            from {{ distances }}
        ) as framed
        where _is_point
    {% endcall %}
    {{ return(plan.name ~ '_framed') }}
{% endmacro %}


{#- Returns the name of a CTE of the sorted rows with their distances, in rows, to each boundary. -#}
{% macro _add_distance_ctes(ctes, plan, offsets, has_point_rows) %}
    {% set indexed = trainset._add_indexed_ctes(ctes, plan, plan.name ~ '_rows', tie_breakers=['_is_event'] if has_point_rows else []) %}
    {% set points = '(select * from ' ~ indexed ~ ' where _is_event = 0)' if has_point_rows else indexed %}
    {% set boundaries = trainset._add_boundary_merge_ctes(ctes, plan, indexed, points) %}
    {% set page_rows, columns = trainset._get_dialect().page_rows, ['_index - points._key_index as _to_key_start'] %}
    {% for offset in offsets %}
        {% set index = boundaries.tables[offset] ~ '._event_count' if offset else '_index' %}
        {% set distance = '_index - ' ~ index if offset else 0 %}
        {% do columns.append(distance ~ ' as _to_boundary_' ~ loop.index) %}
        {% if offset in plan.windows | map(attribute='shift') | list %}
            {% do columns.append(distance ~ ' + ' ~ index ~ ' % ' ~ page_rows ~ ' /* rows in a page */ as _to_page_' ~ loop.index) %}
        {% endif %}
    {% endfor %}
    {% call trainset._add_cte(ctes, plan.name ~ '_distances') %}
        -- How many rows back each boundary is, and the last page boundary before each window's end.
        select
            points.*,
            {{ columns | join(',\n') | indent(12) }}
        {{ boundaries.source | indent(8) }}
        {% if has_point_rows %}
        union all
        -- Events have empty frames.
        select *{{ ', 0' * columns | length }} from {{ indexed }} where _is_event = 1
        {% endif %}
    {% endcall %}
    {{ return(plan.name ~ '_distances') }}
{% endmacro %}


{#- `accumulator` over the rows from the distance `start` to the boundary numbered `end_number`. -#}
{% macro _render_row_frame_aggregate(accumulator, start, end_number) %}
    {% set end, page = '_to_boundary_' ~ end_number, '_to_page_' ~ end_number %}
    {% set aggregate = accumulator.function ~ '(' ~ accumulator.input ~ ') over (order by _index rows between ' %}
    {% if accumulator.function not in ['min', 'max', 'count'] %}
        {{ return(aggregate ~ start ~ ' preceding and ' ~ end ~ ' + 1 preceding)') }}
    {% endif %}
    {% set if_split = 'case when ' ~ start ~ ' > ' ~ page ~ ' then' %}
    {{ return(trainset._merge_accumulator(accumulator.function, [
        '\n    ' ~ aggregate ~ start ~ ' preceding\n        and ' ~ if_split ~ ' ' ~ page ~ ' else ' ~ end ~ ' end + 1 preceding)',
        '\n    ' ~ if_split ~ '\n        ' ~ aggregate ~ page ~ ' preceding and ' ~ end ~ ' + 1 preceding)\n    end',
    ])) }}
{% endmacro %}
