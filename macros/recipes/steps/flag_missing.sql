{% macro flag_missing(columns, suffix='_is_missing') %}
    {{ return(trainset.step(
        'flag_missing', columns, version=1, suffix=suffix, returns='integer', options={}, expression=trainset._render_flag_missing
    )) }}
{% endmacro %}


{% macro _render_flag_missing(column, stats, step) -%}
    case when {{ trainset._render_is_missing_value(step.column) }} then 1 else 0 end
{%- endmacro %}
