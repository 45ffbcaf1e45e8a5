{% macro bag_of_words(columns, min_texts=1, max_share=1, max_words=none, binary=false, sparse=false, suffix=none) %}
    {{ return(trainset.step(
        'bag_of_words', columns, version=1, suffix=suffix, returns='integer',
        required_statistics='words',
        options=dict(trainset._build_word_column_options('bag_of_words', min_texts, max_share, max_words, sparse), binary=binary),
        learn=trainset._fit_vocabulary, prepare=trainset._list_word_count_macros() + ([trainset._prepare_binary_counts] if binary else []),
        expression=trainset._render_bag_of_words
    )) }}
{% endmacro %}


{% macro _prepare_binary_counts(column, stats, step) %}
    {{ return({'counts': trainset._sql('words.transform', stats.ids, 1)}) }}
{% endmacro %}


{% macro _render_bag_of_words(column, stats, step) %}
    {{ return(trainset._render_word_columns(stats, step, stats.counts)) }}
{% endmacro %}
