{#- A composite key, or a link to one, is an additional text field, so every join and group has one key column. -#}

{% macro _build_composite_key_field(parts) %}
    {% set name = trainset._get_key_name(parts) %}
    {% set slug = parts | map(attribute='slug') | join('_and_') %}
    {{ return({
        'name': name, 'parts': parts, 'slug': slug, 'slot': trainset._get_value_slot(slug), 'kind': 'key', 'type': 'text',
        'until': none, 'ignored': false,
    }) }}
{% endmacro %}


{% macro _get_key_name(parts) %}
    {{ return(parts | map(attribute='name') | join('_and_')) }}
{% endmacro %}


{% macro _find_fields(fields, names) %}
    {% set found = [] %}
    {% for name in names %}
        {% do found.append(trainset._find_column(fields.values(), name)) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#- SQL for the key in the columns `parts`, each {name, type}, of the table `alias`. It is null if any part is.
    A text part starts with its length, so that ('a|b', 'c') differs from ('a', 'b|c'). The float 7.0 equals the
    integer 7, and a date equals its midnight. -#}
{% macro _render_key(alias, parts) %}
    {% set terms = [] %}
    {% for part in parts %}
        {% set column = alias ~ '.' ~ trainset._quote_identifier(part.name) %}
        {% if parts | length == 1 %}
            {{ return(column) }}
        {% endif %}
        {% set text = trainset._sql('text', trainset._sql('micros', column) if part.type in ['date', 'timestamp'] else column) %}
        {% if part.type == 'float' %}
            {% set template = 'case when {0} = floor({0}) and abs({0}) < 9e18 then {1} else {2} end' %}
            {% do terms.append(trainset._format(template, column, trainset._sql('text', trainset._sql('bigint', column)), text)) %}
        {% else %}
            {% do terms.append(trainset._sql('text', 'length(' ~ text ~ ')') ~ " || ':' || " ~ text if part.type == 'text' else text) %}
        {% endif %}
    {% endfor %}
    {{ return('(' ~ terms | join(" || '|' || ") ~ ')') }}
{% endmacro %}


{#- Engines differ on whether '007' equals 7. -#}
{% macro _check_key_types(caller_name, subject, parts, parent) %}
    {% set families = {'text': 'text', 'date': 'time', 'timestamp': 'time'} %}
    {% for part, key in zip(parts, trainset._find_fields(parent.fields, parent.key_columns)) %}
        {% if families.get(part.type) != families.get(key.type) %}
            {% do trainset._raise_error(
                caller_name,
                subject ~ ' holds ' ~ part.type ~ ' values in ' ~ part.name ~ ', but the key ' ~ parent.name ~ '.' ~ key.name
                    ~ ' holds ' ~ key.type ~ ' values. Cast one of them.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
