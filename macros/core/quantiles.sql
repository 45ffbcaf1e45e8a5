{#- Aggregate: the quantile at the probability `p`, with linear interpolation, which is NumPy's default method. -#}
{% macro _render_quantile(column, p) %}
    {{ return(trainset._get_sort_dialect(column).quantile.format(column, p)) }}
{% endmacro %}


{#- The dialect's entries for statistics that sort `column`. See `_render_ranked_rows` for the column `_ranked`. -#}
{% macro _get_sort_dialect(column) %}
    {% set dialect = trainset._get_dialect('recipes') %}
    {{ return(dialect.ranked() if dialect.ranked and column == '_ranked' else dialect) }}
{% endmacro %}


{#- A subquery that sorts `column` in parallel, as the column `_ranked`; none if the engine has no such plan. -#}
{% macro _render_ranked_rows(column, rows) %}
    {% set ranked = trainset._get_dialect('recipes').ranked %}
    {{ return(ranked().rows.format(column, rows) if ranked else none) }}
{% endmacro %}
