{% macro count_encode(columns, share=false, suffix=none) %}
    {{ return(trainset.step(
        'count_encode', columns, version=1, suffix=suffix, reads='category', returns='float' if share else 'integer',
        required_statistics='n',
        options={'share': share},
        statistics=trainset._build_count_encode_statistics if share else none,
        lookups=trainset.lookup(trainset._render_category_counts, 'n'),
        expression=trainset._render_count_encode
    )) }}
{% endmacro %}


{% macro _build_count_encode_statistics(column, step) %}
    {{ return({'all_n': 'count(*)'}) }}
{% endmacro %}


{% macro _render_count_encode(column, stats, step) %}
    {% set count = 'coalesce(' ~ stats.n ~ ', 0)' %}
    {{ return(count ~ ' / ' ~ stats.all_n if step.share else trainset._sql('bigint', count)) }}
{% endmacro %}
