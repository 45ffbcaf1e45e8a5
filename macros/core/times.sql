{#- A date has no time of day, so what it records is known only when its day ends. An event time, available_at or
    known_at of type date therefore counts as the last microsecond of its day. An as_of date stays at midnight:
    read it with `_render_time_column`. -#}

{#- `_render_time_column` for the time at which something becomes known. -#}
{% macro _render_known_time(caller_name, name, text, columns) %}
    {% set sql = trainset._render_column(caller_name, name, text, columns, ['timestamp', 'date']) %}
    {% set column = trainset._find_column(columns, text) or {} %}
    {{ return(trainset._render_known_micros(sql, column.get('kind'), column.get('type'))) }}
{% endmacro %}


{#- The same for a SQL value. `kind` is 'date', 'timestamp', or none if only the engine knows the type. -#}
{% macro _render_known_micros(sql, kind=none, type=none) %}
    {% set micros, offset = trainset._render_micros(sql, type), trainset._render_date_offset(sql, kind) %}
    {{ return('(' ~ micros ~ ' + ' ~ offset ~ ' /* end of day */)' if offset else micros) }}
{% endmacro %}


{#- The date or timestamp `sql` as microseconds since 1970 in UTC. Its `type`, if known, only shortens the SQL. -#}
{% macro _render_micros(sql, type) %}
    {% set dialect = trainset._get_dialect() %}
    {{ return(trainset._format(dialect.micros_by_type.get(type or '', dialect.micros), sql)) }}
{% endmacro %}


{#- A SQL condition: whether the SQL value `time` is known before the SQL value `as_of`. -#}
{% macro _render_is_known(time, as_of) %}
    {{ return(trainset._render_known_micros(time) ~ ' < ' ~ trainset._sql('micros', as_of)) }}
{% endmacro %}


{#- SQL for the microseconds from a value to the time at which it is known, or none for a timestamp. -#}
{% macro _render_date_offset(sql, kind=none) %}
    {% set end_of_day = '86399999999' %}
    {% if kind == 'timestamp' %}
        {{ return(none) }}
    {% elif kind == 'date' %}
        {{ return(end_of_day) }}
    {% endif %}
    {{ return('case when ' ~ trainset._sql('times.is_date', sql) ~ ' then ' ~ end_of_day ~ ' else 0 end') }}
{% endmacro %}


{#- Whether the date and the text of a value of `type` depend on the session's time zone. -#}
{% macro _is_zoned_type(type) %}
    {{ return('time' in type and modules.re.search(trainset._get_dialect().zoned_types, type) is not none) }}
{% endmacro %}


{#- None for an expression, and where `columns` are unknown. -#}
{% macro _get_column_kind(columns, text) %}
    {% set column = trainset._find_column(columns, text) %}
    {{ return(column.kind if column else none) }}
{% endmacro %}
