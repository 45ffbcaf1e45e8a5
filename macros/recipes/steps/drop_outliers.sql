{% macro drop_outliers(columns, quantiles=none, deviations=none, iqr=none, limits=none, by=none) %}
    {{ return(trainset._build_outlier_step(
        'drop_outliers', columns, quantiles, deviations, iqr, limits, by, {'keep': trainset._render_is_inlier}
    )) }}
{% endmacro %}


{% macro _render_is_inlier(column, stats, step) -%}
    not {{ trainset._render_is_outlier(column, stats, step) }}
{%- endmacro %}
