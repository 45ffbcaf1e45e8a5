{#- The CTE of `_add_entity_rows_cte` with those of `values` that are time-invariant, and the times that hide them,
    under their slots. -#}
{% macro _add_row_values_cte(query, synthesis_context, name, values) %}
    {% set fixed = trainset._list_time_invariant_values(values) %}
    {% set rows = trainset._add_entity_rows_cte(query, synthesis_context.tables, name) %}
    {% set expressions, joins = {}, [] %}
    {% for value in fixed if value.op == 'transform' %}
        {% do expressions.update({value.slot: trainset._render_transform(value, 'own')}) %}
    {% endfor %}

    {% for alias, group in fixed | selectattr('op', 'eq', 'parent') | groupby('step.name') %}
        {% set step, alias = group[0].step, 'parent_' ~ loop.index %}
        {% set parent = trainset._add_row_values_cte(
            query, synthesis_context, step.entity, group | map(attribute='of') | list
        ) %}
        {% do joins.append(
            'left join ' ~ parent ~ ' as ' ~ alias ~ ' on ' ~ trainset._render_path_step_condition(step, 'own', alias)
        ) %}
        {% for value in group %}
            {% do expressions.update({value.slot: alias ~ '.' ~ value.of.slot}) %}
        {% endfor %}
    {% endfor %}

    {% for _, group in fixed | selectattr('op', 'eq', 'aggregate') | groupby('collection.name') %}
        {% set step = group[0].collection.path[0] %}
        {% set children = trainset._add_row_values_cte(
            query, synthesis_context, step.entity, trainset._list_inputs(group)
        ) %}
        {% set grouped = trainset._add_group_by_cte(query, step.name ~ '_grouped', children, [step.link.slot], group) %}
        {% do joins.append('left join ' ~ grouped ~ ' on ' ~ trainset._render_path_step_condition(step, 'own', grouped)) %}
        {% for value in group %}
            {% do expressions.update({value.slot: trainset._sql(
                'double', trainset._render_empty_default(value, grouped ~ '.' ~ value.slot)
            )}) %}
        {% endfor %}
    {% endfor %}

    {% if not expressions %}
        {{ return(rows) }}
    {% endif %}
    {{ return(trainset._add_expression_cte(
        query, name ~ '_values', 'Each row with its values that do not depend on as_of.', ['own.*'], expressions,
        rows ~ ' as own', joins
    )) }}
{% endmacro %}


{% macro _list_time_invariant_values(values) %}
    {% set fixed = {} %}
    {% for value in values %}
        {% for item in value.until + ([] if value.time_varying else [value]) %}
            {% do fixed.setdefault(item.name, item) %}
        {% endfor %}
    {% endfor %}
    {{ return(fixed.values() | list) }}
{% endmacro %}


{#- The distinct inputs of `aggregates`. -#}
{% macro _list_inputs(aggregates) %}
    {% set inputs = {} %}
    {% for aggregate in aggregates %}
        {% for input in aggregate.inputs %}
            {% do inputs.setdefault(input.name, input) %}
        {% endfor %}
    {% endfor %}
    {{ return(inputs.values() | list) }}
{% endmacro %}


{% macro _render_transform(value, row, as_of=none) %}
    {% set input = trainset._render_transform(value.of, row) if value.of.op == 'transform' else row ~ '.' ~ value.of.slot %}
    {% set age = '(' ~ trainset._sql('double', as_of ~ ' - ' ~ input) ~ ' / 1000000)' if as_of else none %}
    {% set sql = trainset._fill_template('synthesize', value.sql, {
        '0': trainset._sql('timestamp', input) if value.of.kind == 'time' else input, 'micros': input, 'age': age
    }) %}
    {{ return(trainset._sql({'number': 'double', 'category': 'text'}.get(value.kind, 'integer'), sql)) }}
{% endmacro %}


{#- The rows of a collection, each once for each `_owner`, with `values` as in `_add_row_values_cte`. Rows that are never
    known have a null `_known`, and those with no time are older than any as_of. -#}
{% macro _add_collection_ctes(query, synthesis_context, collection, values) %}
    {% set always = -(2 ** 62) ~ ' /* always known */' %}
    {% set level = namespace(rows=none) %}
    {% for step in collection.path %}
        {% set entity = synthesis_context.tables.entities[step.entity] %}
        {% set rows = trainset._add_row_values_cte(query, synthesis_context, step.entity, values if loop.last else []) %}
        {% set known = 'reached._known' if entity.timed else always %}
        {% set owner = 'nearer._owner' if level.rows else 'reached.' ~ step.link.slot %}
        {% set known = 'greatest(nearer._known, ' ~ known ~ ')' if level.rows else known %}
        {% set kept = (['_key'] if entity.key else []) + entity.fields.values() | map(attribute='slot') | list %}
        {% set kept = (kept + trainset._list_time_invariant_values(values) | map(attribute='slot') | list) | unique | list if loop.last
            else ['_key' if loop.nextitem.down else loop.nextitem.link.slot] %}
        {% if step.down and not loop.first and not loop.previtem.down %}
            {% do trainset._check_join_size(
                query, synthesis_context, collection, (level.rows, '_key'), (rows, step.link.slot),
                "Lower depth, or use methods='dfs'."
            ) %}
        {% endif %}
        {% set path_name = trainset._get_path_name(collection.path[:loop.index]) %}
        {% set name = trainset._get_numbered_cte_name(query, path_name) %}
        {% call trainset._add_cte(query.ctes, name) %}
            -- The rows of {{ path_name }}, each with the key of its owner.
            select
                {{ owner }} as _owner,
                {% for slot in kept %}
                reached.{{ slot }},
                {% endfor %}
                {% if loop.last %}
                {{ 'reached._at' if entity.timed else trainset._sql('bigint', known) }} as _at,
                {% endif %}
                {{ trainset._sql('bigint', known) if step.down else 'min(' ~ known ~ ')' }} as _known
            from {{ rows }} as reached
            {% if level.rows %}
            inner join {{ level.rows }} as nearer on {{ trainset._render_path_step_condition(step, 'nearer', 'reached') }}
            {% endif %}
            {% if entity.timed %}
            where reached._known is not null
            {% endif %}
            {% if not step.down %}
            group by {{ owner }}, reached.{{ kept[0] }}
            {% endif %}
        {% endcall %}
        {% set level.rows = name %}
    {% endfor %}
    {{ return(level.rows) }}
{% endmacro %}


{% macro _render_history_order(collection) %}
    {{ return('_known, _at, ' ~ trainset._render_tie_order(collection.entity)) }}
{% endmacro %}


{% macro _render_empty_default(value, sql) %}
    {{ return(sql if value.empty is none else 'coalesce(' ~ sql ~ ', ' ~ trainset._render_literal(value.empty) ~ ')') }}
{% endmacro %}


{#- Adds a CTE of the columns `kept` and of `expressions`, {name: SQL}, and returns its name. -#}
{% macro _add_expression_cte(query, label, comment, kept, expressions, source, clauses=[]) %}
    {% set name = trainset._get_numbered_cte_name(query, label) %}
    {% call trainset._add_cte(query.ctes, name) %}
        -- {{ comment }}
        select
            {{ kept | join(', ') }}{{ ',' if expressions }}
            {% for slot, sql in expressions.items() %}
            {{ sql }} as {{ slot }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ source }}
        {% for clause in clauses %}
        {{ clause }}
        {% endfor %}
    {% endcall %}
    {{ return(name) }}
{% endmacro %}


{#- Numbered, so that it is unique, and short enough for the window engine to add to. -#}
{% macro _get_numbered_cte_name(query, label) %}
    {% set slug = trainset._build_unique_slug(label) %}
    {{ return('t' ~ query.ctes | length ~ '_' ~ (slug[-32:].lstrip('_') if slug | length > 32 else slug)) }}
{% endmacro %}
