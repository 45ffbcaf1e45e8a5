{% macro entity_diagram(entity_set, format='text') %}
    {% do trainset._check_entity_set('entity_diagram', entity_set) %}
    {% set lines = trainset._build_diagram_lines(entity_set) %}
    {% if trainset._check_choice('entity_diagram', 'format', format, ['text', 'sql']) == 'text' %}
        {{ return(lines | join('\n')) }}
    {% endif %}
    {{ return(trainset._render_constant_rows(['line_number', 'line'], zip(range(1, lines | length + 1), lines))) }}
{% endmacro %}


{#- Trees from parents to children. Entities that are no entity's child come first; a cycle of links has none. -#}
{% macro _build_diagram_lines(entity_set) %}
    {% set children = entity_set.links | map(attribute='child') | list %}
    {% set lines, drawn = [], [] %}
    {% for name in entity_set.entities | reject('in', children) | list + entity_set.entities | list %}
        {% if name not in drawn %}
            {% do trainset._add_entity_diagram_lines(entity_set, name, none, '', '', lines, drawn) %}
        {% endif %}
    {% endfor %}
    {{ return(lines + [
        '',
        'Legend',
        '└─< b by c    many rows of b link to one row above, by b.c',
        'key           identifies a row',
        'time          when a row becomes known; without one, when its parents do',
        'static        all rows have always been known',
        'x known at t  x is null until the time t',
    ]) }}
{% endmacro %}


{% macro _add_entity_diagram_lines(entity_set, name, link, branch, margin, lines, drawn) %}
    {% set entity, is_new = entity_set.entities[name], name not in drawn %}
    {% set notes = ['key ' ~ entity.key_columns | join(' and ') if entity.key_columns, 'time ' ~ entity.time if entity.time,
        'static' if entity.static] | select | list if is_new else ['see above'] %}
    {% for column, time in entity.known_at.items() if is_new %}
        {% do notes.append(column ~ ' known at ' ~ time if time else column ~ ' known in advance') %}
    {% endfor %}
    {% for leaf in trainset._list_leaf_columns(entity) if is_new %}
        {% do notes.append(leaf.kind ~ ' ' ~ leaf.column ~ ' for R2N only') %}
    {% endfor %}
    {% set label = name ~ (' by ' ~ link.columns | join(' and ') if link else '') ~ (' (' ~ notes | join(', ') ~ ')' if notes else '') %}
    {#- A line break in a name would end the SQL comment that holds the diagram. -#}
    {% do lines.append(branch ~ label.split() | join(' ')) %}
    {% do drawn.append(name) %}
    {% for below in entity_set.links if is_new and below.parent == name %}
        {% do trainset._add_entity_diagram_lines(
            entity_set, below.child, below, margin ~ ('└─< ' if loop.last else '├─< '),
            margin ~ ('    ' if loop.last else '│   '), lines, drawn
        ) %}
    {% endfor %}
{% endmacro %}
