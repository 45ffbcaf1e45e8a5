{#- `fit` and `apply` group a recipe's steps into stages. No step of a stage reads the output of another, so a stage is
    fitted in one scan and applied in one select. A bound step is one step on one column, or on all if `together`.

    No macro changes a `plan` or a bound step, but for a cache: each returns a new one. Besides the call's arguments, the dialect and the
    SQL of roles.sql, a plan has:

        fitted         the state that `apply` read; none in `fit`
        declarations   the column roles that upstream models declare; empty in `apply`
        input          lower-case name -> {name, sql, kind, type, sources, stage}, for the columns of the data
        columns        the same after the stages so far. `sources` are the input columns that one derives from. A step's
                       output has no `type`, and has its `bound_step` id and `expression`; its `kind` is `guessed` if
                       the step declares none
        stage          the number of the next stage, from 1
        bound_steps    those of the stages so far, indexed by id; `filters` are those that drop rows -#}

{#- The plan with no stages. -#}
{% macro _plan_recipe_input(caller_name, recipe, data, data_columns, fitted=none, scoring=false) %}
    {% set columns = {} %}
    {% for column in data_columns %}
        {% set key = column.name | lower %}
        {% if key in columns %}
            {% do trainset._raise_error(caller_name, "data has two columns named '" ~ column.name ~ "' but for letter case. Rename one.") %}
        {% endif %}
        {% do columns.update({key: dict(column, sql=trainset._quote_identifier(column.name), sources=[key], stage=0)}) %}
    {% endfor %}
    {% set plan = {
        'caller': caller_name, 'recipe': recipe, 'data': data, 'fitted': fitted, 'scoring': scoring,
        'input': columns, 'columns': columns, 'stage': 1, 'bound_steps': [], 'filters': [],
        'state_format': fitted.header.format_version if fitted else trainset._get_state_version(),
        'declarations': {} if fitted else trainset._fetch_column_declarations(data),
        'base': trainset._get_dialect(), 'dialect': trainset._get_dialect('recipes'),
    } %}
    {{ return(trainset._scale_weight(dict(plan, **trainset._plan_recipe_roles(plan)), fitted.header.get('weight_unit', 1) if fitted else 1)) }}
{% endmacro %}


{#- `input_plan` with every stage. Without a state, each stage is fitted on the output of those before it. -#}
{% macro _plan_stages(input_plan) %}
    {% set current = namespace(plan=input_plan, pending_steps=[]) %}
    {% for step in input_plan.recipe.steps %}
        {#- A step that only drops training rows has nothing to do with rows to score. -#}
        {% do current.pending_steps.append({'number': loop.index, 'step': step}) if step.expression or not input_plan.scoring %}
    {% endfor %}
    {% for _ in input_plan.recipe.steps %}
        {% if not current.pending_steps %}
            {% break %}
        {% endif %}
        {% set plan = current.plan %}
        {% set stage = trainset._plan_next_stage(plan, current.pending_steps) %}
        {% set bound_steps = stage.bound_steps if plan.fitted else trainset._fit_stage(plan, stage.bound_steps) %}
        {% set next_plan = trainset._add_stage(plan, trainset._plan_stage_lookups(plan, bound_steps)) %}
        {% set has_new_filter = next_plan.filters | length > plan.filters | length %}
        {% set current.plan = trainset._count_kept_rows(next_plan) if has_new_filter and not plan.fitted else next_plan %}
        {% set current.pending_steps = stage.pending_steps %}
    {% endfor %}
    {{ return(current.plan) }}
{% endmacro %}


{#- The `bound_steps` of each of `pending_steps` that depends on no earlier one, and the `pending_steps` that remain.
    A step changes no column but its own and new ones, so names determine the dependencies. -#}
{% macro _plan_next_stage(plan, pending_steps) %}
    {% set bound_steps, deferred, changing, still_read = [], [], {}, {} %}
    {% set scan = namespace(started=false, closed=false) %}
    {% for item in pending_steps %}
        {% set step = item.step %}
        {% set has_selector = step.columns is mapping %}
        {% if scan.closed or (has_selector and scan.started) or (step.keep and deferred) %}
            {% set scan.closed = true %}
            {% do deferred.append(item) %}
        {% else %}
            {% set names = trainset._resolve_step_columns(plan, item) if has_selector else step.columns %}
            {% set own = names | map('lower') | list %}
            {% set read = own + step.keys_read | map('lower') | list %}
            {% if scan.started and (
                read | select('in', changing) | list or read | reject('in', plan.columns) | list
                or (not step.suffix and own | select('in', still_read) | list)
            ) %}
                {% do deferred.append(item) %}
                {% do still_read.update(trainset._build_dict(read)) %}
            {% else %}
                {% do bound_steps.extend(trainset._bind_step(plan, item, names, plan.bound_steps | length + bound_steps | length)) %}
            {% endif %}
            {% do changing.update({} if step.suffix else trainset._build_dict(own)) %}
            {% set scan.started = true %}
            {% set scan.closed = step.keep is not none %}
        {% endif %}
    {% endfor %}
    {{ return({'bound_steps': bound_steps, 'pending_steps': deferred}) }}
{% endmacro %}


{#- A selector is resolved once, by `fit`: scoring data may have other columns. -#}
{% macro _resolve_step_columns(plan, item) %}
    {% do trainset._check_format_1_selector(plan, item) if plan.state_format == 1 %}
    {{ return(plan.fitted.columns.get(item.number, {}) | list if plan.fitted else trainset._select_columns(plan, item.step)) }}
{% endmacro %}
