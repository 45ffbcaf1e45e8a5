{% macro flag_outliers(columns, quantiles=none, deviations=none, iqr=none, limits=none, by=none, suffix='_is_outlier') %}
    {{ return(trainset._build_outlier_step(
        'flag_outliers', columns, quantiles, deviations, iqr, limits, by,
        {'suffix': suffix, 'returns': 'integer', 'expression': trainset._render_flag_outliers}
    )) }}
{% endmacro %}


{% macro _render_flag_outliers(column, stats, step) -%}
    case when {{ trainset._render_is_outlier(column, stats, step) }} then 1 else 0 end
{%- endmacro %}
