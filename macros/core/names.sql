{#- A column name as SQL. Plain lower-case names stay bare, so that compiled SQL reads well. A loop over many columns
    passes the base `dialect`, which saves a dispatch for each. -#}
{% macro _quote_identifier(name, dialect=none) %}
    {#- No engine reserves a word that has a digit, or an underscore at its start or twice in a row. -#}
    {% if modules.re.fullmatch('[a-z_][a-z0-9_]*', name) and modules.re.search('[0-9]|^_|__', name) %}
        {{ return(name) }}
    {% endif %}
    {% set dialect = dialect or trainset._get_dialect() %}
    {% set reserved = (
        ' all analyse analyze and anti any array as asc asof asymmetric at authorization between binary both by'
        ' case cast check collate collation column concurrently constraint create cross current current_catalog'
        ' current_date current_role current_schema current_time current_timestamp current_user default deferrable'
        ' desc describe distinct do else end escape except exists false fetch filter for foreign freeze from full'
        ' glob grant group grouping groups having ilike in initially inner intersect interval into is isnull join'
        ' lambda lateral leading left like limit localtime localtimestamp minus natural not notnull null offset on'
        ' only or order outer over overlaps partition pivot pivot_longer pivot_wider placing positional primary'
        ' qualify range references returning right row rows sample select semi session_user set show similar some'
        ' summarize symmetric table tablesample then to trailing true union unique unpack unpivot user using values'
        ' variadic verbose when where window with '
    ) ~ dialect.reserved ~ ' ' %}
    {% if modules.re.fullmatch('[a-z_][a-z0-9_]*', name) and ' ' ~ name ~ ' ' not in reserved %}
        {{ return(name) }}
    {% endif %}
    {% set mark = dialect.quote_mark %}
    {{ return(mark ~ name | replace(mark, mark ~ mark) ~ mark) }}
{% endmacro %}


{#- For arguments that take a column or a SQL expression. `columns` (see `_fetch_columns`) settles which it is;
    without them, words and spaces are a name unless they read as SQL. -#}
{% macro _render_expression(text, columns=none) %}
    {% set known = trainset._find_column(columns, text | string) %}
    {% if known %}
        {{ return(trainset._quote_identifier(known.name)) }}
    {% endif %}
    {% set sql = trainset._normalize_sql(text | string) %}
    {{ return(trainset._quote_identifier(sql) if trainset._is_column_name(sql) else '(' ~ sql ~ ')') }}
{% endmacro %}


{% macro _is_column_name(text) %}
    {% set reads_as_sql = '(?i)^(case|not) | (is|and|or) |^(true|false|null|current_date|current_timestamp|[0-9]+)$' %}
    {{ return(modules.re.fullmatch('[\\w ]+', text) is not none and not modules.re.search(reads_as_sql, text)) }}
{% endmacro %}


{#- A generated name of at most 63 bytes, PostgreSQL's limit, and the same on every engine. -#}
{% macro _shorten_name(name) %}
    {% if modules.re.fullmatch('[ -~]{0,63}', name) or trainset._count_bytes(name) <= 63 %}
        {{ return(name) }}
    {% endif %}
    {% for length in range(54, 0, -1) if trainset._count_bytes(name[:length]) <= 54 %}
        {{ return(name[:length] ~ '_' ~ local_md5(name)[:8]) }}
    {% endfor %}
{% endmacro %}


{#- The length of `text` in UTF-8. URL encoding writes a byte as one character, or as % and two digits. -#}
{% macro _count_bytes(text) %}
    {% set encoded = text | urlencode %}
    {{ return(encoded | length - 2 * encoded.count('%')) }}
{% endmacro %}


{#- For working columns that a query adds beside `*`. DuckDB would silently read the user's column of that name. -#}
{% macro _check_working_names(caller_name, names, columns) %}
    {% for column in columns or [] if column.name | lower in names %}
        {% do trainset._raise_error(caller_name, "the input has a column '" ~ column.name ~ "', a name that this macro works with. Rename it.") %}
    {% endfor %}
{% endmacro %}


{#- Stops when generated names repeat or are in `columns` already. Most engines ignore letter case. -#}
{% macro _check_new_names(caller_name, names, columns, fix) %}
    {% set taken = {} %}
    {% for column in columns or [] %}
        {% do taken.update({column.name | lower: 'is already a column of the input'}) %}
    {% endfor %}
    {% for name in names %}
        {% if name | lower in taken %}
            {% do trainset._raise_error(caller_name, "the new column '" ~ name ~ "' " ~ taken[name | lower] ~ '. ' ~ fix) %}
        {% endif %}
        {% do taken.update({name | lower: 'would be made twice'}) %}
    {% endfor %}
{% endmacro %}
