{% macro binary_encode(columns, suffix=none) %}
    {{ return(trainset.step(
        'binary_encode', columns, version=1, suffix=suffix, reads='category', returns='integer', options={},
        required_statistics='code',
        statistics=trainset._build_binary_encode_statistics, lookups=trainset.lookup(trainset._render_category_codes, 'code'),
        expression=trainset._render_binary_encode
    )) }}
{% endmacro %}


{% macro _build_binary_encode_statistics(column, step) %}
    {{ return({'categories': 'count(distinct ' ~ column ~ ') + max(case when ' ~ column ~ ' is null then 1 else 0 end)'}) }}
{% endmacro %}


{#- The digits of code + 1, so that all zeros means an unseen category. -#}
{% macro _render_binary_encode(column, stats, step) %}
    {% set sql = trainset._get_dialect() %}
    {% set category_count = (step.learnt.categories or 1) | int %}
    {% set number = 'coalesce(' ~ sql.bigint.format(stats.code) ~ ' + 1, 0)' %}
    {% set outputs = {step.output: none} %}
    {% for bit in range(63) if 2 ** bit <= category_count %}
        {% set digit = sql.mod.format(sql.divide.format(number, 2 ** loop.revindex0), 2) %}
        {% do outputs.update({step.output ~ '_' ~ loop.index0: sql.integer.format(digit)}) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
