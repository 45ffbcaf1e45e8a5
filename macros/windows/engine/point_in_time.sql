{#- The window engine's entry point: every measure over every window spec, for one set of keys.

    It appends CTEs whose names start with `name`, and returns
        joins        clauses that attach the CTEs to the spine
        expressions  expressions[measure name][window name] is the value, as SQL over those joins

    A query point is a distinct (keys, as_of) of the spine. Each is computed once and joined back, so the spine needs
    no row id. Counts use running totals (counts.sql), and other measures partial aggregates (partial_aggregates.sql).
    Where the spine is the event table, sliding frames replace either if they are faster (sliding_frames.sql).

    Calls with the same `ctes` and events may pass one dict as `late_event_ctes`, to share a scan for late events. -#}
{% macro _add_point_in_time_ctes(ctes, timeline, name, keys, measures, windows, few_samples=false, late_event_ctes=none) %}
    {% do trainset._check_measure_conditions(timeline.caller_name, measures, timeline.event_columns) %}
    {% set plan = trainset._align_dates(trainset._plan_point_in_time(timeline, name, keys, measures, windows, few_samples)) %}
    {% set uses_totals = not few_samples and not measures.values() | rejectattr('measure', 'eq', 'count') | list %}
    {% set uses_sliding_frames = trainset._can_use_sliding_frames(plan, uses_totals) %}
    {% if uses_totals and not uses_sliding_frames %}
        {{ return(trainset._add_count_ctes(ctes, plan, late_event_ctes)) }}
    {% endif %}

    {% set empty = {'joins': [], 'expressions': {}} %}
    {% set sliding = trainset._add_sliding_frame_ctes(ctes, plan) if uses_sliding_frames else empty %}
    {% set remaining = {} %}
    {% for measure_name, measure in measures.items() if measure_name not in sliding.expressions %}
        {% do remaining.update({measure_name: measure}) %}
    {% endfor %}
    {% set partial = trainset._add_partial_aggregate_ctes(ctes, dict(plan, measures=remaining)) if remaining else empty %}
    {% set expressions = dict(sliding.expressions.items() | list + partial.expressions.items() | list) %}
    {{ return({'joins': sliding.joins + partial.joins, 'expressions': expressions}) }}
{% endmacro %}


{#- The window plan: the timeline, and
        key_columns        [{name, spine, events}]: each key's name in the CTEs, and its SQL on both sides
        key_list           those names, separated by commas
        is_global          whether there is no key. A constant key then stands in
        points_are_events  whether the query points are exactly the keys and times of the events -#}
{% macro _plan_point_in_time(timeline, name, keys, measures, windows, few_samples) %}
    {% set key_columns = [] %}
    {% for key in keys or [{'spine': '0', 'events': '0'}] %}
        {% do key_columns.append(dict(key, name='_key_' ~ loop.index)) %}
    {% endfor %}
    {% set key_names = key_columns | map(attribute='name') | list %}
    {{ return(dict(
        timeline,
        name=name,
        key_columns=key_columns,
        key_names=key_names,
        key_list=key_names | join(', '),
        measures=measures,
        windows=trainset._deduplicate_windows(timeline.caller_name, windows),
        few_samples=few_samples,
        is_global=not keys,
        points_are_events=timeline.spine_is_events
            and key_columns | map(attribute='spine') | list == key_columns | map(attribute='events') | list
    )) }}
{% endmacro %}


{#- A date log that is its own spine has as_of at the start of a day and the event at its end. If every window
    boundary is a midnight, an event at the start of its day is in the same windows, so the plans that need both
    times to be equal still apply. -#}
{% macro _align_dates(plan) %}
    {% if not (plan.points_are_events and plan.date_offset) %}
        {{ return(plan) }}
    {% endif %}
    {% set day = 86400000000 %}
    {% set offsets = trainset._get_boundary_offsets(plan.windows) + ([plan.grain] if day % plan.grain else []) %}
    {% if trainset._compute_gcd(offsets) % day %}
        {{ return(dict(plan, points_are_events=false)) }}
    {% endif %}
    {{ return(dict(plan, event_time=trainset._sql('micros', plan.event_time_column), date_offset=none, is_date_log=true)) }}
{% endmacro %}
