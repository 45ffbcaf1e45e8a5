{#- `trainset.load_transform` for a model that calls `apply`. -#}

{#- Runs on the warehouse. The state may come from any engine: `_check_portable_steps` rejects what would differ. -#}
{% macro companion_read_apply_call(recipe, data, state, scoring=false) %}
    {% do trainset._check_recipe('apply', recipe) %}
    {% set columns = trainset._fetch_required_columns('load_transform', 'data', data) %}
    {% set state_columns = trainset._fetch_required_columns('load_transform', 'state', state) %}
    {% if not columns or not state_columns %}
        {% set name = (state if columns else data).identifier %}
        {% do trainset._raise_error('load_transform', name ~ ' is not built yet. Run: dbt build --select +' ~ name) %}
    {% endif %}
    {% set fitted = trainset._read_state(state, state_columns) %}
    {% set problem = trainset._find_state_error(fitted, recipe, false, is_any_engine=true) %}
    {% do trainset._raise_error('load_transform', problem) if problem %}

    {#- A record has no label, split, fold or weight, unless a step reads that column. -#}
    {% set excluded = trainset._list_role_names(recipe) + trainset._get_bookkeeping_columns() | list %}
    {% for name, declaration in trainset._fetch_column_declarations(data).items() if declaration.get('role') == 'label' %}
        {% do excluded.append(name) %}
    {% endfor %}
    {% set read, input_columns = [], [] %}
    {% for step in recipe.steps %}
        {% do read.extend((fitted.columns.get(loop.index, {}) | list + step.keys_read) | map('lower') | list) if step.expression and not step.optional %}
    {% endfor %}
    {% for column in columns if column.name | lower in read or column.name | lower not in excluded %}
        {% do input_columns.append(column) %}
    {% endfor %}
    {{ return({'recipe': recipe, 'data': data, 'fitted': fitted, 'columns': input_columns}) }}
{% endmacro %}


{#- Runs on the warehouse: its own result for `row_count` rows of the data. `copies` is {column: alias}, for the inputs
    that are selected beside the result. -#}
{% macro companion_render_transform_sample(call, copies, row_count) %}
    {% set columns, selected = call.columns + [], [] %}
    {% for column in call.columns %}
        {% do selected.append(trainset._quote_identifier(column.name)) %}
    {% endfor %}
    {% for name, alias in copies.items() %}
        {% do selected.append(trainset._quote_identifier(name) ~ ' as ' ~ alias) %}
        {% do columns.append(trainset._build_column(alias, 'copy')) %}
    {% endfor %}
    {% set rows = '(select ' ~ selected | join(', ') ~ ' from ' ~ call.data ~ ' limit ' ~ row_count ~ ') as sample_rows' %}
    {% set plan = trainset._plan_apply(call.recipe, rows, columns, call.fitted, true) %}
    {% set stages = trainset._render_stages(plan, plan.columns.values() | list) %}
    {% call trainset._render_query(stages.ctes) %}select * from {{ stages.rows }}{% endcall %}
{% endmacro %}


{#- Runs in memory, on a copy of the state that is named `state`. `input_types` is {column: DuckDB type} of `input_rows`. Returns

        sql        the transform
        lookups    {function name: SQL for its `_key` and its values}
        required   the inputs that a step reads
        numeric    those that are only read as doubles, so that an integer column may be given a fraction -#}
{% macro companion_plan_recipe_transform(call, input_types) %}
    {% set columns, lookups = [], {} %}
    {% for name, type in input_types.items() %}
        {% do columns.append(trainset._build_column(name, type)) %}
    {% endfor %}
    {% set plan = trainset._plan_apply(call.recipe, 'input_rows', columns, dict(call.fitted, relation='state'), true) %}
    {% do trainset._check_portable_steps(plan) %}
    {% set outputs = plan.columns.values() | list %}
    {% set stages = trainset._render_stages(plan, outputs) %}

    {% set required, typed = [], outputs | rejectattr('stage') | list %}
    {% for bound_step in plan.bound_steps if not bound_step.step.optional %}
        {% set step = bound_step.step %}
        {% do required.extend(bound_step.inputs | rejectattr('stage') | list) %}
        {% set is_numeric = step.reads == 'number' or step.name == 'flag_missing' %}
        {% do typed.extend(bound_step.inputs[(bound_step.columns | length if is_numeric else 0):] | rejectattr('stage') | list) %}
        {% for lookup in bound_step.lookups %}
            {% do lookups.update({lookup.name: 'with ' ~ lookup.cte ~ ' select * exclude (_fold) from ' ~ lookup.name}) %}
        {% endfor %}
    {% endfor %}
    {% set required = required | map(attribute='name') | list %}
    {{ return({
        'sql': 'with ' ~ stages.ctes | join(',\n\n') ~ '\n\nselect * from ' ~ stages.rows, 'lookups': lookups,
        'required': required, 'numeric': required | reject('in', typed | map(attribute='name') | list) | list,
    }) }}
{% endmacro %}
