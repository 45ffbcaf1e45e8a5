{% macro keywords(columns, top=1, min_texts=2, max_share=1, max_words=1000, suffix=none) %}
    {{ return(trainset.step(
        'keywords', columns, version=1, suffix=suffix, returns='text',
        required_statistics=['words', 'texts', 'texts_with_word'],
        options=dict(
            trainset._build_vocabulary_options('keywords', min_texts, max_share, max_words),
            top=trainset._check_number('keywords', 'top', top, least=1, whole=true)
        ),
        learn=trainset._fit_vocabulary, prepare=trainset._list_word_count_macros() + [trainset._prepare_word_weights, trainset._prepare_inverse_vocabulary_index],
        expression=trainset._render_keywords
    )) }}
{% endmacro %}


{% macro _build_inverse_vocabulary(step) %}
    {% set words = trainset._get_fitted_list(step, 'words') %}
    {{ return(trainset._build_word_dictionary(range(words | length) | map('string') | list, words)) }}
{% endmacro %}


{% macro _prepare_inverse_vocabulary_index(column, stats, step) %}
    {{ return({'inverse_vocabulary': trainset._render_dictionary_index(trainset._build_inverse_vocabulary(step))}) }}
{% endmacro %}


{#- In alphabetical order, so that the same words are always the same bin. -#}
{% macro _render_keywords(column, stats, step) %}
    {% set ids = trainset._sql('words.sorted', trainset._sql('words.top_k', stats.ids, stats.weights, step.top)) %}
    {% set word = trainset._render_dictionary_lookup(trainset._build_inverse_vocabulary(step), stats.inverse_vocabulary, trainset._sql('text', '_item')) %}
    {{ return('nullif(' ~ trainset._sql('text.join', trainset._sql('words.transform', ids, word)) ~ ", '')") }}
{% endmacro %}
