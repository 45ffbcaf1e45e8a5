{#- Any measure, from aggregates over parts of each window. Nothing is subtracted, so a huge value or a NaN affects only
    the windows that hold it.

    A key with few query points joins each to its events (range_join.sql), which is fastest. On a hot key that would cost
    points x events, so its events go through running aggregates (block_aggregation.sql, distinct_counts.sql), or where the
    engine can serve several windows from one sort, through row frames (row_frames.sql). -#}
{% macro _add_partial_aggregate_ctes(ctes, window_plan) %}
    {% set plan = trainset._plan_partial_aggregates(window_plan) %}
    {% do trainset._add_window_event_ctes(ctes, plan) %}
    {% set uses_row_frames = plan.accumulators and plan.windows | length > 1 and not (plan.few_samples or plan.available_at)
        and trainset._can_merge_boundaries() %}
    {% set framed = trainset._add_hot_key_frame_ctes(ctes, plan) if uses_row_frames else none %}
    {% set joins, expressions = [trainset._render_spine_join(plan, framed)] if framed else [], {} %}
    {% for window in plan.windows %}
        {% set frame_prefix = framed ~ '._window' ~ loop.index if framed else none %}
        {% set result = trainset._add_window_ctes(ctes, dict(plan, window=window, window_cte=plan.name ~ '_' ~ loop.index), frame_prefix) %}
        {% do joins.extend(result.joins) %}
        {% for name, sql in result.expressions.items() %}
            {% do expressions.setdefault(name, {}).update({window.name: sql}) %}
        {% endfor %}
    {% endfor %}
    {{ return({'joins': joins, 'expressions': expressions}) }}
{% endmacro %}


{#- The most query points of one key that are joined to its events. -#}
{% macro _get_range_join_limit() %}
    {{ return(64) }}
{% endmacro %}


{#- The window plan, and
        inputs         {SQL: column}, shared by the measures that have the same input
        accumulators   {column: {function, input}}, shared likewise
        select_list    the keys and inputs of an event, as `SQL as column`
        measure_plans  each `_plan_measure`, with an `id` and the columns of its inputs and accumulators -#}
{% macro _plan_partial_aggregates(plan) %}
    {% set measure_plans, inputs, accumulators = [], {}, {} %}
    {% for name, definition in plan.measures.items() %}
        {% set measure, id = trainset._plan_measure(plan, name, definition), '_m' ~ loop.index %}
        {% set input_columns, accumulator_columns = [], [] %}
        {% for input in measure.inputs %}
            {% do input_columns.append(inputs.setdefault(input, '_v' ~ (inputs | length + 1))) %}
        {% endfor %}
        {% for function, index in measure.accumulators %}
            {% set input = id ~ '_number' if measure.strategy == 'lookup' else input_columns[index] %}
            {% do accumulators.update({input ~ '_' ~ function: {'function': function, 'input': input}}) %}
            {% do accumulator_columns.append(input ~ '_' ~ function) %}
        {% endfor %}
        {% do measure_plans.append(dict(measure, id=id, input_columns=input_columns, accumulator_columns=accumulator_columns)) %}
    {% endfor %}
    {% set select_list = [] %}
    {% for key in plan.key_columns %}
        {% do select_list.append(key.events ~ ' as ' ~ key.name) %}
    {% endfor %}
    {% for input, column in inputs.items() %}
        {% do select_list.append(input ~ ' as ' ~ column) %}
    {% endfor %}
    {{ return(dict(plan, measure_plans=measure_plans, inputs=inputs, accumulators=accumulators, select_list=select_list)) }}
{% endmacro %}


{#- Events are ordered by time, then by availability, so that a correction follows what it corrects, then by value. -#}
{% macro _add_window_event_ctes(ctes, plan) %}
    {% set lookups = plan.measure_plans | selectattr('strategy', 'eq', 'lookup') | list %}
    {% set event_order = 'partition by ' ~ trainset._render_key_list(plan, 'events') ~ ' order by _at'
        ~ (', _available' if plan.available_at else '') %}
    {% do trainset._add_query_point_ctes(ctes, plan) %}

    {% call trainset._add_cte(ctes, plan.name ~ '_keys') %}
        -- A key with many query points is hot: block aggregation is faster on it than a range join.
        select {{ plan.key_list }}, count(*) > {{ trainset._get_range_join_limit() }} as _is_hot
        from {{ plan.name }}_points
        group by {{ plan.key_list }}
    {% endcall %}

    {% call trainset._add_cte(ctes, plan.name ~ '_events') %}
        -- The events of those keys, with the input of each measure.
        select
            events.*,
            {% for measure in lookups %}
            {% set value = measure.input_columns[0] %}
            {% set over = 'over (\n    ' ~ event_order ~ ', ' ~ value ~ ' rows unbounded preceding\n)' %}
            case when {{ value }} is not null then {{ trainset._render_running_aggregate('count', value, over) | indent(12) }} end
                as {{ measure.id }}_number,
            {% endfor %}
            {% if plan.available_at and 'sequence' in plan.measure_plans | map(attribute='measure') | list %}
            dense_rank() over ({{ event_order }}) as _event_rank,
            {% endif %}
            _is_hot
        from (
            select
                {% for column in plan.select_list %}
                {{ column }},
                {% endfor %}
                {% if plan.available_at %}
                {{ plan.available_at }} as _available,
                {% endif %}
                {% if plan.date_offset %}
                {{ plan.date_offset }} as _date_offset,
                {% endif %}
                {{ plan.event_time }} as _at
            from {{ plan.events }} as events
            cross join {{ plan.name }}_bounds
            {% for condition in trainset._build_bounds_conditions(plan) %}
            {{ 'where' if loop.first else '    and' }} {{ condition }}
            {% endfor %}
                {% if plan.available_at %}
                and {{ plan.available_at }} is not null
                {% endif %}
            {{ plan.get('fence', '') }}
        ) as events
        inner join {{ plan.name }}_keys as point_keys on {{ trainset._render_key_match(plan, 'point_keys', 'events') }}
    {% endcall %}

    {% for measure in lookups %}
        {% set number, value = measure.id ~ '_number', measure.input_columns[0] %}
        {% call trainset._add_cte(ctes, plan.name ~ measure.id ~ '_values') %}
            -- The value of a {{ measure.measure }} measure at each event, by its number in time order.
            select
                {{ plan.key_list }},
                {{ number }} as _number,
                {% if measure.measure == 'sequence' %}
                {{ trainset._sql('collect', value) }} over (
                    partition by {{ plan.key_list }} order by {{ number }} rows {{ measure.n - 1 }} preceding
                ) as _value
                {% else %}
                {{ value }} as _value
                {% endif %}
            from {{ plan.name }}_events
            where {{ number }} is not null
        {% endcall %}
    {% endfor %}
{% endmacro %}


{#- Adds the CTEs of `plan.window`, and returns its joins and {measure name: SQL}. `frame_prefix` begins the names of the
    accumulators of hot keys, if row frames computed them. -#}
{% macro _add_window_ctes(ctes, plan, frame_prefix) %}
    {% set cte, has_start, has_hot_keys = plan.window_cte, plan.window.length is not none, not plan.few_samples %}
    {% set tables = trainset._add_range_join_ctes(ctes, plan) %}
    {% set prefixes = [cte ~ '.'] %}
    {% if frame_prefix %}
        {% do prefixes.append(frame_prefix) %}
    {% elif has_hot_keys and plan.accumulators %}
        {% do tables.append(trainset._add_block_aggregation_ctes(ctes, plan)) %}
        {% do prefixes.extend([tables[-1] ~ '._prefix'] + ([tables[-1] ~ '._suffix'] if has_start else [])) %}
    {% endif %}

    {% set expressions, lookup_joins = {}, [] %}
    {% for measure in plan.measure_plans %}
        {% set parts = [] %}
        {% for column in measure.accumulator_columns %}
            {% do parts.append([]) %}
            {% for prefix in prefixes %}
                {% do parts[-1].append(prefix ~ column) %}
            {% endfor %}
        {% endfor %}

        {% if measure.strategy == 'holistic' %}
            {% set sql = cte ~ ('_holistic.' if has_hot_keys else '.') ~ measure.id %}
            {% set sql = sql if measure.empty is none else 'coalesce(' ~ sql ~ ', ' ~ trainset._render_literal(measure.empty) ~ ')' %}
        {% elif measure.strategy == 'distinct' %}
            {% do tables.append(trainset._add_first_occurrence_cte(ctes, plan, measure)) if not has_start %}
            {% set columns = [cte ~ '.' ~ measure.id if has_start else tables[-1] ~ '._distinct_count'] %}
            {% if has_hot_keys %}
                {% do tables.append(trainset._add_distinct_count_ctes(ctes, plan, measure)) %}
                {% do columns.append(tables[-1] ~ '._distinct_count') %}
            {% endif %}
            {% set sql = trainset._merge_accumulator('count', columns) %}
        {% elif measure.strategy == 'lookup' %}
            {% set alias = cte ~ measure.id %}
            {% do lookup_joins.append(
                'left join ' ~ plan.name ~ measure.id ~ '_values as ' ~ alias ~ '\n    on ' ~ trainset._render_key_match(plan, alias)
                ~ '\n    and ' ~ alias ~ '._number = ' ~ trainset._merge_accumulator('max', parts[0])
            ) %}
            {% set sql = alias ~ '._value' %}
            {% if measure.measure == 'sequence' %}
                {% set value_count = trainset._merge_accumulator('count', parts[1], trainset._render_select_line_break()) %}
                {% set sql = trainset._sql('list_tail', sql, 'least(' ~ value_count ~ ', ' ~ measure.n ~ ')') %}
            {% endif %}
        {% else %}
            {% set sql = trainset._finalize_measure(plan, measure, parts) %}
        {% endif %}
        {% do expressions.update({measure.name: sql}) %}
    {% endfor %}

    {% set joins = [] %}
    {% for table in tables %}
        {% do joins.append(trainset._render_spine_join(plan, table)) %}
    {% endfor %}
    {{ return({'joins': joins + lookup_joins, 'expressions': expressions}) }}
{% endmacro %}
