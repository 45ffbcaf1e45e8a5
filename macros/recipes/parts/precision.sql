{#- Floating-point parts of steps on numbers. `column` is {kind, type, ...}, and other arguments are SQL for doubles. -#}

{#- The relative difference up to which two values of the column are equal but for rounding: 64 units in the last
    place of a double, which covers a sum of about 1,000 terms, and 2 of a real. -#}
{% macro _get_relative_tolerance(column) %}
    {{ return(0 if trainset._is_exact(column) else 2.0 ** -22 if column.type and trainset._is_single_precision(column) else 2.0 ** -46) }}
{% endmacro %}


{% macro _is_exact(column) %}
    {{ return(column.kind in ['integer', 'boolean'] and not column.guessed) }}
{% endmacro %}


{#- Whether two values are equal but for rounding. Values 1 apart are different wherever the type holds every integer,
    so that large counts and epoch times keep their resolution. Halves cannot overflow when they are subtracted. -#}
{% macro _render_is_close(left, right, column) %}
    {% if trainset._is_exact(column) %}
        {{ return('(' ~ left ~ ' = ' ~ right ~ ')') }}
    {% endif %}
    {{ return('(abs({0} / 2 - {1} / 2) <= abs({0}) * {2} and (abs({0} / 2 - {1} / 2) < 0.5 or abs({0}) > {3}))'.format(
        left, right, trainset._render_float(trainset._get_relative_tolerance(column) / 2), trainset._get_integer_limit(column)
    )) }}
{% endmacro %}


{#- The same for two Jinja numbers. -#}
{% macro _is_close(left, right, column) %}
    {% set distance = (left - right) | abs %}
    {{ return(distance <= left | abs * trainset._get_relative_tolerance(column)
        and (distance < 1 or left | abs > trainset._get_integer_limit(column))) }}
{% endmacro %}


{% macro _get_integer_limit(column) %}
    {{ return(2 ** 24 if column.type and trainset._is_single_precision(column) else 2 ** 53) }}
{% endmacro %}


{#- A user's number, rounded as the step's column is, so that the real 0.7 is not below the edge 0.7. -#}
{% macro _render_constant(number, step) %}
    {% set sql = trainset._render_float(number) %}
    {{ return(trainset._render_single_precision(trainset._sql('double', sql))
        if step.state_format != 1 and trainset._is_single_precision(step.column) else sql) }}
{% endmacro %}


{#- The aggregate `avg` or `stddev_pop`, at any magnitude. Engines square the values, which overflows above 1e154 and
    underflows below 1e-154, so extreme values are aggregated apart, scaled by the exact factor 2^600. -#}
{% macro _render_moment(function, value, column) %}
    {% if trainset._is_exact(column) %}
        {{ return(function ~ '(' ~ value ~ ')') }}
    {% endif %}
    {% set tiny = ' when min({1}) > -1e-120 and max({1}) < 1e-120 then {0}(case when abs({1}) < 1e-120 then {1} * {2} end) / {2}' %}
    {{ return((
        '(case when min({1}) < -1e120 or max({1}) > 1e120 then {0}(case when abs({1}) > 1e90 then {1} / {2} else 0 * {1} end) * {2}'
        ~ (tiny if function == 'stddev_pop' else '') ~ ' else {0}(case when abs({1}) <= 1e120 then {1} end) end)'
    ).format(function, value, '4.149515568880993e180')) }}
{% endmacro %}


{#- Aggregate. Rounding would put the plain mean of a constant column beside its value. -#}
{% macro _render_mean(value, column) %}
    {{ return('(case when min({0}) < max({0}) then {1} else min({0}) end)'.format(value, trainset._render_moment('avg', value, column))) }}
{% endmacro %}


{#- What a scaler divides by: `spread`, or 1 where `low` and `high` are equal but for rounding. Null stays null, so that
    a group with no values falls back. -#}
{% macro _render_scale(spread, low, high, column) %}
    {{ return('case when ' ~ trainset._render_is_close(low, high, column) ~ ' then 1 else ' ~ spread ~ ' end') }}
{% endmacro %}


{#- (value - center) / scale. Near the largest double, the difference is taken of halves. -#}
{% macro _render_scaled(value, center, scale, step) %}
    {% if step.learnt.values() | select('number') | map('abs') | select('gt', 1e290) | list %}
        {{ return('({0} / 2 - {1} / 2) / {2} * 2'.format(value, center, scale)) }}
    {% endif %}
    {{ return('({0} - {1}) / {2}'.format(value, center, scale)) }}
{% endmacro %}


{#- A scaler's expression. The rounding noise of a constant column becomes exactly 0, or a later step would scale it up. -#}
{% macro _render_scaler(value, center, scale, step) %}
    {% set scaled = trainset._render_scaled(value, center, scale, step) %}
    {% if step.state_format == 1 or trainset._is_exact(step.column) or not (step.by or step.learnt.scale == 1) %}
        {{ return(scaled) }}
    {% endif %}
    {{ return('case when ' ~ scale ~ ' = 1 and ' ~ trainset._render_is_close(value, center, step.column) ~ ' then 0\nelse ' ~ scaled ~ ' end') }}
{% endmacro %}
