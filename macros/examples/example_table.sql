{% macro example_table(types, rows) %}
    {% set null_text, lines, names = trainset._sql('text', 'null'), [], [] %}
    {% for row in rows %}
        {% set values = [] %}
        {% for value in row %}
            {% do values.append(null_text if value is none else trainset._render_literal(value)) %}
        {% endfor %}
        {% do lines.append('(' ~ values | join(', ') ~ ')') %}
    {% endfor %}
    {% set columns = [] %}
    {% for name, type in types.items() %}
        {% do names.append('_text_' ~ loop.index) %}
        {% set value = trainset._sql(type, names[-1]) if type in ['text', 'double'] else 'cast(' ~ names[-1] ~ ' as ' ~ type ~ ')' %}
        {% set value = trainset._sql('transfer.list', names[-1], trainset._sql('double', '_item')) if type == 'list' else value %}
        {% do columns.append(value ~ ' as ' ~ trainset._quote_identifier(name)) %}
    {% endfor %}
    {{ return('select ' ~ columns | join(', ') ~ '\nfrom (' ~ trainset._render_sql_rows(names, lines) ~ ') as _rows') }}
{% endmacro %}
