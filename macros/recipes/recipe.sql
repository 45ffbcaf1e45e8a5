{% macro recipe(steps, target=none, split='split', fold='fold', weight=none, id=none) %}
    {% do trainset._check_required('recipe', {'steps': steps}) %}
    {% set steps = trainset._as_list(steps) %}
    {% for step in steps %}
        {% if step is not mapping or 'expression' not in step %}
            {% do trainset._raise_error(
                'recipe',
                'item ' ~ loop.index ~ " of steps is not a step. Write a call such as trainset.standardize('age'); "
                ~ 'a macro of your own must end with return(trainset.step(...)).'
            ) %}
        {% elif step.uses_target and not target %}
            {% do trainset._raise_error('recipe', step.name ~ " learns from the label. Name it: recipe(target='...').") %}
        {% endif %}
    {% endfor %}
    {% for name, value in {'target': target, 'split': split, 'fold': fold, 'weight': weight}.items() %}
        {% if value is not none and value is not string %}
            {% do trainset._raise_error('recipe', name ~ ' is ' ~ trainset._format_value(value) ~ '. Write the name of one column.') %}
        {% endif %}
    {% endfor %}
    {{ return({
        'steps': steps, 'target': target, 'split': split, 'fold': fold, 'weight': weight, 'id': trainset._as_list(id),
    }) }}
{% endmacro %}


{% macro _check_recipe(caller_name, recipe) %}
    {% if recipe is not mapping or 'steps' not in recipe %}
        {% do trainset._raise_error(
            caller_name,
            'the first argument is not a recipe. Pass trainset.recipe(...), or call a macro that ends with '
            ~ 'return(trainset.recipe(...)).'
        ) %}
    {% endif %}
{% endmacro %}
