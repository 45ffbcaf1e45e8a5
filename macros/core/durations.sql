{#- A duration such as '7d', in microseconds: the unit of all time arithmetic here. -#}
{% macro _parse_duration(caller_name, name, value, allow_zero=false) %}
    {% set seconds = {'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 604800} %}
    {% set is_valid = value is string and modules.re.fullmatch('[0-9]+[smhdw]', value) is not none %}
    {% set length = value[:-1] | int * seconds[value[-1]] if is_valid else 0 %}
    {% set fix = "Write a number and one of s, m, h, d, w, such as '7d'." if not is_valid
        else "Write a duration above zero, such as '7d'." if length == 0 and not allow_zero
        else "Write a duration of at most '365000d'." if length > 365000 * 86400
        else none %}
    {% if fix %}
        {% do trainset._raise_error(caller_name, name ~ ' has ' ~ trainset._format_value(value) ~ '. ' ~ fix) %}
    {% endif %}
    {{ return(length * 1000000) }}
{% endmacro %}


{#- Microseconds as a duration, in the largest unit up to a day that divides them. -#}
{% macro _format_duration(micros) %}
    {% for unit, size in [('d', 86400000000), ('h', 3600000000), ('m', 60000000), ('s', 1000000), ('us', 1)] if micros % size == 0 %}
        {{ return((micros // size) ~ unit) }}
    {% endfor %}
{% endmacro %}


{#- Microseconds as a SQL constant, with the duration in a comment. -#}
{% macro _render_labelled_duration(micros) %}
    {{ return(micros ~ ' /* ' ~ trainset._format_duration(micros) ~ ' */' if micros else '0') }}
{% endmacro %}


{#- SQL for the last multiple of `step` at or before `micros`. -#}
{% macro _render_floor_to(micros, step) %}
    {{ return(micros if step == 1 else '(' ~ micros ~ ' - ' ~ trainset._render_floor_mod(micros, step) ~ ')') }}
{% endmacro %}


{#- SQL for the time since that multiple. Engines' `%` keeps the sign, hence twice. -#}
{% macro _render_floor_mod(micros, step) %}
    {% set mod = trainset._get_dialect().mod %}
    {{ return(trainset._format(mod, trainset._format(mod, micros, step) ~ ' + ' ~ step, trainset._render_labelled_duration(step))) }}
{% endmacro %}


{% macro _compute_gcd(lengths) %}
    {% set found = namespace(divisor=0) %}
    {% for length in lengths %}
        {% set found.divisor = trainset._compute_pair_gcd(found.divisor, length | abs) %}
    {% endfor %}
    {{ return(found.divisor) }}
{% endmacro %}


{% macro _compute_pair_gcd(a, b) %}
    {{ return(trainset._compute_pair_gcd(b, a % b) if b else a) }}
{% endmacro %}
