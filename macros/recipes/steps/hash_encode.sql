{% macro hash_encode(columns, buckets=32, as_columns=true, seed=0, suffix=none) %}
    {{ return(trainset.step(
        'hash_encode', columns, version=1, suffix=suffix, reads='category', returns='integer',
        options={
            'buckets': trainset._check_number('hash_encode', 'buckets', buckets, least=2, most=1024 if as_columns
            else 2 ** 31, whole=true),
            'as_columns': as_columns, 'seed': trainset._check_number('hash_encode', 'seed', seed, whole=true),
        },
        prepare=trainset._prepare_hash_encode, expression=trainset._render_hash_encode
    )) }}
{% endmacro %}


{% macro _prepare_hash_encode(column, stats, step) %}
    {% set hash = trainset._render_hash(column, step.seed, 'hash_encode', [{'name': column, 'kind': 'text'}]) %}
    {{ return({'bucket': trainset._sql('integer', trainset._sql('mod', hash, step.buckets))}) }}
{% endmacro %}


{% macro _render_hash_encode(column, stats, step) %}
    {% if not step.as_columns %}
        {{ return(stats.bucket) }}
    {% endif %}
    {% set outputs = {step.output: none} %}
    {% for bucket in range(step.buckets) %}
        {% do outputs.update({step.output ~ '_' ~ bucket: 'case when ' ~ stats.bucket ~ ' = ' ~ bucket
            ~ ' then 1 else 0 end'}) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
