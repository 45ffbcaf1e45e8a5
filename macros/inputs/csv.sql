{#- The `files` of `_open_files`. DuckDB's reader parses every record, the header too, and the mapped names tell which
    delimiter and record give the header. DuckDB's sniffer cannot: it takes a file with one short row for a single column,
    skips data rows as if they were titles, and fails on a line break in a quoted name. -#}
{% macro _fetch_csv_files(input, paths, expected_names) %}
    {#- DuckDB's error for another encoding cannot name our setting, so this line precedes it. -#}
    {% do log('trainset: reading ' ~ input.name ~ ' with ' ~ input.name ~ '_format: {encoding: ' ~ input.format.encoding ~ '}', info=true) %}
    {% set expected_keys = trainset._normalize_column_names(expected_names) %}
    {% set layouts = {} %}
    {% set files = [] %}
    {% for path in paths %}
        {% set header = trainset._fetch_csv_header(input, path, expected_keys) %}
        {% if header.titles %}
            {% do log('trainset: ' ~ path ~ ' has ' ~ header.titles | length ~ ' title rows above its header.', info=true) %}
        {% endif %}
        {% set skip = trainset._fetch_strict_skip(input, path, header) %}
        {% set key = tojson([header, skip]) %}
        {% do layouts.update({key: trainset._plan_csv_layout(input, header, skip)}) if key not in layouts %}
        {% set columns = [] %}
        {% for column in layouts[key].columns %}
            {% do columns.append(dict(column)) %}
        {% endfor %}
        {% do files.append(dict(layouts[key], path=path, columns=columns)) %}
    {% endfor %}
    {{ return(files) }}
{% endmacro %}


{#- {delimiter, titles, fields} for the first record that has two of the `expected_keys`; those above it are titles.
    Failing that, the first with the most matches, then with several and mostly named fields, then with the field count of its
    successor, then with the most fields. -#}
{% macro _fetch_csv_header(input, path, expected_keys) %}
    {% set lenient = trainset._get_lenient_csv_options() %}
    {% set best = namespace(header=none, score=[0, 0, 0, 0]) %}
    {% for delimiter in [',', ';', '\t', '|'] %}
        {% set records = trainset._fetch_csv_records(input, path, dict(lenient, delim=delimiter, ignore_errors=true), 30) %}
        {% for fields in records %}
            {% set names = fields | map('trim') | select | list %}
            {% set match_count = trainset._normalize_column_names(names) | unique | select('in', expected_keys) | list | length %}
            {% set header = {'delimiter': delimiter, 'titles': records[:loop.index0], 'fields': fields} %}
            {% set is_regular = loop.first if loop.last else records[loop.index] | length == fields | length %}
            {% set score = [match_count, 1 if names | length > [1, fields | length / 2] | max else 0, 1 if is_regular else 0, fields | length] %}
            {% if match_count >= 2 %}
                {{ return(header) }}
            {% elif names and score > best.score %}
                {% set best.header = header %}
                {% set best.score = score %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {#- Without ignore_errors, the reader reports a header in another encoding. -#}
    {% do trainset._fetch_csv_records(input, path, dict(lenient, delim=best.header.delimiter if best.header else ','), 1) %}
    {% if not best.header %}
        {% do trainset._raise_error('read_input', input.name ~ ': ' ~ path ~ ' is empty. Export it again, or remove it.') %}
    {% endif %}
    {{ return(best.header) }}
{% endmacro %}


{#- The lenient reader ends a record at any line break outside quotes. -#}
{% macro _get_lenient_csv_options() %}
    {{ return({'strict_mode': false, 'new_line': '\\n'}) }}
{% endmacro %}


{#- The `skip` at which the strict, parallel reader finds the header, or none for a file that needs the lenient reader.
    `skip` counts empty lines and can lose the whole file, so it is verified. -#}
{% macro _fetch_strict_skip(input, path, header) %}
    {% if trainset._fetch_needs_lenient_reader(input, path, header) %}
        {{ return(none) }}
    {% elif not header.titles %}
        {{ return(0) }}
    {% endif %}
    {% for skip in range(header.titles | length, header.titles | length + 30) %}
        {% set options = {'delim': header.delimiter, 'skip': skip, 'ignore_errors': true} %}
        {% if trainset._fetch_csv_records(input, path, options, 1) == [header.fields] %}
            {{ return(skip) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#- The strict reader takes the first line break for the line terminator even inside quotes, and allows no other
    terminator and no line of spaces. The query cannot read compressed or UTF-16 files. -#}
{% macro _fetch_needs_lenient_reader(input, path, header) %}
    {% set has_quoted_break = modules.re.search('[\r\n]', (header.titles + [header.fields])[0] | join) is not none %}
    {% if modules.re.search('(?i)[.](gz|zst)$', path) or '16' in input.format.encoding | string %}
        {{ return(has_quoted_break) }}
    {% endif %}
    {% set rows = trainset._fetch_file_query('irregular_lines', trainset._render_path(path), header.delimiter, has_quoted_break | lower) %}
    {% if rows and rows[0][0] and input.format.quote == '"' %}
        {% do trainset._raise_error(
            'read_input',
            input.name ~ ': ' ~ path ~ ' has a quote that is not closed, or text after a closing quote. Correct it or, if quotes are '
            ~ 'ordinary characters, set the var ' ~ input.name ~ "_format: {quote: ''}."
        ) %}
    {% endif %}
    {{ return(rows | length > 0) }}
{% endmacro %}


{#- The first `limit` records that are not empty lines, each as a list of its fields. -#}
{% macro _fetch_csv_records(input, path, options, limit) %}
    {% set options_sql = trainset._render_csv_options(input, options) %}
    {% for max_field_count in [32, 512, 8192] %}
        {% set columns_sql = trainset._render_csv_columns(range(max_field_count) | map('string')) %}
        {% set records = [] %}
        {% for row in trainset._fetch_file_query('records', trainset._render_path(path), columns_sql ~ options_sql, limit) %}
            {% do records.append(fromjson(row[0])) %}
        {% endfor %}
        {% if loop.last or max_field_count not in records | map('length') | list %}
            {{ return(records) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- `skip` is none for the lenient reader. It pads a short row with nulls and puts a long row's next field in an extra
    column, where the filter finds both. So that only padding is null, it reads no text as null itself. -#}
{% macro _plan_csv_layout(input, header, skip) %}
    {% set null_strings = [''] %}
    {% for text in (['\\N', 'NULL'] if input.format.nulls is none else trainset._as_list(input.format.nulls)) %}
        {% do null_strings.append('null' if text is none else text | string) %}
    {% endfor %}
    {% set null_list = trainset._render_text_list(null_strings) %}
    {% set columns = [] %}
    {% set used_names = {} %}
    {% for field in header.fields %}
        {% set text = trainset._trim_column_name(field) %}
        {% set name = text if text and text | lower not in used_names else (text or '_unnamed') ~ '_' ~ loop.index %}
        {% do used_names.update({name | lower: true}) %}
        {% set quoted = trainset._quote_identifier(name) %}
        {% do columns.append({
            'name': name, 'type': 'varchar', 'kind': 'text', 'header': text, 'is_unnamed': not text, 'field': quoted,
            'sql': 'case when ' ~ quoted ~ ' not in ' ~ null_list ~ ' then ' ~ quoted ~ ' end' if skip is none else quoted,
        }) %}
    {% endfor %}

    {% set names = columns | map(attribute='name') | list %}
    {% set is_empty = "coalesce(nullif(trim(" ~ columns | join("), ''), nullif(trim(", attribute='sql') ~ "), '')) is null" %}
    {% set exclusions = [is_empty] %}
    {% for fields in [header.fields] + (header.titles if skip is none else []) %}
        {% do exclusions.append(trainset._render_record_match(columns, fields, null_strings)) %}
    {% endfor %}
    {% set branches = ['when ' ~ exclusions | join('\n        or ') ~ ' then false'] %}
    {% if skip is none %}
        {% set options = dict(trainset._get_lenient_csv_options(), delim=header.delimiter, null_padding=true, parallel=false) %}
        {% set reader = trainset._render_csv_columns(names + ['_extra_field']) ~ trainset._render_csv_options(input, options) ~ ' nullstr = chr(1),' %}
        {% set failure = trainset._render_error('read_input', [
            input.name ~ ': ', input.file_column, " has a row that starts with '", columns[0].field,
            "' and does not have the header's " ~ columns | length ~ ' fields. Correct that row.'
        ]) %}
        {% do branches.append('when ' ~ columns[-1].field ~ " is null or _extra_field <> '' then " ~ failure ~ ' = 0') %}
    {% else %}
        {% set options = {'delim': header.delimiter, 'skip': skip} %}
        {% set reader = trainset._render_csv_columns(names) ~ trainset._render_csv_options(input, options) ~ ' nullstr = ' ~ null_list ~ ',' %}
    {% endif %}
    {% set filter = 'case -- Empty rows, headers and titles are not data.\n    ' ~ branches | join('\n    ') ~ '\n    else true\nend' %}
    {{ return({'delimiter': header.delimiter, 'columns': columns, 'reader': reader, 'filter': filter, 'skip': skip}) }}
{% endmacro %}


{#- SQL for whether a row holds `fields`, followed by nulls. -#}
{% macro _render_record_match(columns, fields, null_strings) %}
    {% set tests = [] %}
    {% for column in columns %}
        {% set field = fields[loop.index0] if loop.index0 < fields | length else '' %}
        {% do tests.append('(' ~ column.sql ~ ') is null' if field in null_strings else column.field ~ ' = ' ~ trainset._render_literal(field)) %}
    {% endfor %}
    {{ return('(' ~ tests | join(' and ') ~ ')') }}
{% endmacro %}


{% macro _render_text_list(texts) %}
    {% set literals = [] %}
    {% for text in texts %}
        {% do literals.append(trainset._render_literal(text)) %}
    {% endfor %}
    {{ return('[' ~ literals | join(', ') ~ ']') }}
{% endmacro %}


{% macro _render_csv_columns(names) %}
    {#- One call quotes all names, which hold no tab. -#}
    {% set declarations = trainset._render_literal(names | join('\t')) | replace('\t', "': 'varchar', '") %}
    {{ return('columns = {' ~ declarations ~ ": 'varchar'},\n    ") }}
{% endmacro %}


{#- `options` and those of the input's format, each followed by a comma. -#}
{% macro _render_csv_options(input, options) %}
    {% set assignments = [] %}
    {% for name, value in dict(options, quote=input.format.quote, escape=input.format.quote, encoding=input.format.encoding).items() %}
        {% do assignments.append(name ~ ' = ' ~ trainset._render_literal(value) ~ ',') %}
    {% endfor %}
    {{ return(assignments | join(' ')) }}
{% endmacro %}
