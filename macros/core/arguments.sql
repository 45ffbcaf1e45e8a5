{#- Argument checks. `caller_name` is the public macro that the user called. -#}

{% macro _raise_error(caller_name, message) %}
    {% do exceptions.raise_compiler_error('trainset.' ~ caller_name ~ ': ' ~ message) %}
{% endmacro %}


{#- A value as the user would have typed it. -#}
{% macro _format_value(value) %}
    {{ return('nothing' if value is undefined else ([value] | string)[1:-1]) }}
{% endmacro %}


{#- Jinja renders a missing argument as nothing, so each is looked for by name. -#}
{% macro _check_required(caller_name, arguments) %}
    {% for name, value in arguments.items() %}
        {% if value is undefined or value is none or value in ('', [], {}) %}
            {% do trainset._raise_error(caller_name, name ~ ' is missing. Pass ' ~ name ~ '=...') %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro _check_choice(caller_name, name, value, choices) %}
    {% if value not in choices | list %}
        {% do trainset._raise_error(caller_name, name ~ ' has ' ~ trainset._format_value(value) ~ '. Use one of: ' ~ choices | join(', ') ~ '.') %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}


{#- `least` and `most` are allowed values; `above` is not. -#}
{% macro _check_number(caller_name, name, value, least=none, most=none, above=none, whole=false) %}
    {% if value is not number or value is boolean or value - value != 0
        or (whole and value != value | int)
        or (least is not none and value < least)
        or (most is not none and value > most)
        or (above is not none and value <= above) %}
        {% set bounds = [] %}
        {% for words, bound in [('above', above), ('at least', least), ('at most', most)] if bound is not none %}
            {% do bounds.append(words ~ ' ' ~ bound) %}
        {% endfor %}
        {% do trainset._raise_error(
            caller_name,
            name ~ ' is ' ~ trainset._format_value(value) ~ '. Write a ' ~ ('whole ' if whole else '') ~ 'number'
            ~ (' that is ' if bounds else '') ~ bounds | join(' and ') ~ '.'
        ) %}
    {% endif %}
    {{ return(value | int if whole else value) }}
{% endmacro %}


{#- For arguments that take one value or a list of them. -#}
{% macro _as_list(value) %}
    {% if value is undefined or value is none %}
        {{ return([]) }}
    {% endif %}
    {{ return([value] if value is string or value is mapping or value is not iterable else value | list) }}
{% endmacro %}


{#- In dbt v2 every list and dict is callable, and a macro is a mapping that holds its name. -#}
{% macro _is_macro(value) %}
    {{ return(value is callable and (value is not iterable or 'macro_name' in value)) }}
{% endmacro %}


{#- A number for a message, with at most six decimals and no trailing zeros. -#}
{% macro _format_number(number) %}
    {{ return(('%.6f' | format(number | float)).rstrip('0').rstrip('.')) }}
{% endmacro %}
