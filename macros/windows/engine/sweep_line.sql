{#- Counts from one sorted sequence of panes and window boundaries, as the CTE `result_name`. See counts.sql. Under
    another strategy, the sequence holds only the retractions. -#}
{% macro _add_sweep_line_ctes(ctes, plan, result_name) %}
    {% set name, sums, has_retractions = plan.name, plan.sums, plan.has_retractions %}
    {% set panes = name ~ '_panes' if plan.strategy == 'sweep_line' else none %}
    {% set pane_columns = '_at * 2 + 1 as _position, ' ~ trainset._sql('integer', 'null') ~ ' as _boundary, ' ~ sums | join(', ') %}

    {% call trainset._add_cte(ctes, name ~ '_offsets') %}
        -- How far before as_of each window boundary is.
        {% set rows = [] %}
        {% for offset in plan.offsets %}
        {% do rows.append('(' ~ loop.index ~ ', ' ~ trainset._render_labelled_duration(offset) ~ ')') %}
        {% endfor %}
        {{ trainset._render_sql_rows(['_boundary', '_offset'], rows) | indent(8) }}
    {% endcall %}
    {% do trainset._add_retraction_ctes(ctes, plan) if has_retractions %}

    {% call trainset._add_cte(ctes, name ~ '_sweep_line') %}
        -- Panes at odd positions and boundaries at even ones, so a boundary sorts before the events at its time.
        {% if panes %}
        select {{ plan.key_list }}{{ ', 0 as _retraction' if has_retractions }}, {{ pane_columns }}
        from {{ panes }}
        union all
        select {{ plan.key_list }}{{ ', 0' if has_retractions }}, (_at - _offset) * 2, _boundary{{ ', 0' * sums | length }}
        from {{ panes }}
        cross join {{ name }}_offsets
        where _is_point = 1
        {{ 'union all' if has_retractions }}
        {% endif %}
        {% if has_retractions %}
        select {{ plan.key_list }}, _retraction, {{ pane_columns }}
        from {{ name }}_retractions
        union all
        select {{ trainset._render_key_list(plan, 'panes') }}, _retraction, (_at - _offset) * 2, _retraction{{ ', 0' * sums | length }}
        from {{ name }}_panes as panes
        inner join (select distinct {{ plan.key_list }}, _retraction, _offset from {{ name }}_retractions) as retractions
            on {{ trainset._render_key_match(plan, 'retractions', 'panes') }}
        where _is_point = 1
        {% endif %}
    {% endcall %}

    {% set running = trainset._add_running_total_ctes(ctes, plan, name ~ '_sweep_line', ['_position'], has_retractions) %}
    {% call trainset._add_cte(ctes, name ~ '_running') %}
        -- The running total of each counter along the sweep line.
        select
            {{ plan.key_list }},
            _position,
            _boundary,
            {% for sum in sums %}
            {{ running.totals[sum] | indent(12) }} as {{ sum }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ running.source }}
    {% endcall %}

    {% call trainset._add_cte(ctes, result_name) %}
        -- The count in each window: the total at its end minus the total at its start.
        select
            {{ plan.key_list }},
            {% for counter in plan.counters %}
            {% for window in plan.windows %}
            {% set at_end = 'when ' ~ (plan.offsets.index(window.shift) + 1) ~ ' then ' ~ (counter.name if window.shift else counter.known_name) %}
            {% set at_start = ' when ' ~ (plan.offsets.index(window.shift + window.length) + 1) ~ ' then -' ~ counter.name if window.length else '' %}
            {{ trainset._sql('bigint', 'sum(case _boundary ' ~ at_end ~ at_start ~ ' else 0 end)') }} as {{ counter.name }}_{{ loop.index }},
            {% endfor %}
            {% endfor %}
            _as_of
        from (
            select running.*, {{ trainset._sql('divide', '_position', 2) }} + _offset as _as_of
            from {{ name }}_running as running
            inner join {{ name }}_offsets as offsets on offsets._boundary = running._boundary
        ) as boundaries
        group by {{ plan.key_list }}, _as_of
    {% endcall %}
{% endmacro %}


{#- A retraction partition has the number of the boundary whose total it corrects. -#}
{% macro _add_retraction_ctes(ctes, plan) %}
    {% set late_events = trainset._add_late_events_cte(ctes, plan) %}
    {% set counter_names = plan.counters | map(attribute='name') | list %}
    {% call trainset._add_cte(ctes, plan.name ~ '_retractions') %}
        -- For each boundary that an event is late for: minus the event when it happens, and plus the event once known.
        {% for known_time in plan.known_times %}
        {{ 'union all' if not loop.first }}
        select
            {{ plan.key_list }},
            _boundary as _retraction,
            _offset,
            case when _sign < 0 then _at else _known - _offset end as _at,
            {% for sum in plan.sums %}
            {{ '_sign * ' ~ sum if sum in counter_names else 0 }} as {{ sum }}{{ ',' if not loop.last }}
            {% endfor %}
        from (
            select
                {% for key in plan.key_columns %}
                {{ key.events }} as {{ key.name }},
                {% endfor %}
                {% for counter in plan.counters %}
                {{ trainset._render_increment(counter.fields | selectattr('known_time', 'eq', known_time)) | indent(16) }} as {{ counter.name }},
                {% endfor %}
                {{ trainset._render_floor_to(plan.event_time, plan.pane_length) }} as _at,
                {{ trainset._render_floor_to(known_time, plan.pane_length) }} as _known
            {{ trainset._render_counted_events(plan, late_events) | trim | indent(12) }}
        ) as events
        cross join {{ plan.name }}_offsets
        cross join {{ trainset._render_sign_table('_sign') }}
        where _offset > 0 and _known - _offset > _at and ({{ counter_names | join(' > 0 or ') }} > 0)
        {% endfor %}
    {% endcall %}
{% endmacro %}


{#- Returns the name of a CTE of the events whose delay exceeds an offset. They are few, so the bins of one query share
    one scan: `plan.late_event_ctes` holds the name of the CTE for each set of scan parameters. -#}
{% macro _add_late_events_cte(ctes, plan) %}
    {% set offset = plan.offsets | select | min %}
    {% set scan = ([plan.pane_length, offset, plan.event_time] + plan.known_times) | join(', ') %}
    {% if scan not in plan.late_event_ctes %}
        {% do plan.late_event_ctes.update({scan: plan.name ~ '_late_events'}) %}
        {% call trainset._add_cte(ctes, plan.late_event_ctes[scan], trainset._get_dialect().never_stored) %}
            -- The events that become known over {{ trainset._format_duration(offset) }} after their event time.
            select *
            from {{ plan.events }} as events
            {% for known_time in plan.known_times %}
            {{ 'where' if loop.first else '    or' }} {{ trainset._render_offset_time(trainset._render_floor_to(known_time, plan.pane_length), offset) }}
                > {{ trainset._render_floor_to(plan.event_time, plan.pane_length) }}
            {% endfor %}
        {% endcall %}
    {% endif %}
    {{ return(plan.late_event_ctes[scan]) }}
{% endmacro %}
