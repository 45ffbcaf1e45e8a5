{#- A Jinja value as SQL. Text stays text, whatever it holds. -#}
{% macro _render_literal(value) %}
    {% if value is none %}
        {{ return('null') }}
    {% elif value is boolean %}
        {{ return(value | lower) }}
    {% elif value is float %}
        {{ return(trainset._sql('double', "'" ~ value ~ "'" if value - value != 0 else trainset._render_float(value))) }}
    {% elif value is number %}
        {{ return(value | string) }}
    {% elif not modules.re.search('[^\\w .,:()-]', value | string) %}
        {#- No engine escapes these characters, so the dialect need not be fetched. -#}
        {{ return("'" ~ value ~ "'") }}
    {% endif %}
    {% set text = namespace(sql=value | string) %}
    {% for plain, escaped in trainset._get_dialect().escapes %}
        {% set text.sql = text.sql.replace(plain, escaped) %}
    {% endfor %}
    {% set quoted = "'" ~ text.sql ~ "'" %}
    {{ return(trainset._replace_line_breaks(quoted) if modules.re.search(trainset._get_line_break_pattern(), quoted) else quoted) }}
{% endmacro %}


{#- `_render_literal` of each of `values`. A long list of plain text, such as column names, takes no call for each item. -#}
{% macro _render_literals(values) %}
    {% set text = values | join(' ') %}
    {% if values and not values | reject('string') | list and trainset._render_literal(text) == "'" ~ text ~ "'" %}
        {{ return(("'" ~ values | join("'\n'") ~ "'").split('\n')) }}
    {% endif %}
    {% set literals = [] %}
    {% for value in values %}
        {% do literals.append(trainset._render_literal(value)) %}
    {% endfor %}
    {{ return(literals) }}
{% endmacro %}


{#- The characters at which Jinja's `indent` starts a line. -#}
{% macro _get_line_break_pattern() %}
    {{ return('[\n\r\u000b\u000c\u001c\u001d\u001e\u0085\u2028\u2029]') }}
{% endmacro %}


{#- A SQL string literal as a concatenation that holds no line break, so that indenting the query keeps its value.
    `opening` is the literal's opening quote, with any prefix. -#}
{% macro _replace_line_breaks(literal, opening="'") %}
    {% set code_points = [10, 13, 11, 12, 28, 29, 30, 133, 8232, 8233] %}
    {% set text = namespace(sql=literal) %}
    {% for character, code_point in zip(trainset._get_line_break_pattern()[1:-1] | list, code_points) if character in literal %}
        {% set separator = opening[-1] ~ ' || ' ~ trainset._sql('character', code_point) ~ ' || ' ~ opening %}
        {% set text.sql = text.sql.replace(character, separator) %}
    {% endfor %}
    {{ return('(' ~ text.sql ~ ')') }}
{% endmacro %}


{#- A number in the form that engines read as a float. -#}
{% macro _render_float(number) %}
    {{ return(number ~ ('' if 'e' in number | string else 'e0')) }}
{% endmacro %}
