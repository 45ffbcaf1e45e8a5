{#- Where the spine is the event table, measures are window functions over a sliding frame, with no join of query points
    to events. Only for engines that keep a segment tree of partial aggregates (`sliding_frames` in the dialect), or that
    subtract a row from a count as it leaves the frame (`sliding_counts`). Others aggregate each frame from the start,
    which is quadratic on a hot key. -#}

{% macro _can_use_sliding_frames(plan, counts_only) %}
    {% for measure in plan.measures.values() if measure.get('known_at') %}
        {{ return(false) }}
    {% endfor %}
    {% set is_supported = trainset._get_dialect()['sliding_counts' if counts_only else 'sliding_frames'] %}
    {{ return(is_supported and plan.points_are_events and plan.grain == 1 and not plan.available_at) }}
{% endmacro %}


{#- Returns {joins, expressions} for the measures whose strategy is 'merge'. -#}
{% macro _add_sliding_frame_ctes(ctes, plan) %}
    {% set measures, definitions = [], {} %}
    {% for name, definition in plan.measures.items() %}
        {% set measure = trainset._plan_measure(plan, name, definition) %}
        {% if measure.strategy == 'merge' %}
            {% do measures.append(measure) %}
            {% do definitions.update({name: definition}) %}
        {% endif %}
    {% endfor %}
    {% if measures and trainset._fetch_has_key_skew(plan) %}
        {#- Without boundary merges, the caller leaves all measures to partial_aggregates.sql. -#}
        {% set empty = {'joins': [], 'expressions': {}} %}
        {{ return(trainset._add_event_frame_ctes(ctes, dict(plan, measures=definitions)) if trainset._can_merge_boundaries() else empty) }}
    {% endif %}

    {% set is_valid, expressions = trainset._render_is_valid_event(plan, plan.event_time_column), {} %}
    {% for window in plan.windows %}
        {% set over = trainset._render_over_clause(plan, window) %}
        {% for measure in measures %}
            {% set parts = [] %}
            {% for function, index in measure.accumulators %}
                {% set input = '*' if function == 'count' and measure.inputs[index] == '1' else measure.inputs[index] %}
                {% do parts.append(['case when ' ~ is_valid ~ ' then ' ~ function ~ '(' ~ input ~ ') ' ~ over ~ ' end']) %}
            {% endfor %}
            {% do expressions.setdefault(measure.name, {}).update({window.name: trainset._finalize_measure(plan, measure, parts)}) %}
        {% endfor %}
    {% endfor %}
    {{ return({'expressions': expressions, 'joins': []}) }}
{% endmacro %}


{#- DuckDB scans a key's rows, a page at a time, to find the boundary of a range frame, and does so for each aggregate.
    That is too slow once the average event shares its key with `frame_rows` others, and row_frames.sql takes over.
    A CTE cannot be queried at compile time, so it is assumed to be skewed. -#}
{% macro _fetch_has_key_skew(plan) %}
    {% set frame_rows = trainset._get_dialect().frame_rows %}
    {% set query %}
        select coalesce(sum(_size * _size) > {{ frame_rows }} * sum(_size), false) as is_skewed
        from (
            select {{ trainset._sql('double', 'count(*)') }} as _size
            from (
                select {% for key in plan.key_columns %}{{ key.events }} as {{ key.name }}{{ ', ' if not loop.last }}{% endfor %}
                from {{ plan.events }} as events
            ) as keyed
            group by {{ plan.key_list }}
        ) as sizes
    {% endset %}
    {{ return(frame_rows and (not plan.event_columns or run_query(query).rows[0][0])) }}
{% endmacro %}


{#- Indented for the select list of a query's template. Events at as_of are excluded. Over a segment tree, `exclude group`
    costs half of ending at `1 preceding`. Without one, it would restart the aggregate for each row. -#}
{% macro _render_over_clause(plan, window) %}
    {% set start = trainset._render_labelled_duration(window.shift + window.length) if window.length else 'unbounded' %}
    {% set end = (window.shift + 1) ~ ' /* over ' ~ trainset._format_duration(window.shift) ~ ' */ preceding' if window.shift
        else 'current row exclude group' if trainset._get_dialect().sliding_frames else '1 preceding' %}
    {% set partition = plan.key_columns | map(attribute='events') | join(', ') %}
    {% set lines = [
        'over (',
        'partition by ' ~ partition ~ ' order by ' ~ plan.event_time ~ ' nulls last',
        'range between ' ~ start ~ ' preceding and ' ~ end,
    ] %}
    {{ return((lines | join('\n    ') ~ '\n)') | indent(12)) }}
{% endmacro %}
