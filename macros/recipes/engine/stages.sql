{#- `plan` with one more stage, of fitted bound steps. Its `columns` are that stage's outputs. render.sql assembles the SQL into CTEs. -#}
{% macro _add_stage(plan, stage_steps) %}
    {% set entries, prefixes, bound_steps, stage = {}, {}, [], namespace(columns=dict(plan.columns)) %}
    {% for entry in stage_steps | map(attribute='lookups') | sum(start=[]) | map(attribute='entries') | sum(start=[]) %}
        {% do entries.setdefault(entry.bound_step.id, []).append(entry) %}
    {% endfor %}
    {% for bound_step in stage_steps %}
        {% set step, rendered = bound_step.step, trainset._render_bound_step(plan, bound_step, entries.get(bound_step.id, []), prefixes) %}
        {% do bound_steps.append(dict(bound_step, **rendered)) %}
        {% for output in (trainset._plan_outputs(plan, bound_step, rendered.result) if step.expression else []) %}
            {% set key = output.name | lower %}
            {% if stage.columns.get(key) and not output.replaces %}
                {% do trainset._raise_error(step.name, "the new column '" ~ output.name ~ "' is a column already. Rename that, or pass another suffix or name.") %}
            {% elif output.column and key in stage.columns and not stage.columns[key] %}
                {% set stage.columns = trainset._remove_dropped_columns(stage.columns) %}
            {% endif %}
            {% do stage.columns.update({key: output.column}) %}
        {% endfor %}
    {% endfor %}
    {% set columns = trainset._remove_dropped_columns(stage.columns) %}
    {% if not columns %}
        {% do trainset._raise_error(plan.caller, 'the steps drop every column. Keep at least one.') %}
    {% endif %}
    {{ return(dict(
        plan, columns=columns, stage=plan.stage + 1, bound_steps=plan.bound_steps + bound_steps,
        filters=plan.filters + bound_steps | selectattr('condition') | list
    )) }}
{% endmacro %}


{#- A dropped column is first set to none, because `dict.pop` reorders a dict in dbt v2. -#}
{% macro _remove_dropped_columns(columns) %}
    {{ return(dict(columns.items() | selectattr(1) | list)) }}
{% endmacro %}


{#- Calls the step's macros with its fitted values and the lookup `entries`. Returns

        constants   the SQL of each fitted value
        prepared    for each `prepare` macro, the helper columns that it `added`, {alias: SQL}, and the earlier ones that
                    are `retained`. A name that is bound again, or to none, releases its helper column
        helpers     the helper columns that are bound at the end
        result      what `expression` returned
        condition   the SQL of `keep`, or none

    A prepared value of the form {'constant': value} joins `stats` as it is, with no helper column. `prefixes` caches
    the start of each name's helper columns. -#}
{% macro _render_bound_step(plan, bound_step, entries, prefixes) %}
    {% set step, learnt = bound_step.step, bound_step.context.learnt %}
    {% set stats, aliases, prepared = {}, {}, [] %}
    {% set column, options = bound_step.column, bound_step.options %}
    {% for name, value in learnt.items() %}
        {% set label = ' /* ' ~ modules.re.sub('\\W', '_', name) ~ ' */' if value is number else '' %}
        {% do stats.update({name: trainset._render_fitted_value(plan, value) ~ label}) %}
    {% endfor %}
    {% set constants = dict(stats) %}
    {#- A row's own group or category comes first, and the value of that name for all rows is the fallback. -#}
    {% for entry in entries %}
        {% set name = entry.statistic %}
        {% do aliases.setdefault(name, []).append(entry.alias) %}
        {% do stats.update({name: entry.alias if learnt.get(name) is none else 'coalesce(' ~ entry.alias ~ ', ' ~ stats[name] ~ ')'}) %}
    {% endfor %}
    {% for prepare in step.prepare %}
        {% set added, suffix = {}, bound_step['id'] ~ '_prepared' ~ loop.index %}
        {% for name, sql in prepare(column, stats, *options).items() %}
            {% if sql is none or sql is mapping %}
                {% do stats.update({name: sql['constant'] if sql else none}) %}
                {% do aliases.update({name: []}) if name in aliases %}
            {% else %}
                {% do prefixes.update({name: trainset._format_helper_name(name, '')}) if name not in prefixes %}
                {% set alias, sql = prefixes[name] ~ suffix, sql | string | trim %}
                {% do stats.update({name: alias}) %}
                {% do aliases.update({name: [alias]}) %}
                {% do added.update({alias: trainset._normalize_step_sql(sql) if '--' in sql or '\n' in sql else sql}) %}
            {% endif %}
        {% endfor %}
        {% do prepared.append({'added': added, 'retained': aliases.values() | sum(start=[]) | reject('in', added) | list}) %}
    {% endfor %}
    {% set keep = step.keep(column, stats, *options) if step.keep and not plan.scoring else none %}
    {{ return({
        'constants': constants, 'prepared': prepared, 'helpers': aliases.values() | sum(start=[]) | list,
        'result': step.expression(column, stats, *options) if step.expression else none,
        'condition': none if keep is none else 'coalesce(' ~ trainset._normalize_step_sql(keep) ~ ', true)',
    }) }}
{% endmacro %}


{#- `result` is SQL for the step's one output, or a dict of outputs. Returns the `name` of each, whether it `replaces` one of the
    step's columns, and its `column`, which is none if it is dropped. -#}
{% macro _plan_outputs(plan, bound_step, result) %}
    {% set step, first, outputs = bound_step.step, bound_step.inputs[0], [] %}
    {% set own = bound_step.columns | map(attribute='name') | map('lower') | list %}
    {% set sources = bound_step.inputs | map(attribute='sources') | sum(start=[]) | unique | list %}
    {% set outcomes = trainset._list_outcome_inputs(plan, bound_step) if plan.declarations else [] %}
    {% set encoded_sources = trainset._list_encoded_sources(bound_step) %}
    {% for name, output in (result if result is mapping else {bound_step.context.output: result}).items() %}
        {% set name = name if name | lower in own else trainset._shorten_name(name) %}
        {% set kind = output.kind if output is mapping else step.returns %}
        {% do trainset._check_output_role(plan, bound_step, name, outcomes[0]) if outcomes and output is not none %}
        {% do outputs.append({'name': name, 'replaces': name | lower in own and not step.suffix, 'column': none if output is none else {
            'name': name, 'sql': first.sql if name == first.name else trainset._quote_identifier(name), 'sources': sources,
            'kind': first.kind if kind in [none, 'same'] else kind, 'type': first.type if kind == 'same' else none,
            'guessed': kind is none or (kind == 'same' and first.guessed), 'stage': plan.stage, 'bound_step': bound_step.id,
            'expression': trainset._normalize_step_sql(output.sql if output is mapping else output), 'encoded_sources': encoded_sources,
        }}) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
