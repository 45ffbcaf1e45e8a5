{#- The in-memory DuckDB of `trainset.load_transform`, which dispatches to these macros before DuckDB's own. DuckDB plans
    a prepared statement again for each call if it reads a table, so lookups there are functions that Python registers. -#}

{% macro in_memory__trainset_recipes() %}
    {{ return(dict(trainset.duckdb__trainset_recipes(), lookups_are_functions=true)) }}
{% endmacro %}


{% macro in_memory__trainset_words() %}
    {{ return(dict(trainset.duckdb__trainset_words(), index='register_dictionary({3})', translate='translate_word({5}, {4})')) }}
{% endmacro %}


{#- A pattern for the categories of that kind of column which `engine` formats differently from DuckDB, or none if it
    formats all alike. Spark writes 0.0001 as 1.0E-4. -#}
{% macro _get_foreign_format_pattern(engine, kind) %}
    {% set spark = {'float': '[0-9]E-?[0-9]'} %}
    {% set patterns = {'duckdb': {}, 'postgres': {}, 'spark': spark, 'databricks': spark} %}
    {{ return(patterns.get(engine, {'float': '[0-9][.eE]', 'timestamp': '.'}).get(kind)) }}
{% endmacro %}
