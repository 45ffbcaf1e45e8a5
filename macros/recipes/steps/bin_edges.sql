{% macro bin_edges(columns, edges, names=none, suffix=none) %}
    {% do trainset._check_required('bin_edges', {'edges': edges}) %}
    {% set edges, names = trainset._as_list(edges), trainset._as_list(names) %}
    {% for edge in edges %}
        {% do trainset._check_number('bin_edges', 'an edge', edge, above=none if loop.first else loop.previtem) %}
    {% endfor %}
    {% if names and names | length != edges | length + 1 %}
        {% do trainset._raise_error('bin_edges', 'names has ' ~ names | length ~ ' items, and ' ~ edges | length ~ ' edges make '
            ~ (edges | length + 1) ~ ' bins. Name each, from the one below the first edge.') %}
    {% endif %}
    {{ return(trainset.step(
        'bin_edges', columns, version=1, suffix=suffix, reads='number', returns='text' if names else 'integer',
        options={'edges': edges, 'names': names}, expression=trainset._render_bin_edges
    )) }}
{% endmacro %}


{% macro _render_bin_edges(column, stats, step) %}
    {% set edges, names = [], [] %}
    {% for edge in step.edges %}
        {% do edges.append(trainset._render_constant(edge, step)) %}
    {% endfor %}
    {% for name in step.names %}
        {% do names.append(trainset._render_literal(name | string)) %}
    {% endfor %}
    {{ return(trainset._render_bin_case(column, edges, names or range(step.edges | length + 1))) }}
{% endmacro %}
