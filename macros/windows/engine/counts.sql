{#- Counts as differences of running totals, which is exact for integers.

    Events and query points are first grouped into panes, one for each key and time (panes.sql). A window has two
    boundaries, each an offset back from as_of. Its count is the total before the window end minus the total before
    the window start. The dialect decides how the total before a boundary is found:

    range frames  over each key's totals (range_frames.sql), where their cost does not grow with the frame.
    streamed      range frames at the start of each key, and boundary merges after it (streamed_counts.sql).
    sweep line    all boundaries and panes are sorted together under one running sum (sweep_line.sql).

    An event may become known after its event time. The boundary at as_of therefore reads separate totals, in which
    each event is at the time it became known. Few events are so late that they affect an earlier boundary: for each
    offset that an event's delay exceeds, a retraction partition of the sweep line subtracts it. -#}
{% macro _add_count_ctes(ctes, window_plan, late_event_ctes=none) %}
    {% set encoded_plan = trainset._add_key_dictionary_cte(ctes, window_plan) if trainset._should_encode_keys(window_plan) else window_plan %}
    {% set plan = dict(trainset._plan_counts(encoded_plan), late_event_ctes={} if late_event_ctes is none else late_event_ctes) %}
    {% set panes = trainset._add_pane_ctes(ctes, plan) %}
    {% if plan.strategy == 'sweep_line' %}
        {% do trainset._add_sweep_line_ctes(ctes, plan, plan.name) %}
    {% else %}
        {% set name = plan.name ~ ('_unretracted' if plan.has_retractions else '') %}
        {% do trainset._add_streamed_count_ctes(ctes, plan, name, panes) if plan.strategy == 'streamed' %}
        {% do trainset._add_range_frame_ctes(ctes, plan, name) if plan.strategy == 'range_frames' %}
        {% do trainset._add_retracted_count_ctes(ctes, plan, name) if plan.has_retractions %}
    {% endif %}

    {% set expressions = {} %}
    {% for counter in plan.counters %}
        {% for field in counter.fields %}
            {% set by_window = {} %}
            {% for window in plan.windows %}
                {% set value = 'coalesce(' ~ plan.name ~ '.' ~ counter.name ~ '_' ~ loop.index ~ ', 0)' %}
                {% do by_window.update({window.name: '(' ~ value ~ ' ' ~ field.unpack ~ ')' if field.unpack else value}) %}
            {% endfor %}
            {% do expressions.update({field.measure_name: by_window}) %}
        {% endfor %}
    {% endfor %}
    {% set joins = ['left ' ~ plan.dictionary_joins.spine] if plan.dictionary_joins else [] %}
    {{ return({'joins': joins + [trainset._render_spine_join(plan, plan.name)], 'expressions': expressions}) }}
{% endmacro %}


{#- Corrects the CTE `counts` with a sweep line that holds only the retractions. -#}
{% macro _add_retracted_count_ctes(ctes, plan, counts) %}
    {% do trainset._add_sweep_line_ctes(ctes, plan, plan.name ~ '_corrections') %}
    {% call trainset._add_cte(ctes, plan.name) %}
        -- The counts of all keys, with the retractions of late events that the sweep line holds.
        select
            {{ plan.key_list }},
            {% for column in plan.count_columns %}
            counts.{{ column }} + coalesce(corrections.{{ column }}, 0) as {{ column }},
            {% endfor %}
            _as_of
        from {{ counts }} as counts
        left join {{ plan.name }}_corrections as corrections using ({{ plan.key_list }}, _as_of)
    {% endcall %}
{% endmacro %}


{#- The window plan, and
        offsets        of the window boundaries from as_of
        pane_length    no boundary falls inside a pane this long, so its events can be summed first
        counters       see `_plan_counter`
        sums           the columns that have a running total
        count_columns  the result's columns, one for each counter and window
        known_times    SQL for each time, other than the event time, at which a count becomes known
        strategy       'streamed', 'range_frames' or 'sweep_line'
        groups_panes   false where few events tie, so that dropping ties from the sorted stream beats a `group by` -#}
{% macro _plan_counts(plan) %}
    {% set dialect = trainset._get_dialect() %}
    {% set offsets = trainset._get_boundary_offsets(plan.windows) %}
    {% set strategy = 'streamed' if trainset._can_merge_boundaries() else 'range_frames' if dialect.frame_rows is none else 'sweep_line' %}
    {% set pane_length = trainset._compute_gcd([plan.grain, plan.origin] + offsets) %}

    {% set counters, sums, count_columns, known_times = [], [], [], [] %}
    {% for measure_names in plan.measures | list | batch(2 if dialect.pack_counts else 1) %}
        {% set counter = trainset._plan_counter(plan, '_counter' ~ loop.index, measure_names) %}
        {% do counters.append(counter) %}
        {% do sums.extend([counter.name, counter.known_name] | unique | list) %}
        {% for window in plan.windows %}
            {% do count_columns.append(counter.name ~ '_' ~ loop.index) %}
        {% endfor %}
        {% for field in counter.fields if field.known_time %}
            {% do known_times.append(field.known_time) if field.known_time not in known_times %}
        {% endfor %}
    {% endfor %}
    {{ return(dict(
        plan,
        offsets=offsets,
        pane_length=pane_length,
        counters=counters,
        is_packed=counters | length < plan.measures | length,
        sums=sums,
        count_columns=count_columns,
        known_times=known_times,
        has_retractions=known_times and offsets != [0],
        panes_are_points=plan.points_are_events and pane_length == plan.grain,
        strategy=strategy,
        groups_panes=strategy != 'streamed' or not plan.points_are_events or plan.grain > 1 or known_times or plan.get('is_date_log')
    )) }}
{% endmacro %}


{#- A counter is one running sum. It holds one count, or as a packed counter two, in its high and low 32 bits. A field
    describes one count: what an event adds, under which conditions, when that is known, and how it is unpacked.
    `known_name` is the sum that the boundary at as_of reads. -#}
{% macro _plan_counter(plan, name, measure_names) %}
    {% set layouts = [{'increment': '1', 'unpack': none}] if measure_names | length == 1 else [
        {'increment': '4294967296 /* 2^32 */', 'unpack': '>> 32 /* high 32 bits */'},
        {'increment': '1', 'unpack': '& 4294967295 /* low 32 bits */'},
    ] %}
    {% set fields = [] %}
    {% for measure_name in measure_names %}
        {% set measure = plan.measures[measure_name] %}
        {% set times = [plan.available_at, measure.get('known_at')] | select | list %}
        {% set conditions = ['(' ~ measure.where ~ ')'] if measure.where and measure.where != 'true' else [] %}
        {% for time in times %}
            {% do conditions.append(time ~ ' is not null') %}
        {% endfor %}
        {% do fields.append(dict(
            layouts[loop.index0],
            increment=layouts[loop.index0].increment ~ (' * ' ~ plan.event_weight if plan.event_weight else ''),
            measure_name=measure_name,
            conditions=conditions,
            known_time='greatest(' ~ times | join(', ') ~ ')' if times | length > 1 else times[0] if times else none
        )) %}
    {% endfor %}
    {{ return({'name': name, 'known_name': name ~ '_known' if fields | selectattr('known_time') | list else name, 'fields': fields}) }}
{% endmacro %}


{#- What one event adds to a counter through `fields`. With `known_by`, only what is known by that time. -#}
{% macro _render_increment(fields, known_by=none) %}
    {% set terms = [] %}
    {% for field in fields %}
        {% set conditions = field.conditions + ([field.known_time ~ ' <= ' ~ known_by] if known_by and field.known_time else []) %}
        {% do terms.append(
            'case when ' ~ conditions | join(' and ') ~ ' then ' ~ field.increment ~ ' else 0 end' if conditions else field.increment
        ) %}
    {% endfor %}
    {{ return(terms | join('\n    + ') or '0') }}
{% endmacro %}
