{% macro robust_scale(columns, by=none, suffix=none) %}
    {{ return(trainset._declare_column_statistics('quantile', trainset.step(
        'robust_scale', columns, version=1, by=by, suffix=suffix, reads='number', returns='float', options={},
        statistics=trainset._build_robust_scale_statistics, expression=trainset._render_robust_scale
    ))) }}
{% endmacro %}


{% macro _build_robust_scale_statistics(column, step) %}
    {% set low, high = trainset._render_quantile(column, 0.25), trainset._render_quantile(column, 0.75) %}
    {{ return({
        'median': trainset._render_quantile(column, 0.5),
        'scale': trainset._render_scale(trainset._render_interquartile_range(column), low, high, step.column),
    }) }}
{% endmacro %}


{% macro _render_robust_scale(column, stats, step) %}
    {{ return(trainset._render_scaler(column, stats.median, stats.scale, step)) }}
{% endmacro %}
