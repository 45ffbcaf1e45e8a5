{% macro cross(columns, order=none, name=none) %}
    {{ return(trainset._build_combination_step(
        'cross', columns, order, name, {'reads': 'category', 'returns': 'text', 'expression': trainset._render_cross}
    )) }}
{% endmacro %}


{% macro _render_cross(columns, stats, step) %}
    {% set outputs = [] %}
    {% for names, values in trainset._list_combinations(columns, step) %}
        {% do outputs.append((step.new_name or names | join('_x_'), trainset._render_composite_key(values))) %}
    {% endfor %}
    {{ return(trainset._build_distinct_outputs(outputs, step)) }}
{% endmacro %}
