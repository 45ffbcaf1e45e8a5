{% macro drop(columns) %}
    {{ return(trainset.step('drop', columns, version=1, optional=true, options={}, expression=trainset._render_drop)) }}
{% endmacro %}


{% macro _render_drop(column, stats, step) %}
    {{ return({step.output: none}) }}
{% endmacro %}
