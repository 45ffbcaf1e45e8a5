{% macro entity(
    name, relation, key=none, time=none, ignore=none, known_at=none, categories=none, text=none, static=false,
    vectors=none, images=none, trajectories=none, position=none
) %}
    {% do trainset._check_required('entity', {'name': name, 'relation': relation}) %}
    {% if name is not string or '.' in name %}
        {% do trainset._raise_error(
            'entity', 'name is ' ~ trainset._format_value(name) ~ ". Write a name with no dot, such as 'orders'."
        ) %}
    {% endif %}
    {% if trainset._as_list(key) | reject('string') | list %}
        {% do trainset._raise_error('entity', 'key of ' ~ name ~ ' is ' ~ trainset._format_value(key) ~ '. Write a column name, or a list of them.') %}
    {% elif time is not none and time is not string %}
        {% do trainset._raise_error('entity', 'time of ' ~ name ~ ' is ' ~ trainset._format_value(time) ~ '. Write the name of one column.') %}
    {% endif %}
    {% if known_at is not none and known_at is not mapping %}
        {% do trainset._raise_error(
            'entity',
            'known_at of ' ~ name ~ ' is ' ~ trainset._format_value(known_at)
            ~ ". Write a dict from column to time column, such as {'delivered': 'delivered_at'}."
        ) %}
    {% endif %}
    {% if static is not boolean %}
        {% do trainset._raise_error('entity', 'static of ' ~ name ~ ' is ' ~ trainset._format_value(static) ~ '. Write true or false.') %}
    {% elif static and time %}
        {% do trainset._raise_error('entity', name ~ " has both static=true and time='" ~ time ~ "'. Pass only one of them.") %}
    {% endif %}
    {% if (vectors or images or trajectories) and not key %}
        {% do trainset._raise_error(
            'entity', name ~ ' has vectors, images or trajectories, which are read by key. Pass key= to that entity.'
        ) %}
    {% elif position and not (time or key) %}
        {% do trainset._raise_error(
            'entity', name ~ " has position=, but no time or key to order its rows by. Pass time=, or a key such as ['trip_id', 'step']."
        ) %}
    {% endif %}
    {{ return({
        'name': name,
        'relation': relation,
        'key_columns': trainset._as_list(key),
        'time': time,
        'static': static,
        'ignore': trainset._as_list(ignore),
        'known_at': known_at or {},
        'categories': trainset._as_list(categories),
        'text': trainset._as_list(text),
        'vectors': trainset._as_list(vectors),
        'images': trainset._as_list(images),
        'trajectories': trainset._as_list(trajectories),
        'position': trainset._as_list(position),
    }) }}
{% endmacro %}


{% macro link(column, parent, optional=false) %}
    {% do trainset._check_required('link', {'column': column, 'parent': parent}) %}
    {% set children, columns = [], [] %}
    {% for name in trainset._as_list(column) %}
        {% do children.append(name.partition('.')[0] if name is string and '.' in name else none) %}
        {% if children[-1] is none or children[-1] != children[0] %}
            {% do trainset._raise_error(
                'link',
                'column is ' ~ trainset._format_value(column)
                    ~ ". Write entity.column, such as 'orders.customer_id', or for a composite key a list of one entity's columns."
            ) %}
        {% endif %}
        {% do columns.append(name.partition('.')[2]) %}
    {% endfor %}
    {{ return({
        'name': trainset._as_list(column) | join(', '), 'child': children[0], 'columns': columns, 'parent': parent, 'optional': optional
    }) }}
{% endmacro %}


{% macro entity_set(entities, links=none) %}
    {% do trainset._check_required('entity_set', {'entities': entities}) %}
    {% set named = trainset._index_declarations('entities', entities, 'entity', 'relation') %}
    {% set links = trainset._index_declarations('links', links, 'link', 'parent').values() | list %}
    {% set slugs = {} %}
    {% for name in named if slugs.setdefault(trainset._build_unique_slug(name), name) != name %}
        {% do trainset._raise_error('entity_set', "'" ~ name ~ "' is spelt as another entity is in feature names. Rename it.") %}
    {% endfor %}
    {% for link in links %}
        {% for name in [link.child, link.parent] %}
            {% do trainset._check_choice('entity_set', "the link '" ~ link.name ~ "'", name, named) %}
        {% endfor %}
        {% set key_columns = named[link.parent].key_columns %}
        {% if key_columns | length != link.columns | length %}
            {% do trainset._raise_error(
                'entity_set',
                "the link '" ~ link.name ~ "' points to " ~ link.parent ~ (
                    ', whose key is ' ~ key_columns | join(', ') ~ '. List one column for each, in that order.' if key_columns
                    else ', which has no key. Pass key= to that entity.'
                )
            ) %}
        {% endif %}
    {% endfor %}
    {{ return({'entities': named, 'links': links}) }}
{% endmacro %}


{#- The values of a constructor, which all have the entry `mark`, by their names. -#}
{% macro _index_declarations(argument, values, constructor, mark) %}
    {% set named = {} %}
    {% for value in trainset._as_list(values) %}
        {% if value is not mapping or mark not in value %}
            {% do trainset._raise_error(
                'entity_set', argument ~ ' has ' ~ trainset._format_value(value) ~ '. Use trainset.' ~ constructor ~ '(...).'
            ) %}
        {% elif value.name in named %}
            {% do trainset._raise_error('entity_set', argument ~ " has '" ~ value.name ~ "' twice. Declare it once.") %}
        {% endif %}
        {% do named.update({value.name: value}) %}
    {% endfor %}
    {{ return(named) }}
{% endmacro %}


{% macro _check_entity_set(caller_name, entity_set) %}
    {% if entity_set is not mapping or 'entities' not in entity_set %}
        {% do trainset._raise_error(
            caller_name, 'the first argument is ' ~ trainset._format_value(entity_set) ~ '. Pass trainset.entity_set(...).'
        ) %}
    {% endif %}
{% endmacro %}
