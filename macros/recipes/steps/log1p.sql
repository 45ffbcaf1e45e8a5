{% macro log1p(columns, signed=false, suffix=none) %}
    {{ return(trainset.step(
        'log1p', columns, version=1, suffix=suffix, reads='number', returns='float',
        options={'signed': signed}, expression=trainset._render_log1p_step
    )) }}
{% endmacro %}


{% macro _render_log1p_step(column, stats, step) %}
    {% if step.signed %}
        {{ return('sign(' ~ column ~ ') * ' ~ trainset._render_log1p('abs(' ~ column ~ ')', step)) }}
    {% endif %}
    {{ return(trainset._render_non_negative_guard(
        column, step, trainset._render_log1p(column, step), 'Pass signed=true, or put clip(..., limits=[0, none]) before this step.'
    )) }}
{% endmacro %}


{#- 1 + x loses the digits of a tiny x, for which x / (1 + x / 2) has a relative error under 1e-11. -#}
{% macro _render_log1p(value, step) %}
    {% if step.state_format == 1 or trainset._is_exact(step.column) %}
        {{ return('ln(1 + ' ~ value ~ ')') }}
    {% endif %}
    {{ return('case when {0} < 1e-5 then {0} / (1 + {0} / 2) else ln(1 + {0}) end'.format(value)) }}
{% endmacro %}
