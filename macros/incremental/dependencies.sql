{#- Resolves what the current model reads from dbt's graph. -#}

{#- The inputs to fingerprint for the model `sql` with this `declaration`:
        inputs        as `watch` returns them, with `node` where the input is a dependency. An unlisted dependency
                      has no time, so any change in it rebuilds the model.
        definitions   code whose effect the fingerprints of `inputs` would not show -#}
{% macro _plan_inputs(sql, declaration) %}
    {% set plan = {'inputs': [], 'definitions': []} %}
    {% if declaration.watches_output %}
        {% set loaded_at = declaration.loaded_at %}
        {% do plan.inputs.append({
            'relation': '(\n' ~ sql ~ '\n)',
            'is_output': true,
            'micros': trainset._sql('micros', trainset._render_expression(declaration.time)),
            'loaded_at': trainset._sql('micros', trainset._render_expression(loaded_at)) if loaded_at else none,
        }) %}
        {% do trainset._add_upstream_definitions(plan.definitions, model.unique_id) if loaded_at %}
        {{ return(plan) }}
    {% endif %}

    {% for input in declaration.inputs %}
        {% do plan.inputs.append(dict(input)) %}
    {% endfor %}
    {% do trainset._add_dependencies(plan, model.depends_on.nodes | sort, []) %}
    {% for input in plan.inputs if input.get('loaded_at') and input.get('node') %}
        {% do trainset._add_upstream_definitions(plan.definitions, input.node.unique_id) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{#- A view is fingerprinted by its values, like a table. Only one that declares `trainset_passthrough` is replaced by
    its definition and its parents. -#}
{% macro _add_dependencies(plan, node_ids, visited_ids) %}
    {% for node_id in node_ids %}
        {% if node_id not in visited_ids %}
            {% do visited_ids.append(node_id) %}
            {% set node = trainset._get_node(node_id) or graph.get('functions', {}).get(node_id, {}) %}
            {% set relation_name = trainset._resolve_relation_name(node) %}
            {% set watched_inputs = plan.inputs | selectattr('relation', 'eq', relation_name) | list %}
            {% if not relation_name %}
                {% do plan.definitions.append(node.get('checksum')) %}
            {% elif watched_inputs %}
                {% for input in watched_inputs %}
                    {% do input.update({'node': node}) %}
                {% endfor %}
            {% elif trainset._is_passthrough_view(node) %}
                {% do plan.definitions.append(trainset._fetch_definition(node)) %}
                {% do trainset._add_dependencies(plan, node.depends_on.nodes | sort, visited_ids) %}
            {% else %}
                {% do plan.inputs.append({'relation': relation_name, 'node': node}) %}
            {% endif %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- loaded_at does not show that the code of an append-only input changed, so the models upstream are hashed too. -#}
{% macro _add_upstream_definitions(definitions, root_id) %}
    {% for node_id in trainset._list_upstream_ids(root_id) | sort if node_id.startswith('model.') and node_id != model.unique_id %}
        {% do definitions.append(trainset._fetch_definition(trainset._get_node(node_id))) %}
    {% endfor %}
{% endmacro %}


{#- The checksum of a model's file, and what reflects its vars and macros: the SQL that the warehouse holds for a view,
    or the id of an incremental table's last rebuild. -#}
{% macro _fetch_definition(node) %}
    {% set parts = [node.checksum.checksum] %}
    {% set relation = trainset._load_node_relation(node) %}
    {% if relation and node.config.materialized == 'trainset_incremental' %}
        {% do parts.append((trainset._fetch_stored_state(relation) or {}).get('build_id')) %}
    {% elif relation and relation.is_view and trainset._get_dialect('incremental').view_definition %}
        {% set query = trainset._sql(
            'incremental.view_definition', relation.render(), trainset._render_literal(relation.render()),
            trainset._render_literal(relation.schema), trainset._render_literal(relation.identifier), relation.without_identifier()
        ) %}
        {% for row in run_query(query).rows if row[0] == 'View Text' %}
            {% do parts.append(row[1]) %}
        {% endfor %}
    {% endif %}
    {{ return(parts) }}
{% endmacro %}


{#- An ephemeral parent of a view is not among the current model's CTEs, so such a view is read instead. -#}
{% macro _is_passthrough_view(node) %}
    {% if node.config.get('materialized') != 'view' or not trainset._get_meta(node).get('trainset_passthrough') %}
        {{ return(false) }}
    {% endif %}
    {% for parent_id in trainset._list_parent_ids(node.unique_id) if trainset._get_node(parent_id).config.get('materialized') == 'ephemeral' %}
        {{ return(false) }}
    {% endfor %}
    {{ return(node.depends_on.nodes | length > 0 and not trainset._get_meta(node).get('trainset_whole_table')) }}
{% endmacro %}


{#- The name that ref() or source() gives for `node`, or none if it is not a relation, as a function is not. -#}
{% macro _resolve_relation_name(node) %}
    {% if node.get('resource_type') not in ['model', 'seed', 'snapshot', 'source'] %}
        {{ return(none) }}
    {% elif node.config.get('materialized') == 'ephemeral' %}
        {{ return('__dbt__cte__' ~ node.alias) }}
    {% endif %}
    {{ return(trainset._resolve_location(node).relation_name) }}
{% endmacro %}


{% macro _load_node_relation(node) %}
    {% set location = trainset._resolve_location(node) %}
    {{ return(adapter.get_relation(location.database, location.schema, location.alias)) }}
{% endmacro %}
