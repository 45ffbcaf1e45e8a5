{#- Measures say what to compute over the events of a window. engine/accumulators.sql says how. -#}

{% macro _build_measure(kind, column, where) %}
    {% do trainset._check_required(kind, {'column': column}) %}
    {{ return({'measure': kind, 'columns': [column], 'where': trainset._normalize_sql(where)}) }}
{% endmacro %}


{% macro count(where=none) %}
    {{ return({'measure': 'count', 'columns': [], 'where': trainset._normalize_sql(where)}) }}
{% endmacro %}


{% macro sum(column, where=none) %}
    {{ return(trainset._build_measure('sum', column, where)) }}
{% endmacro %}


{% macro mean(column, where=none) %}
    {{ return(trainset._build_measure('mean', column, where)) }}
{% endmacro %}


{% macro min(column, where=none) %}
    {{ return(trainset._build_measure('min', column, where)) }}
{% endmacro %}


{% macro max(column, where=none) %}
    {{ return(trainset._build_measure('max', column, where)) }}
{% endmacro %}


{% macro stddev(column, where=none) %}
    {{ return(trainset._build_measure('stddev', column, where)) }}
{% endmacro %}


{% macro count_distinct(column, where=none) %}
    {{ return(trainset._build_measure('count_distinct', column, where)) }}
{% endmacro %}


{% macro last(column, where=none) %}
    {{ return(trainset._build_measure('last', column, where)) }}
{% endmacro %}


{% macro sequence(column, n=10, where=none) %}
    {% set n = trainset._check_number('sequence', 'n', n, least=1, most=10000, whole=true) %}
    {{ return(dict(trainset._build_measure('sequence', column, where), n=n)) }}
{% endmacro %}


{% macro seconds_since_last(where=none) %}
    {{ return({'measure': 'seconds_since_last', 'columns': [], 'where': trainset._normalize_sql(where)}) }}
{% endmacro %}


{% macro seconds_since_first(where=none) %}
    {{ return({'measure': 'seconds_since_first', 'columns': [], 'where': trainset._normalize_sql(where)}) }}
{% endmacro %}


{% macro aggregate(sql, columns, where=none, empty=none) %}
    {% do trainset._check_required('aggregate', {'sql': sql, 'columns': columns}) %}
    {{ return({
        'measure': 'aggregate',
        'columns': trainset._as_list(columns),
        'where': trainset._normalize_sql(where),
        'sql': trainset._normalize_sql(sql),
        'empty': empty,
    }) }}
{% endmacro %}
