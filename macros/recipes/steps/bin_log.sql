{% macro bin_log(columns, base=2, suffix=none) %}
    {{ return(trainset.step(
        'bin_log', columns, version=1, suffix=suffix, reads='number', returns='integer',
        options={'base': trainset._check_number('bin_log', 'base', base, above=1)}, expression=trainset._render_bin_log
    )) }}
{% endmacro %}


{#- ln(1000) / ln(10) is just under 3, so the nearest power is found first and then compared with. -#}
{% macro _render_bin_log(column, stats, step) %}
    {% set base = trainset._render_literal(step.base | float) %}
    {% set nearest = 'floor(ln(' ~ column ~ ') / ln(' ~ base ~ ') + 0.5)' %}
    {% set bin = trainset._sql('integer', nearest) ~ ' + case when ' ~ column ~ ' < power(' ~ base ~ ', ' ~ nearest
        ~ ') then 0 else 1 end' %}
    {{ return(trainset._render_non_negative_guard(
        column, step, 'case when ' ~ column ~ ' < 1 then 0 else ' ~ bin ~ ' end',
            'Put clip(..., limits=[0, none]) before this step.'
    )) }}
{% endmacro %}
