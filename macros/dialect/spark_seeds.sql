{#- dbt-spark works out a column's type anew for every cell, which takes minutes on the demo's seeds. This sends them
    as one JSON text, with times in UTC. dbt uses it only where trainset is the root project. -#}
{% macro spark__load_csv_rows(model, agate_table) %}
    {% set rows, columns = [], [] %}
    {% for row in agate_table.rows %}
        {% do rows.append([]) %}
        {% for value in row %}
            {% do rows[-1].append(none if value is none else value | string) %}
        {% endfor %}
    {% endfor %}
    {% for name in agate_table.column_names %}
        {% set type = model.config.column_types.get(name) or adapter.convert_type(agate_table, loop.index0) %}
        {% set cell = 'cells[' ~ loop.index0 ~ ']' %}
        {% do columns.append(trainset._sql('timestamp', trainset._sql('micros', cell)) if type == 'timestamp' else 'cast(' ~ cell ~ ' as ' ~ type ~ ')') %}
    {% endfor %}
    {% set sql %}
        insert into {{ this }}
        select {{ columns | join(', ') }}
        from (select explode(from_json({{ trainset._render_literal(tojson(rows)) }}, 'array<array<string>>')) as cells)
    {% endset %}
    {% do adapter.add_query(sql, abridge_sql_log=true) %}
    {{ return(sql) }}
{% endmacro %}
