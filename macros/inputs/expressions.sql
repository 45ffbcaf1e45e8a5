{#- SQL for a selection that is not one of the input's known columns. Untyped columns that the expression computes with
    are replaced by typed copies, whose conversions are added to `operands`. -#}
{% macro _render_input_expression(input, selection, operands) %}
    {% set sql = trainset._normalize_sql(selection.text) %}
    {% set is_name = trainset._is_column_name(sql) and sql | lower != 'null' %}
    {#- In plain arithmetic every word is a column. The engine checks the names in other SQL. -#}
    {% set is_arithmetic = modules.re.match('[\\w.]+( *[-+*/] *[\\w.]+)+$', sql) %}
    {% set names = [sql] if is_name else modules.re.findall('(?<![\\w.])[^\\W\\d]\\w*', sql) if is_arithmetic else [] %}
    {% for name in names if input.columns and trainset._is_column_name(name) and not trainset._find_input_column(input.columns, name) %}
        {% do trainset._raise_missing_input_column(input, selection, name) %}
    {% endfor %}
    {% if is_name %}
        {% set source = trainset._find_input_column(input.columns, sql) %}
        {{ return(trainset._quote_identifier(source.name if source else sql)) }}
    {% endif %}

    {% set tokens = trainset._tokenize_mapping(sql) %}
    {% set fragments = [] %}
    {% for token in tokens %}
        {% set source = trainset._find_input_column(input.columns, token.name) if token.name and (input.files or token.name in names) %}
        {% do trainset._check_file_column(input, source.name, selection.name, is_operand=true, field=token.field) if source %}
        {% set kind = trainset._fetch_operand_kind(input, source, selection.kind, token) if source and source.is_untyped else 'text' %}
        {% if kind != 'text' %}
            {% set name = trainset._shorten_name(source.name | lower ~ '_as_' ~ kind) %}
            {% do operands.update({name: trainset._plan_conversion(input, name, kind, trainset._quote_identifier(source.name), source)}) %}
            {% do fragments.append(trainset._quote_identifier(name)) %}
        {% else %}
            {% do fragments.append(trainset._quote_identifier(source.name) if source and source.name | lower != token.name | lower else token.text) %}
        {% endif %}
    {% endfor %}
    {{ return('(' ~ fragments | join ~ ')') }}
{% endmacro %}


{#- The tokens of `sql` as {text, before, after, name, field}. `name` is set if the token may refer to a column, and so is
    not a function, type, interval unit, keyword or nested key. `field` is the nested key that follows it. -#}
{% macro _tokenize_mapping(sql) %}
    {% set texts = modules.re.findall("(?s)'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|\\w+|.", sql) %}
    {% set tokens = [] %}
    {% for text in texts %}
        {% set before = texts[:loop.index0] | join %}
        {% set after = texts[loop.index:] | join %}
        {% set is_syntax = modules.re.search("(?i)([.]|::|\\bas|\\bat\\s+time|\\binterval\\s+(\\w+|'[^']*'|[(][^)]*[)]))\\s*$", before)
            or modules.re.match("(?i)\\s*([(']|zone\\b)", after)
            or modules.re.match('(?i)(?:case|when|then|else|end|and|or|not|in|is|null|as|at|interval|true|false)$', text) %}
        {% set is_identifier = modules.re.match('(?:"|[^\\W\\d])', text) and not is_syntax %}
        {% do tokens.append({
            'text': text,
            'before': before,
            'after': after,
            'name': (text[1:-1].replace('""', '"') if text[0] == '"' else text) if is_identifier else none,
            'field': (modules.re.findall('^[.](\\w+)\\b(?![(])', after) or [none])[0],
        }) %}
    {% endfor %}
    {{ return(tokens) }}
{% endmacro %}


{% macro _list_expression_names(sql) %}
    {{ return(trainset._tokenize_mapping(trainset._normalize_sql(sql)) | map(attribute='name') | select | list) }}
{% endmacro %}


{#- The kind that an untyped column needs at one token of an expression. The surrounding SQL decides where it can: the
    first rows of a file say little about the rest, and an id made of digits must stay text. In time arithmetic a bare
    date is midnight, as in SQL; elsewhere it stays a date. -#}
{% macro _fetch_operand_kind(input, source, target_kind, token) %}
    {% set usage = trainset._get_operand_usage(token.before, token.after) %}
    {% if usage in ['text', 'datetime'] %}
        {{ return(usage) }}
    {% endif %}
    {% set value_kind = trainset._fetch_majority_kind(input, source.name) %}
    {% if not usage and (target_kind == 'id' or target_kind == 'text' and value_kind != 'timestamp') %}
        {{ return('text') }}
    {% elif value_kind == 'integer' %}
        {% set needs_integer = modules.re.search('(?i)//|\\b(epoch_ms|make_\\w+|to_(days|hours|minutes))\\b', token.before ~ token.after) %}
        {{ return('integer' if needs_integer or target_kind == 'id' else 'number') }}
    {% elif usage == 'number' or value_kind != 'timestamp' %}
        {{ return('number' if usage == 'number' else value_kind) }}
    {% elif usage or target_kind not in ['timestamp', 'date', none] %}
        {{ return('datetime') }}
    {% endif %}
    {{ return('date' if trainset._fetch_is_date_only(input, trainset._quote_identifier(source.name), source) else 'timestamp') }}
{% endmacro %}


{#- What the SQL on either side requires of a value: text, datetime, number, a number or time ('ordered'), or none. -#}
{% macro _get_operand_usage(before, after) %}
    {% set text_functions = 'replace|[lr]?trim|lower|upper|substr(ing)?|left|right|[lr]pad|length|concat|contains|'
        ~ '(starts|ends)_with|split_part|string_split|translate|regexp_\\w+|json_\\w+|(try_)?(strptime|cast)' %}
    {% set number_functions = 'abs|round|floor|ceil|sign|ln|sqrt|to_timestamp' %}
    {% set comparison = '([<>=!]+|between|when|(not\\s+)?in\\s*\\()\\s*' %}
    {% for usage, prefix, suffix in [
        ('datetime', '(?!)', '(as|::)\\s*timestamp\\b(?!\\s+with\\s)'),
        ('text', '\\|\\||\\.|\\b(as|interval)|\\b(' ~ text_functions ~ ')\\s*\\(',
            "\\|\\||::|->|[~(.\\[']|(not\\s+)?(i?like|similar)\\b|is\\b|(=|<>|!=|when|(not\\s+)?in\\s*\\()\\s*'"),
        ('datetime', '(?!)', '[-+]\\s*interval\\b|at\\s+time\\s+zone'),
        ('number', '[*/%]|\\b[0-9]+\\s*[-+<>=]+|\\b(' ~ number_functions ~ ')\\s*\\(', '[*/%]|([-+]\\s*|' ~ comparison ~ '-?)[0-9]'),
        ('ordered', '[-+<>]|[<>]=', '[-+<>]'),
    ] if modules.re.search('(?i)(' ~ prefix ~ ')\\s*$', before) or modules.re.match('(?i)\\s*(' ~ suffix ~ ')', after) %}
        {{ return(usage) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
