{#- Aggregates on hot keys in n log n.

    An event is in the window during one interval of as_of. Divide time into blocks no longer than that interval, and in
    any block the interval either reaches the block's end or began before its start. A query point's events are
    therefore those that entered earlier in its block (the prefix, a running aggregate) and those that leave later in
    it (the suffix, a running aggregate in reverse). -#}

{#- SQL for the first and last as_of whose window holds an event, and the block length. Late availability shortens an
    interval, so blocks are then half a window long. -#}
{% macro _plan_visibility(plan) %}
    {% set window = plan.window %}
    {% set entry = '_at + ' ~ trainset._render_labelled_duration(window.shift) if window.shift else '_at' %}
    {{ return({
        'first': '(' ~ ('greatest(' ~ entry ~ ', _available)' if plan.available_at else entry) ~ ' + 1)',
        'last': '(_at + ' ~ trainset._render_labelled_duration(window.shift + window.length) ~ ')' if window.length else none,
        'block_length': window.length // 2 if window.length and plan.available_at else window.length,
    }) }}
{% endmacro %}


{#- An event whose interval is shorter than a block is left to the range join. -#}
{% macro _render_is_block_aggregated(plan) %}
    {% if not (plan.window.length and plan.available_at) %}
        {{ return('_is_hot') }}
    {% endif %}
    {% set visible = trainset._plan_visibility(plan) %}
    {{ return('_is_hot and ' ~ visible.last ~ ' - ' ~ visible.first ~ ' + 1 >= ' ~ trainset._render_labelled_duration(visible.block_length)) }}
{% endmacro %}


{#- Returns the name of the last CTE. -#}
{% macro _add_block_aggregation_ctes(ctes, plan) %}
    {% set visible = trainset._plan_visibility(plan) %}
    {% set inputs = plan.accumulators.values() | map(attribute='input') | unique | list %}
    {% set prefix, point, suffix = 0, 1, 2 %}

    {% set entries = [{'time': visible.first, 'type': prefix, 'condition': none}] %}
    {% if visible.last %}
        {% set block = trainset._render_labelled_duration(visible.block_length) %}
        {% set next_block = '(' ~ trainset._render_floor_to(visible.first, visible.block_length) ~ ' + ' ~ block ~ ')' %}
        {% do entries.append({'time': visible.last, 'type': suffix, 'condition': visible.last ~ ' >= ' ~ next_block}) %}
        {% if plan.available_at %}
            {% do entries.append({'time': next_block, 'type': prefix, 'condition': visible.last ~ ' >= ' ~ next_block ~ ' + ' ~ block}) %}
        {% endif %}
    {% endif %}

    {% call trainset._add_cte(ctes, plan.window_cte ~ '_stream') %}
        -- Hot keys over {{ trainset._format_window(plan.window) }}: events that enter (type 0), query points (1) and events that leave (2).
        {% for entry in entries %}
        select
            {{ plan.key_list }},
            {{ entry.time }} as _as_of,
            {{ entry.type }} as _entry_type, {{ inputs | join(', ') }}
        from {{ plan.name }}_events
        where {{ trainset._render_is_block_aggregated(plan) }}
            {{ 'and ' ~ entry.condition if entry.condition }}
        union all
        {% endfor %}
        select {{ trainset._render_key_list(plan, 'points') }}, _as_of, {{ point }}{{ ', null' * inputs | length }}
        {{ trainset._render_hot_points(plan) | indent(8) }}
    {% endcall %}

    {% set partition = plan.key_list ~ (', ' ~ trainset._render_floor_to('_as_of', visible.block_length) if visible.last else '') %}
    {% set over = 'over (\n    partition by ' ~ partition ~ '\n    order by ' %}
    {% set scans = [('_prefix', prefix, over ~ '_as_of, _entry_type rows unbounded preceding\n)')] %}
    {% do scans.append(('_suffix', suffix, over ~ '_as_of desc, _entry_type desc rows unbounded preceding\n)')) if visible.last %}
    {% call trainset._add_cte(ctes, plan.window_cte ~ '_blocks') %}
        {% if visible.last %}
        -- Within blocks of {{ trainset._format_duration(visible.block_length) }}: the events that entered before each query point, and those that leave after it.
        {% else %}
        -- The events that entered before each query point.
        {% endif %}
        select *
        from (
            select
                {{ plan.key_list }},
                {% for name, accumulator in plan.accumulators.items() %}
                {% for part, entry_type, over in scans %}
                {% set input = 'case when _entry_type = ' ~ entry_type ~ ' then ' ~ accumulator.input ~ ' end' %}
                {{ trainset._render_running_aggregate(accumulator.function, input, over) | indent(16) }} as {{ part }}{{ name }},
                {% endfor %}
                {% endfor %}
                _as_of,
                _entry_type
            from {{ plan.window_cte }}_stream
        ) as stream
        where _entry_type = {{ point }}
    {% endcall %}
    {{ return(plan.window_cte ~ '_blocks') }}
{% endmacro %}
