{% macro default__trainset_random() %}
    {#- hash      the first 13 hex digits of the MD5 of the text {0}, as a bigint
        md5       all 32 of those digits, as text
        spelling  a value of any type as the text that every engine agrees on: a whole float has no
                  fraction or exponent, and a time with a zone is in UTC
    -#}
    {{ return({
        'hash': '?',
        'md5': 'md5({0})',
        'spelling': '?',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_random() %}
    {{ return(dict(
        trainset.default__trainset_random(),
        hash="cast('0x' || substr(md5({0}), 1, 13) as bigint)",
        spelling="case when typeof({0}) in ('DOUBLE', 'FLOAT') and try_cast({0} as double) = try_cast({0} as bigint)"
            ~ " then cast(try_cast({0} as bigint) as varchar) when typeof({0}) = 'TIMESTAMP WITH TIME ZONE'"
            ~ " then cast(make_timestamp(epoch_us(try_cast({0} as timestamptz))) as varchar) else cast({0} as varchar) end",
    )) }}
{% endmacro %}


{% macro postgres__trainset_random() %}
    {{ return(dict(
        trainset.default__trainset_random(),
        hash="cast(cast('x' || substr(md5({0}), 1, 13) as bit(52)) as bigint)",
        spelling="case when pg_typeof({0}) = cast('timestamptz' as regtype)"
            ~ " then cast(cast(cast({0} as text) as timestamptz) at time zone 'UTC' as text)"
            ~ " when pg_typeof({0}) = cast('float8' as regtype) and cast({0} as text) ~ 'e[+]1[5-7]$'"
            ~ " then cast(cast(cast(cast({0} as text) as float8) as bigint) as text) else cast({0} as text) end",
    )) }}
{% endmacro %}


{% macro spark__trainset_random() %}
    {#- Every branch must be valid for every type. `to_json` is, and takes a time zone. -#}
    {{ return(dict(
        trainset.default__trainset_random(),
        hash='cast(conv(substr(md5({0}), 1, 13), 16, 10) as bigint)',
        spelling="case when typeof({0}) in ('double', 'float') and try_cast(cast({0} as string) as double) % 1 = 0"
            ~ " then cast(try_cast(try_cast(cast({0} as string) as double) as bigint) as string)"
            ~ " when typeof({0}) = 'timestamp' then regexp_extract(to_json(array({0}),"
            ~ " map('timeZone', 'UTC', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')), '^..([^.]+([.][0-9]*[1-9])?)')"
            ~ " else cast({0} as string) end",
    )) }}
{% endmacro %}


{% macro snowflake__trainset_random() %}
    {#- A cast writes a timestamp in the session's format. Only a variant can be cast to any type, whatever {0} is. -#}
    {% set type, number = 'typeof(to_variant({0}))', 'cast(to_variant({0}) as double)' %}
    {% set time_text = "rtrim(rtrim(to_varchar({0}, 'YYYY-MM-DD HH24:MI:SS.FF6'), '0'), '.')" %}
    {{ return(dict(
        trainset.default__trainset_random(),
        hash="to_number(substr(md5({0}), 1, 13), 'XXXXXXXXXXXXX')",
        spelling='case ' ~ type
            ~ " when 'TIMESTAMP_NTZ' then " ~ trainset._format(time_text, 'cast(to_variant({0}) as timestamp_ntz)')
            ~ " when 'DOUBLE' then case when mod(" ~ number ~ ', 1) = 0 and abs(' ~ number ~ ') < 9e18'
            ~ ' then cast(cast(' ~ number ~ ' as bigint) as varchar) else cast({0} as varchar) end'
            ~ ' else case when ' ~ type ~ " in ('TIMESTAMP_LTZ', 'TIMESTAMP_TZ') then "
            ~ trainset._format(time_text, "convert_timezone('UTC', cast(to_variant({0}) as timestamp_tz))")
            ~ ' else cast({0} as varchar) end end',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_random() %}
    {#- `format('%T', value)` is the value's literal, which shows its type. A cast writes a timestamp with its zone, and
        a fraction of a second in groups of three digits. -#}
    {{ return(dict(
        trainset.default__trainset_random(),
        hash="cast('0x' || substr(to_hex(md5({0})), 1, 13) as int64)",
        md5='to_hex(md5({0}))',
        spelling="case when regexp_contains(format('%T', {0}), '^(TIMESTAMP|DATETIME)')"
            ~ " then format_timestamp('%F %H:%M:%E*S', cast(cast({0} as string) as timestamp), 'UTC')"
            ~ " when regexp_contains(format('%T', {0}), '^-?[0-9.]+e[+]1[5-7]$')"
            ~ " then format('%.0f', cast(cast({0} as string) as float64)) else cast({0} as string) end",
    )) }}
{% endmacro %}
