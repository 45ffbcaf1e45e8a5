{#- (names, SQL values) for each choice of `order` of the step's columns; with no `order`, for all of them. -#}
{% macro _list_combinations(values, step) %}
    {% set count = step.columns | length %}
    {% set found = namespace(lists=[[]]) %}
    {% for remaining_count in range((step.order or count) - 1, -1, -1) %}
        {% set longer = [] %}
        {% for list in found.lists %}
            {% for index in range(list[-1] + 1 if list else 0, count - remaining_count) %}
                {% do longer.append(list + [index]) %}
            {% endfor %}
            {% if longer | length > 1000 %}
                {% do trainset._raise_error(step.name, 'order=' ~ step.order ~ ' of ' ~ count
                    ~ ' columns makes more than 1,000 new ones. Name fewer columns.') %}
            {% endif %}
        {% endfor %}
        {% set found.lists = longer %}
    {% endfor %}
    {% set combinations = [] %}
    {% for indexes in found.lists %}
        {% set names, chosen = [], [] %}
        {% for index in indexes %}
            {% do names.append(step.columns[index].name) %}
            {% do chosen.append(values[index]) %}
        {% endfor %}
        {% do combinations.append((names, chosen)) %}
    {% endfor %}
    {{ return(combinations) }}
{% endmacro %}


{#- The step behind cross and product, which keep their columns and add one for each combination. -#}
{% macro _build_combination_step(step_name, columns, order, name, parts) %}
    {% set count = none if columns is mapping else trainset._as_list(columns) | length %}
    {% if count is not none and count < 2 %}
        {% do trainset._raise_error(step_name, 'columns is ' ~ trainset._format_value(columns) ~ '. Write a list of two or more.') %}
    {% elif order is not none %}
        {% do trainset._check_number(step_name, 'order', order, least=2, most=count, whole=true) %}
    {% endif %}
    {% if order and name %}
        {% do trainset._raise_error(step_name, 'name is for one new column, and order makes several. Pass one of them.') %}
    {% endif %}
    {{ return(trainset.step(step_name, columns, version=1, together=true, options={'order': order, 'new_name': name}, **parts)) }}
{% endmacro %}


{% macro _build_distinct_outputs(outputs, step) %}
    {% do trainset._check_new_names(step.name, outputs | map(attribute=0), none,
        'Rename one of the columns that it combines.') %}
    {{ return(dict(outputs)) }}
{% endmacro %}
