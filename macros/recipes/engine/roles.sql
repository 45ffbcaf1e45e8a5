{#- SQL for the columns that say what a row is for. Scoring needs none of them. -#}
{% macro _plan_recipe_roles(plan) %}
    {% set recipe = plan.recipe %}
    {% set weight_name = recipe.weight or 'sample_weight' %}
    {% set found = {
        'roles': trainset._list_role_names(recipe), 'role_columns': [],
        'is_training': '1 = 1', 'is_real': '1 = 1', 'target': none, 'label': none, 'raw_weight': none, 'fold': none,
    } %}
    {% for name in found.roles if name in plan.input %}
        {% do found.role_columns.append(plan.input[name]) %}
    {% endfor %}
    {% if plan.scoring %}
        {{ return(found) }}
    {% endif %}
    {% set out_of_fold = recipe.steps | map(attribute='lookups') | sum(start=[]) | selectattr('out_of_fold') | list %}
    {% set is_fit = plan.caller == 'fit' %}
    {% set scoring_hint = '' if is_fit else ' For new rows, pass scoring=true.' %}

    {% if recipe.split and (is_fit or out_of_fold or recipe.steps | selectattr('keep') | list) %}
        {% set split = trainset._get_role_column(plan, recipe.split, 'Add it with trainset.split, or say that all rows are '
            ~ 'training rows with recipe(..., split=none).' ~ scoring_hint) %}
        {% do found.update({'is_training': plan.base.text.format(split.sql) ~ " = 'train'"}) %}
    {% endif %}
    {% if out_of_fold %}
        {% set fold = trainset._get_role_column(plan, recipe.fold or 'fold', 'Training rows need folds, or their own labels '
            ~ 'would be encoded into them. Add it with trainset.split.' ~ scoring_hint) %}
        {% do found.update({'fold': plan.base.integer.format(fold.sql)}) %}
    {% endif %}
    {% if out_of_fold or (is_fit and recipe.steps | selectattr('uses_target') | list) %}
        {% set label = trainset._get_role_column(plan, recipe.target, 'The recipe names it as its target.' ~ scoring_hint) %}
        {% set weight = plan.columns.get(weight_name | lower) %}
        {% if recipe.weight %}
            {% do trainset._get_role_column(plan, recipe.weight, 'The recipe names it as its weight.' ~ scoring_hint) %}
        {% endif %}
        {% if 'is_synthetic' in plan.columns %}
            {% do found.update({'is_real': 'coalesce(' ~ plan.base.integer.format(plan.columns.is_synthetic.sql)
                ~ ', 0) = 0'}) %}
        {% endif %}
        {% set target = trainset._render_as_number(label) if label.kind in ['integer', 'float', 'boolean'] else none %}
        {% set is_labelled = (target or label.sql) ~ ' is not null'
            ~ (' and ' ~ found.is_real if 'is_synthetic' in plan.columns else '') %}
        {% do found.update({
            'target': target, 'label': trainset._render_as_category(label), 'label_column': label,
            'is_labelled': is_labelled, 'weight_column': weight,
            'raw_weight': '(case when ' ~ is_labelled ~ ' then ' ~ plan.base.double.format(weight.sql if weight else 1)
            ~ ' else 0 end)',
        }) %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{% macro _list_role_names(recipe) %}
    {{ return([recipe.target, recipe.split, recipe.fold, recipe.weight or 'sample_weight', 'is_synthetic'] | select | map('lower') | list) }}
{% endmacro %}


{% macro _get_role_column(plan, name, fix) %}
    {% if name | lower not in plan.columns %}
        {% do trainset._raise_error(plan.caller, "data has no column '" ~ name ~ "'. " ~ fix) %}
    {% endif %}
    {{ return(plan.columns[name | lower]) }}
{% endmacro %}
