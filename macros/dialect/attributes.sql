{% macro default__trainset_attributes() %}
    {#- asof_join           the words of a left join to the one nearest row that meets an inequality, or none
        steer_planner       a statement to run before a query with that join, or none
        comparable_to_date  the date or timestamp {0}, in a type that can be compared with a date
    -#}
    {{ return({
        'asof_join': none,
        'steer_planner': none,
        'comparable_to_date': '{0}',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_attributes() %}
    {#- DuckDB would pair every sample with every version where it guesses that the spine is tiny, as it does of one
        made by unnest. -#}
    {{ return(dict(
        trainset.default__trainset_attributes(),
        asof_join='asof left join',
        steer_planner='set asof_loop_join_threshold = 0',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_attributes() %}
    {{ return(dict(trainset.default__trainset_attributes(), comparable_to_date='cast({0} as date)')) }}
{% endmacro %}
