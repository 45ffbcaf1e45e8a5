{#- What a state of format 1 needs to give the values that it gave when it was fitted. Steps whose expression differs
    between the formats read `step.state_format`. -#}

{#- Format 1 stores no out-of-fold groups for group_by_target. -#}
{% macro _adapt_recipe_to_format_1(recipe) %}
    {% set steps = [] %}
    {% for step in recipe.steps %}
        {% do steps.append(dict(step, lookups=[dict(step.lookups[0], out_of_fold=false)])
            if step.name == 'group_by_target' and step.version else step) %}
    {% endfor %}
    {{ return(dict(recipe, steps=steps)) }}
{% endmacro %}


{#- Format 1 hashes the SQL of all steps together. That can be reproduced only if no step has a version, as the SQL
    of a versioned step is free to change. -#}
{% macro _matches_format_1_hash(recipe, fitted) %}
    {% set settings, parts = [recipe.target, recipe.split, recipe.fold, recipe.weight, recipe.id], [] %}
    {% if recipe.steps | map(attribute='version') | reject('none') | list %}
        {{ return(true) }}
    {% endif %}
    {% for step in recipe.steps %}
        {% do settings.append([step.name, step.columns, step.keys_read, step.suffix, step.options]) %}
        {% do parts.extend(trainset._render_step_parts(step)) %}
    {% endfor %}
    {{ return(fitted.header.recipe_hash == local_md5(settings ~ trainset._collapse_whitespace(parts | string))) }}
{% endmacro %}


{#- Format 1 has no row for a selector that selected nothing, so such a step looks like one that was added later. -#}
{% macro _check_format_1_selector(plan, item) %}
    {% set names = trainset._select_columns(plan, item.step) if item.number not in plan.fitted.steps else [] %}
    {% if names %}
        {% do trainset._raise_error('apply', trainset._format_state_error(plan.fitted.name, 'was fitted with another recipe: step '
            ~ item.number ~ ' (' ~ item.step.name ~ ') selects ' ~ names | join(', ') ~ ', and the state has no such step.')) %}
    {% endif %}
{% endmacro %}


{% macro _render_format_1_bin_width(column, stats, step) %}
    {% set sql = trainset._get_dialect() %}
    {% set nearest = 'floor((' ~ column ~ ' - ' ~ stats.minimum ~ ') / nullif(' ~ stats.width ~ ', 0) + 0.5)' %}
    {% set edge = sql.greatest.format('1, ' ~ sql.least.format((step.bins - 1) ~ ', ' ~ nearest)) %}
    {% set is_below = column ~ ' < ' ~ edge ~ ' * ' ~ stats.width ~ ' + ' ~ stats.minimum %}
    {{ return(sql.integer.format(edge) ~ ' - case when ' ~ is_below ~ ' then 1 else 0 end') }}
{% endmacro %}
