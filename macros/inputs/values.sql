{#- How one value becomes the column `name`. `sql` is selected as `raw`, and `parse` as `parsed`. Where that is not null,
    the column is `result`; otherwise the query fails with `message`, unless the value `is_missing`.
    `source` is as in `_fetch_columns`; one whose type is unknown or does not suit `kind` is parsed from text.
    `kind` is one of `read_input`'s, or 'datetime' for a timestamp that reads a bare date as midnight. -#}
{% macro _plan_conversion(input, name, kind, sql, source) %}
    {% set raw = trainset._quote_identifier(trainset._shorten_name('raw_' ~ name)) %}
    {% set parsed = trainset._quote_identifier(trainset._shorten_name('parsed_' ~ name)) %}
    {% set conversion = {'name': name, 'kind': kind, 'source': source, 'raw': raw, 'parsed': parsed, 'result': parsed} %}
    {% set typed = trainset._plan_typed_value(kind, raw, source) %}
    {% set raw_text = trainset._sql('text', raw) if typed else raw %}
    {% if typed %}
        {% set or_is_nan = ' or lower(' ~ raw_text ~ ") like '%nan'" if source.kind == 'float' else '' %}
        {% do conversion.update({'sql': sql, 'parse': typed.sql, 'is_missing': raw ~ ' is null' ~ or_is_nan}) %}
    {% else %}
        {% set text = sql if source.kind == 'text' and source.type[:4] not in ['enum', 'uuid'] else trainset._sql('text', sql) %}
        {% do conversion.update({
            'sql': 'trim(' ~ text ~ ')' if input.is_text and kind in ['id', 'text', 'category'] else text,
            'parse': trainset._render_text_value(kind, raw, input.format, from_file=input.is_text),
            'is_missing': 'coalesce(' ~ raw ~ ", '') = ''" if kind == 'id' else trainset._render_is_missing(raw),
        }) %}
    {% endif %}

    {% if kind in ['timestamp', 'date'] and source.kind != 'date' %}
        {% set is_bare_date = trainset._render_is_bare_date(raw_text) %}
        {% set date = 'cast(' ~ trainset._sql('without_zone', parsed) ~ ' as date)' %}
        {% if kind == 'date' %}
            {% do conversion.update({'parse': 'case when ' ~ is_bare_date ~ ' then ' ~ conversion.parse ~ ' end', 'result': date}) %}
        {% elif source.kind != 'timestamp' %}
            {#- Among timestamps, midnight would make a bare date known before its day has ended. -#}
            {% set end_of_day = trainset._sql('timestamp', trainset._render_known_micros(date, 'date')) %}
            {% set condition = raw ~ ' < 1e8' if typed else is_bare_date %}
            {% do conversion.update({'result': 'case when ' ~ condition ~ ' then ' ~ end_of_day ~ ' else ' ~ parsed ~ ' end'}) %}
        {% endif %}
    {% endif %}
    {% if (typed.may_fail if typed else kind not in ['text', 'category']) %}
        {% do conversion.update({
            'message': [input.name ~ ': ' ~ source.name ~ " has '", raw]
                + (["' in ", input.file_column, ', ' ~ trainset._describe_invalid_value(input, kind)] if input.file_column
                else ["', " ~ trainset._describe_invalid_value(input, kind)]),
        }) %}
    {% endif %}
    {{ return(conversion) }}
{% endmacro %}


{% macro _describe_invalid_value(input, kind) %}
    {% set setting = 'set the var ' ~ input.name ~ '_format: ' %}
    {% set number_fix = ' For 1.234,5 ' ~ setting ~ "{decimal_mark: ','}, for 1,234.5 {decimal_mark: '.'},"
        ~ " and for a currency sign or unit {units: ['$']}." %}
    {% set date_fix = ' For 31/01/2024 ' ~ setting ~ '{date_order: dmy}, for 01/31/2024 {date_order: mdy}, and for 24-01-31 {date_order: ymd}.'
        if kind in ['date', 'timestamp', 'datetime'] and trainset._get_dialect('inputs').files else '' %}
    {% set descriptions = {
        'id': 'which is an id that was rounded as a number, or stands for a missing one. Export ids as text'
            ~ (', or ' ~ setting ~ '{nulls: [NA]} with the words that mean missing.' if input.is_text else '.'),
        'number': 'which is not a number.' ~ number_fix,
        'integer': 'which is not a whole number.' ~ number_fix,
        'boolean': 'which is not true, yes, 1, false, no or 0.',
        'date': 'which is ambiguous, or not a date such as 2024-01-31.' ~ date_fix,
        'timestamp': 'which is ambiguous, or not a time such as 2024-01-31 09:30:00+01:00 or epoch seconds.' ~ date_fix,
    } %}
    {{ return(
        descriptions.get(kind, descriptions.timestamp) ~ ' Otherwise correct the value, or convert it with SQL in ' ~ input.name ~ '_columns.'
    ) }}
{% endmacro %}


{#- {sql, may_fail} for a value whose type suits `kind`, or none. -#}
{% macro _plan_typed_value(kind, value, source) %}
    {% if kind and source.kind == 'text' %}
        {{ return(none) }}
    {% endif %}
    {% set double = trainset._sql('double', value) %}
    {% set casts_from_integer = {'id': trainset._sql('text', value), 'number': double, 'integer': trainset._sql('bigint', value)} %}
    {% if not kind or kind == source.kind and kind in ['boolean', 'date'] %}
        {{ return({'sql': value, 'may_fail': false}) }}
    {% elif source.kind == 'integer' and kind in casts_from_integer %}
        {{ return({'sql': casts_from_integer[kind], 'may_fail': false}) }}
    {% elif kind in ['timestamp', 'date'] and source.kind in ['timestamp', 'integer', 'float'] %}
        {{ return({'sql': trainset._render_time_value(value, source), 'may_fail': true}) }}
    {% elif kind in ['number', 'integer'] and source.kind == 'float' %}
        {{ return({'sql': trainset._render_number_from_double(kind, double), 'may_fail': true}) }}
    {% elif kind == 'id' and source.kind == 'float' %}
        {{ return({'sql': trainset._render_id_from_float(value, source.type), 'may_fail': true}) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{#- SQL that parses `text` as `kind`, or gives null. -#}
{% macro _render_text_value(kind, text, format, from_file=false) %}
    {% if kind == 'text' %}
        {{ return('nullif(' ~ (trainset._sql('inputs.compose', text) if from_file else text) ~ ", '')") }}
    {% elif kind == 'category' %}
        {% set value = trainset._render_text_value('text', text, format, from_file) %}
        {{ return(value if format.nulls is not none else 'case when ' ~ text ~ ' not in ' ~ trainset._render_null_words(true) ~ ' then ' ~ value ~ ' end') }}
    {% elif kind == 'id' %}
        {{ return(trainset._render_id_from_text(text, rejects_null_words=from_file and format.nulls is none)) }}
    {% elif kind == 'boolean' %}
        {% set word = 'lower(trim(' ~ text ~ '))' %}
        {{ return(
            'case\n    when ' ~ word ~ " in ('true', 't', 'yes', 'y', '1', '1.0') then true"
            ~ '\n    when ' ~ word ~ " in ('false', 'f', 'no', 'n', '0', '0.0') then false\nend"
        ) }}
    {% elif kind in ['timestamp', 'datetime', 'date'] %}
        {{ return(trainset._render_time_value(text, {'kind': 'text'}, format.date_order)) }}
    {% endif %}
    {{ return(trainset._render_number_from_double(kind, trainset._render_double_from_text(text, format))) }}
{% endmacro %}


{#- Among categories, None is usually a value, as in a column of discounts. -#}
{% macro _list_null_words(in_category=false) %}
    {{ return(['NA', 'N/A', 'n/a', '#N/A', 'NaN', 'nan', 'NaT', '<NA>'] + ([] if in_category else ['None']) + ['null', 'NULL']) }}
{% endmacro %}


{% macro _render_null_words(in_category=false) %}
    {{ return("('" ~ trainset._list_null_words(in_category) | join("', '") ~ "')") }}
{% endmacro %}


{% macro _render_is_missing(text) %}
    {{ return('coalesce(trim(' ~ text ~ "), '') = '' or trim(" ~ text ~ ') in ' ~ trainset._render_null_words()) }}
{% endmacro %}


{% macro _render_full_match(text, pattern) %}
    {{ return(trainset._sql('inputs.matches', text, trainset._render_literal(pattern))) }}
{% endmacro %}


{#- pandas writes 17850 as 17850.0 once a column has a null. A spreadsheet's 1.23457E+15 has lost its digits.
    NA may be a user's name or every user who has none, so `nulls` must decide. -#}
{% macro _render_id_from_text(text, rejects_null_words) %}
    {{ return([
        'case',
        '    when ' ~ text ~ " like '%.0' and " ~ trainset._render_full_match(text, '-?(0|[1-9][0-9]*)[.]0')
            ~ ' then substr(' ~ text ~ ', 1, length(' ~ text ~ ') - 2)',
        '    when ' ~ text ~ " like '%+%' and " ~ trainset._render_full_match(text, '[0-9]([.,][0-9]+)?[eE][+][0-9]+') ~ ' then null',
        '    when ' ~ text ~ " <> ''" ~ (' and ' ~ text ~ ' not in ' ~ trainset._render_null_words() if rejects_null_words else '')
            ~ ' then ' ~ text,
        'end',
    ] | join('\n')) }}
{% endmacro %}


{#- From 2^53, or 2^24 in single precision, adjacent ids have already been rounded to one value. -#}
{% macro _render_id_from_float(value, type) %}
    {% set limit = '1e38' if modules.re.search('num|decimal', type) else 2 ** 24 if type in trainset._get_dialect('inputs').single_floats else 2 ** 53 %}
    {% set integer = trainset._sql('inputs.long_integer', value) if limit is string else trainset._sql('bigint', value) %}
    {{ return(
        'case when abs(' ~ value ~ ') < ' ~ limit ~ ' then case when ' ~ value ~ ' = floor(' ~ value ~ ') then '
        ~ trainset._sql('text', integer) ~ ' else ' ~ trainset._sql('text', value) ~ ' end end'
    ) }}
{% endmacro %}


{% macro _render_number_from_double(kind, double) %}
    {% if kind == 'number' %}
        {{ return('case when ' ~ trainset._sql('is_finite', double) ~ ' then ' ~ double ~ ' end') }}
    {% endif %}
    {{ return(
        'case when abs(' ~ double ~ ') < ' ~ 2 ** 53 ~ ' and ' ~ double ~ ' = floor(' ~ double ~ ') then '
        ~ trainset._sql('bigint', double) ~ ' end'
    ) }}
{% endmacro %}


{#- Thousands separators must separate groups of three digits, so that a wrong `decimal_mark` raises an error. -#}
{% macro _render_double_from_text(text, format) %}
    {% set unitless = namespace(sql=text) %}
    {% for unit in trainset._as_list(format.units) | map('string') | sort(reverse=true) %}
        {% set unitless.sql = 'replace(' ~ unitless.sql ~ ', ' ~ trainset._render_literal(unit) ~ ", '')" %}
    {% endfor %}
    {% if not format.decimal_mark and not format.units %}
        {{ return(trainset._sql('inputs.to_double', text)) }}
    {% endif %}
    {% set mark, spaces = format.decimal_mark or '.', ' \u00a0\u202f' %}
    {% set separators = '[' ~ spaces ~ "'\u2019" ~ {'.': ',', ',': '.'}.get(format.decimal_mark, '') ~ ']' %}
    {% set digits = '([0-9]*|[1-9][0-9]{0,2}(' ~ separators ~ '[0-9]{3})+)([' ~ mark ~ '][0-9]*)?([eE][+-]?[0-9]+)?' %}
    {% set text = 'replace(' ~ unitless.sql ~ ", '\u2212', '-')" %}
    {% set padding = '[' ~ spaces ~ ']*' %}
    {% set normalized = 'replace(' ~ trainset._sql('inputs.remove', text, trainset._render_literal(separators ~ '|[()]|-$')) ~ ", ',', '.')" %}
    {% set double = trainset._sql('inputs.to_double', normalized) %}
    {% set signed_pattern = '[-+' ~ spaces ~ ']*' ~ digits ~ padding %}
    {% set accounting_pattern = padding ~ '([(]' ~ padding ~ digits ~ padding ~ '[)]' ~ padding ~ '|' ~ digits ~ '-)' %}
    {{ return(
        'case when ' ~ trainset._render_full_match(text, signed_pattern) ~ ' then ' ~ double
        ~ '\nwhen ' ~ trainset._render_full_match(text, accounting_pattern) ~ ' then -(' ~ double ~ ') end'
    ) }}
{% endmacro %}
