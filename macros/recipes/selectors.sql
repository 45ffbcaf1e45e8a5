{% macro numeric_columns(matching=none, exclude=none) %}
    {{ return(trainset._build_selector('numeric_columns', ['integer', 'float'], matching, exclude)) }}
{% endmacro %}


{% macro text_columns(matching=none, exclude=none) %}
    {{ return(trainset._build_selector('text_columns', ['text'], matching, exclude)) }}
{% endmacro %}


{% macro all_columns(matching=none, exclude=none) %}
    {{ return(trainset._build_selector('all_columns', none, matching, exclude)) }}
{% endmacro %}


{% macro _build_selector(caller_name, kinds, matching, exclude) %}
    {% if matching is not none and matching is not string %}
        {% do trainset._raise_error(caller_name, 'matching is ' ~ trainset._format_value(matching)
            ~ ". Write a pattern, such as '*_30d'.") %}
    {% endif %}
    {{ return({'selects': kinds, 'matching': matching, 'exclude': trainset._as_list(exclude)}) }}
{% endmacro %}


{#- The names that a step's selector picks from the columns as they stand before the step. -#}
{% macro _select_columns(plan, step) %}
    {% set selector = step.columns %}
    {% for name in selector.exclude if name | lower not in plan.columns and name | lower not in plan.input %}
        {% do trainset._raise_error(step.name, "exclude names the column '" ~ name
            ~ "', which the input lacks. Correct or remove it.") %}
    {% endfor %}
    {% set no_features = plan.recipe.id + plan.roles + trainset._get_bookkeeping_columns() | list %}
    {% set skipped = trainset._build_dict((step.by + no_features) | map('lower') | list) %}
    {% for key, declaration in plan.declarations.items() if declaration['role'] in ['label', 'other', 'id'] %}
        {% do skipped.update({key: none}) %}
    {% endfor %}
    {{ return(trainset._list_selected_names(selector, plan.columns.items() | rejectattr(0, 'in', skipped) | map(attribute=1) | list)) }}
{% endmacro %}


{#- The names of those `columns` that match the selector. -#}
{% macro _list_selected_names(selector, columns) %}
    {% set excluded, kinds = selector.exclude | map('lower') | list, selector.selects %}
    {% set pattern = '(?is)' ~ modules.re.escape(selector.matching).replace('\\*', '.*') if selector.matching else none %}
    {% set names = [] %}
    {% for column in columns if (not kinds or column['kind'] in kinds) and column['name'] | lower not in excluded
        and (not pattern or modules.re.fullmatch(pattern, column['name'])) %}
        {% do names.append(column['name']) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
