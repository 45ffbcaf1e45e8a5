{% macro default__trainset_text() %}
    {#- code_point   the escape of a character in a regular expression; {0} is its hexadecimal code point, and
                     {1} the same with eight digits
        has_code_point_escapes   if false, a pattern holds the characters that the escapes of code_point stand for
        group        the first group, in the replacement of a regular expression
        lower        {0} in lower case, in every alphabet and whatever the database's locale
        holds        whether {0} holds the text {1}
        matches      whether {0} holds the pattern {1}
        replace      {0} with {2} for every match of the pattern {1}
        split        the list of the longest runs in {0} that match {1}; {2} matches what lies between them,
                     and {3} the same without plain spaces, which are quicker split on than matched
        join         the list {0} as one text, with spaces between its items
        rows         a select of the columns {0} of {2}, once for each item of its list column {1}, with the
                     item as `token` and its index, from 1, as `token_position`
    -#}
    {{ return({
        'code_point': '\\x{{0}}',
        'has_code_point_escapes': true,
        'group': '\\1',
        'lower': 'lower({0})',
        'holds': 'position({1} in {0}) > 0',
        'matches': '?',
        'replace': 'regexp_replace({0}, {1}, {2})',
        'split': '?',
        'join': "array_to_string({0}, ' ')",
        'rows': 'select {0}, unnest({1}) as token, generate_subscripts({1}, 1) as token_position\nfrom {2}',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_text() %}
    {{ return(dict(
        trainset.default__trainset_text(),
        matches='regexp_matches({0}, {1})',
        replace="regexp_replace({0}, {1}, {2}, 'g')",
        split="list_filter(string_split(regexp_replace({0},\n    {3}, ' ', 'g'), ' '), lambda _word: _word <> '')",
    )) }}
{% endmacro %}


{% macro postgres__trainset_text() %}
    {{ return(dict(
        trainset.default__trainset_text(),
        code_point='\\U{1}',
        lower='(lower({0} collate "und-x-icu") collate "default")',
        matches='({0} ~ {1})',
        replace="regexp_replace({0}, {1}, {2}, 'g')",
        split="string_to_array(btrim(regexp_replace({0}, {2}, ' ', 'g')), ' ')",
    )) }}
{% endmacro %}


{% macro spark__trainset_text() %}
    {{ return(dict(
        trainset.default__trainset_text(),
        group='$1',
        matches='({0} rlike {1})',
        split='regexp_extract_all({0}, {1}, 0)',
        join="array_join({0}, ' ')",
        rows='select {0}, token, _index + 1 as token_position\nfrom {2}\nlateral view posexplode({1}) exploded as _index, token',
    )) }}
{% endmacro %}


{% macro snowflake__trainset_text() %}
    {{ return(dict(
        trainset.default__trainset_text(),
        code_point='\\U{1}',
        has_code_point_escapes=false,
        matches='(regexp_instr({0}, {1}) > 0)',
        split='regexp_substr_all({0}, {1})',
        rows='select {0}, cast(items._value as varchar) as token, items._index + 1 as token_position\n'
            ~ 'from {2}, lateral flatten({1}) as items (_seq, _entry, _path, _index, _value, _this)',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_text() %}
    {{ return(dict(
        trainset.default__trainset_text(),
        holds='strpos({0}, {1}) > 0',
        matches='regexp_contains({0}, {1})',
        split='regexp_extract_all({0}, {1})',
        rows='select {0}, token, _index + 1 as token_position\nfrom {2}, unnest({1}) as token with offset as _index',
    )) }}
{% endmacro %}
