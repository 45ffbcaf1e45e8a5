{% macro add_labels(data, key, label, labels='labels', label_kind=none, classes=none, fingerprint=none) %}
    {%- do trainset._check_required('add_labels', {'data': data, 'key': key, 'label': label}) %}
    {%- do trainset._declare_whole_table('add_labels') %}
    {%- do trainset._declare_outcomes(['label_round', 'row_checksum']) %}
    {%- if not execute %}
        {#- `trainset request-labels` and the review site find this model by it. #}
        {%- do config(meta={'trainset_labels': {
            'key': trainset._as_list(key), 'label': label, 'directory': labels if labels is string else '',
            'fingerprint': trainset._as_list(fingerprint),
        }}) %}
        {#- A view would read the files at each query, and an invalid label would not stop the build. #}
        {%- do config(materialized='table') if labels is string %}
    {%- endif %}
    {%- set columns = trainset._fetch_split_columns('add_labels', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- do trainset._check_new_names('add_labels', ['label_round', 'row_checksum'], columns, 'Rename it or leave it out.') %}
    {%- set plan = trainset._plan_label_rounds(data, columns, key, label, labels, fingerprint) %}
    {{- trainset._render_added_labels(dict(plan, **trainset._plan_label_values(plan, label_kind, classes))) | trim }}
{% endmacro %}


{% macro _plan_label_rounds(data, columns, key, label, labels, fingerprint) %}
    {% set named = [] %}
    {% for name in trainset._as_list(key) + [label] %}
        {% set column = trainset._find_column(columns, name) %}
        {% if not column %}
            {% do trainset._raise_error('add_labels', "data has no column '" ~ name ~ "'. " ~ trainset._format_column_choices(columns)) %}
        {% endif %}
        {% do named.append(dict(column, sql=trainset._quote_identifier(column.name), is_time=column.kind in ['date', 'timestamp'])) %}
    {% endfor %}
    {% set key_sql = named[:-1] | map(attribute='sql') | list %}
    {% set hashed_sql = key_sql + trainset._render_columns('add_labels', 'fingerprint', fingerprint, columns) %}
    {% set label_sql = named[-1].sql %}
    {% set present_labels = {
        'text': 'nullif(' ~ trainset._sql('text', label_sql) ~ ", '')",
        'float': trainset._render_number_from_double('number', trainset._sql('double', label_sql)),
    } %}
    {% set format = trainset._get_input_format('trainset_labels') %}
    {{ return({
        'data': data,
        'columns': columns,
        'key_columns': named[:-1],
        'label': dict(named[-1], sql=present_labels.get(named[-1].kind, label_sql)),
        'format': format,
        'rounds': trainset._fetch_label_rounds(labels, named | map(attribute='name') | list, format),
        'row_key': trainset._render_key_text(key_sql, columns),
        'checksum': "'r' || " ~ trainset._sql('text', trainset._render_hash(hashed_sql, 0, 'add_labels', columns)),
    }) }}
{% endmacro %}


{#- How a cell becomes a label: `kind` is classes, or the kind that its text is parsed as. `expected` ends the error for an invalid cell. -#}
{% macro _plan_label_values(plan, label_kind, classes) %}
    {% set label = plan.label %}
    {% set label_kind = label_kind or ('numbers' if label.kind == 'float' else 'classes') %}
    {% do trainset._check_choice('add_labels', 'label_kind', label_kind, ['classes', 'numbers']) %}
    {% if label.kind == 'boolean' %}
        {{ return({'kind': 'boolean', 'expected': 'true, yes, 1, false, no or 0. Correct it.'}) }}
    {% elif label_kind == 'numbers' %}
        {% do trainset._render_column('add_labels', 'label', label.name, plan.columns, ['integer', 'float']) %}
        {{ return({
            'kind': 'integer' if label.kind == 'integer' else 'number',
            'expected': 'a ' ~ ('whole ' if label.kind == 'integer' else '') ~ 'number, or is ambiguous. Correct it, or set the var '
                ~ "trainset_labels_format: {decimal_mark: ','} or {decimal_mark: '.'}.",
        }) }}
    {% endif %}
    {% set query = 'select distinct ' ~ trainset._sql('text', label.sql) ~ ' as _class from ' ~ plan.data ~ ' where ' ~ label.sql ~ ' is not null' %}
    {% set known = trainset._run_query(query ~ ' order by 1 limit 21').rows | map('first') | list if plan.rounds else [] %}
    {% set names = (known + trainset._as_list(classes) | map('string') | list) | unique | list %}
    {{ return({
        'kind': 'classes',
        'classes': trainset._as_list(classes),
        'expected': 'one of the classes: ' ~ names[:20] | join(', ') ~ (', ...' if names | length > 20 else '.')
            ~ ' Correct it or, if it is a new class, list it in classes=[...] in the model ' ~ model.name ~ '.'
            ~ (" For a label that is a quantity, pass label_kind='numbers'." if label.kind == 'integer' else ''),
    }) }}
{% endmacro %}


{% macro _render_added_labels(plan) %}
    {% set ctes, label = [], plan.label.sql %}
    {% if plan.rounds %}
        {% do trainset._add_label_row_ctes(ctes, plan) %}
        {% do trainset._add_label_value_ctes(ctes, plan) %}
        {% do trainset._add_new_label_ctes(ctes, plan) %}
    {% endif %}
    {% call trainset._render_query(ctes, 'add_labels') %}
        select
            {{ trainset._render_select_with_changes('samples', plan.columns, {
                plan.label.name: 'coalesce(' ~ label ~ ', new_labels._value)' if plan.rounds else label,
                'label_round': 'case when ' ~ label ~ ' is not null then 0' ~ (' else new_labels._round' if plan.rounds else '') ~ ' end',
                'row_checksum': 'case when ' ~ label ~ ' is null then ' ~ plan.checksum ~ ' end',
            }) }}
        from {{ plan.data }} as samples
        {% if plan.rounds %}
        left join new_labels on {{ plan.row_key }} = new_labels._row_key
        where {{ '1 = 1' if trainset._is_dry_run(plan.data) else trainset._render_label_error_guard() }}
        {% endif %}
    {% endcall %}
{% endmacro %}


{#- Adds `cells`, with each row of each round, and `matched_rows`, with the row of data that it names. -#}
{% macro _add_label_row_ctes(ctes, plan) %}
    {% set selects = [] %}
    {% for label_round in plan.rounds %}
        {% set values = [loop.index ~ ' as _round', '_row', label_round.location ~ ' as _location'] %}
        {% for column in plan.key_columns %}
            {% do values.append(trainset._render_label_cell(label_round, column.name) ~ ' as _id_' ~ loop.index) %}
        {% endfor %}
        {% do values.append(trainset._render_label_cell(label_round, plan.label.name) ~ ' as _label') %}
        {% do values.append(trainset._render_label_cell(label_round, 'row_checksum', false) ~ ' as _checksum') %}
        {% do selects.append('select\n    ' ~ values | join(',\n    ') ~ '\nfrom ' ~ label_round.rows) %}
    {% endfor %}
    {% do trainset._add_select_cte(ctes, 'cells', 'The rows of every round, as text.', selects | join('\nunion all\n')) %}

    {% set cell_keys, data_keys, equalities, agreements, distances = [], [], [], ['1 = 1'], ['0'] %}
    {% for column in plan.key_columns %}
        {% set cell, key, text = '_id_' ~ loop.index, '_key_' ~ loop.index, trainset._sql('text', column.sql) %}
        {% do equalities.append('cell_keys.' ~ key ~ ' = data_keys.' ~ key) %}
        {% if column.is_time %}
            {% do cell_keys.append(trainset._sql('micros', trainset._render_time_value(cell, {'kind': 'text'}, plan.format.date_order)) ~ ' as ' ~ key) %}
            {% do data_keys.append(trainset._render_micros(column.sql, column.type) ~ ' as ' ~ key) %}
        {% else %}
            {% do cell_keys.append(trainset._render_normalized_cell(cell) ~ ' as ' ~ key) %}
            {% do data_keys.extend([trainset._render_normalized_cell(text) ~ ' as ' ~ key, text ~ ' as _text_' ~ loop.index]) %}
            {% do agreements.append('(' ~ equalities[-1] ~ ' or ' ~ trainset._render_is_rewritten_cell(cell) ~ ')') %}
            {% do distances.append(trainset._render_cell_distance(cell, '_text_' ~ loop.index)) %}
        {% endif %}
    {% endfor %}
    {% call trainset._add_cte(ctes, 'cell_keys') %}
        -- Ids without what a spreadsheet may change, such as leading zeros.
        select
            *,
            {{ cell_keys | join(',\n') | indent(12) }}
        from cells
    {% endcall %}
    {% call trainset._add_cte(ctes, 'data_keys') %}
        -- The same for the rows of data.
        select
            {{ plan.row_key }} as _row_key,
            {{ plan.checksum }} as _checksum,
            {{ plan.label.sql }} as _known_value,
            {{ data_keys | join(',\n') | indent(12) }}
        from {{ plan.data }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'row_candidates') %}
        -- A checksum names its row even if a spreadsheet rewrote the id. Without one, the ids do.
        select _round, _row, _row_key, _known_value, 0 as _distance
        from cell_keys
        inner join data_keys on cell_keys._checksum = data_keys._checksum
        where {{ (agreements[1:] or agreements) | join(' and ') }}
        union all
        select _round, _row, _row_key, _known_value, {{ (distances[1:] or distances) | join(' + ') }} as _distance
        from cell_keys
        inner join data_keys on {{ equalities | join(' and ') }}
        where cell_keys._checksum is null
    {% endcall %}
    {% do trainset._add_best_match_cte(ctes, 'matched_rows', 'row_candidates') %}
{% endmacro %}


{#- Adds `label_values`, with the `_value` that each label cell stands for. -#}
{% macro _add_label_value_ctes(ctes, plan) %}
    {% if plan.kind != 'classes' %}
        {% set value = trainset._render_text_value(plan.kind, '_label', plan.format) %}
        {% if plan.kind != 'boolean' and not plan.format.decimal_mark %}
            {#- The comma of 1,234 may separate thousands, so that form needs `decimal_mark`. -#}
            {% set is_ambiguous = trainset._render_full_match('_label', '[-+]?[1-9][0-9]{0,2},[0-9]{3}') %}
            {% set value = 'case when not (' ~ is_ambiguous ~ ') then '
                ~ trainset._render_text_value(plan.kind, "replace(_label, ',', '.')", plan.format) ~ ' end' %}
        {% endif %}
        {% do trainset._add_select_cte(ctes, 'label_values', 'Parse each label. An invalid one becomes null.',
            'select _round, _row, ' ~ value ~ ' as _value\nfrom cells') %}
        {{ return('') }}
    {% endif %}
    {% set text = trainset._sql('text', '_value') %}
    {% call trainset._add_cte(ctes, 'classes') %}
        -- The classes that data has, and those that are declared.
        select distinct _value
        from (
            select {{ plan.label.sql }} as _value from {{ plan.data }}
            {% for class in plan.classes %}
            union all select {{ trainset._render_literal(class | string if plan.label.kind == 'text' else class) }}
            {% endfor %}
        ) as known
    {% endcall %}
    {% call trainset._add_cte(ctes, 'class_candidates') %}
        -- The classes that a cell spells, in any letter case, and with 3.0 for 3.
        select _round, _row, _value, {{ trainset._render_cell_distance('_label', text) }} as _distance
        from cells
        inner join classes on {{ trainset._render_normalized_cell('_label') }} = {{ trainset._render_normalized_cell(text) }}
    {% endcall %}
    {% do trainset._add_best_match_cte(ctes, 'label_values', 'class_candidates') %}
{% endmacro %}


{% macro _add_best_match_cte(ctes, name, candidates) %}
    {% call trainset._add_cte(ctes, name) %}
        -- The closest candidate of each cell. A tie is no match.
        select *
        from (
            select *, count(*) over (partition by _round, _row order by _distance) as _position
            from {{ candidates }}
        ) as ranked
        where _position = 1
    {% endcall %}
{% endmacro %}


{#- Adds `new_labels`, with one label for each row of data that has any, and `label_errors`. -#}
{% macro _add_new_label_ctes(ctes, plan) %}
    {% set first = 'over (partition by _row_key order by cells._round, cells._row rows unbounded preceding)' %}
    {% set ids = [] %}
    {% for column in plan.key_columns %}
        {% do ids.append(trainset._render_literal((' (' if loop.first else ', ') ~ column.name ~ ' ') ~ ' || coalesce(_id_' ~ loop.index ~ ", 'empty')") %}
    {% endfor %}
    {% call trainset._add_cte(ctes, 'filled') %}
        -- The cells that hold a label, each with the first label of the same row. NA is an empty cell unless it is a class.
        select
            cells._round,
            _location || {{ ids | join(' || ') }} || ')' as _subject,
            _label,
            _checksum,
            _row_key,
            _known_value,
            _value,
            first_value(_value) {{ first }} as _first_value,
            first_value(_location) {{ first }} as _first_location,
            count(*) {{ first }} as _occurrence
        from cells
        left join matched_rows on cells._round = matched_rows._round and cells._row = matched_rows._row
        left join label_values on cells._round = label_values._round and cells._row = label_values._row
        where _label is not null and (_value is not null or _label not in {{ trainset._render_null_words(true) }})
    {% endcall %}
    {% set source = plan.data.identifier %}
    {% set has_label = trainset._render_literal(' has the ' ~ plan.label.name ~ " '") ~ ' || _label' %}
    {% call trainset._add_cte(ctes, 'label_errors') %}
        -- What is wrong with each filled cell, or null.
        select
            _subject || case
                when _row_key is null and _checksum is not null then {{ trainset._render_literal(
                    ' matches no row of ' ~ source ~ ' with its row_checksum. Its id was edited, or its row has moved, changed or been '
                    ~ 'removed since it was requested. Restore the row, or correct the id and clear row_checksum.'
                ) }}
                when _row_key is null then {{ trainset._render_literal(' matches no row of ' ~ source ~ ', or several. Correct its id.') }}
                when _value is null then {{ has_label }} || {{ trainset._render_literal("', which is not " ~ plan.expected) }}
                when _value <> _known_value then {{ has_label }} || {{ trainset._render_literal("', but " ~ source ~ " has '") }}
                    || {{ trainset._sql('text', '_known_value') }} || {{ trainset._render_literal("'. Correct one of the two.") }}
                when _value <> _first_value then {{ has_label }} || {{ trainset._render_literal("', but ") }} || _first_location
                    || {{ trainset._render_literal(" has '") }} || {{ trainset._sql('text', '_first_value') }}
                    || {{ trainset._render_literal("'. Correct one of the two.") }}
            end as _message
        from filled
    {% endcall %}
    {% call trainset._add_cte(ctes, 'new_labels') %}
        -- A row that was labelled twice counts in the earlier round.
        select _row_key, _value, _round
        from filled
        where _occurrence = 1
    {% endcall %}
{% endmacro %}


{#- The audit replaces this macro, since it deletes rows that have labels. -#}
{% macro _render_label_error_guard() %}
    {% set failure = trainset._render_error('add_labels', ['', 'min(_message)', ' Rows with an error: ', 'count(_message)']) %}
    {{ return('0 = (select case when count(_message) > 0 then ' ~ failure ~ ' else 0 end from label_errors)') }}
{% endmacro %}
