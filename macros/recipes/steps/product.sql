{% macro product(columns, order=none, name=none) %}
    {{ return(trainset._build_combination_step(
        'product', columns, order, name, {'reads': 'number', 'returns': 'float', 'expression': trainset._render_product}
    )) }}
{% endmacro %}


{% macro _render_product(columns, stats, step) %}
    {% set outputs = [] %}
    {% for names, values in trainset._list_combinations(columns, step) %}
        {% do outputs.append((step.new_name or names | join('_times_'), values | join(' * '))) %}
    {% endfor %}
    {{ return(trainset._build_distinct_outputs(outputs, step)) }}
{% endmacro %}
