{% macro tokens(text, for_search=false) %}
    {% do trainset._check_required('tokens', {'text': text}) %}
    {{ return(trainset._render_tokens(trainset._render_expression(text), for_search)) }}
{% endmacro %}


{% macro normalize_text(text, for_search=false) %}
    {% do trainset._check_required('normalize_text', {'text': text}) %}
    {{ return(trainset._sql('text.join', trainset.tokens(text, for_search))) }}
{% endmacro %}


{% macro token_rows(data, text, keep, for_search=false) %}
    {%- do trainset._check_required('token_rows', {'data': data, 'text': text, 'keep': keep}) %}
    {%- set columns = trainset._fetch_columns(data) %}
    {%- set kept_columns = [] %}
    {%- for name in trainset._as_list(keep) %}
        {%- do kept_columns.append(trainset._render_column('token_rows', 'keep', name, columns)) %}
    {%- endfor %}
    {{- trainset._render_token_rows(data, trainset._render_column('token_rows', 'text', text, columns), kept_columns, for_search) }}
{% endmacro %}


{#- A select with no `with`, so that it fits in a CTE. `text` is SQL, and `kept_columns` a list of quoted column names. -#}
{% macro _render_token_rows(data, text, kept_columns, for_search=false) %}
    {% set lists = '(\n    select ' ~ kept_columns | join(', ') ~ ', ' ~ trainset._render_tokens(text, for_search) ~ ' as _tokens\n    from ' ~ data ~ '\n) as token_lists' %}
    {{ return(trainset._sql('text.rows', kept_columns | join(', '), '_tokens', lists)) }}
{% endmacro %}


{#- The list of tokens of the SQL expression `text`. Stored recipe states depend on the tokens without `for_search`. -#}
{% macro _render_tokens(text, for_search=false) %}
    {% set text = trainset._sql('text', text) %}
    {% set separator_class = trainset._render_character_class(trainset._get_separator_ranges(keep_suffixes=for_search)) %}
    {% set cjk_pattern = '[' ~ trainset._render_character_class(trainset._get_cjk_ranges()) ~ ']' %}
    {% set preprocess_pattern = '[' ~ trainset._render_character_class(trainset._get_cjk_ranges() ~ ' FF01-FF5E') ~ ']' if for_search else cjk_pattern %}
    {% set segmented = 'case when ' ~ trainset._sql('text.matches', text, trainset._render_literal(preprocess_pattern))
        ~ '\n    then ' ~ trainset._render_character_bigrams(trainset._render_width_folding(text) if for_search else text, cjk_pattern)
        ~ '\n    else ' ~ text ~ ' end' %}
    {#- Engines disagree on the lower case of these two letters alone. -#}
    {% set lowered = 'replace(' ~ trainset._sql('text.lower', 'replace(' ~ segmented ~ ", 'İ', 'i')") ~ ", 'ς', 'σ')" %}
    {{ return(trainset._sql(
        'text.split', trainset._render_suffix_filter(lowered, separator_class) if for_search else lowered,
        trainset._render_literal('[^ ' ~ separator_class ~ ']+'), trainset._render_literal('[ ' ~ separator_class ~ ']+'), trainset._render_literal('[' ~ separator_class ~ ']+')
    )) }}
{% endmacro %}


{#- Replaces each run of + and # in the lower-case `text` with a space, unless it ends a word, as in c++, c# and s9+.
    `separator_class` is the character class of the other separators. -#}
{% macro _render_suffix_filter(text, separator_class) %}
    {% set first_group = trainset._get_dialect('text').group %}
    {{ return(trainset._render_replacements(text, [
        ('([a-z][+][+])', first_group ~ ' '),
        ('[+#]+([^ +#' ~ separator_class ~ '])', ' ' ~ first_group),
        ('(^|[^a-z0-9+#])[+#]+', first_group ~ ' '),
    ])) }}
{% endmacro %}


{#- Not every engine's patterns can look ahead, so bigrams come from doubling each character:
    "ABC" becomes " ABC ", " A|AB|BC|C ", " A|AB|BC " and " AB|BC ". A lone "A" stays. -#}
{% macro _render_character_bigrams(text, cjk_pattern) %}
    {% set first_group = trainset._get_dialect('text').group %}
    {{ return(trainset._render_replacements('replace(' ~ text ~ ", '|', ' ')", [
        ('(' ~ cjk_pattern ~ '+)', ' ' ~ first_group ~ ' '),
        ('(' ~ cjk_pattern ~ ')', first_group ~ '|' ~ first_group),
        ('[|]. ', ' '),
        (' .[|]', ' '),
    ])) }}
{% endmacro %}


{#- Applies `replacements`, a list of (pattern, replacement), to `text` in order. -#}
{% macro _render_replacements(text, replacements) %}
    {% set result = namespace(sql=text) %}
    {% for pattern, replacement in replacements %}
        {% set result.sql = trainset._sql('text.replace', result.sql, '\n        ' ~ trainset._render_literal(pattern), trainset._render_literal(replacement)) %}
    {% endfor %}
    {{ return(result.sql) }}
{% endmacro %}
