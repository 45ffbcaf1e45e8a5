{#- dbt gives a materialization only the compiled SQL, so a model's declarations travel in it as directives:

        /* trainset.<kind> <JSON object> */

    A directive is one line, and each slash in its JSON is escaped, so no value can end the comment. The compiled SQL
    stays a valid full rebuild. docs/incremental.md lists the kinds. These macros are the only writer and reader. -#}

{% macro _render_directive(kind, arguments) %}
    {{ return('/* trainset.' ~ kind ~ ' ' ~ tojson(arguments) | replace('/', '\\u002f') ~ ' */') }}
{% endmacro %}


{#- The directives of one `kind` in `sql`, as [{text, arguments}]. -#}
{% macro _parse_directives(sql, kind) %}
    {% set opening, closing = '/* trainset.' ~ kind ~ ' ', ' */' %}
    {% set directives = [] %}
    {% for remainder in sql.split(opening)[1:] %}
        {% set json = remainder.split(closing)[0] %}
        {% do directives.append({'text': opening ~ json ~ closing, 'arguments': fromjson(json)}) %}
    {% endfor %}
    {{ return(directives) }}
{% endmacro %}
