{% macro input_extra_columns(name, relation) %}
    {% set columns = trainset._fetch_columns(relation) %}
    {% set extra_columns = [] %}
    {% for column_name in (trainset._parse_extra_columns(name) if columns else []) %}
        {% set column = trainset._find_column(columns, column_name) %}
        {% do extra_columns.append(dict(column, is_number=column.kind in ['integer', 'float'])) if column %}
    {% endfor %}
    {{ return(extra_columns) }}
{% endmacro %}


{#- The names in the var `<name>_extra_columns`. The var is not validated, so this can be called at parse time. -#}
{% macro _list_extra_column_names(name) %}
    {% set value, names = trainset._get_extra_columns_var(name), [] %}
    {% for key in (value if value is mapping else trainset._as_list(value)) if key is string %}
        {% do names.append(trainset._normalize_extra_column_name(key)) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{% macro _get_extra_columns_var(name) %}
    {% set demo_columns = ['shown_price'] if name == 'trainset_impressions' and trainset.input_is_demo(name) else none %}
    {{ return(var(name ~ '_extra_columns', demo_columns) or {}) }}
{% endmacro %}


{% macro _normalize_extra_column_name(key) %}
    {{ return(modules.re.sub('\\W+', '_', key | trim | lower)) }}
{% endmacro %}


{#- The var `<name>_extra_columns` as {name: {text, kind}}. `text` is a column or SQL, and `kind` is none unless declared.
    Names are lower case, so that unquoted SQL refers to them on every engine. -#}
{% macro _parse_extra_columns(name, reserved_names=none) %}
    {% set var_name = name ~ '_extra_columns' %}
    {% set value = trainset._get_extra_columns_var(name) %}
    {% set extra_columns = {} %}
    {% for key in (value if value is mapping else trainset._as_list(value)) %}
        {% set entry = value[key] if value is mapping else key %}
        {% set options = entry if entry is mapping else {'column': entry} %}
        {% set text = options.get('column', key) %}
        {% if key is not string or text is not string or not text | trim or options | reject('in', ['column', 'kind']) | list %}
            {% do trainset._raise_error(
                'read_input',
                var_name ~ ' has the invalid entry ' ~ trainset._format_value({key: entry} if value is mapping else key)
                ~ '. Write name: column, name: SQL, or name: {column: ..., kind: ...}.'
            ) %}
        {% endif %}
        {% set column_name = trainset._normalize_extra_column_name(key) %}
        {% if column_name in (reserved_names or []) %}
            {% do trainset._raise_error(
                'read_input',
                var_name ~ " has '" ~ key ~ "', which is a standard column of " ~ name ~ '. Map it in ' ~ name ~ '_columns, or use another name.'
            ) %}
        {% elif column_name in extra_columns %}
            {% do trainset._raise_error('read_input', var_name ~ " has the name '" ~ column_name ~ "' twice. Rename one.") %}
        {% endif %}
        {% do trainset._check_input_kind(var_name ~ '.' ~ key ~ '.kind', options.kind) if options.get('kind') is not none %}
        {% do extra_columns.update({column_name: {'text': text, 'kind': options.get('kind')}}) %}
    {% endfor %}
    {{ return(extra_columns) }}
{% endmacro %}
