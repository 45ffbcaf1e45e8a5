{#- Checks what every point-in-time macro takes, and returns it as SQL over microseconds. In `event_time` a date is
    the end of its day, which is `date_offset` after its midnight. Ages are measured from that midnight. -#}
{% macro _plan_timeline(caller_name, spine, as_of, events, event_time, available_at=none, grain=none, loaded_at=none, append_only=false) %}
    {% do trainset._check_required(caller_name, {'spine': spine, 'as_of': as_of, 'events': events, 'event_time': event_time}) %}
    {% set same_table = spine | string == events | string %}
    {% set spine_columns = trainset._fetch_columns(spine) %}
    {% set event_columns = spine_columns if same_table else trainset._fetch_columns(events) %}
    {% set grain_length = trainset._parse_duration(caller_name, 'grain', grain) if grain is not none else 1 %}
    {% set as_of_micros = trainset._render_time_column(caller_name, 'as_of', as_of, spine_columns) %}

    {% do trainset._configure_planner() %}
    {% set refresh = trainset._plan_window_refresh(spine, as_of, events, event_time, available_at, loaded_at, same_table, append_only) if loaded_at else none %}

    {% set event_time_column = trainset._render_column(caller_name, 'event_time', event_time, event_columns) %}

    {#- 1970 began on a Thursday, and weeks begin on Monday. -#}
    {% set day = 86400000000 %}
    {% set origin = 4 * day if grain_length % (7 * day) == 0 else 0 %}
    {{ return({
        'caller_name': caller_name,
        'header': refresh.header if refresh else '',
        'spine': refresh.spine if refresh else spine,
        'events': events,
        'spine_columns': spine_columns,
        'event_columns': event_columns,
        'as_of': '(' ~ trainset._render_floor_to(as_of_micros ~ ' - ' ~ origin, grain_length) ~ ' + ' ~ origin ~ ')' if origin else trainset._render_floor_to(as_of_micros, grain_length),
        'event_time': trainset._render_known_time(caller_name, 'event_time', event_time, event_columns),
        'event_time_column': event_time_column,
        'date_offset': trainset._render_date_offset(event_time_column, trainset._get_column_kind(event_columns, event_time)),
        'available_at': trainset._render_known_time(caller_name, 'available_at', available_at, event_columns) if available_at else none,
        'grain': grain_length,
        'origin': origin,
        'spine_is_events': same_table and as_of == event_time and not (refresh and refresh.header),
    }) }}
{% endmacro %}


{#- For an incremental model: what it declares, and the spine narrowed to the rows to refresh.
    An event matters from when it is both past and available. A spine that is another table is
    fingerprinted by its values, so it needs no loaded_at. -#}
{% macro _plan_window_refresh(spine, as_of, events, event_time, available_at, loaded_at, same_table, append_only) %}
    {% set inputs = [trainset.watch(events, [event_time, available_at] if available_at else event_time, loaded_at, append_only=append_only)] %}
    {% if not same_table or as_of != event_time or available_at %}
        {% do inputs.append(trainset.watch(spine, as_of, loaded_at if same_table else none, append_only=append_only and same_table)) %}
    {% endif %}
    {{ return({
        'header': trainset.incremental(as_of, inputs),
        'spine': trainset.rows_to_repair(spine, as_of),
    }) }}
{% endmacro %}


{#- One key column, as SQL on each side. Engines differ on whether '007' equals 7. -#}
{% macro _plan_join_key(timeline, name, spine_column, event_column, table_name='events') %}
    {% set in_spine = trainset._find_column(timeline.spine_columns, spine_column) or {} %}
    {% set in_events = trainset._find_column(timeline.event_columns, event_column) or {} %}
    {% set kinds = [in_spine.get('kind'), in_events.get('kind')] %}
    {% if 'text' in kinds and ('integer' in kinds or 'float' in kinds) %}
        {% do trainset._raise_error(
            timeline.caller_name,
            name ~ " names '" ~ spine_column ~ "', of type " ~ in_spine.type ~ ' in the spine and '
            ~ in_events.type ~ ' in the ' ~ table_name ~ '. Cast one of them.'
        ) %}
    {% endif %}
    {{ return({
        'is_text': 'text' in kinds,
        'spine': trainset._render_column(timeline.caller_name, name ~ ' (in the spine)', spine_column, timeline.spine_columns),
        'events': trainset._render_column(timeline.caller_name, name ~ ' (in the ' ~ table_name ~ ')', event_column, timeline.event_columns),
    }) }}
{% endmacro %}


{#- A query may add this many columns. PostgreSQL's own limit is lower: 1,600 in a table. -#}
{% macro _check_width(caller_name, width, fix) %}
    {% if width > 5000 %}
        {% do trainset._raise_error(caller_name, 'this call would add ' ~ width ~ ' columns, and the limit is 5000. ' ~ fix) %}
    {% endif %}
{% endmacro %}


{#- The final select: every spine row once, and `features`, a list of (name, SQL), over `joins`. -#}
{% macro _render_spine_with_features(ctes, timeline, features, joins) %}
    {% set names, line_break = [], trainset._render_select_line_break() %}
    {% for name, _ in features %}
        {% do names.append(trainset._shorten_name(name)) %}
    {% endfor %}
    {% do trainset._check_new_names(timeline.caller_name, names, timeline.spine_columns, 'Rename one of them.') %}
    {{- timeline.header }}
    {%- call trainset._render_query(ctes) %}
        -- Each row of the spine once, with the values at its keys and as_of.
        select
            spine.*,
            {% for _, sql in features %}
            {{ sql }}{{ line_break if sql | length > 80 else ' ' }}as {{ trainset._quote_identifier(names[loop.index0]) }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ timeline.spine }} as spine
        {% for join in joins %}
        {{ join }}
        {% endfor %}
    {% endcall %}
{% endmacro %}


{#- Continues an expression in the select list of a `_render_query` or `_add_cte` block. `indent` would also change a line break
    inside a quoted column name. -#}
{% macro _render_select_line_break() %}
    {{ return('\n                ') }}
{% endmacro %}
