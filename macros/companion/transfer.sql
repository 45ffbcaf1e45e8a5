{#- What the Python package needs to read and write tables through dbt's adapter. -#}

{% macro companion_get_dialect(topic) %}
    {{ return(trainset._get_dialect(topic)) }}
{% endmacro %}


{% macro companion_fold_names(names) %}
    {% set capitals = trainset._get_dialect().capitals %}
    {% set folded = [] %}
    {% for name in names %}
        {% do folded.append(name if capitals is none else trainset._fold_name_case(name, capitals)) %}
    {% endfor %}
    {{ return(folded) }}
{% endmacro %}


{% macro companion_fetch_column_names(relation) %}
    {{ return(trainset.companion_fold_names(trainset._fetch_adapter_columns(relation) | map(attribute='name') | list)) }}
{% endmacro %}


{% macro companion_fetch_query_types(query) %}
    {% set types = [] %}
    {% for column in trainset._fetch_query_columns(query) %}
        {% do types.append((column.name, column.type | lower)) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{% macro companion_get_type_kind(type) %}
    {{ return(trainset._build_column('', type).kind) }}
{% endmacro %}


{% macro companion_render_rows(names, rows) %}
    {{ return(trainset._render_sql_rows(names, rows)) }}
{% endmacro %}
