{#- Binds a step to the columns `names`, checks their types, and returns the bound steps, with ids from `first_id`. The `columns` and `key_columns`
    of each are its `inputs`, converted to the types that they were fitted with. -#}
{% macro _bind_step(plan, item, names, first_id) %}
    {% set step = item.step %}
    {% set fitted_types = plan.fitted.columns.get(item.number, {}) if plan.fitted else {} %}
    {% set stored_names = dict(zip(fitted_types | map('lower'), fitted_types)) %}
    {% set step_inputs = trainset._get_step_inputs(plan, step, names) %}
    {% set columns, key_columns, key_inputs = trainset._convert_inputs(plan, item, step_inputs, fitted_types), {}, [] %}
    {% if step.uses_target and step.uses_target != 'classes' and plan.label and not plan.target %}
        {% do trainset._raise_error(step.name, "the target '" ~ plan.recipe.target ~ "' is of type " ~ plan.label_column.type
            ~ '. Make it a number or a boolean' ~ (', or pass multiclass=true.' if step.name == 'target_encode'
            else '.')) %}
    {% endif %}
    {% set key_types, bound_steps = plan.fitted.key_types.get(item.number, {}) if plan.fitted else {}, [] %}
    {% set key_types = dict(zip(key_types | map('lower'), key_types.values())) %}
    {% for name in step.keys_read | unique if not (step.optional and plan.fitted) %}
        {% do key_inputs.append(trainset._get_step_column(plan, step, name)) %}
        {% do key_columns.update({name | lower: trainset._convert_input(plan, item, key_inputs[-1], key_types.get(name | lower), 'category')}) %}
    {% endfor %}
    {% set render_value = none if step.plans_scans else {'number': trainset._render_as_number, 'category': trainset._render_as_category}.get(step.reads) %}
    {% for group in ([columns] if step.together and columns else columns | batch(1)) %}
        {% set id, conversions = first_id + loop.index0, {} %}
        {% set inputs = step_inputs if step.together else [step_inputs[loop.index0]] %}
        {% set values = [] if render_value else group | map(attribute='sql') | list %}
        {% for column in (group if render_value else []) %}
            {% set value = render_value(column, plan.base) %}
            {#- A float takes a `case` to read, so that is done once for each row. -#}
            {% set alias = trainset._format_helper_name(column.name, id) if column.kind == 'float' else none %}
            {% do values.append(alias or value) %}
            {% do conversions.update({alias: value}) if alias %}
        {% endfor %}
        {% set stored_name = none if step.together else stored_names.get(group[0].name | lower) %}
        {% set learnt = plan.fitted.learnt.get((item.number, stored_name), {}) if plan.fitted else {} %}
        {% do bound_steps.append(dict(
            trainset._build_bound_step(plan, step, group, values, learnt), id=id, number=item.number, stage=plan.stage,
            stored_name=stored_name, inputs=inputs + key_inputs, key_columns=key_columns, conversions=conversions, lookups=[]
        )) %}
        {% do trainset._check_group_keys(bound_steps[-1]) if step.by and not plan.fitted %}
    {% endfor %}
    {{ return(bound_steps) }}
{% endmacro %}


{#- A name for a value that lives only inside a stage. `suffix` starts with the id of its bound step. -#}
{% macro _format_helper_name(name, suffix) %}
    {% set prefix = modules.re.sub('[^a-z0-9_]', '', name | lower)[:32] %}
    {{ return('_' ~ prefix ~ ('' if prefix == name else '_' ~ local_md5(name)[:6]) ~ '_' ~ suffix) }}
{% endmacro %}


{% macro _get_step_column(plan, step, name) %}
    {% if name | lower not in plan.columns %}
        {% do trainset._raise_error(step.name, "the column '" ~ name ~ "' " ~ (
            'was dropped by an earlier step. Change the order of the steps.' if name | lower in plan.input
            else 'is not in the data. ' ~ trainset._format_column_choices(plan.columns.values() | list)
        )) %}
    {% endif %}
    {{ return(plan.columns[name | lower]) }}
{% endmacro %}


{#- The columns `names`, if the step can read them. In `apply`, an optional step skips those that the data lacks. -#}
{% macro _get_step_inputs(plan, step, names) %}
    {% set kinds = {
        'number': ['integer', 'float', 'boolean'], 'text': ['text'], 'time': ['timestamp', 'date'], 'list': ['list'],
        'category': ['text', 'integer', 'float', 'boolean', 'date', 'timestamp', 'other'],
    }.get(step.reads) %}
    {% set available, is_required, roles = plan.columns, not (step.optional and plan.fitted), plan.roles if step.expression else [] %}
    {% set columns = [] %}
    {% for name, key in zip(names, names | map('lower')) if is_required or key in available %}
        {% set column = available[key] if key in available else trainset._get_step_column(plan, step, name) %}
        {% if kinds and column['kind'] not in kinds and not column.guessed %}
            {% do trainset._raise_error(step.name, "the column '" ~ column.name ~ "' is of type " ~ (column.type or column.kind)
                ~ ', and this step reads a ' ~ step.reads ~ '. Cast it first, or leave it out of the step.') %}
        {% elif key in roles %}
            {% do trainset._raise_error(step.name, "the column '" ~ column.name ~ "' is the recipe's target, split, fold or weight, "
                ~ 'which rows to score do not have. Leave it out of the step.') %}
        {% endif %}
        {% do columns.append(column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- The step's macros are called with `column` and `*options`. `context` is the `step` that they see, with its fitted values as `learnt`.
    Its `dialects` spare built-in steps a dispatch for each column. -#}
{% macro _build_bound_step(plan, step, columns, values, learnt) %}
    {% set context = dict(
        dict({'dialects': {'base': plan.base, 'recipes': plan.dialect}}, **(step.options or {})),
        name=step.name, column=columns[0], columns=columns, by=step.by, learnt=learnt, output=columns[0].name ~ (step.suffix or ''),
        target=plan.target, label=plan.label, weight=plan.weight, fold=plan.fold, state_format=plan.state_format,
        row_columns=trainset._list_row_columns(plan) if step.names_rows and plan.columns else []
    ) %}
    {{ return({
        'step': step, 'name': none if step.together else columns[0].name, 'columns': columns, 'column': values if step.together else values[0],
        'context': context, 'options': [] if step.options is none else [context],
    }) }}
{% endmacro %}
