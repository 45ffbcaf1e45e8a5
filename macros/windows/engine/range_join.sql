{#- Aggregates over a join of each query point to the events of `plan.window`. See partial_aggregates.sql. Returns the
    names of the CTEs. A holistic measure needs the events of hot keys too, so it has a join of its own. -#}
{% macro _add_range_join_ctes(ctes, plan) %}
    {% set aggregates, holistic_aggregates, names = [], [], [] %}
    {% for name, accumulator in plan.accumulators.items() %}
        {% do aggregates.append(accumulator.function ~ '(' ~ accumulator.input ~ ') as ' ~ name) %}
    {% endfor %}
    {% for measure in plan.measure_plans if measure.strategy == 'distinct' and plan.window.length %}
        {% set value = measure.input_columns[0] %}
        {% set value = 'case when not _is_hot then ' ~ value ~ ' end' if plan.available_at and not plan.few_samples else value %}
        {% do aggregates.append('count(distinct ' ~ value ~ ') as ' ~ measure.id) %}
    {% endfor %}
    {% for measure in plan.measure_plans if measure.strategy == 'holistic' %}
        {% set age = '(' ~ trainset._sql('double', '_as_of - _at' ~ (' + _date_offset' if plan.date_offset else '')) ~ ' / 1000000)' %}
        {% set sql = trainset._render_holistic_aggregate(plan.caller_name, measure, measure.input_columns, age) %}
        {% do (aggregates if plan.few_samples else holistic_aggregates).append(sql ~ ' as ' ~ measure.id) %}
    {% endfor %}

    {% if aggregates %}
        {% do names.append(plan.window_cte) %}
        {% do trainset._add_pair_aggregate_cte(ctes, plan, names[-1], aggregates, trainset._add_remaining_pair_ctes(ctes, plan)) %}
    {% endif %}
    {% if holistic_aggregates %}
        {% do names.append(plan.window_cte ~ '_holistic') %}
        {% do trainset._add_pair_aggregate_cte(ctes, plan, names[-1], holistic_aggregates, trainset._render_range_join(plan, plan.window)) %}
    {% endif %}
    {{ return(names) }}
{% endmacro %}


{% macro _add_pair_aggregate_cte(ctes, plan, name, aggregates, pairs) %}
    {% call trainset._add_cte(ctes, name) %}
        -- Aggregates of the events joined to each query point, over {{ trainset._format_window(plan.window) }}.
        select
            {{ trainset._render_key_list(plan, 'points') }},
            {% for aggregate in aggregates %}
            {{ aggregate }},
            {% endfor %}
            _as_of
        {{ pairs | trim | indent(8) }}
        group by {{ trainset._render_key_list(plan, 'points') }}, _as_of
    {% endcall %}
{% endmacro %}


{% macro _render_range_join(plan, window, condition=none) %}
    {% call trainset._render_query([]) %}
        from {{ plan.name }}_points as points
        inner join {{ plan.name }}_events as events
            on {{ trainset._render_key_match(plan, 'events', 'points') }}
            and _at < {{ trainset._render_offset_time('_as_of', window.shift) }}
            {% if window.length %}
            and _at >= {{ trainset._render_offset_time('_as_of', window.shift + window.length) }}
            {% endif %}
            {% if plan.available_at %}
            and _available < _as_of
            {% endif %}
        {% if condition %}
        where {{ condition }}
        {% endif %}
    {% endcall %}
{% endmacro %}


{#- Returns the `from` clause of the pairs that block aggregation does not cover. Windows with the same end share the
    join of the longest, unless late events leave different pairs in each. The first of them adds its CTE. -#}
{% macro _add_remaining_pair_ctes(ctes, plan) %}
    {% set window = plan.window %}
    {% set condition = none if plan.few_samples else 'not (' ~ trainset._render_is_block_aggregated(plan) ~ ')' %}
    {% set nested = plan.windows | selectattr('length') | selectattr('shift', 'eq', window.shift) | list %}
    {% if not window.length or nested | length == 1 or (condition and plan.available_at) %}
        {{ return(trainset._render_range_join(plan, window, condition)) }}
    {% endif %}

    {% set name = plan.name ~ '_pairs_' ~ (trainset._get_boundary_offsets(plan.windows).index(window.shift) + 1) %}
    {% if window.name == nested[0].name %}
        {% set longest = dict(window, length=nested | map(attribute='length') | max) %}
        {% call trainset._add_cte(ctes, name, trainset._get_dialect().never_stored) %}
            -- Each query point with its events over {{ trainset._format_window(longest) }}. Shorter windows filter these pairs.
            select events.*, _as_of
            {{ trainset._render_range_join(plan, longest, condition) | trim | indent(12) }}
        {% endcall %}
    {% endif %}
    {{ return('from ' ~ name ~ ' as points\nwhere _at >= ' ~ trainset._render_offset_time('_as_of', window.shift + window.length)) }}
{% endmacro %}
