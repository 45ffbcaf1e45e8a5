{#- Column declarations: roles, time windows, and a ranking's group and position. A model stores them in its `meta` when dbt parses it,
    and downstream models read them from the graph.

    The `_declare_` macros render nothing and take effect only at parse time, so call them before any early return.
    Calls merge with each other and with the user's `meta`. -#}

{#- `roles` is {column: 'label' | 'other' | 'id' | 'feature'}. -#}
{% macro _declare_roles(roles) %}
    {{ return(trainset._declare_meta('trainset_role_', roles)) }}
{% endmacro %}


{#- Declares the role `other` for each of `texts` that is a column name. SQL expressions and nulls are skipped. -#}
{% macro _declare_outcomes(texts) %}
    {% for text in texts if text is string and trainset._is_column_name(text) %}
        {% do trainset._declare_roles({text: 'other'}) %}
    {% endfor %}
{% endmacro %}


{#- Declares the labels `names`, which are known `window` after their row's time. A name that parsing did not see
    would be a feature downstream, so at run time it is an error unless the model's own `meta` covers it. -#}
{% macro _declare_labels(caller_name, names, window) %}
    {% for name in names %}
        {% do trainset._declare_roles({trainset._shorten_name(name): 'label'}) %}
        {% do trainset._declare_windows({trainset._shorten_name(name): window}) %}
    {% endfor %}
    {% if execute and model.resource_type == 'model' %}
        {% set columns = [] %}
        {% for name in names %}
            {% do columns.append(trainset._shorten_name(name) | lower) %}
        {% endfor %}
        {% set declared = trainset._select_declarations(trainset._get_own_declarations(model), columns) %}
        {% for name in columns if not declared.get(name, {}).get('role') %}
            {% do trainset._raise_error(
                caller_name,
                "the label '" ~ name ~ "' was not known when dbt parsed " ~ model.name ~ ', so downstream models would take it for a feature. '
                ~ "Add config(meta={'trainset_role_" ~ name ~ "': 'label'}) to the model. A key that ends in * covers every name with that prefix."
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{#- Records that the model computes the label expression `sql`, whose column name the macro cannot know. -#}
{% macro _declare_label_expression(sql) %}
    {% do trainset._declare_meta('trainset_label_expression_', {local_md5(sql)[:8]: true}) %}
    {{ return(sql) }}
{% endmacro %}


{#- `windows` is {column: duration or 'all'}: how far back a feature looks, or how long after its row a label is known. -#}
{% macro _declare_windows(windows) %}
    {{ return(trainset._declare_meta('trainset_window_', windows)) }}
{% endmacro %}


{#- `name` is the column whose rows are ranked against each other. -#}
{% macro _declare_group(name) %}
    {{ return(trainset._declare_meta('trainset_group_', {name: true})) }}
{% endmacro %}


{#- `name` is the column that holds the position at which each row was shown. -#}
{% macro _declare_position(name) %}
    {{ return(trainset._declare_meta('trainset_position_', {name: true})) }}
{% endmacro %}


{% macro _declare_meta(prefix, values_by_column) %}
    {% set meta = {} %}
    {% for name, value in values_by_column.items() if not execute %}
        {% do meta.update({prefix ~ name | lower: value}) %}
    {% endfor %}
    {% do config(meta=meta) if meta %}
    {{ return('') }}
{% endmacro %}


{#- The `meta` of a model, seed, snapshot or source. -#}
{% macro _get_meta(node) %}
    {% set meta = {} %}
    {% do meta.update(node.get('meta') or {}) %}
    {% do meta.update(node.get('config', {}).get('meta') or {}) %}
    {{ return(meta) }}
{% endmacro %}


{#- What a node declares in its `meta`, as {lower-case column: {role, time_window, is_group, is_position}}. -#}
{% macro _get_own_declarations(node) %}
    {% set prefixes = {'trainset_role_': 'role', 'trainset_window_': 'time_window', 'trainset_group_': 'is_group', 'trainset_position_': 'is_position'} %}
    {% set declarations = {} %}
    {% for key, value in trainset._get_meta(node).items() %}
        {% for prefix, attribute in prefixes.items() if (key | string).startswith(prefix) %}
            {% if attribute == 'role' %}
                {% do trainset._check_choice('describe_columns', 'the meta key ' ~ key ~ ' of ' ~ node.name, value, ['label', 'other', 'id', 'feature']) %}
            {% endif %}
            {% do trainset._update_declaration(declarations, key[prefix | length:], {attribute: value}) %}
        {% endfor %}
    {% endfor %}
    {{ return(declarations) }}
{% endmacro %}


{% macro _update_declaration(declarations, name, attributes) %}
    {% set declaration = dict(declarations.get(name | lower, {})) %}
    {% do declaration.update(attributes) %}
    {% do declarations.update({name | lower: declaration}) %}
{% endmacro %}
