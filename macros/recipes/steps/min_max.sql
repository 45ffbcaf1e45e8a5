{% macro min_max(columns, by=none, suffix=none) %}
    {{ return(trainset._declare_column_statistics(none, trainset.step(
        'min_max', columns, version=1, by=by, suffix=suffix, reads='number', returns='float', options={},
        statistics=trainset._build_min_max_statistics, expression=trainset._render_min_max
    ))) }}
{% endmacro %}


{#- The range is `scale` times `scale_factor`, which is 2 where the range may overflow a double and else 1. Groups are
    fitted after all rows, and store a factor only if all rows need one. -#}
{% macro _build_min_max_statistics(column, step) %}
    {% set low, high = 'min(' ~ column ~ ')', 'max(' ~ column ~ ')' %}
    {% set factor = '(case when {1} / 2 - {0} / 2 > 8e307 then 2 when {0} is not null then 1 end)'.format(low, high) %}
    {% set spread = '{1} / {2} - {0} / {2}'.format(low, high, factor) %}
    {% set statistics = {'minimum': low, 'scale': trainset._render_scale(spread, low, high, step.column)} %}
    {% do statistics.update({'scale_factor': factor}) if not step.learnt or step.learnt.scale_factor == 2 %}
    {{ return(statistics) }}
{% endmacro %}


{% macro _render_min_max(column, stats, step) %}
    {% set scaled = trainset._render_scaler(column, stats.minimum, stats.scale, step) %}
    {{ return(scaled ~ ' / ' ~ stats.scale_factor if step.learnt.scale_factor == 2 else scaled) }}
{% endmacro %}
