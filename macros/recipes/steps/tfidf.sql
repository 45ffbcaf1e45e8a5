{% macro tfidf(columns, min_texts=1, max_share=1, max_words=none, sparse=false, suffix=none) %}
    {{ return(trainset.step(
        'tfidf', columns, version=1, suffix=suffix, returns='float',
        required_statistics=['words', 'texts', 'texts_with_word'],
        options=trainset._build_word_column_options('tfidf', min_texts, max_share, max_words, sparse),
        learn=trainset._fit_vocabulary,
        prepare=trainset._list_word_count_macros() + [trainset._prepare_word_weights, trainset._prepare_tfidf_norm, trainset._prepare_tfidf_values],
        expression=trainset._render_tfidf
    )) }}
{% endmacro %}


{% macro _prepare_tfidf_norm(column, stats, step) %}
    {{ return({'norm': 'sqrt(' ~ trainset._sql('words.sum', trainset._sql('words.transform', stats.weights, '_item * _item')) ~ ')'}) }}
{% endmacro %}


{% macro _prepare_tfidf_values(column, stats, step) %}
    {{ return({'scaled': trainset._sql('words.transform', stats.weights, '_item / ' ~ stats.norm)}) }}
{% endmacro %}


{% macro _render_tfidf(column, stats, step) %}
    {{ return(trainset._render_word_columns(stats, step, stats.scaled)) }}
{% endmacro %}
