{% macro default__trainset_limits() %}
    {#- What a whole statement must respect. A maximum is none where the engine documents none.

        max_query_length      the most characters in a statement
        max_view_length       the most characters in the query of a view
        max_constant_rows     the most rows in the base topic's `rows`
        aliases_hide_columns  whether a bare name means a table of that name rather than a column: see aliases.sql
    -#}
    {{ return({'max_query_length': none, 'max_view_length': none, 'max_constant_rows': none, 'aliases_hide_columns': false}) }}
{% endmacro %}


{% macro snowflake__trainset_limits() %}
    {{ return(dict(trainset.default__trainset_limits(), max_constant_rows=200000)) }}
{% endmacro %}


{% macro bigquery__trainset_limits() %}
    {{ return(dict(
        trainset.default__trainset_limits(), max_query_length=1024 * 1024, max_view_length=256 * 1024, aliases_hide_columns=true
    )) }}
{% endmacro %}


{% macro databricks__trainset_limits() %}
    {{ return(dict(trainset.default__trainset_limits(), max_query_length=16 * 1024 * 1024)) }}
{% endmacro %}
