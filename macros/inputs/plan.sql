{#- The input of `_open_input`, with `operands`, the conversions of the columns that mapped expressions compute with,
    and `conversions`, one for each column to return, which select from the CTE `source_cte`. -#}
{% macro _plan_input(name, location, required, optional, others) %}
    {% set kinds = dict(required, **optional) %}
    {% for column, kind in kinds.items() %}
        {% do trainset._check_input_kind(column, kind) %}
    {% endfor %}
    {% set mapping = trainset._get_input_mapping(name, none if others else kinds) %}
    {% for column in required if not mapping.get(column) %}
        {% do mapping.update({column: column}) %}
    {% endfor %}
    {% set extra_columns = trainset._parse_extra_columns(name, dict(kinds, **mapping) | map('lower') | list) %}
    {% for column, extra_column in extra_columns.items() %}
        {% do kinds.update({column: extra_column.kind}) %}
        {% do mapping.update({column: extra_column.text}) %}
    {% endfor %}
    {% set unmapped_names = optional | reject('in', mapping) | list %}
    {% set input = trainset._open_input(name, location, mapping.values() | select | list, unmapped_names) %}

    {% set selections = [] %}
    {% set operands = {} %}
    {% for column in dict(kinds, **mapping) if mapping.get(column, column) is not none %}
        {% set text = mapping.get(column, column) %}
        {% set source = trainset._find_input_column(input.columns, text) %}
        {% set selection = {'name': column, 'kind': kinds.get(column), 'text': text, 'source': source, 'is_extra': column in extra_columns} %}
        {% if source %}
            {% do trainset._check_file_column(input, source.name, column, is_mapped=column in mapping) %}
            {% do selections.append(dict(selection, sql=trainset._quote_identifier(source.name))) %}
        {% elif column in mapping %}
            {% do selections.append(dict(selection, sql=trainset._render_input_expression(input, selection, operands))) %}
        {% endif %}
    {% endfor %}
    {% if others %}
        {% do selections.extend(trainset._plan_other_selections(input, selections, dict(kinds, **mapping) | list)) %}
    {% endif %}

    {% set input = dict(input, operands=operands.values() | list, source_cte='operands' if operands else 'input_rows') %}
    {% set conversions = trainset._plan_conversions(input, selections) %}
    {% do trainset._check_decimal_mark(input, input.operands + conversions) %}
    {{ return(dict(input, conversions=conversions)) }}
{% endmacro %}


{% macro _check_input_kind(name, kind) %}
    {% do trainset._check_choice('read_input', name, kind, ['id', 'text', 'category', 'timestamp', 'date', 'number', 'integer', 'boolean']) %}
{% endmacro %}


{% macro _get_input_mapping(name, allowed_keys) %}
    {% set mapping = {} %}
    {% for column, text in trainset._get_dict_var('read_input', name ~ '_columns', allowed_keys).items() %}
        {% if text is not none and (text is mapping or text is sequence and text is not string or text == '') %}
            {% do trainset._raise_error(
                'read_input',
                name ~ '_columns gives ' ~ column ~ ' as ' ~ trainset._format_value(text) ~ '. Write a column or a SQL expression.'
            ) %}
        {% endif %}
        {% do mapping.update({column: none if text is none else text | string}) %}
    {% endfor %}
    {{ return(mapping) }}
{% endmacro %}


{#- A column with no header is a row number or a trailing delimiter, so it is not selected. -#}
{% macro _plan_other_selections(input, selections, reserved_names) %}
    {% set selected_names = selections | selectattr('source') | map(attribute='source.name') | list %}
    {% set reserved_names = reserved_names | map('lower') | list %}
    {% set others = [] %}
    {% for column in input.columns or [] if column.name not in selected_names and column.name | lower not in reserved_names
        and not column.name.startswith('_unnamed_') and not column.is_partition %}
        {% set name = column.name | lower | replace(' ', '_') if input.is_text else column.name %}
        {% do trainset._check_file_column(input, column.name, name, is_mapped=false) %}
        {% do others.append({'name': name, 'kind': none, 'source': column, 'sql': trainset._quote_identifier(column.name)}) %}
    {% endfor %}
    {{ return(others) }}
{% endmacro %}


{#- A column with no declared kind keeps its type or, if it is untyped text, takes the kind of its values. An extra
    column is also normalized like a standard one: NaN and empty text become null, and timestamps UTC. -#}
{% macro _plan_conversions(input, selections) %}
    {% set expression_types = trainset._fetch_expression_types(input, selections | rejectattr('source') | list) %}
    {% set untyped_sources = selections | rejectattr('kind') | selectattr('source') | map(attribute='source') | selectattr('is_untyped') %}
    {% set text_kinds = trainset._fetch_text_kinds(input, untyped_sources | map(attribute='name') | unique | list) %}
    {% set conversions = [] %}
    {% for selection in selections %}
        {% set source = selection.source or dict(expression_types.get(selection.name, {}), name=selection.text) %}
        {% set default_kind = {'float': 'number', 'text': 'text', 'timestamp': 'timestamp'}.get(source.kind or '') if selection.is_extra else none %}
        {% set kind = selection.kind or (text_kinds[source.name] if source.is_untyped else default_kind) %}
        {% set is_inferred = source.is_untyped and not selection.kind %}
        {% set is_date = kind == 'timestamp' and not is_inferred and trainset._fetch_is_date_only(input, selection.sql, source) %}
        {% do conversions.append(trainset._plan_conversion(input, selection.name, 'date' if is_date else kind, selection.sql, source)) %}
    {% endfor %}
    {{ return(conversions) }}
{% endmacro %}


{#- The column named `text`, ignoring letter case, spaces and underscores: `User ID` matches `user_id`. -#}
{% macro _find_input_column(columns, text) %}
    {% set name = trainset._trim_column_name(text) %}
    {% set exact_match = trainset._find_column(columns, text) or trainset._find_column(columns, name) %}
    {% if exact_match or not trainset._is_column_name(name) %}
        {{ return(exact_match) }}
    {% endif %}
    {% for column in columns or [] if trainset._normalize_column_name(column.name) == trainset._normalize_column_name(name) %}
        {{ return(column) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro _normalize_column_name(name) %}
    {{ return(modules.re.sub('[\\s_-]+', '', name | lower)) }}
{% endmacro %}


{% macro _trim_column_name(text) %}
    {{ return(text.split() | join(' ')) }}
{% endmacro %}


{% macro _raise_missing_input_column(input, selection, text) %}
    {% do trainset._raise_error(
        'read_input',
        input.name ~ (' (' ~ input.pattern ~ ')' if input.pattern else '') ~ " has no column '" ~ text ~ "'. Its columns are: "
        ~ input.columns[:60] | map(attribute='name') | join(', ') ~ (', ...' if input.columns | length > 60 else '.')
        ~ ' Name the right one in the var ' ~ input.name ~ ('_extra' if selection.is_extra else '') ~ '_columns: {' ~ selection.name ~ ': ...}.'
    ) %}
{% endmacro %}
