{#- Each round of labels as {name, rows, columns, location}. `rows` is SQL for a `from` that has `_row`, a number for each row.
    `columns` are [{header, sql}], and `location` is SQL for the text that names a row in an error. -#}
{% macro _fetch_label_rounds(labels, expected_names, format) %}
    {% if labels is string %}
        {{ return(trainset._fetch_label_files(labels, expected_names, format)) }}
    {% endif %}
    {% set rounds = [] %}
    {% for relation in trainset._as_list(labels) %}
        {% set columns = [] %}
        {% for column in trainset._fetch_required_columns('add_labels', 'labels', relation) or [] %}
            {% do columns.append({'header': column.name, 'sql': trainset._sql('text', trainset._quote_identifier(column.name))}) %}
        {% endfor %}
        {% do rounds.append({
            'name': relation.identifier,
            'rows': '(select *, row_number() over (order by ' ~ columns[0].sql ~ ') as _row from ' ~ relation ~ ') as numbered',
            'columns': columns,
            'location': trainset._render_literal(relation.identifier),
        }) if columns %}
    {% endfor %}
    {{ return(rounds) }}
{% endmacro %}


{% macro _fetch_label_files(directory, expected_names, format) %}
    {% if not trainset._get_dialect('inputs').files %}
        {% do trainset._raise_error(
            'add_labels',
            "labels is the directory '" ~ directory ~ "', and only DuckDB reads files. Load the files as seeds, and pass "
            ~ "labels=[ref('round_1'), ref('round_2')], or labels=[] before the first round."
        ) %}
    {% endif %}
    {% set input = {'name': 'trainset_labels', 'format': format, 'file_column': '_trainset_file'} %}
    {% set paths = trainset._list_label_paths(directory) %}
    {% set rounds = [] %}
    {% for file in (trainset._fetch_csv_files(input, paths, expected_names) if paths else []) %}
        {% set name, path = trainset._relativize_path(file.path), trainset._render_path(file.path) %}
        {% set reader = trainset._render_file_sql('csv', path, file.reader ~ " filename = '_trainset_file',") %}
        {% set rows %}
(
    select *, {{ trainset._render_file_sql('spreadsheet_row', path, file.skip or 0, '_record') }} as _row
    from (select *, row_number() over () as _record from {{ reader | indent(4) }})
    where {{ file.filter | indent(4) }}
)
        {%- endset %}
        {% do rounds.append({
            'name': name, 'rows': rows | trim, 'columns': file.columns, 'location': trainset._render_literal(name ~ ', row ') ~ ' || _row',
        }) %}
    {% endfor %}
    {{ return(rounds) }}
{% endmacro %}


{#- The CSV files under `directory` in natural order, so that round_2 precedes round_10. Hidden files, lock files and a README are skipped. -#}
{% macro _list_label_paths(directory) %}
    {% set pattern = trainset._resolve_path(trainset._escape_glob(directory.rstrip('/'))) ~ '/**' %}
    {% set files = [] %}
    {% for path in trainset._fetch_file_query('list', trainset._render_literal(pattern)) | map('first') %}
        {% set name = trainset._relativize_path(path) | replace('\\', '/') %}
        {% set is_skipped = modules.re.search('(?i)(^|/)([.~]|readme)[^/]*$|/[.]ipynb_checkpoints/', name) %}
        {% set file_type = none if is_skipped else 'workbook' if name.endswith('.numbers') else trainset._get_file_type(name) %}
        {% if file_type == 'csv' %}
            {% set parts = [] %}
            {% for part in modules.re.split('([0-9]+)', name | lower) %}
                {% do parts.append(('0' * 20 ~ part)[-20:] if loop.index is even else part) %}
            {% endfor %}
            {% do files.append({'path': path, 'sort_key': parts | join}) %}
        {% elif file_type %}
            {% do trainset._raise_error(
                'add_labels', name ~ ' is not a CSV file, so its labels cannot be read. Save a copy as "CSV UTF-8", and move this file out of ' ~ directory ~ '.'
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(files | sort(attribute='sort_key') | map(attribute='path') | list) }}
{% endmacro %}


{% macro _relativize_path(path) %}
    {% set prefix = (invocation_args_dict.project_dir or '.') ~ '/' %}
    {{ return(path[prefix | length:] if path.startswith(prefix) else path) }}
{% endmacro %}


{#- SQL for the trimmed text of the column `name` of one round, which is null where the cell is empty. -#}
{% macro _render_label_cell(label_round, name, is_required=true) %}
    {% set exact, similar = [], [] %}
    {% for column in label_round.columns %}
        {% do exact.append(column) if column.header | lower == name | lower %}
        {% do similar.append(column) if trainset._normalize_column_name(column.header.lstrip("'")) == trainset._normalize_column_name(name) %}
    {% endfor %}
    {% set matches = exact or similar %}
    {% if matches | length > 1 or (is_required and not matches) %}
        {% do trainset._raise_error(
            'add_labels',
            label_round.name ~ ' has ' ~ matches | length ~ " columns named '" ~ name ~ "', and needs one. Correct its header, which is: "
            ~ label_round.columns[:20] | map(attribute='header') | join(', ')
        ) %}
    {% endif %}
    {{ return('nullif(trim(' ~ matches[0].sql ~ "), '')" if matches else trainset._sql('text', 'null')) }}
{% endmacro %}


{#- SQL for `text` without what a spreadsheet or a typist changes: letter case, spaces, the apostrophe that escapes a formula,
    a plus sign, leading zeros, a decimal comma and a fraction of zeros. -#}
{% macro _render_normalized_cell(text) %}
    {% set lowered = 'replace(lower(' ~ trainset._sql('inputs.compose', text) ~ "), ',', '.')" %}
    {{ return(trainset._sql('inputs.remove', lowered, trainset._render_literal("^('|\\s)*[+]?0*|([.]0+)?\\s*$"))) }}
{% endmacro %}


{#- SQL that ranks the values whose normalized text equals that of `cell`: the same text, then its escaped form, then the rest. -#}
{% macro _render_cell_distance(cell, text) %}
    {{ return('case ' ~ cell ~ ' when ' ~ text ~ ' then 0 when ' ~ trainset._render_literal("'") ~ ' || ' ~ text ~ ' then 1 else 2 end') }}
{% endmacro %}


{#- Whether `cell` looks like a value that a spreadsheet rewrote with a loss: 1.23457E+15, an integer rounded to 15 digits, or a date. -#}
{% macro _render_is_rewritten_cell(cell) %}
    {{ return(trainset._render_full_match(
        'lower(' ~ cell ~ ')', '[0-9]{15,}0|-?[0-9]+([-/.,: +e]+[0-9]+)+( ?[ap]m)?|[0-9]+[-. ]+[a-z]{3}([-. ]+[0-9]+)?|[a-z]{3}[- ][0-9]+'
    )) }}
{% endmacro %}
