{% macro clip(columns, quantiles=none, deviations=none, iqr=none, limits=none, by=none, suffix=none) %}
    {{ return(trainset._build_outlier_step(
        'clip', columns, quantiles, deviations, iqr, limits, by,
        {'suffix': suffix, 'returns': 'float', 'expression': trainset._render_clip}
    )) }}
{% endmacro %}


{% macro _render_clip(column, stats, step) -%}
case
when {{ column }} < {{ stats.lower }} then {{ stats.lower }}
when {{ column }} > {{ stats.upper }} then {{ stats.upper }}
else {{ column }}
end
{%- endmacro %}
