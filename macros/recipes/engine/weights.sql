{#- Smoothing and significance are measured in rows, so steps get each weight divided by the weight of one row, the
    unit. Multiplying every weight by a constant then changes nothing. -#}

{#- The smallest weight if all are whole multiples of it, so that they count as repeated rows; otherwise their mean. -#}
{% macro _fetch_weight_unit(plan, min_weight, max_weight) %}
    {% if min_weight == max_weight %}
        {{ return(min_weight) }}
    {% endif %}
    {% set rows = trainset._render_training_rows(plan) %}
    {% set aggregates = ['avg(nullif(' ~ plan.raw_weight ~ ', 0) / ' ~ trainset._render_literal(max_weight) ~ ')'] %}
    {% if max_weight <= min_weight * 1000000 %}
        {% set multiple = '(nullif(' ~ plan.raw_weight ~ ', 0) / ' ~ trainset._render_literal(min_weight) ~ ')' %}
        {% do aggregates.append('max(abs({0} - floor({0} + 0.5)) / {0})'.format(multiple)) %}
    {% endif %}
    {% set found = trainset._fetch_aggregates(rows, aggregates) %}
    {{ return(min_weight if found | length == 2 and found[1] < 0.0000002 else found[0] * max_weight) }}
{% endmacro %}


{% macro _scale_weight(plan, unit) %}
    {% set weight = '(' ~ plan.raw_weight ~ ' / ' ~ trainset._render_literal(unit) ~ ')' if plan.raw_weight and unit != 1 else plan.raw_weight %}
    {{ return(dict(plan, weight_unit=unit, weight=weight)) }}
{% endmacro %}
