{#- SQL for the UTC timestamp that `value` stands for, in any form that `read_input` reads, or null. `column` is as in
    `_fetch_columns`; a value of unknown type is parsed from text. A bare date gives midnight. -#}
{% macro _render_time_value(value, column, date_order=none) %}
    {% if column.kind in ['timestamp', 'date'] %}
        {{ return(trainset._sql('timestamp', trainset._sql('micros', value))) }}
    {% elif column.kind in ['integer', 'float'] %}
        {{ return('coalesce(\n    ' ~ trainset._render_numeric_times(trainset._sql('double', value)) | join(',\n') | indent(4) ~ '\n)') }}
    {% endif %}
    {% set text = value if column.kind == 'text' and not modules.re.match('(?:enum|uuid)', column.type or '') else trainset._sql('text', value) %}
    {% set iso_pattern = '[0-9]{4}-[0-9][0-9]-[0-9][0-9]([T ][0-9][0-9]:[0-9:.]+)?' %}
    {% set ordered_formats = {'dmy': ['%d %m %y', '%d %m %Y'], 'mdy': ['%m %d %y', '%m %d %Y'], 'ymd': ['%y %m %d', '%y %b %d']} %}
    {% set formats = ordered_formats.get(date_order, [])
        + ['%Y %m %d', '%d %b %y', '%d %b %Y', '%d %B %Y', '%b %d %y', '%b %d %Y', '%B %d %Y'] %}
    {% set candidates = [trainset._sql('inputs.to_timestamp', text, iso_pattern, "'" ~ formats | join("', '") ~ "'")]
        + trainset._render_numeric_times(trainset._sql('inputs.to_double', text)) %}
    {{ return('coalesce(\n    ' ~ candidates | join(',\n') | indent(4) ~ '\n)') }}
{% endmacro %}


{% macro _get_date_orders() %}
    {{ return(['dmy', 'mdy', 'ymd']) }}
{% endmacro %}


{#- The two readings of a number, which never overlap: an epoch, and a date such as 19970101. Between 1979 and 2103 the
    magnitude of an epoch gives its unit. Epoch seconds after 2032 that also read as yyyymmddhh or yymmddhhmm are
    ambiguous, and give null. -#}
{% macro _render_numeric_times(double) %}
    {% set digits = trainset._sql('text', trainset._sql('bigint', double)) %}
    {% set month_day = '(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])' %}
    {% set hour = '([01][0-9]|2[0-3])' %}
    {% set is_ambiguous = trainset._render_full_match(digits, '(19|20)[0-9][0-9]' ~ month_day ~ hour ~ '|2[0-9]' ~ month_day ~ hour ~ '[0-5][0-9]') %}
    {% set branches = ['when ' ~ double ~ ' between 197e7 and 3e9 then case when not (' ~ is_ambiguous ~ ') then ' ~ double ~ ' * 1e6 end'] %}
    {% for exponent, to_micros in [
        (8, ' * 1e6 /* seconds */'), (11, ' * 1e3 /* milliseconds */'), (14, ' /* microseconds */'), (17, ' / 1e3 /* nanoseconds */')
    ] %}
        {% do branches.append('when ' ~ double ~ ' between 3e' ~ exponent ~ ' and 42e' ~ exponent ~ ' then ' ~ double ~ to_micros) %}
    {% endfor %}
    {{ return([
        trainset._sql('timestamp', 'round(case /* an epoch from 1979 to 2103, to microseconds */\n    ' ~ branches | join('\n    ') ~ '\nend)'),
        'case when ' ~ double ~ ' between 19e6 and 21e6 /* yyyymmdd */ and ' ~ double ~ ' = floor(' ~ double ~ ')\n    then '
            ~ trainset._sql('inputs.compact_date', digits) ~ '\nend',
    ]) }}
{% endmacro %}


{#- Whether `text`, which holds a time, has no time of day. -#}
{% macro _render_is_bare_date(text) %}
    {% set has_compact_time = trainset._render_full_match(text, '.*([0-9]{9}|[0-9][Tt][0-9]|[0-9][Ee][+]?0?(8|9|1[0-9])).*') %}
    {{ return('case when ' ~ text ~ " like '%:%' then false when " ~ text ~ " like '____-__-__' then true else not (" ~ has_compact_time ~ ') end') }}
{% endmacro %}
