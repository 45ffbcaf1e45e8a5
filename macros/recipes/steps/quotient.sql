{% macro quotient(numerator, denominator, name=none) %}
    {% do trainset._check_required('quotient', {'numerator': numerator, 'denominator': denominator}) %}
    {{ return(trainset.step(
        'quotient', [numerator, denominator], version=1, together=true, reads='number', returns='float',
        options={'new_name': name or numerator ~ '_per_' ~ denominator}, expression=trainset._render_quotient
    )) }}
{% endmacro %}


{% macro _render_quotient(columns, stats, step) %}
    {{ return({step.new_name: columns[0] ~ ' / nullif(' ~ columns[-1] ~ ', 0)'}) }}
{% endmacro %}
