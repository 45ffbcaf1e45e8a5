{#- Resolves the declarations of `roles.sql` along dbt's graph. -#}

{#- What `relation` and its upstream models declare about its columns, as
    {lower-case column: {role, description, time_window, is_group, is_position, is_propensity, label_kind, is_reference,
    declared_by, conflicts_with}}. Any key may be missing.

    A declaration follows a column by name, through every model that has a column of that name. `declared_by` is the
    unique id of the node that declared the role. `conflicts_with` names an unrelated model with a column of that name. -#}
{% macro _fetch_column_declarations(relation) %}
    {% set root_id = trainset._find_node_id(relation) %}
    {% if not root_id %}
        {{ return({}) }}
    {% endif %}
    {% set resolved, column_cache = {}, {} %}
    {% for node_id in trainset._list_upstream_ids(root_id) %}
        {% set declarations = trainset._merge_parent_declarations(node_id, resolved, column_cache) %}
        {% do trainset._override_declarations(declarations, trainset._get_own_declarations(trainset._get_node(node_id)), node_id) %}
        {% do trainset._mark_possible_labels(declarations, node_id, column_cache) %}
        {% do trainset._apply_columns_model(declarations, node_id, column_cache) %}

        {#- An ephemeral or unbuilt model cannot be inspected, so it passes every declaration on. -#}
        {% set kinds = trainset._fetch_node_column_kinds(node_id, column_cache) if declarations else {} %}
        {% do resolved.update({node_id: trainset._select_declarations(declarations, kinds) if kinds else declarations}) %}
    {% endfor %}
    {{ return(resolved[root_id]) }}
{% endmacro %}


{#- The declarations of the lower-case columns `names`. One of `prefix*` applies to each name that has no role of its own. -#}
{% macro _select_declarations(declarations, names) %}
    {% set selected = {} %}
    {% for pattern, declaration in declarations.items() if pattern.endswith('*') %}
        {% for name in names if name.startswith(pattern[:-1]) %}
            {% do trainset._update_declaration(selected, name, declaration) %}
        {% endfor %}
    {% endfor %}
    {% for name in names if name in declarations %}
        {% do trainset._update_declaration(selected, name, declarations[name]) %}
    {% endfor %}
    {{ return(selected) }}
{% endmacro %}


{#- A model with several label expressions has several labels among the columns that it adds. Each such column gets
    `possible_label`: {model, count}. `describe_columns` raises an error until `count` of them have been given a role. -#}
{% macro _mark_possible_labels(declarations, node_id, column_cache) %}
    {% set node, expression_keys, parent_kinds = trainset._get_node(node_id), [], {} %}
    {% for key in trainset._get_meta(node) if (key | string).startswith('trainset_label_expression_') %}
        {% do expression_keys.append(key) %}
    {% endfor %}
    {% if expression_keys | length > 1 %}
        {% for parent_id in trainset._list_parent_ids(node_id) %}
            {% do parent_kinds.update(trainset._fetch_node_column_kinds(parent_id, column_cache)) %}
        {% endfor %}
        {% for name, kind in trainset._fetch_node_column_kinds(node_id, column_cache).items()
            if name not in parent_kinds and trainset._get_default_role(kind) == 'feature' %}
            {% do trainset._update_declaration(declarations, name, {'possible_label': {'model': node.name, 'count': expression_keys | length}}) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{#- Where parents disagree, a role that excludes the column from the features wins. -#}
{% macro _merge_parent_declarations(node_id, resolved, column_cache) %}
    {% set parent_ids, merged = trainset._list_parent_ids(node_id), {} %}
    {% set precedence = [none, 'feature', 'id', 'other', 'label'] %}
    {% for parent_id in parent_ids %}
        {% for name, declaration in resolved[parent_id].items() %}
            {% set current = merged.get(name, {}) %}
            {% do trainset._update_declaration(merged, name, declaration) %}
            {% if current and precedence.index(current.get('role')) >= precedence.index(declaration.get('role')) %}
                {% do trainset._update_declaration(merged, name, current) %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {#- An input of the declaring model is no conflict: the label `amount` may be the sum of the events' `amount`. -#}
    {% for name, declaration in merged.items() if declaration.get('role') in ['label', 'other'] %}
        {% for parent_id in parent_ids
            if resolved[parent_id].get(name, {}).get('role') in [none, 'feature']
            and trainset._get_default_role(trainset._fetch_node_column_kinds(parent_id, column_cache).get(name)) == 'feature'
            and parent_id not in trainset._list_upstream_ids(declaration.declared_by) %}
            {% do declaration.update({'conflicts_with': trainset._get_node(parent_id).name}) %}
        {% endfor %}
    {% endfor %}
    {{ return(merged) }}
{% endmacro %}


{% macro _override_declarations(declarations, overrides, node_id) %}
    {% for name, attributes in overrides.items() %}
        {% do trainset._update_declaration(declarations, name, attributes) %}
        {% do declarations[name].update({'declared_by': node_id, 'conflicts_with': none}) if 'role' in attributes %}
    {% endfor %}
{% endmacro %}


{#- Applies the arguments of one `describe_columns` call. Its label, group, position, propensity or reference replaces the inherited one. -#}
{% macro _apply_described(declarations, described, node_id) %}
    {% set has_label = described.values() | selectattr('role', 'defined') | selectattr('role', 'eq', 'label') | list %}
    {% for declaration in declarations.values() %}
        {% do declaration.update({'role': 'other'}) if has_label and declaration.get('role') == 'label' %}
    {% endfor %}
    {% for flag in ['is_group', 'is_position', 'is_propensity', 'is_reference'] if described.values() | selectattr(flag, 'defined') | list %}
        {% for declaration in declarations.values() %}
            {% do declaration.update({flag: false}) %}
        {% endfor %}
    {% endfor %}
    {% do trainset._override_declarations(declarations, described, node_id) %}
{% endmacro %}


{#- Applies what the model `<node>_columns` says. It is no dependency of the calling model and may not be built, so its
    arguments are read from the graph. Its table adds those that were computed from data, which parsing cannot see. -#}
{% macro _apply_columns_model(declarations, node_id, column_cache) %}
    {% set node = trainset._get_node(node_id) %}
    {% set package_names = [project_name, node.package_name, model.package_name] %}
    {% for package_name in package_names %}
        {% set columns_model = graph.nodes.get('model.' ~ package_name ~ '.' ~ node.name ~ '_columns') %}
        {% set described = trainset._get_meta(columns_model).get('trainset_described') if columns_model else none %}
        {% if described is not none and columns_model.unique_id != model.unique_id and node_id in columns_model.depends_on.nodes %}
            {% set kinds, stored = trainset._fetch_node_column_kinds(node_id, column_cache), {} %}
            {% for row in trainset._fetch_described_rows(columns_model, column_cache) %}
                {% set name = row.column_name | lower %}
                {% set default_role = trainset._get_default_role(kinds.get(name)) %}
                {% if row.role in (['label', 'other', 'id'] if default_role == 'feature' else ['feature'])
                    and not declarations.get(name, {}).get('role') %}
                    {% do trainset._update_declaration(stored, name, {'role': row.role}) %}
                {% endif %}
                {% for attribute in ['description', 'time_window', 'is_reference'] if row.get(attribute) %}
                    {% do trainset._update_declaration(stored, name, {attribute: row[attribute]}) %}
                {% endfor %}
            {% endfor %}
            {% do trainset._override_declarations(declarations, stored, node_id) %}
            {% do trainset._apply_described(declarations, described, node_id) %}
            {{ return(none) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro _fetch_described_rows(columns_model, column_cache) %}
    {% set kinds = trainset._fetch_node_column_kinds(columns_model.unique_id, column_cache) %}
    {% set names, rows = ['column_name', 'role', 'description', 'time_window', 'is_reference'] | select('in', kinds) | list, [] %}
    {% if 'column_name' in names and 'role' in names %}
        {% for row in run_query('select ' ~ names | join(', ') ~ ' from ' ~ trainset._get_node_relation(columns_model)).rows %}
            {% do rows.append(dict(zip(names, row))) %}
        {% endfor %}
    {% endif %}
    {{ return(rows) }}
{% endmacro %}


{#- The role of a column that nothing declares. -#}
{% macro _get_default_role(kind) %}
    {{ return('feature' if kind in ['integer', 'float', 'boolean'] else 'other') }}
{% endmacro %}
