{#- The files that match `location`, as the keys of `_open_input` and:

        pattern      the path or glob
        file_column  the column of `rows` that holds each row's path
        files        [{path, reader, columns}]. `reader` has the options of the table function, and `columns` are as in
                     `_fetch_columns`, with the keys that `_match_file_columns` adds -#}
{% macro _open_files(input, location, mapped_sql, optional_names) %}
    {% set listing = trainset._fetch_file_listing(input, location) %}
    {% set file_type = trainset._get_file_type(listing.paths[0]) %}
    {% set mapped_names = [] + mapped_sql %}
    {% for sql in mapped_sql %}
        {% do mapped_names.extend(trainset._list_expression_names(sql)) %}
    {% endfor %}

    {% set input = dict(input, pattern=listing.pattern, file_type=file_type, file_column='_trainset_file') %}
    {% if file_type == 'csv' %}
        {% set files = trainset._fetch_csv_files(input, listing.paths, mapped_names + optional_names) %}
    {% elif file_type == 'json' %}
        {% set files = trainset._fetch_json_files(input, listing.paths) %}
    {% else %}
        {% set files = trainset._fetch_parquet_files(listing.paths) %}
    {% endif %}
    {% set input = dict(input, files=files) %}
    {% do trainset._match_file_columns(input, mapped_names, optional_names) %}
    {% set rows = trainset._render_file_rows(input) %}
    {{ return(dict(input, rows=rows, is_text=file_type != 'parquet', columns=trainset._fetch_matched_columns(input, rows))) }}
{% endmacro %}


{% macro _get_file_type(path) %}
    {% set extensions = {'csv': 'csv|tsv|txt', 'json': 'jsonl|ndjson|json', 'parquet': 'parquet|pq', 'workbook': 'xls[xmb]?|ods'} %}
    {% for file_type, extension in extensions.items() if modules.re.search('(?i)[.](' ~ extension ~ ')([.](gz|zst))?$', path) %}
        {{ return(file_type) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#- {pattern, paths}. Brackets are a character class only if no file has them in its path. -#}
{% macro _fetch_file_listing(input, location) %}
    {% set pattern = trainset._resolve_path(location) %}
    {% for candidate in [trainset._resolve_path(location | replace('[', '[[]')), pattern] | unique %}
        {% set paths = trainset._fetch_file_query('list', trainset._render_literal(candidate)) | map('first') | list %}
        {% if paths %}
            {% do trainset._check_file_types(input, paths) %}
            {{ return({'pattern': candidate, 'paths': paths}) }}
        {% endif %}
    {% endfor %}
    {% do trainset._check_not_directory(input, location) %}
    {% do trainset._raise_error(
        'read_input',
        input.name ~ ': no file matches ' ~ pattern ~ '. Name a file, or a glob such as data/*.csv, relative to the project directory.'
    ) %}
{% endmacro %}


{% macro _resolve_path(location) %}
    {% set is_absolute = modules.re.match('(?:[/\\\\~]|\\w+:)', location) %}
    {{ return(location if is_absolute else trainset._escape_glob(invocation_args_dict.project_dir or '.') ~ '/' ~ location) }}
{% endmacro %}


{#- DuckDB expands every path as a glob, so unescaped, `orders[1].csv` would read `orders1.csv`. -#}
{% macro _escape_glob(path) %}
    {{ return(path | string | replace('[', '[[]') | replace('*', '[*]') | replace('?', '[?]')) }}
{% endmacro %}


{% macro _check_not_directory(input, location) %}
    {% set directory = location.rstrip('/') %}
    {% set paths = trainset._fetch_file_query('list', trainset._render_literal(trainset._resolve_path(directory) ~ '/**')) | map('first') | list %}
    {% if paths %}
        {% set extension = paths[-1].split('.')[-1] if trainset._get_file_type(paths[-1]) else 'csv' %}
        {% do trainset._raise_error(
            'read_input',
            input.name ~ ': ' ~ location ~ ' is a directory (folder). Name its files with a glob, such as ' ~ directory ~ '/**/*.' ~ extension
        ) %}
    {% endif %}
{% endmacro %}


{% macro _check_file_types(input, paths) %}
    {% set expected_type = trainset._get_file_type(paths[0]) %}
    {% for path in paths %}
        {% set file_type = trainset._get_file_type(path) %}
        {% if file_type == 'workbook' %}
            {% do trainset._raise_error('read_input', input.name ~ ': ' ~ path ~ ' is a spreadsheet workbook. Save its sheet as "CSV UTF-8".') %}
        {% elif not file_type or file_type != expected_type %}
            {% do trainset._raise_error(
                'read_input',
                input.name ~ ': cannot read ' ~ path ~ '. Name files of one type: .csv, .tsv, .txt, .jsonl, .json or .parquet.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro _fetch_parquet_files(paths) %}
    {% set files = [] %}
    {% for path in paths %}
        {% set columns = trainset._fetch_described_columns('from ' ~ trainset._render_file_sql('parquet', trainset._render_path(path), '')) %}
        {% do files.append({'path': path, 'reader': '', 'columns': columns}) %}
    {% endfor %}
    {{ return(files) }}
{% endmacro %}


{#- Keys are collected from every record. Scalars are read as text, as in a CSV; nested values keep their numeric types. -#}
{% macro _fetch_json_files(input, paths) %}
    {% set options = 'case_insensitive_keys = true, ' if trainset._fetch_file_query('can_fold_keys')[0][0] else '' %}
    {% set schemas = {} %}
    {% set nested_types = {} %}
    {% for path in paths %}
        {% set schema = trainset._fetch_file_query('describe', 'from ' ~ trainset._render_file_sql('json_keys', trainset._render_path(path), options)) %}
        {% do trainset._check_json_key_case(input, path, schema | map('first') | list) if not options %}
        {#- A file with no records is described as one column of type JSON. -#}
        {% if schema | length > 1 or schema[0][0] != 'json' or schema[0][1] != 'JSON' %}
            {% do schemas.update({path: schema}) %}
        {% endif %}
        {% for row in schema if row[1][-1] in ')]' %}
            {% do nested_types.update({row[0]: row[1]}) %}
        {% endfor %}
    {% endfor %}
    {% if not schemas %}
        {% do trainset._raise_error('read_input', input.name ~ ': ' ~ paths[0] ~ ' has no records. Export it again.') %}
    {% endif %}

    {% set files = [] %}
    {% for path, schema in schemas.items() %}
        {% set columns = [] %}
        {% set declarations = [] %}
        {% for row in schema %}
            {% set detected_type = row[1] if row[1][-1] in ')]' else nested_types.get(row[0], 'varchar') if row[1] == '"NULL"' else 'varchar' %}
            {% set type = modules.re.sub('\\b(DATE|UUID|TIME\\w*( WITH TIME ZONE)?)(?=[,)\\[])', 'VARCHAR', detected_type) %}
            {% do columns.append(dict(trainset._build_column(row[0], type), is_all_null=row[1] == '"NULL"')) %}
            {% do declarations.append(trainset._render_literal(row[0]) ~ ': ' ~ trainset._render_literal(type)) %}
        {% endfor %}
        {% do files.append({'path': path, 'reader': options ~ 'columns = {' ~ declarations | join(', ') ~ '},', 'columns': columns}) %}
    {% endfor %}
    {{ return(files) }}
{% endmacro %}


{#- DuckDB 2.0.0 describes the keys `id` and `ID` as `id` and `ID_1`, and would read the second as null. -#}
{% macro _check_json_key_case(input, path, names) %}
    {% set lowered_names = names | map('lower') | list %}
    {% for name in names %}
        {% set key = modules.re.sub('_[0-9]+$', '', name) %}
        {% if key not in names and key | lower in lowered_names %}
            {% do trainset._raise_error(
                'read_input',
                input.name ~ ': ' ~ path ~ " has the key '" ~ key ~ "' in several letter cases. Reading them as one column needs DuckDB 2.0.1."
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- One select for each group of files with the same layout. A single group is read through the glob itself, so a new
    file does not change the compiled SQL, which would rebuild an incremental model. -#}
{% macro _render_file_rows(input) %}
    {% set groups = {} %}
    {% for file in input.files %}
        {% set values = [] %}
        {% for column in file.columns %}
            {% set name = trainset._quote_identifier(column.name) %}
            {% do values.append(name if column.sql == name else column.sql ~ ' as ' ~ name) %}
        {% endfor %}
        {% set layout = tojson([file.reader, values, file.columns | map(attribute='type') | list, file.filter or '']) %}
        {% if layout not in groups %}
            {% do groups.update({layout: dict(file, select_list=values + [input.file_column], paths=[])}) %}
        {% endif %}
        {% do groups[layout].paths.append(trainset._render_path(file.path)) %}
    {% endfor %}

    {% set selects = [] %}
    {% for group in groups.values() %}
        {% set paths = trainset._render_literal(input.pattern) if groups | length == 1 else '[' ~ group.paths | join(',\n     ') ~ ']' %}
        {% set options = group.reader ~ ' filename = ' ~ trainset._render_literal(input.file_column) ~ ',' %}
        {% do selects.append(
            'select ' ~ group.select_list | join(', ') ~ '\nfrom ' ~ trainset._render_file_sql(input.file_type, paths, options | trim)
            ~ ('\nwhere ' ~ group.filter if group.filter else '')
        ) %}
    {% endfor %}
    {{ return(selects | join(trainset._render_file_sql('union'))) }}
{% endmacro %}


{% macro _render_path(path) %}
    {{ return(trainset._render_literal(trainset._escape_glob(path))) }}
{% endmacro %}


{% macro _fetch_described_columns(sql) %}
    {% set columns = [] %}
    {% for row in trainset._fetch_file_query('describe', sql) %}
        {% do columns.append(trainset._build_column(row[0], row[1])) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _render_file_sql(entry) %}
    {{ return(trainset._format(trainset._get_dialect('inputs').files[entry], *varargs)) }}
{% endmacro %}


{% macro _fetch_file_query(entry) %}
    {{ return(trainset._fetch_result_rows(trainset._render_file_sql(entry, *varargs))) }}
{% endmacro %}


{#- The rows of `sql`, without the Jinja overhead of `run_query`, which would be paid several times per file. -#}
{% macro _fetch_result_rows(sql) %}
    {{ return(adapter.execute(sql, auto_begin=false, fetch=true)[1].rows | list) }}
{% endmacro %}
