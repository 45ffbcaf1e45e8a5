{#- The hash that ties a state to its recipe. It covers each step's name, columns, options and version. A step that
    declares no version is covered by the SQL that it renders instead. `fitted` is as `_read_state` returns it. -#}
{% macro _compute_recipe_hash(recipe, fitted) %}
    {% set descriptions = [recipe.target, recipe.split, recipe.fold, recipe.weight, recipe.id] %}
    {% for step in recipe.steps %}
        {% do descriptions.append([
            step.name, step.columns, step.by, step.keys_read, step.suffix, (step.options or {}) | dictsort(true), step.version,
        ]) %}
        {% if step.version is none %}
            {% set sql = trainset._render_step_parts(step) %}
            {#- SQL that loops over fitted values, as one_hot's does, is empty without them. -#}
            {% for bound_step in trainset._bind_stored_step(step, loop.index, fitted, fitted.columns.get(loop.index, {}) | list) %}
                {% do sql.append(trainset._render_bound_expressions(bound_step)) %}
            {% endfor %}
            {% do descriptions.append([step.reads, step.returns, trainset._serialize_option(sql, is_sql=true)]) %}
        {% endif %}
    {% endfor %}
    {{ return(local_md5(trainset._serialize_option(descriptions))) }}
{% endmacro %}


{#- Text that differs for different values, and does not depend on how the Jinja engine prints a container or a float. -#}
{% macro _serialize_option(value, is_sql=false) %}
    {% if value is none or value is undefined %}
        {{ return('null') }}
    {% elif value is boolean or value is number %}
        {{ return(trainset._format_float(value) if value is float else value | string | lower) }}
    {% elif value is not string and value.render is defined and value.identifier is defined %}
        {{ return(trainset._serialize_option([value.database, value.schema, value.identifier])) }}
    {% elif value is string or value is not iterable %}
        {% set text = trainset._collapse_whitespace(value | string) | trim if is_sql else value | string %}
        {{ return(text | length ~ ':' ~ text) }}
    {% endif %}
    {% set items = [] %}
    {% for item in value %}
        {% do items.append(trainset._serialize_option(item, is_sql)
            ~ ('=' ~ trainset._serialize_option(value[item], is_sql) if value is mapping else '')) %}
    {% endfor %}
    {{ return('[' ~ items | join(',') ~ ']') }}
{% endmacro %}


{#- Indenting a macro differently must not invalidate a frozen state. -#}
{% macro _collapse_whitespace(sql) %}
    {{ return(modules.re.sub('(\\s|\\\\n)+', ' ', sql)) }}
{% endmacro %}


{#- The SQL of a step's statistics, lookups and expressions for a placeholder column, with no fitted values. -#}
{% macro _render_step_parts(step) %}
    {% set bound_step = trainset._bind_placeholder_step(step, {'x': 'float'}, {}, trainset._get_state_version()) %}
    {% set statistics = step.statistics(bound_step.column, *bound_step.options) if step.statistics else {} %}
    {% set parts = [statistics] %}
    {% for lookup in step.lookups %}
        {% do parts.append(lookup.query('k', dict(bound_step.context, rows='r'))) %}
    {% endfor %}
    {{ return(parts + trainset._render_bound_expressions(bound_step, statistics | list)) }}
{% endmacro %}


{#- The bound step's `prepare`, `expression` and `keep`, with each statistic's name in place of its value. -#}
{% macro _render_bound_expressions(bound_step, statistic_names=[]) %}
    {% set step, expressions = bound_step.step, [] %}
    {% set names = statistic_names + bound_step.context.learnt | list %}
    {% for lookup in step.lookups %}
        {% do names.extend(trainset._get_lookup_columns(lookup, bound_step.context) | list) %}
    {% endfor %}
    {% for render in step.prepare + [step.expression, step.keep] if render %}
        {% do expressions.append(render(bound_step.column, dict(zip(names, names)), *bound_step.options)) %}
    {% endfor %}
    {{ return(expressions) }}
{% endmacro %}


{#- The bound steps of the step at index `number` on the columns `names`, from the state alone: they have its columns and values, and read no data. -#}
{% macro _bind_stored_step(step, number, fitted, names) %}
    {% set types, bound_steps = fitted.columns.get(number, {}), [] %}
    {% for group in ([types] if step.together and types else names | batch(1)) %}
        {% set group_types = types if step.together else {group[0]: types[group[0]]} %}
        {% set learnt = fitted.learnt.get((number, none if step.together else group[0]), {}) %}
        {% do bound_steps.append(trainset._bind_placeholder_step(step, group_types, learnt, fitted.header.format_version)) %}
    {% endfor %}
    {{ return(bound_steps) }}
{% endmacro %}


{% macro _bind_placeholder_step(step, types, learnt, state_format) %}
    {% set plan = {
        'target': 'y', 'label': 'y', 'weight': 'w', 'fold': 'f', 'state_format': state_format,
        'base': trainset._get_dialect(), 'dialect': trainset._get_dialect('recipes'),
    } %}
    {{ return(trainset._build_bound_step(plan, step, trainset._build_stored_columns(types), types | list, dict(learnt | dictsort(true)))) }}
{% endmacro %}
