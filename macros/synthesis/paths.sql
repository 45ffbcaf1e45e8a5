{#- Every join path of 1 to `depth` links from `target`, each after the path that it extends.
    A path is a list of steps: see `_list_next_path_steps`. `tables` comes from `_inspect_entity_set`. -#}
{% macro _list_join_paths(tables, target, depth, path=[]) %}
    {% set paths = [] %}
    {% for step in trainset._list_next_path_steps(tables, target, path) if path | length < depth %}
        {% do paths.extend([path + [step]] + trainset._list_join_paths(tables, target, depth, path + [step])) %}
    {% endfor %}
    {{ return(paths) }}
{% endmacro %}


{#- The steps that may follow `path`, as {name, link, down, start, entity}: from `start` to `entity`, down to
    a row's children or else up to its parent.

    No step is taken twice, and none goes back up the link just come down, which leads to the same row. An entity
    is met again only within two steps (a self-link, siblings, or two links to one parent): more is a cycle. -#}
{% macro _list_next_path_steps(tables, target, path) %}
    {% set visited = [target] + path | map(attribute='entity') | list %}
    {% set here, steps = visited[-1], [] %}
    {% for link in tables.links %}
        {% for down, start, entity in [(true, link.parent, link.child), (false, link.child, link.parent)]
            if start == here %}
            {% set step = {
                'name': trainset._get_path_step_name(tables, link, down), 'link': link, 'down': down, 'start': start,
                'entity': entity
            } %}
            {% set undoes = path and path[-1].link == link and path[-1].down and not down %}
            {% if not undoes and step not in path and (not path or entity not in visited[:-2]) %}
                {% do steps.append(step) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(steps) }}
{% endmacro %}


{#- The entity reached, and the link's column too where several steps lead there. -#}
{% macro _get_path_step_name(tables, link, down) %}
    {% set ways = [] %}
    {% for other in tables.links %}
        {% do ways.extend([(other.child, other.parent), (other.parent, other.child)]) %}
    {% endfor %}
    {% set name = trainset._build_unique_slug(link.child if down else link.parent) %}
    {% if ways.count((link.child, link.parent)) > 1 %}
        {{ return(name ~ ('_by_' if down else '_at_') ~ tables.entities[link.child].fields[link.column].slug) }}
    {% endif %}
    {{ return(name) }}
{% endmacro %}


{% macro _get_path_name(path) %}
    {{ return(path | map(attribute='name') | join('__')) }}
{% endmacro %}


{#- The join condition of a step, between two aliases of `_add_entity_rows_cte`. -#}
{% macro _render_path_step_condition(step, start, reached) %}
    {% set child, parent = (reached, start) if step.down else (start, reached) %}
    {{ return(child ~ '.' ~ step.link.slot ~ ' = ' ~ parent ~ '._key') }}
{% endmacro %}
