{% macro woe_encode(columns, suffix=none) %}
    {{ return(trainset.step(
        'woe_encode', columns, version=1, suffix=suffix, reads='category', returns='float', uses_target=true, options={},
        required_statistics='encoding',
        statistics=trainset._build_class_totals, learn=trainset._fit_woe_encode,
        lookups=trainset.lookup(trainset._render_woe_lookup, 'encoding', out_of_fold=true),
            expression=trainset._render_woe_encode
    )) }}
{% endmacro %}


{% macro _fit_woe_encode(column, step) %}
    {% set all_p, all_q = trainset._render_literal(step.learnt.positives), trainset._render_literal(step.learnt.negatives) %}
    {% set query %}
        select {{ trainset._render_information_value(all_p, all_q) }} as information_value
        from (
            select sum({{ step.weight }} * {{ step.target }}) as p, sum({{ step.weight }} * (1 - {{ step.target }})) as q
            from {{ step.rows }} as training_rows
            group by {{ column }}
        ) as categories
    {% endset %}
    {{ return(trainset.fetch(query)[0]) }}
{% endmacro %}


{% macro _render_woe_lookup(key, step) %}
    {{ return(trainset._render_binary_target_lookup(key, step, trainset._render_woe)) }}
{% endmacro %}


{% macro _render_woe_encode(column, stats, step) -%}
    coalesce({{ stats.encoding }}, 0)
{%- endmacro %}
