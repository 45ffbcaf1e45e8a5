{% macro token_ids(columns, length=none, min_texts=1, max_share=1, max_words=50000, suffix=none) %}
    {{ return(trainset.step(
        'token_ids', columns, version=1, suffix=suffix, returns='list',
        required_statistics='words',
        options=dict(
            trainset._build_vocabulary_options('token_ids', min_texts, max_share, max_words),
            length=none if length is none else trainset._check_number('token_ids', 'length', length, least=1, most=100000, whole=true)
        ),
        learn=trainset._fit_vocabulary, prepare=[trainset._prepare_vocabulary_index, trainset._prepare_token_ids],
        expression=trainset._render_token_ids
    )) }}
{% endmacro %}


{% macro _prepare_token_ids(column, stats, step) %}
    {{ return({'ids': trainset._sql('words.transform', trainset._render_word_ids(column, stats, step), 'coalesce(_item + 2, 1)'), 'vocabulary': none}) }}
{% endmacro %}


{% macro _render_token_ids(column, stats, step) %}
    {% if not step.length %}
        {{ return(stats.ids) }}
    {% endif %}
    {% set padded = 'coalesce(' ~ trainset._sql('recipes.item', stats.ids, '_item') ~ ', 0)' %}
    {{ return(trainset._sql('words.transform', trainset._sql('words.range', step.length), padded)) }}
{% endmacro %}
