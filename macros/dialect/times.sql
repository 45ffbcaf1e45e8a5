{% macro default__trainset_times() %}
    {#- is_date  whether the date or timestamp {0} has the type date -#}
    {{ return({'is_date': 'length(cast({0} as varchar)) = 10'}) }}
{% endmacro %}


{% macro duckdb__trainset_times() %}
    {{ return({'is_date': "typeof({0}) = 'DATE'"}) }}
{% endmacro %}


{% macro postgres__trainset_times() %}
    {{ return({'is_date': "pg_typeof({0}) = cast('date' as regtype)"}) }}
{% endmacro %}


{% macro spark__trainset_times() %}
    {{ return({'is_date': "typeof({0}) = 'date'"}) }}
{% endmacro %}


{% macro snowflake__trainset_times() %}
    {{ return({'is_date': "typeof(to_variant({0})) = 'DATE'"}) }}
{% endmacro %}


{% macro bigquery__trainset_times() %}
    {{ return({'is_date': 'length(cast({0} as string)) = 10'}) }}
{% endmacro %}
