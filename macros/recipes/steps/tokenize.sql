{% macro tokenize(columns, stop_words=none, stems=none, min_length=1, suffix=none) %}
    {% if stop_words is string %}
        {% do trainset._check_choice('tokenize', 'stop_words, if not a list,', stop_words, ['english']) %}
    {% endif %}
    {% if stems is string or (stems and execute and stems.is_cte) %}
        {% do trainset._raise_error('tokenize', 'stems is ephemeral or plain text. Pass the source() or ref() of a table.') %}
    {% endif %}
    {{ return(trainset.step(
        'tokenize', columns, version=1, suffix=suffix, reads='text', returns='list',
        options={
            'stop_words': trainset._get_english_stop_words() if stop_words is string else trainset._as_list(stop_words) | join(' '),
            'stems': [stems.database, stems.schema, stems.identifier] if stems else none,
            'min_length': trainset._check_number('tokenize', 'min_length', min_length, least=1, whole=true),
        },
        required_statistics=(['stop_words'] if trainset._as_list(stop_words) | join else []) + (['tokens', 'stems'] if stems else []),
        learn=trainset._fit_tokenize, prepare=trainset._prepare_tokenize, expression=trainset._render_tokenize
    )) }}
{% endmacro %}


{#- The lookup is copied into the state, so that scoring does not change when the lookup does. -#}
{% macro _fit_tokenize(column, step) %}
    {% set learnt = {} %}
    {% if step.stop_words %}
        {% set query = 'select ' ~ trainset._sql('text.join', trainset._render_tokens(trainset._render_literal(step.stop_words))) ~ ' as words' %}
        {% do learnt.update(stop_words=trainset._serialize_words((trainset.fetch(query)[0].words or '').split() | unique(case_sensitive=true) | list)) %}
    {% endif %}
    {% if step.stems %}
        {% set tokens, stems = trainset._fetch_stems(api.Relation.create(*step.stems)) %}
        {% do learnt.update(tokens=trainset._serialize_words(tokens), stems=trainset._serialize_words(stems)) %}
    {% endif %}
    {{ return(learnt) }}
{% endmacro %}


{% macro _fetch_stems(lookup) %}
    {% set most, names = 200000, (trainset._fetch_columns(lookup) or []) | map(attribute='name') | map('lower') | list %}
    {% if 'token' not in names or 'stem' not in names %}
        {% do trainset._raise_error('tokenize', 'stems (' ~ lookup ~ ') is not a table with the columns token and stem. Write it with `trainset stem`.') %}
    {% endif %}
    {% set query %}
        select token, min(stem) as stem, count(distinct stem) as stems
        from {{ lookup }}
        where {{ trainset._render_is_printable('token || stem') }}
        group by token
        having min(stem) <> token or max(stem) <> token
        order by stems desc, {{ trainset._sql('recipes.bytewise', 'token') }}
        limit {{ most + 1 }}
    {% endset %}
    {% set found = trainset._run_query(query) %}
    {% if found.rows and found.rows[0][2] > 1 %}
        {% do trainset._raise_error('tokenize', "stems gives the token '" ~ found.rows[0][0] ~ "' several stems. Keep one.") %}
    {% elif found.rows | length > most %}
        {% do trainset._raise_error('tokenize', 'stems changes more than ' ~ most ~ ' tokens. Leave the rarest out of it.') %}
    {% endif %}
    {{ return([found.columns[0].values(), found.columns[1].values()]) }}
{% endmacro %}


{#- One dictionary serves both: a stop word becomes the empty word, which is then left out. -#}
{% macro _build_token_replacements(step) %}
    {% set changes = dict(zip(trainset._get_fitted_list(step, 'tokens'), trainset._get_fitted_list(step, 'stems'))) %}
    {% do changes.update(trainset._build_dict(trainset._get_fitted_list(step, 'stop_words'), '')) %}
    {{ return(trainset._build_word_dictionary(changes | list, changes.values() | list) if changes else none) }}
{% endmacro %}


{% macro _prepare_tokenize(column, stats, step) %}
    {% set replacements = trainset._build_token_replacements(step) %}
    {{ return({'replacements': trainset._render_dictionary_index(replacements)} if replacements else {}) }}
{% endmacro %}


{% macro _render_tokenize(column, stats, step) %}
    {% set tokens, replacements = trainset._render_token_list(column, step), trainset._build_token_replacements(step) %}
    {% if step.min_length > 1 %}
        {% set tokens = trainset._sql('words.filter', tokens, 'length(_item) >= ' ~ step.min_length) %}
    {% endif %}
    {% if replacements %}
        {% set replaced = 'coalesce(' ~ trainset._render_dictionary_lookup(replacements, stats.replacements) ~ ', _item)' %}
        {% set tokens = trainset._sql('words.filter', trainset._sql('words.transform', tokens, replaced), "_item <> ''") %}
    {% endif %}
    {{ return(tokens) }}
{% endmacro %}


{#- Words of grammar alone. Negations stay, as they turn a text's meaning round. -#}
{% macro _get_english_stop_words() %}
    {{ return(
        'a an the this that these those some any each such both'
        ' i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself'
        ' she her hers herself it its itself they them their theirs themselves who whom whose which what'
        ' am is are was were be been being do does did doing have has had having will would shall should'
        ' can could may might must s d ll m re ve'
        ' and or but if because as so than then while when where why how there here also just'
        ' of in on at to for from by with about into onto through during between upon'
    ) }}
{% endmacro %}
