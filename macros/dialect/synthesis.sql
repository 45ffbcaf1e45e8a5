{% macro default__trainset_synthesis() %}
    {#- max_features    the most features that one table may have
        fence           ends a wide select under a join, so that the planner leaves its expressions where they are
        first_frame     ends a window of `first_value` whose order puts nulls last
        json_text       the nested list or JSON value {0} as JSON text
    -#}
    {{ return({'max_features': 5000, 'fence': '', 'first_frame': '', 'json_text': 'to_json({0})'}) }}
{% endmacro %}


{% macro duckdb__trainset_synthesis() %}
    {#- Weighing a move for each of hundreds of expressions takes longer than the query. -#}
    {{ return(dict(trainset.default__trainset_synthesis(), fence='offset 0')) }}
{% endmacro %}


{% macro postgres__trainset_synthesis() %}
    {#- A row of doubles must fit in a page of 8 kB. -#}
    {{ return(dict(trainset.default__trainset_synthesis(), max_features=950, json_text='cast(to_json({0}) as text)')) }}
{% endmacro %}


{% macro bigquery__trainset_synthesis() %}
    {#- A range frame, which is the default, cannot put nulls last. -#}
    {{ return(dict(trainset.default__trainset_synthesis(), first_frame=' rows unbounded preceding', json_text='to_json_string({0})')) }}
{% endmacro %}
