{#- Whether a state can be applied with a recipe. Each `_find_` macro returns the end of a sentence about the state, or none. -#}

{% macro _find_state_error(fitted, recipe, is_dry_run, is_any_engine=false) %}
    {% set header = fitted.header %}
    {% set problem =
        'has format version ' ~ (header.format_version | int if header.format_version else 'none')
            ~ ', and this trainset reads versions 1 and ' ~ trainset._get_state_version() ~ '.'
            if header.format_version not in [1, trainset._get_state_version()]
        else 'was fitted on ' ~ header.engine ~ ', and cannot be applied on ' ~ trainset._get_adapter_type() ~ '.'
            if header.engine != trainset._get_adapter_type() and not is_any_engine
        else 'was fitted on no rows, by a run with --empty.'
            if not header.training_rows and not is_dry_run
        else trainset._find_recipe_mismatch(fitted, recipe) %}
    {{ return(trainset._format_state_error(fitted.name, problem) if problem else none) }}
{% endmacro %}


{% macro _format_state_error(state_name, problem) %}
    {{ return('the state ' ~ state_name ~ ' ' ~ problem ~ ' Run the model of trainset.fit again, with --full-refresh if it is frozen.') }}
{% endmacro %}


{% macro _find_recipe_mismatch(fitted, recipe) %}
    {% set prefix = 'was fitted with another recipe, or before this recipe was changed' %}
    {% if fitted.steps and fitted.steps | list | max > recipe.steps | length %}
        {{ return(prefix ~ ': it has ' ~ fitted.steps | list | max ~ ' steps, and the recipe has ' ~ recipe.steps | length ~ '.') }}
    {% endif %}
    {% for step in recipe.steps %}
        {% set mismatch = trainset._find_column_mismatch(fitted, step, loop.index)
            or trainset._find_statistic_mismatch(fitted, step, loop.index) %}
        {% if mismatch %}
            {{ return(prefix ~ ': step ' ~ loop.index ~ ' (' ~ step.name ~ ') ' ~ mismatch) }}
        {% endif %}
    {% endfor %}
    {% set is_same = trainset._matches_format_1_hash(recipe, fitted) if fitted.header.format_version == 1
        else fitted.header.recipe_hash == trainset._compute_recipe_hash(recipe, fitted) %}
    {{ return(none if is_same else prefix ~ '.') }}
{% endmacro %}


{#- A selector that selected no column left no row in the state. -#}
{% macro _find_column_mismatch(fitted, step, number) %}
    {% set types = fitted.columns.get(number, {}) %}
    {% if fitted.steps.get(number, step.name) != step.name %}
        {{ return('is ' ~ fitted.steps[number] ~ ' in the state.') }}
    {% elif step.columns is not mapping %}
        {{ return(none if step.columns | map('lower') | list == types | map('lower') | list
            else 'reads ' ~ step.columns | join(', ') ~ ', and the state has ' ~ (types | join(', ') or 'no column') ~ '.') }}
    {% endif %}
    {% set selected = trainset._build_dict(trainset._list_selected_names(step.columns, trainset._build_stored_columns(types))) %}
    {% for name in types if name not in selected %}
        {{ return("does not select the column '" ~ name ~ "', which the state has.") }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#- A step with a version and no lookups needs the same statistics for all columns that are stored alike, so one of each is checked. -#}
{% macro _list_representative_columns(fitted, step, number) %}
    {% set is_uniform, representatives = step.version and not (step.by or step.lookups or step.together), {} %}
    {% for name, type in fitted.columns.get(number, {}).items() %}
        {% do representatives.setdefault(([type] + fitted.learnt.get((number, name), {}) | list) | join('|') if is_uniform else name, name) %}
    {% endfor %}
    {{ return(representatives.values() | list) }}
{% endmacro %}


{#- Statistics are compared as (name, keyed_by). A step need not read all that it stores. A lookup may have no
    rows, and so may the groups of a column that had no value. -#}
{% macro _find_statistic_mismatch(fitted, step, number) %}
    {% for bound_step in trainset._bind_stored_step(step, number, fitted, trainset._list_representative_columns(fitted, step, number)) if fitted.header.training_rows %}
        {% set required, allowed, learnt = [], [], bound_step.context.learnt %}
        {% for name in (step.statistics(bound_step.column, *bound_step.options) if step.statistics else []) %}
            {% do required.append((name, none)) %}
            {% do (allowed if learnt.get(name) == [] else required).append((name, step.by | join('|') | lower)) if step.by %}
        {% endfor %}
        {% for lookup in step.lookups %}
            {% set keyed_by = (lookup.key or bound_step.columns | map(attribute='name')) | join('|') | lower %}
            {% for name in trainset._get_lookup_columns(lookup, bound_step.context) %}
                {% do (required if name in step.required_statistics and learnt.get(name, '') is not none else allowed).append((name, keyed_by)) %}
            {% endfor %}
        {% endfor %}
        {% for name in step.required_statistics if name not in required | map(attribute=0) | list %}
            {% do required.append((name, none)) %}
        {% endfor %}

        {% set stored = fitted.lookups.get((number, bound_step.name), []) + [] %}
        {% for name in learnt %}
            {% do stored.append((name, none)) %}
            {% do allowed.append((name, none)) if step.learn or step.statistics %}
        {% endfor %}
        {% set missing, unused = required | reject('in', stored) | list, stored | reject('in', required + allowed) | list %}
        {% for name, keyed_by in missing + unused %}
            {{ return(
                ('needs' if missing else 'does not use') ~ " the statistic '" ~ name ~ "'" ~ (' of ' ~ bound_step.name if bound_step.name else '')
                ~ (' by ' ~ keyed_by if keyed_by else '') ~ ', which the state ' ~ ('lacks.' if missing else 'has.')
            ) }}
        {% endfor %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#- A category is stored as text, and engines format floats and times differently. A step that stores no categories
    cannot show that it met none of those. -#}
{% macro _check_portable_steps(plan) %}
    {% set engine = plan.fitted.header.engine %}
    {% for bound_step in plan.bound_steps %}
        {% set step = bound_step.step %}
        {% set is_category = step.reads == 'category' or step.lookups | rejectattr('key') | list %}
        {% for column in (bound_step.columns if is_category else []) + bound_step.key_columns.values() | list
            if trainset._get_foreign_format_pattern(engine, column.kind) %}
            {% set stored = trainset._fetch_stored_categories(plan.fitted, bound_step.number, column, trainset._get_foreign_format_pattern(engine, column.kind)) %}
            {% if not stored.exist or stored.match is not none %}
                {% do trainset._raise_error('load_transform', 'step ' ~ bound_step.number ~ ' (' ~ step.name ~ ') reads the ' ~ column.kind
                    ~ " column '" ~ column.name ~ "' as a category, and DuckDB formats such values differently from " ~ engine
                    ~ ', which fitted the state. Cast the column to text or an integer, and fit again.') %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
