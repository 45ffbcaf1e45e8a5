{% macro step(
    name, columns, statistics=none, expression=none, options=none, by=none, suffix=none, reads=none, returns=none,
    learn=none, lookups=none, prepare=none, keep=none, together=false, uses_target=false, optional=false,
    version=none, required_statistics=none
) %}
    {% do trainset._check_required(name or 'step', {'name': name, 'columns': columns}) %}
    {% set columns = columns if columns is mapping and 'selects' in columns else trainset._as_list(columns) %}
    {% set by, lookups = trainset._as_list(by), trainset._as_list(lookups) %}
    {% for text in ([] if columns is mapping else columns) + by if text is not string %}
        {% do trainset._raise_error(name, trainset._format_value(text) ~ ' is not a column. Write names in quotes, or one selector.') %}
    {% endfor %}
    {% if columns is not mapping and columns | unique | list | length < columns | length %}
        {% do trainset._raise_error(name, 'columns has ' ~ trainset._format_value(columns) ~ '. Name each column once.') %}
    {% elif suffix is not none and (suffix is not string or not suffix) %}
        {% do trainset._raise_error(name, 'suffix is ' ~ trainset._format_value(suffix) ~ ". Write text, such as '_scaled'.") %}
    {% elif expression is none and keep is none %}
        {% do trainset._raise_error(name, 'expression is missing. Pass a macro that takes (column, stats) and returns SQL.') %}
    {% endif %}
    {% for argument, value in {'statistics': statistics, 'expression': expression, 'learn': learn, 'keep': keep}.items() %}
        {% if value is undefined or (value is not none and not trainset._is_macro(value)) %}
            {% do trainset._raise_error(name, argument ~ ' is not a macro. Pass the name of a macro, with no quotes or brackets.') %}
        {% endif %}
    {% endfor %}
    {% if version is not none and version is not string %}
        {% do trainset._check_number(name, 'version', version) %}
    {% endif %}
    {% if reads is not none %}
        {% do trainset._check_choice(name, 'reads', reads, ['number', 'category', 'text', 'time', 'list']) %}
    {% endif %}
    {% if returns is not none %}
        {% do trainset._check_choice(name, 'returns', returns, ['float', 'integer', 'text', 'boolean', 'list', 'same']) %}
    {% endif %}
    {% for option in options or {} if option in ['name', 'column', 'columns', 'output', 'by', 'learnt', 'rows',
        'target', 'label', 'weight', 'fold'] %}
        {% do trainset._raise_error(name, "options has '" ~ option ~ "', which trainset fills in itself. Use another name.") %}
    {% endfor %}
    {{ return({
        'name': name, 'columns': columns, 'by': by, 'suffix': suffix, 'options': options,
        'statistics': statistics, 'learn': learn, 'lookups': lookups,
        'keys_read': by + lookups | map(attribute='key') | sum(start=[]),
        'prepare': [prepare] if trainset._is_macro(prepare) else prepare or [], 'expression': expression, 'keep': keep,
        'reads': reads, 'returns': returns, 'together': together, 'uses_target': uses_target, 'optional': optional,
        'version': version, 'required_statistics': trainset._as_list(required_statistics),
    }) }}
{% endmacro %}


{% macro lookup(query, columns, key=none, out_of_fold=false, as_text=false) %}
    {% do trainset._check_required('lookup', {'query': query, 'columns': columns}) %}
    {% for kind in (columns.values() if columns is mapping and not trainset._is_macro(columns) else []) %}
        {% do trainset._check_choice('lookup', 'columns', kind, ['number', 'text', 'list']) %}
    {% endfor %}
    {{ return({'query': query, 'columns': columns, 'key': trainset._as_list(key), 'out_of_fold': out_of_fold,
        'as_text': as_text}) }}
{% endmacro %}


{#- name -> 'number', 'text' or 'list' -#}
{% macro _get_lookup_columns(lookup, context) %}
    {% set columns = lookup.columns(context) if trainset._is_macro(lookup.columns) else lookup.columns %}
    {{ return(columns if columns is mapping else trainset._build_dict(trainset._as_list(columns), 'number')) }}
{% endmacro %}


{% macro fetch(sql) %}
    {% set table = trainset._run_query(sql) %}
    {% set names = table.column_names | map('lower') | list %}
    {% set rows = [] %}
    {% for row in table.rows %}
        {% set values = [] %}
        {% for value in row %}
            {#- Decimals do not mix with Jinja's floats. dbt 1 returns every float as one, and in dbt v2 they are not numbers. -#}
            {% do values.append(
                value if value is none or value is string or value is integer or value is boolean
                else value | float if value is number
                else value | string | float if modules.re.match('-?[0-9.]+$', value | string)
                else value
            ) %}
        {% endfor %}
        {% do rows.append(dict(zip(names, values))) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
