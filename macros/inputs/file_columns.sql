{#- Gives each column of each file its `name` in the union of all files, the `sql` that selects it, and its normalized
    `key`. Columns with the same key get the same name, spelled as in the mapping if any file spells it so. -#}
{% macro _match_file_columns(input, mapped_names, optional_names) %}
    {% set lowered_names = mapped_names | map('lower') | list %}
    {% set mapped_keys = trainset._normalize_column_names(mapped_names) %}
    {% set optional_keys = trainset._normalize_column_names(optional_names) %}
    {% set columns_by_key = {} %}
    {% for file in input.files %}
        {% for column in file.columns %}
            {% do column.update({
                'sql': column.sql or trainset._quote_identifier(column.name),
                'key': trainset._normalize_column_name(column.header or column.name),
            }) %}
        {% endfor %}
        {% do file.columns.extend(trainset._plan_partition_columns(input, file, mapped_keys, optional_keys)) %}
        {% set keys = file.columns | map(attribute='key') | list %}
        {% for column in file.columns %}
            {% do column.update({'is_duplicate': keys.count(column.key) > 1}) %}
            {% if not column.is_duplicate %}
                {% do columns_by_key.setdefault(column.key, []).append(column) %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% for columns in columns_by_key.values() %}
        {% set spellings = columns | map(attribute='name') | unique | list %}
        {% set mapped_spellings = [] %}
        {% for spelling in spellings if spelling | lower in lowered_names %}
            {% do mapped_spellings.append(spelling) %}
        {% endfor %}
        {% set common_type = trainset._get_common_type(columns) %}
        {% for column in columns %}
            {% do column.update({'name': (mapped_spellings + spellings)[0]}) %}
            {% do column.update({'sql': trainset._sql(common_type, column.sql), 'is_untyped': common_type == 'text'}) if common_type %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro _normalize_column_names(names) %}
    {% set keys = [] %}
    {% for name in names %}
        {% do keys.append(trainset._normalize_column_name(name)) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}


{#- 'text' or 'double' for columns whose values a union would change, or none. It would cast a date to midnight, shift a
    timestamp by the session's time zone, round an integer to a 32-bit float, and drop the scale of a wide decimal. -#}
{% macro _get_common_type(columns) %}
    {% set kinds = columns | map(attribute='kind') | unique | list %}
    {% if columns | map(attribute='type') | unique | list | length == 1 %}
        {{ return(none) }}
    {% elif 'date' in kinds or 'timestamp' in kinds %}
        {{ return('text') }}
    {% endif %}
    {{ return('double' if kinds | sort | list in [['float'], ['float', 'integer']] else none) }}
{% endmacro %}


{#- A directory named `key=value` supplies a column that the file lacks and the mapping names. One that a wildcard
    matched is part of the data set, so it also supplies an optional column. The innermost directory wins. -#}
{% macro _plan_partition_columns(input, file, mapped_keys, optional_keys) %}
    {% set present_keys = file.columns | map(attribute='key') | list %}
    {% set fixed_directories = modules.re.split('[/\\\\]', input.pattern) %}
    {% set columns = {} %}
    {% for directory in modules.re.split('[/\\\\]', file.path)[:-1] if modules.re.match('[\\w -]+=', directory) %}
        {% set name = directory.split('=')[0] %}
        {% set key = trainset._normalize_column_name(name) %}
        {% if key not in present_keys and (key in mapped_keys or key in optional_keys and directory not in fixed_directories) %}
            {% set sql = trainset._render_file_sql('partition_value', input.file_column, name) %}
            {% do columns.update({key: dict(trainset._build_column(name, 'varchar'), key=key, sql=sql, is_untyped=true, is_partition=true)}) %}
        {% endif %}
    {% endfor %}
    {{ return(columns.values() | list) }}
{% endmacro %}


{#- The columns of the union. `is_untyped` marks text that stands for values of any kind, and `is_partition` a column
    that only directories supply. A column that any file stores as a 32-bit float keeps that `type`, since its ids may
    have been rounded. -#}
{% macro _fetch_matched_columns(input, rows) %}
    {% set untyped_names = {} %}
    {% set stored_names = {} %}
    {% set single_float_names = {} %}
    {% for file in input.files %}
        {% for column in file.columns %}
            {% do untyped_names.update({column.name | lower: true}) if column.is_untyped or input.file_type != 'parquet' %}
            {% do stored_names.update({column.name | lower: true}) if not column.is_partition %}
            {% do single_float_names.update({column.name | lower: true}) if column.type == 'float' %}
        {% endfor %}
    {% endfor %}
    {% set columns = [] %}
    {% for column in trainset._fetch_described_columns(rows) if column.name != input.file_column %}
        {% set name = column.name | lower %}
        {% do columns.append(dict(
            column,
            type='float' if column.kind == 'float' and name in single_float_names else column.type,
            is_untyped=column.kind == 'text' and name in untyped_names,
            is_partition=name not in stored_names
        )) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- Raises unless each file has the column `name` once, with the nested key `field` if one is given. `target` is the
    output column. A column that is not mapped may be absent, unless the file may hold it under another name. -#}
{% macro _check_file_column(input, name, target, is_mapped=true, is_operand=false, field=none) %}
    {% set key = trainset._normalize_column_name(name) %}
    {% set allowed_keys = trainset._normalize_column_names(trainset._as_list(input.format.allow_missing)) %}
    {% set incomplete_files = [] %}
    {% set accompanying_keys = {} %}
    {% for file in input.files or [] %}
        {% set candidates = file.columns | selectattr('key', 'eq', key) | list %}
        {% do trainset._check_unique_file_column(input, file, name, candidates, is_operand) if candidates | length > 1 %}
        {% set column = trainset._find_column(candidates or file.columns, name) %}
        {% set is_struct = column and column.type.startswith('struct') and not column.is_all_null %}
        {% if not column or field and is_struct and field | lower not in modules.re.findall('\\w+', column.type) %}
            {% do incomplete_files.append(file) %}
        {% elif not is_mapped and input.files | length > 1 %}
            {% for other in file.columns %}
                {% do accompanying_keys.update({other.key: true}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}

    {% for file in incomplete_files if key not in allowed_keys and trainset._normalize_column_name(target) not in allowed_keys %}
        {% set named_columns = file.columns | rejectattr('is_unnamed') | list %}
        {% if is_mapped or named_columns | rejectattr('key', 'in', accompanying_keys) | list %}
            {% do trainset._raise_error(
                'read_input',
                input.name ~ ': ' ~ file.path ~ " has no column '" ~ name ~ ('.' ~ field if field else '') ~ "'. Its columns are: "
                ~ named_columns | map(attribute='name') | join(', ') ~ '. Add or rename the column in that file or, to read it as null there, '
                ~ 'set the var ' ~ input.name ~ '_format: {allow_missing: [' ~ name ~ ']}.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- Of several columns with one key, the exact name identifies one. But in JSON each record may use another spelling,
    so an expression must say which to read. -#}
{% macro _check_unique_file_column(input, file, name, candidates, is_operand) %}
    {% set spellings = [] %}
    {% for column in candidates %}
        {% do spellings.append(column.header or column.name) %}
    {% endfor %}
    {% if (spellings | map('lower') | list).count(name | lower) > 1 %}
        {% do trainset._raise_error(
            'read_input',
            input.name ~ ': ' ~ file.path ~ ' has ' ~ spellings | length ~ " columns named '" ~ name ~ "': " ~ spellings | join(', ') ~ '. Rename all but one.'
        ) %}
    {% elif input.file_type == 'json' and not is_operand %}
        {% do trainset._raise_error(
            'read_input',
            input.name ~ ': ' ~ file.path ~ " spells the key '" ~ name ~ "' in several ways. In the var " ~ input.name
            ~ '_columns, write which to read, as in coalesce("' ~ spellings | join('", "') ~ '").'
        ) %}
    {% endif %}
{% endmacro %}
