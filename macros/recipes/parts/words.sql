{#- Parts that steps on text share. A vocabulary is fitted as one JSON text, not as a list: a list costs a macro
    call and a row of the state for each word, which is seconds for a large one. -#}

{% macro _build_vocabulary_options(caller_name, min_texts, max_share, max_words) %}
    {{ return({
        'min_texts': trainset._check_number(caller_name, 'min_texts', min_texts, least=1, whole=true),
        'max_share': trainset._check_number(caller_name, 'max_share', max_share, above=0, most=1),
        'max_words': trainset._check_number(caller_name, 'max_words', max_words, least=1, most=100000, whole=true),
    }) }}
{% endmacro %}


{#- The list of tokens of a text, or of a column that is such a list already. Null gives none. -#}
{% macro _render_token_list(column, step) %}
    {% set tokens = trainset._sql('words.transform', column, trainset._sql('text', '_item')) if step.column.kind == 'list'
        else trainset._render_tokens(column) %}
    {{ return('coalesce(' ~ tokens ~ ', ' ~ trainset._sql('words.filter', trainset._sql('recipes.list', "''"), '1 = 0') ~ ')') }}
{% endmacro %}


{#- `words` are in alphabetical order, and `texts_with_word` counts the training rows that hold each. -#}
{% macro _fit_vocabulary(column, step) %}
    {% set name = step.column.name %}
    {% if step.column.kind not in ['text', 'list'] and not step.column.guessed %}
        {% do trainset._raise_error(step.name, "the column '" ~ name ~ "' is of type " ~ (step.column.type or step.column.kind)
            ~ ', and this step reads a text or a list of tokens. Cast it first, or leave it out of the step.') %}
    {% endif %}
    {% set found = trainset._run_query(trainset._render_vocabulary_query(column, step)) %}
    {% if not found.rows %}
        {% do trainset._raise_error(step.name, "no word of the column '" ~ name ~ "' is in at least " ~ step.min_texts ~ ' and at most '
            ~ step.max_share ~ ' of the training rows. Lower min_texts, raise max_share, or leave the column out.') %}
    {% endif %}
    {{ return({
        'texts': found.rows[0][2] | int,
        'words_left_out': found.rows[0][3] | int - found.rows | length,
        'words': trainset._serialize_words(found.columns[0].values()),
        'texts_with_word': '[' ~ found.columns[1].values() | join(', ') ~ ']',
    }) }}
{% endmacro %}


{% macro _render_vocabulary_query(column, step) %}
    {% set in_order = trainset._sql('recipes.bytewise', 'token') %}
    with lists as (
        select 1 as one, tokens, {{ trainset._sql('words.distinct', 'tokens') }} as distinct_tokens
        from (select {{ trainset._render_token_list(column, step) }} as tokens from {{ step.rows }} as training_rows) as tokenised
    ),
    uses as (
        select token, count(*) as uses from ({{ trainset._sql('text.rows', 'one', 'tokens', 'lists') }}) as used group by token
    ),
    holders as (
        select token as word, count(*) as texts
        from ({{ trainset._sql('text.rows', 'one', 'distinct_tokens', 'lists') }}) as held
        group by token
    ),
    kept as (
        select token, texts, all_texts, all_words
        from uses
        inner join holders on token = word
        cross join (select count(*) as all_texts from lists) as text_total
        cross join (select count(*) as all_words from uses) as word_total
        where texts >= {{ step.min_texts }} and texts <= all_texts * {{ trainset._render_literal(step.max_share | float) }}
            and {{ trainset._render_is_printable('token') }}
        order by uses.uses desc, {{ in_order }}
        limit {{ step.max_words }}
    )
    select * from kept order by {{ in_order }}
{% endmacro %}


{#- A control character or line break can reach a list or a lookup that the tokeniser did not make. It is no word. -#}
{% macro _render_is_printable(word) %}
    {% set pattern = '[' ~ trainset._render_character_class('1-1F 85 2028-2029') ~ ']' %}
    {{ return('not ' ~ trainset._sql('text.matches', word, trainset._render_literal(pattern))) }}
{% endmacro %}


{#- The words with U+0001 between them. In dbt v2, `join` omits the separators after leading empty strings. -#}
{% macro _join_words(words) %}
    {{ return(((['-'] + words | list) | join('\u0001'))[2:]) }}
{% endmacro %}


{#- Unlike `tojson`, this leaves other alphabets readable. -#}
{% macro _serialize_words(words) %}
    {% set escaped = trainset._join_words(words) | replace('\\', '\\\\') | replace('"', '\\"') %}
    {{ return('["' ~ escaped | replace('\u0001', '", "') ~ '"]' if words else '[]') }}
{% endmacro %}


{% macro _get_fitted_list(step, name) %}
    {{ return(trainset._parse_json_list(step.learnt.get(name), step.name, "the statistic '" ~ name ~ "' of the state")) }}
{% endmacro %}


{#- A dictionary from the words `keys` to `values`, as the dialect's entries take it. A step prepares
    `_render_dictionary_index(dictionary)` as a column, and can then `_render_dictionary_lookup`. -#}
{% macro _build_word_dictionary(keys, values) %}
    {% set listed = [] %}
    {% for items in [keys, values] %}
        {% do listed.append(
            trainset._render_literal(trainset._join_words(items)) | replace('\u0001', "', '") if items and items[0] is string else items | join(', ')
        ) %}
    {% endfor %}
    {{ return(listed + [keys | length, trainset._render_literal(tojson(dict(zip(keys, values))))]) }}
{% endmacro %}


{% macro _render_dictionary_index(dictionary) %}
    {{ return(trainset._sql('words.index', *dictionary)) }}
{% endmacro %}


{% macro _render_dictionary_lookup(dictionary, index, key='_item') %}
    {{ return(trainset._sql('words.translate', *(dictionary + [key, index]))) }}
{% endmacro %}


{% macro _build_vocabulary(step) %}
    {% set words = trainset._get_fitted_list(step, 'words') %}
    {{ return(trainset._build_word_dictionary(words, range(words | length) | list)) }}
{% endmacro %}


{% macro _prepare_vocabulary_index(column, stats, step) %}
    {{ return({'vocabulary': trainset._render_dictionary_index(trainset._build_vocabulary(step))}) }}
{% endmacro %}


{#- After `_prepare_vocabulary_index`: the index of each token in the vocabulary, from 0, or null. -#}
{% macro _render_word_ids(column, stats, step) %}
    {% set id = trainset._sql('integer', trainset._render_dictionary_lookup(trainset._build_vocabulary(step), stats.vocabulary)) %}
    {{ return(trainset._sql('words.transform', trainset._render_token_list(column, step), id)) }}
{% endmacro %}


{#- A step's `prepare` that ends with `ids`, a row's distinct words in order, and `counts`. A run of equal ids
    in the sorted list is as long as from the end of the run before it to its own end. -#}
{% macro _list_word_count_macros() %}
    {{ return([trainset._prepare_vocabulary_index, trainset._prepare_sorted_word_ids, trainset._prepare_word_run_ends, trainset._prepare_word_counts]) }}
{% endmacro %}


{% macro _prepare_sorted_word_ids(column, stats, step) %}
    {% set known = trainset._sql('words.filter', trainset._render_word_ids(column, stats, step), '_item is not null') %}
    {{ return({'sorted': trainset._sql('words.sorted', known), 'vocabulary': none}) }}
{% endmacro %}


{% macro _prepare_word_run_ends(column, stats, step) %}
    {% set differs = '_item <> coalesce(' ~ trainset._sql('recipes.item', stats.sorted, '_position + 1') ~ ', -1)' %}
    {% set ends = trainset._sql('words.transform', stats.sorted, 'case when ' ~ differs ~ ' then _position end') %}
    {{ return({'ends': trainset._sql('words.filter', ends, '_item is not null')}) }}
{% endmacro %}


{% macro _prepare_word_counts(column, stats, step) %}
    {% set before = 'case when _position > 1 then ' ~ trainset._sql('recipes.item', stats.ends, '_position - 1') ~ ' else 0 end' %}
    {{ return({
        'ids': trainset._sql('words.transform', stats.ends, trainset._sql('recipes.item', stats.sorted, '_item')),
        'counts': trainset._sql('words.transform', stats.ends, trainset._sql('integer', '_item - ' ~ before)),
        'sorted': none,
        'ends': none,
    }) }}
{% endmacro %}


{#- After `_list_word_count_macros`: each count times scikit-learn's smoothed inverse document frequency. -#}
{% macro _prepare_word_weights(column, stats, step) %}
    {% set holders = trainset._sql('recipes.numbers', trainset._get_fitted_list(step, 'texts_with_word') | join(', ')) %}
    {% set idf = 'ln((' ~ stats.get('texts', 0) ~ ' + 1) / (' ~ trainset._sql('recipes.item', holders, '_item + 1') ~ ' + 1)) + 1' %}
    {% set weight = trainset._sql('recipes.item', stats.counts, '_position') ~ ' * (' ~ idf ~ ')' %}
    {{ return({'weights': trainset._sql('words.transform', stats.ids, weight)}) }}
{% endmacro %}


{#- The options of a step that writes `_render_word_columns`. -#}
{% macro _build_word_column_options(caller_name, min_texts, max_share, max_words, sparse) %}
    {% set options = trainset._build_vocabulary_options(
        caller_name, min_texts, max_share, (50000 if sparse else 500) if max_words is none else max_words
    ) %}
    {% if options.max_words > 1000 and not sparse %}
        {% do trainset._raise_error(caller_name, 'max_words is ' ~ max_words ~ ', and each word would become a column. '
            ~ 'Write at most 1000, or pass sparse=true.') %}
    {% endif %}
    {{ return(dict(options, sparse=sparse)) }}
{% endmacro %}


{#- A column for each word, or with `sparse` two lists. `values` is the list that goes with `stats.ids`. -#}
{% macro _render_word_columns(stats, step, values) %}
    {% set outputs = {step.output: none} %}
    {% if step.sparse %}
        {{ return(dict(outputs, **{
            step.output ~ '_indices': {'sql': stats.ids, 'kind': 'list'},
            step.output ~ '_values': {'sql': values, 'kind': 'list'},
        })) }}
    {% endif %}
    {% set value = trainset._sql('recipes.item', values, trainset._sql('words.position', stats.ids, '{0}')) %}
    {% for name in trainset._build_category_names(step.output, trainset._get_fitted_list(step, 'words')) %}
        {% do outputs.update({name: 'coalesce(' ~ value | replace('{0}', loop.index0 | string) ~ ', 0)'}) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
