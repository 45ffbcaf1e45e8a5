{#- An input as {name, format, rows, columns, is_text}, and for files the further keys of `_open_files`. `rows` is a
    select, `columns` is as in `_fetch_columns`, and `is_text` says that the values come from a text file.
    `mapped_sql` lists the columns and expressions that must be readable, and `optional_names` the columns that are
    read if they exist. -#}
{% macro _open_input(name, location, mapped_sql, optional_names) %}
    {% if not location or location is not string and not location.identifier %}
        {% set description = trainset._format_value(location) if location else 'null or empty' if var.has_var(name) else 'not set' %}
        {% do trainset._raise_error(
            'read_input',
            'the var ' ~ name ~ ' is ' ~ description ~ ". Set it to one source(), ref(), 'schema.table', file or glob."
            ~ (' To disable the models that read it, remove the var.' if var.has_var(name) else '')
        ) %}
    {% endif %}
    {% set input = {'name': name, 'format': trainset._get_input_format(name), 'is_text': false} %}
    {% set text = location | string | trim %}
    {#- Under --empty and --sample, dbt renders a ref() or source() as a subquery. -#}
    {% set subquery = modules.re.match('(?:[(]select [*] from )+([^()]+?) where ', text) %}
    {% set parts = trainset._parse_relation_name(subquery.groups()[0] if subquery else text) %}
    {% set reads_files = trainset._get_dialect('inputs').files %}
    {% if parts %}
        {% do input.update(trainset._open_relation(text, parts)) %}
        {% if reads_files and not input.columns and parts == [text | lower] and trainset._is_building() %}
            {% do trainset._check_not_directory(input, text) %}
        {% endif %}
    {% elif not reads_files %}
        {% do trainset._raise_error(
            'read_input',
            name ~ ' names the file ' ~ text ~ ', and only DuckDB reads files. Load it, and name its table or source().'
        ) %}
    {% elif modules.re.match('(?s)\\w*\\(.*\\)$', text) %}
        {#- dbt-duckdb renders an external source as a function call, or as a quoted path. -#}
        {% do input.update({'rows': 'select * from ' ~ text, 'columns': trainset._fetch_described_columns('select * from ' ~ text)}) %}
    {% else %}
        {% do input.update(trainset._open_files(input, text.strip("'"), mapped_sql, optional_names)) %}
    {% endif %}
    {{ return(input) }}
{% endmacro %}


{% macro _get_input_format(name) %}
    {% set format = trainset.settings(name ~ '_format', {
        'date_order': none, 'decimal_mark': none, 'units': none, 'nulls': none, 'encoding': 'utf-8', 'quote': '"',
        'allow_missing': none,
    }) %}
    {% for key, choices in {'date_order': trainset._get_date_orders(), 'decimal_mark': ['.', ',']}.items() if format[key] is not none %}
        {% do trainset._check_choice('read_input', name ~ '_format.' ~ key, format[key], choices) %}
    {% endfor %}
    {{ return(format) }}
{% endmacro %}


{#- The one to three identifiers of `database.schema.table`, or none for a path. -#}
{% macro _parse_relation_name(text) %}
    {% set identifier = '"[^"]+"|`[^`]+`|[\\w$-]+' %}
    {% if trainset._get_file_type(text) or not modules.re.match('(' ~ identifier ~ ')([.](' ~ identifier ~ ')){0,2}$', text) %}
        {{ return(none) }}
    {% endif %}
    {% set parts = [] %}
    {% for name in modules.re.findall(identifier, text) %}
        {% do parts.append(name[1:-1] if name[0] in '"`' else name | lower) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{% macro _open_relation(text, parts) %}
    {% if text.startswith('__dbt__cte__') %}
        {{ return({'rows': 'select * from ' ~ text, 'columns': none}) }}
    {% endif %}
    {% set relation = api.Relation.create(parts[-3] or target.get('database'), parts[-2] or target.schema, parts[-1]) %}
    {{ return({'rows': 'select * from ' ~ (text if parts[1] else relation), 'columns': trainset._fetch_columns(relation)}) }}
{% endmacro %}
