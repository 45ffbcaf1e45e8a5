{% macro sessionize(events, by, time, gap='30m', max_length=none) %}
    {%- do trainset._check_required('sessionize', {'events': events, 'by': by, 'time': time, 'gap': gap}) %}
    {%- set columns = trainset._fetch_columns(events) %}
    {%- set keys = trainset._render_columns('sessionize', 'by', by, columns) %}
    {%- set added = ['previous_event_at', 'session_started_at', 'session_id'] + (['active_since'] if max_length else []) %}
    {%- do trainset._check_new_names('sessionize', added, columns, 'Rename it first.') %}
    {{- trainset._render_sessions(
        events,
        keys,
        trainset._render_time_column('sessionize', 'time', time, columns),
        trainset._parse_duration('sessionize', 'gap', gap, allow_zero=true),
        trainset._parse_duration('sessionize', 'max_length', max_length) if max_length is not none else none
    ) | trim }}
{% endmacro %}


{#- Range frames treat tied events alike, so row order changes nothing. `output_filter`, which excludes `max_length`, is a
    predicate for the rows to return. Other rows enter the second sort only if they start a session. -#}
{% macro _render_sessions(events, keys, time_micros, gap, max_length=none, output_filter=none) %}
    {% set ctes = [] %}
    {% set ordering = 'partition by ' ~ keys | join(', ') ~ ' order by ' ~ time_micros %}
    {% set has_key_and_time = (keys + [time_micros]) | join(' is not null and ') ~ ' is not null' %}
    {% set previous = 'last_value(' ~ time_micros ~ ') over (' ~ ordering ~ ' ' ~ trainset._sql('earlier_rows') ~ ')' %}
    {% set starts_session = 'previous_event_at is null or ' ~ time_micros ~ ' - ' ~ trainset._sql('micros', 'previous_event_at') ~ ' > ' ~ gap %}
    {% set start = trainset._render_running_aggregate('max', 'case when ' ~ starts_session ~ ' then ' ~ time_micros ~ ' end', 'over (' ~ ordering ~ ')') %}

    {% call trainset._add_cte(ctes, 'with_previous') %}
        -- The time of the key's previous event.
        select *, case when {{ has_key_and_time }} then {{ trainset._sql('timestamp', previous) }} end as previous_event_at
        from {{ events }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'with_active_period' if max_length else 'with_start') %}
        {% set name = 'active_since' if max_length else 'session_started_at' %}
        -- The last event that follows more than gap ({{ gap }} microseconds) of inactivity.
        select *, case when {{ has_key_and_time }} then {{ trainset._sql('timestamp', start) }} end as {{ name }}
        from with_previous
        {{ 'where ' ~ output_filter ~ ' or ' ~ starts_session if output_filter }}
    {% endcall %}
    {% if max_length %}
        {% set segment_index = trainset._sql('divide', time_micros ~ ' - ' ~ trainset._sql('micros', 'active_since'), max_length) %}
        {% set start = 'min(' ~ time_micros ~ ') over (partition by ' ~ keys | join(', ') ~ ', active_since, ' ~ segment_index ~ ')' %}
        {% call trainset._add_cte(ctes, 'with_start') %}
            -- A session starts at each multiple of max_length ({{ max_length }} microseconds) after active_since.
            select *, case when {{ has_key_and_time }} then {{ trainset._sql('timestamp', start) }} end as session_started_at
            from with_active_period
        {% endcall %}
    {% endif %}

    {#- Keys before the last carry their length, so that ('a@b', 'c') and ('a', 'b@c') differ. -#}
    {% set parts = [] %}
    {% for value in keys + [trainset._sql('micros', 'session_started_at')] %}
        {% set text = trainset._sql('text', value) %}
        {% do parts.append(trainset._sql('text', 'length(' ~ text ~ ')') ~ " || ':' || " ~ text if loop.revindex > 2 else text) %}
    {% endfor %}
    {% call trainset._render_query(ctes) %}
        select *, {{ parts | join(" || '@' || ") }} as session_id
        from with_start
        {{ 'where ' ~ output_filter if output_filter }}
    {% endcall %}
{% endmacro %}
