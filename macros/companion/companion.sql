{#- What the Python package needs of the private macros. It calls these instead, so a private macro can change freely. -#}

{% macro companion_render_dialect(entry, arguments) %}
    {{ return(trainset._sql(entry, *arguments)) }}
{% endmacro %}


{% macro companion_quote(column) %}
    {{ return(trainset._quote_identifier(column)) }}
{% endmacro %}


{% macro companion_render_literal(value) %}
    {{ return(trainset._render_literal(value)) }}
{% endmacro %}


{% macro companion_render_hash(keys, purpose) %}
    {{ return(trainset._render_hash(keys, 0, purpose)) }}
{% endmacro %}


{% macro companion_parse_duration(command, parameter, duration) %}
    {{ return(trainset._parse_duration(command, parameter, duration, true)) }}
{% endmacro %}


{% macro companion_render_time_bucket(micros, width) %}
    {{ return(trainset._sql('timestamp', trainset._render_floor_to(micros, width))) }}
{% endmacro %}


{% macro companion_render_time(value, date_order, is_date_end) %}
    {% set time = trainset._render_time_value(value, {}, date_order) if date_order else value %}
    {% set micros = trainset._sql('micros', time) %}
    {{ return('(' ~ micros ~ ' + ' ~ trainset._render_date_offset(value, 'date') ~ ')' if is_date_end else micros) }}
{% endmacro %}


{% macro companion_plan_time_detection(text) %}
    {{ return({
        'date_orders': trainset._get_date_orders(),
        'is_missing': trainset._render_is_missing(text),
        'is_bare_date': trainset._render_is_bare_date(text),
    }) }}
{% endmacro %}


{% macro companion_render_expression(expression) %}
    {{ return(trainset._render_expression(expression)) }}
{% endmacro %}


{% macro companion_read_meta(node) %}
    {% set meta = trainset._get_meta(node) %}
    {{ return({
        'is_static': meta.get('trainset_static') is true,
        'needs_history': trainset._as_list(meta.get('trainset_needs_history')),
        'separates_class': trainset._as_list(meta.get('trainset_separates_class')),
        'declarations': trainset._get_own_declarations(node),
    }) }}
{% endmacro %}


{% macro companion_fetch_declarations(relation) %}
    {{ return(trainset._fetch_column_declarations(relation)) }}
{% endmacro %}


{% macro companion_fetch_input_columns(name, location, mapped_sql, optional_names) %}
    {% set opened = trainset._open_input(name, location, mapped_sql, optional_names) %}
    {{ return((opened.columns or []) | map(attribute='name') | list) }}
{% endmacro %}


{% macro companion_open_input(name, location, expected_names) %}
    {% set opened = trainset._open_input(name, location, [], expected_names) %}
    {{ return({
        'rows': opened.rows,
        'columns': opened.columns,
        'is_csv': opened.file_type == 'csv',
        'null_words': trainset._list_null_words(true),
    }) }}
{% endmacro %}


{% macro companion_fetch_text_kinds(name, rows, columns) %}
    {{ return(trainset._fetch_text_kinds({'name': name, 'rows': rows, 'format': trainset._get_input_format(name)}, columns)) }}
{% endmacro %}


{% macro companion_inspect_entities(command, entity_set, entity, spine, as_of) %}
    {% set tables = trainset._inspect_entity_set(command, entity_set) %}
    {% if tables.unbuilt %}
        {{ return({'tables': tables, 'spine': none}) }}
    {% endif %}
    {% set spine_sql = trainset._plan_entity_samples(command, tables, entity, spine, as_of) %}
    {% do trainset._check_entity_keys(command, tables, entity) %}
    {% for inspected in tables.entities.values() if trainset._list_leaf_columns(inspected) %}
        {% do trainset._check_unique_key(command, inspected) %}
    {% endfor %}
    {{ return({'tables': tables, 'spine': spine_sql}) }}
{% endmacro %}


{% macro companion_list_join_paths(tables, entity, depth) %}
    {{ return(trainset._list_join_paths(tables, entity, depth)) }}
{% endmacro %}


{% macro companion_render_path_rows(command, tables, entity, spine, as_of, path, latest) %}
    {{ return(trainset._render_path_rows(command, tables, entity, spine, as_of, path, latest)) }}
{% endmacro %}


{% macro companion_render_leaf_values(entity, field) %}
    {{ return(trainset._render_leaf_values(entity, field)) }}
{% endmacro %}
