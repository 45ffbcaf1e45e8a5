{#- A renderer collects named CTEs and ends with one select. These macros do the layout, so a
    renderer needs no whitespace control:

        {% set ctes = [] %}
        {% call trainset._add_cte(ctes, 'totals') %} select ... {% endcall %}
        {% call trainset._render_query(ctes) %} select * from totals {% endcall %}
-#}

{% macro _add_cte(ctes, name, hint='') %}
    {% do ctes.append(name ~ ' as ' ~ hint ~ '(\n' ~ trainset._dedent(caller()) | indent(4, first=true) ~ '\n)') %}
    {{ return('') }}
{% endmacro %}


{#- `caller_name` and `fix` are for the error of `_check_query_length`. -#}
{% macro _render_query(ctes, caller_name='query', fix=none) %}
    {% set sql = ('with ' ~ ctes | join(',\n\n') ~ '\n\n' if ctes else '') ~ trainset._dedent(caller()) %}
    {{ return(trainset._prepare_query(caller_name, sql, fix)) }}
{% endmacro %}


{#- dbt's `run_query`, for SQL that reads a user's table. -#}
{% macro _run_query(sql) %}
    {{ return(run_query(trainset._prepare_query('query', sql))) }}
{% endmacro %}


{#- Call it in a model that joins CTEs whose row counts a planner can underestimate. -#}
{% macro _configure_planner() %}
    {% set statements = trainset._get_dialect().steer_planner %}
    {% do run_query(statements) if statements and trainset._is_building() %}
    {{ return('') }}
{% endmacro %}


{#- `sql` with table aliases that are valid on the engine, if its length is. -#}
{% macro _prepare_query(caller_name, sql, fix=none) %}
    {% set limits, sql = trainset._get_dialect('limits'), trainset._drop_duplicate_aliases(sql) %}
    {% set sql = trainset._rename_hiding_aliases(sql) if limits.aliases_hide_columns else sql %}
    {% do trainset._check_query_length(caller_name, sql, limits, fix) if limits.max_query_length or limits.max_view_length %}
    {{ return(sql) }}
{% endmacro %}


{#- Drops blank lines, and the first line's indent from every line. -#}
{% macro _dedent(sql) %}
    {% set sql = modules.re.sub('(?m)^[ \t]*\n', '', sql).rstrip() %}
    {% set margin = sql | length - sql.lstrip(' ') | length %}
    {{ return(modules.re.sub('(?m)^ {' ~ margin ~ '}', '', sql)) }}
{% endmacro %}


{#- An integer expression that stops the query with a message. `parts` alternate between words and SQL
    values, and start with words. Put it in a `case` branch whose result the query needs:

        where case when n > 1 then {{ trainset._render_error('split', ['the key ', 'id', ' repeats.']) }} else 0 end = 0

    At least one part must be a column: PostgreSQL evaluates constants even in a branch not taken. -#}
{% macro _render_error(caller_name, parts) %}
    {% set pieces, dialect = [], trainset._get_dialect() %}
    {% for part in parts %}
        {% if loop.index is odd %}
            {% do pieces.append(trainset._render_literal(('trainset.' ~ caller_name ~ ': ' if loop.first else '') ~ part)) %}
        {% else %}
            {% do pieces.append('coalesce(' ~ trainset._format(dialect.text, part) ~ ", 'null')") %}
        {% endif %}
    {% endfor %}
    {{ return(trainset._format(dialect.fail, pieces | join(' || '))) }}
{% endmacro %}


{#- A whole query that stops with a message about `relation`. Unlike `_raise_error`, it lets `dbt compile` go on. -#}
{% macro _render_error_query(caller_name, message, relation) %}
    {% set stop = trainset._render_error(caller_name, [message ~ ' Rows in it: ', 'count(*)']) %}
    {{ return('select ' ~ stop ~ ' as rejected from ' ~ relation) }}
{% endmacro %}


{#- A select of rows that are known in Jinja. There must be at least one. -#}
{% macro _render_constant_rows(names, rows) %}
    {#- BigQuery takes an untyped null in a row for an integer, so a null gets the type of its column's other values. -#}
    {% set rows, lines, types = rows | list, [], {} %}
    {% for row in rows %}
        {% for value in row %}
            {% do types.update({loop.index: 'text' if value is string else 'double'}) if value is string or value is float %}
        {% endfor %}
    {% endfor %}
    {% for row in rows %}
        {% set values = [] %}
        {% for value in row %}
            {% do values.append(
                trainset._sql(types[loop.index], 'null') if value is none and loop.index in types else trainset._render_literal(value)
            ) %}
        {% endfor %}
        {% do lines.append('(' ~ values | join(', ') ~ ')') %}
    {% endfor %}
    {{ return(trainset._render_sql_rows(names, lines)) }}
{% endmacro %}


{#- The same from SQL: each of `rows` is its values in brackets. -#}
{% macro _render_sql_rows(names, rows) %}
    {% set max_rows = trainset._get_dialect('limits').max_constant_rows %}
    {% if max_rows and rows | length > max_rows %}
        {% do trainset._raise_error('query', 'the SQL lists ' ~ rows | length ~ ' constant rows, and ' ~ trainset._get_adapter_type()
            ~ ' accepts ' ~ max_rows ~ '. Divide its columns or steps between several models.') %}
    {% endif %}
    {{ return(trainset._sql('rows', rows | join(',\n    '), names | join(', '), 'null as ' ~ names | join(', null as '))) }}
{% endmacro %}


{#- The 'least' or 'greatest' of SQL values, skipping nulls. Spark rejects those functions a lone value. -#}
{% macro _render_extreme(function, values) %}
    {{ return(values[0] if values | length == 1 else trainset._sql(function, values | join(', '))) }}
{% endmacro %}
