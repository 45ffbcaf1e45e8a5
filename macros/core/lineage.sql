{#- Look-ups in dbt's graph, which is empty at parse time and in a unit test. -#}

{#- A model, seed, snapshot or source by unique id, or none. -#}
{% macro _get_node(node_id) %}
    {{ return(graph.get('nodes', {}).get(node_id) or graph.get('sources', {}).get(node_id)) }}
{% endmacro %}


{% macro _get_node_relation(node) %}
    {% set location = trainset._resolve_location(node) %}
    {{ return(api.Relation.create(location.database, location.schema, location.get('alias') or location.identifier)) }}
{% endmacro %}


{#- `node`, or under --defer its production counterpart, by the rule of dbt's ref(). -#}
{% macro _resolve_location(node) %}
    {% set is_deferred = node.get('defer_relation') and invocation_args_dict.get('defer') and (
        (invocation_args_dict.get('favor_state') and node.unique_id not in selected_resources)
        or not adapter.get_relation(node.database, node.schema, node.alias)
    ) %}
    {{ return(node.defer_relation if is_deferred else node) }}
{% endmacro %}


{#- The unique id of the calling model's dependency that `relation` refers to, or none. -#}
{% macro _find_node_id(relation) %}
    {% set matches = [] %}
    {% for node_id in model.depends_on.nodes if execute and relation is not string %}
        {% set node = trainset._get_node(node_id) %}
        {% set location = trainset._resolve_location(node) if node else none %}
        {% if location and (location.get('alias') or location.get('identifier')) == relation.identifier %}
            {% do matches.insert(0 if location.schema == relation.schema else matches | length, node_id) %}
        {% endif %}
    {% endfor %}
    {{ return(matches[0] if matches else none) }}
{% endmacro %}


{% macro _list_parent_ids(node_id) %}
    {% set parent_ids = [] %}
    {% for parent_id in trainset._get_node(node_id).get('depends_on', {}).get('nodes', []) if trainset._get_node(parent_id) %}
        {% do parent_ids.append(parent_id) %}
    {% endfor %}
    {{ return(parent_ids) }}
{% endmacro %}


{#- `root_id` and its ancestors in topological order. The search is iterative, since Jinja recursion fails near depth 100. -#}
{% macro _list_upstream_ids(root_id) %}
    {% set stack, visited, ordered_ids = [root_id], {}, [] %}
    {% for _ in range(100000) %}
        {% set pending_ids = trainset._list_parent_ids(stack[-1]) | reject('in', visited) | list %}
        {% if pending_ids %}
            {% do visited.update({pending_ids[0]: true}) %}
            {% do stack.append(pending_ids[0]) %}
        {% else %}
            {% do ordered_ids.append(stack.pop()) %}
        {% endif %}
        {% if not stack %}
            {{ return(ordered_ids) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- {lower-case column: kind} of a node's relation, empty if it is ephemeral or not built. -#}
{% macro _fetch_node_column_kinds(node_id, column_cache) %}
    {% if node_id not in column_cache %}
        {% set node, kinds = trainset._get_node(node_id), {} %}
        {% if node.config.get('materialized') != 'ephemeral' %}
            {% for column in trainset._fetch_columns(trainset._get_node_relation(node)) or [] %}
                {% do kinds.update({column.name | lower: column.kind}) %}
            {% endfor %}
        {% endif %}
        {% do column_cache.update({node_id: kinds}) %}
    {% endif %}
    {{ return(column_cache[node_id]) }}
{% endmacro %}
