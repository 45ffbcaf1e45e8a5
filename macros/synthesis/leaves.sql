{#- A leaf is a column of vectors, image paths or trajectories. R2N reads it, and no aggregate does.

    Its field is the constant 1, so the rules for when a field is known apply to it while no join copies its large
    values. `_render_leaf_values` gives those once for each key. -#}

{#- [{column, kind}] for an `entity`, inspected or not. -#}
{% macro _list_leaf_columns(entity) %}
    {% set leaves = [] %}
    {% for kind, columns in [('vector', entity.vectors), ('image', entity.images), ('trajectory', entity.trajectories)] %}
        {% for column in columns %}
            {% do leaves.append({'column': column, 'kind': kind}) %}
        {% endfor %}
    {% endfor %}
    {{ return(leaves) }}
{% endmacro %}


{#- Adds a field to `fields` for each leaf. Returns the entity's `known_at`, with entries for those fields. -#}
{% macro _add_leaf_fields(fields, entity, columns) %}
    {% set known_at = dict(entity.known_at) %}
    {% for leaf in trainset._list_leaf_columns(entity) %}
        {% set column = trainset._find_column(columns, leaf.column) %}
        {% set name = column.name ~ ' (' ~ leaf.kind ~ ')' %}
        {% set slug = trainset._build_unique_slug(name, fields.values() | map(attribute='slug') | list) %}
        {% do fields.update({name: {
            'name': name, 'column': column.name, 'slug': slug, 'slot': trainset._get_value_slot(slug), 'kind': 'leaf',
            'leaf_kind': leaf.kind, 'type': column.kind, 'until': none, 'ignored': true,
        }}) %}
        {% for hidden, time in entity.known_at.items() if trainset._find_column(columns, hidden).name == column.name %}
            {% do known_at.update({name: time}) %}
        {% endfor %}
    {% endfor %}
    {{ return(known_at) }}
{% endmacro %}


{#- A query for the `_key` and `_value` of each row in which the leaf `field` is not null, and for `_key_1`, `_key_2`, ...,
    the columns of its key. A trajectory is JSON text, since engines differ on how they nest lists. -#}
{% macro _render_leaf_values(entity, field) %}
    {% set column = 'source.' ~ trainset._quote_identifier(field.column) %}
    select
        {{ trainset._render_field_as_key(entity.fields[entity.key]) }} as _key,
        {% for name in entity.key_columns %}
        source.{{ trainset._quote_identifier(name) }} as _key_{{ loop.index }},
        {% endfor %}
        {{ trainset._sql('synthesis.json_text', column) if field.leaf_kind == 'trajectory' and field.type != 'text' else column }} as _value
    from {{ entity.relation }} as source
    where {{ column }} is not null
{% endmacro %}


{% macro _log_skipped_leaves(caller_name, entity_set) %}
    {% for entity in entity_set.entities.values() %}
        {% for leaf in trainset._list_leaf_columns(entity) %}
            {% do log(
                'trainset.' ~ caller_name ~ ': the ' ~ leaf.kind ~ ' column ' ~ entity.name ~ '.' ~ leaf.column
                    ~ ' yields no features. trainset r2n reads it.',
                info=true
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
