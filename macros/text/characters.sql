{#- What `\w` matches depends on the engine and its locale, so characters are listed by code point. -#}

{#- What separates words besides the plain space: other spaces, punctuation, symbols and emoji. `keep_suffixes` omits # and +. -#}
{% macro _get_separator_ranges(keep_suffixes=false) %}
    {{ return(
        '1-1F ' ~ ('21-22 24-2A 2C-2F' if keep_suffixes else '21-2F')
        ~ ' 3A-40 5B-60 7B-A9 AB-B4 B6-B9 BB-BF D7 F7 60C 61B 61F 6D4 964-965 2000-2BFF 2E00-2E7F 3000-3004 3008-303F'
        ' 30FB FE00-FE6F FEFF-FF0F FF1A-FF20 FF3B-FF40 FF5B-FF65 FFE0-FFFD 1F000-1FAFF'
    ) }}
{% endmacro %}


{#- Han, hiragana and katakana. -#}
{% macro _get_cjk_ranges() %}
    {{ return('3005-3007 3040-30FA 30FC-30FF 3400-9FFF F900-FAFF FF66-FF9F 20000-323AF') }}
{% endmacro %}


{#- Converts full-width letters, digits, # and + to ASCII, as Unicode NFKC does, which DuckDB and Spark lack. -#}
{% macro _render_width_folding(text) %}
    {% set full_width = '＃＋０１２３４５６７８９ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' %}
    {% set ascii = '#+0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz' %}
    {{ return('translate(' ~ text ~ ",\n        '" ~ full_width ~ "',\n        '" ~ ascii ~ "')") }}
{% endmacro %}


{#- `ranges` of hexadecimal code points, such as '1-1F 85', as the inside of the brackets of a regular expression. -#}
{% macro _render_character_class(ranges) %}
    {% set dialect = trainset._get_dialect('text') %}
    {% set parts = [] %}
    {% for part in modules.re.findall('[0-9A-F]+|-', ranges) %}
        {% do parts.append(part if part == '-' else dialect.code_point | replace('{1}', ('0000000' ~ part)[-8:]) | replace('{0}', part)) %}
    {% endfor %}
    {#- Jinja has no chr(), so the YAML parser decodes the escapes. -#}
    {{ return(parts | join if dialect.has_code_point_escapes else fromyaml('"' ~ parts | join ~ '"')) }}
{% endmacro %}
