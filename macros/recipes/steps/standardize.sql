{% macro standardize(columns, by=none, suffix=none) %}
    {{ return(trainset._declare_column_statistics(none, trainset.step(
        'standardize', columns, version=1, by=by, suffix=suffix, reads='number', returns='float', options={},
        statistics=trainset._build_standardize_statistics, expression=trainset._render_standardize
    ))) }}
{% endmacro %}


{% macro _build_standardize_statistics(column, step) %}
    {% set deviation = trainset._render_moment('stddev_pop', column, step.column) %}
    {{ return({
        'mean': trainset._render_mean(column, step.column),
        'scale': trainset._render_scale(deviation, 'min(' ~ column ~ ')', 'max(' ~ column ~ ')', step.column),
    }) }}
{% endmacro %}


{% macro _render_standardize(column, stats, step) %}
    {{ return(trainset._render_scaler(column, stats.mean, stats.scale, step)) }}
{% endmacro %}
