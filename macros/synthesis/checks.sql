{#- Checks of an entity set from `_inspect_entity_set`. -#}

{#- Raises on a repeated key of the target or of a parent, which would multiply rows. -#}
{% macro _check_entity_keys(caller_name, tables, target) %}
    {% for name in ([target] + tables.links | map(attribute='parent') | list) | unique %}
        {% do trainset._check_unique_key(caller_name, tables.entities[name]) %}
    {% endfor %}
{% endmacro %}


{% macro _check_unique_key(caller_name, entity) %}
    {% set columns, texts = [], [] %}
    {% for name in entity.key_columns %}
        {% do columns.append('source.' ~ trainset._quote_identifier(name)) %}
        {% do texts.append(trainset._sql('text', columns[-1])) %}
    {% endfor %}
    {% set sql %}
        select {{ texts | join(" || ', ' || ") }} as repeated, count(*) as n
        from {{ entity.relation }} as source
        where {{ columns | join(' is not null and ') }} is not null
        group by {{ columns | join(', ') }}
        having count(*) > 1
        order by 1
        limit 1
    {% endset %}
    {% for row in trainset._run_query(sql) %}
        {% do trainset._raise_error(
            caller_name,
            'the key ' ~ entity.name ~ '.' ~ entity.key_columns | join(', ') ~ " has the value '" ~ row[0] ~ "' on " ~ row[1]
                ~ ' rows. Keep one row for each key.'
        ) %}
    {% endfor %}
{% endmacro %}


{#- An entity that no path of links joins to the target would add no feature. -#}
{% macro _check_entities_connected(caller_name, tables, target) %}
    {% set connected = [target] %}
    {% for _ in tables.entities %}
        {% for link in tables.links %}
            {% if (link.child in connected) != (link.parent in connected) %}
                {% do connected.append(link.parent if link.child in connected else link.child) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {% for name in tables.entities if name not in connected %}
        {% do trainset._raise_error(
            caller_name,
            'no link joins the entity ' ~ name ~ ' to the target ' ~ target
                ~ '. Add a trainset.link(...) for it to links, or remove it from entities.'
        ) %}
    {% endfor %}
{% endmacro %}


{#- A step down reads all the children of a row. Without a time, those include rows from after as_of.
    A step up reads the one row that a known row names, so it needs no time. -#}
{% macro _check_children_have_times(caller_name, tables, path) %}
    {% for step in path if step.down and not tables.entities[step.entity].timed and not tables.entities[step.entity].static %}
        {% do trainset._raise_error(
            caller_name,
            'the entity ' ~ step.entity ~ ' has no time and inherits none, so the link ' ~ step.link.name
                ~ " would aggregate its rows from after as_of. Pass time='<column>' to trainset.entity('" ~ step.entity
                ~ "', ...), or static=true if all its rows existed before the first sample."
        ) %}
    {% endfor %}
{% endmacro %}
