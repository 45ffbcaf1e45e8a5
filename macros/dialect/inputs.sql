{% macro default__trainset_inputs() %}
    {#- matches       whether all of the text {0} matches the pattern {1}
        remove        the text {0} without the matches of the pattern {1}
        compose       the text {0} with each letter and its accents as one character (NFC)
        to_double     the number that the text {0} spells, or null
        to_timestamp  the time that the text {0} spells, in UTC, or null. {1} is the pattern of ISO 8601 up to
                      the offset, and {2} the strptime formats of a date whose parts are set apart by spaces
        compact_date  the midnight of the eight digits {0}, read as yyyymmdd, or null
        long_integer  the whole decimal {0} in a type that holds 38 digits, and is spelt with no fraction
        single_floats the names of the 32-bit float type
        files         none, or how the engine reads files: see `_get_duckdb_file_templates`
    -#}
    {{ return({
        'matches': '?',
        'remove': "regexp_replace({0}, {1}, '')",
        'compose': '{0}',
        'to_double': 'try_cast({0} as double)',
        'to_timestamp': '?',
        'compact_date': "try_cast(substr({0}, 1, 4) || '-' || substr({0}, 5, 2) || '-' || substr({0}, 7, 2) as timestamp)",
        'long_integer': 'cast({0} as decimal(38, 0))',
        'single_floats': ['real', 'float'],
        'files': none,
    }) }}
{% endmacro %}


{% macro duckdb__trainset_inputs() %}
    {#- A cast drops an offset, drops PM, and reads 01/03/24 as the year 1, so it gets only text that is safe. -#}
    {% set to_timestamp %}
case
    when {0} like '____-__-__ __:__:__' or regexp_full_match({0}, '{1}Z?') then try_cast({0} as timestamp)
    when regexp_full_match({0}, '{1}[+-][0-9][0-9](:?[0-9][0-9])?') and strlen({0}) > 18
        then make_timestamp(epoch_us(try_cast({0} as timestamptz)))
    when regexp_full_match({0}, '(19|20)[0-9]{6,6}T?[0-9]{6,6}Z?') then try_strptime(translate({0}, 'TZ', ''), '%Y%m%d%H%M%S')
    when not regexp_full_match({0}, '[0-9]+([.][0-9]+)?') then list_filter(list_transform(
        [regexp_extract(
            translate(upper({0}), chr(160) || chr(8239), '  '),
            '^\s*(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?([^:]*?)(?:[T ,]+(\d\d?:[\d:.]+) ?([AP]M)?'
                || ' ?(?:Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?)?\s*$',
            ['date', 'time', 'half', 'sign', 'hours', 'minutes']
        )],
        lambda part: try_strptime(regexp_replace(part.date, '[-/., ]+', ' ', 'g'), [{2}])
            + to_microseconds(epoch_us(case
                when part.time = '' then time '00:00'
                when part.half = '' then try_cast(part.time as time)
                else cast(try_strptime(part.time || part.half, ['%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%f%p']) as time)
            end))
            - to_minutes(cast(part.sign || '0' || part.hours as int) * 60 + cast(part.sign || '0' || part.minutes as int))
    ), lambda moment: year(moment) >= 1000)[1]
end
    {%- endset %}
    {{ return(dict(
        trainset.default__trainset_inputs(),
        matches='regexp_full_match({0}, {1})',
        remove="regexp_replace({0}, {1}, '', 'g')",
        compose='nfc_normalize({0})',
        to_timestamp=to_timestamp | trim,
        compact_date="try_strptime({0}, '%Y%m%d')",
        files=trainset._get_duckdb_file_templates(),
    )) }}
{% endmacro %}


{% macro _get_duckdb_file_templates() %}
    {#- {0} is a path, a glob or a list of them, and {1} further options, each followed by a comma.
        records          the first {2} records of a CSV, each as a JSON array of text
        irregular_lines  one row if {2} is true, or if a CSV with the delimiter {1} mixes line terminators or has a line of
                         spaces outside quotes. It says whether a quote is malformed, which the lenient reader would
                         not report. The file is loaded into memory, so one over 64 MiB is read only if {2} is true
        spreadsheet_row  the row that a spreadsheet shows for record {2} of a CSV after {1} skipped lines. It counts the empty
                         lines that the reader drops
        can_fold_keys    whether read_json has the option case_insensitive_keys
        partition_value  the value of the innermost directory `{1}=value` in the path {0}

        Types are never sniffed, since a sample would retype ids. With hive_partitioning, a directory would replace the
        file's own column. -#}
    {% set irregular_lines %}
        {% set is_irregular -%}
            {2} or regexp_matches(text, '[\r\n] +([\r\n]|$)')
            or contains(text, chr(13)) and regexp_matches(text, '[^\r]\n|\r[^\n]')
        {%- endset %}
        with contents as (
            select ltrim(decode(content, 'replace'), chr(65279)) as text from read_blob({0})
            where {2} or (select max(size) from read_blob({0})) <= 64 * 1024 * 1024
        ),
        unquoted as (
            select regexp_replace(text, '(^|[{1}\r\n]) ?(?:"[^"]*")+', '\1' || chr(1), 'g') as text
            from contents where {{ is_irregular }}
        )
        select regexp_matches(text, '(^|[{1}\r\n]) ?"|\x01 *[^{1}\r\n ]') from unquoted where {{ is_irregular }}
    {%- endset %}
    {% set spreadsheet_row -%}
coalesce((
        select list_filter(range({1} + 1, len(lines) + 1), lambda line: lines[line] <> '')
        from (
            select regexp_split_to_array(regexp_replace(replace(decode(content, 'replace'), chr(0), ''), '"[^"]*"', '_', 'g'), '\r\n?|\n') as lines
            from read_blob({0})
        )
    )[{2}], {2})
    {%- endset %}
    {{ return({
        'list': 'select file from glob({0}) order by file',
        'describe': 'describe {0}',
        'records': "select cast(to_json(list_filter(fields, lambda field: field is not null)) as varchar) as record"
            ~ " from (select [*columns(*)] as fields from read_csv({0}, {1}"
            ~ " header = false, auto_detect = false, null_padding = true, nullstr = chr(1), parallel = false,"
            ~ ' hive_partitioning = false, buffer_size = 4194304) limit {2})',
        'irregular_lines': irregular_lines,
        'spreadsheet_row': spreadsheet_row,
        'csv': 'read_csv(\n    {0},\n    {1}\n    header = false, auto_detect = false, hive_partitioning = false\n)',
        'json_keys': 'read_json({0}, sample_size = -1, map_inference_threshold = -1, field_appearance_threshold = 0,'
            ~ ' {1} hive_partitioning = false)',
        'json': 'read_json(\n    {0},\n    {1}\n    hive_partitioning = false\n)',
        'can_fold_keys': "select version() > 'v2.0.0' as can_fold_keys",
        'parquet': 'read_parquet({0}, {1} hive_partitioning = false)',
        'partition_value': "nullif(nullif(url_decode(regexp_extract({0}, '.*[/\\\\]{1}=([^/\\\\]*)[/\\\\]', 1)), 'NULL'),"
            ~ " '__HIVE_DEFAULT_PARTITION__')",
        'union': '\nunion all by name\n',
    }) }}
{% endmacro %}


{% macro postgres__trainset_inputs() %}
    {% set to_timestamp %}
case
    when {0} ~ '^{1}Z?$' then cast({0} as timestamp)
    when {0} ~ '^{1} ?([+-][0-9:]+|UTC)$' then cast({0} as timestamptz) at time zone 'UTC'
end
    {%- endset %}
    {{ return(dict(
        trainset.default__trainset_inputs(),
        matches="{0} ~ ('^(' || {1} || ')$')",
        remove="regexp_replace({0}, {1}, '', 'g')",
        to_double="case when {0} ~ '^ *[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)? *$'"
            ~ ' then cast({0} as double precision) end',
        to_timestamp=to_timestamp | trim,
        compact_date="case when {0} ~ '^....((0[13578]|1[02])31|(0[13-9]|1[0-2])(29|30)|(0[1-9]|1[0-2])(0[1-9]|1[0-9]|2[0-8]))$'"
            ~ " or {0} ~ '^..([02468][048]|[13579][26])0229$' and {0} <> '19000229' then cast({0} as timestamp) end",
    )) }}
{% endmacro %}


{% macro spark__trainset_inputs() %}
    {#- Spark would read a time with no offset in the session's time zone, so Z is appended. An offset must follow seconds. -#}
    {% set to_timestamp %}
try_cast(regexp_replace(case
    when {0} rlike '^{1}$' then {0} || if(length({0}) = 10, 'T00:00:00Z', 'Z')
    when {0} rlike '^{1}(Z| ?[+-][0-9:]+| UTC)$' then {0}
end, '([T ][0-9][0-9]:[0-9][0-9])([^:0-9])', '$1:00$2') as timestamp_ltz)
    {%- endset %}
    {{ return(dict(
        trainset.default__trainset_inputs(),
        matches="{0} rlike ('^(' || {1} || ')$')",
        to_timestamp=to_timestamp | trim,
        compact_date="try_cast(concat_ws('-', substr({0}, 1, 4), substr({0}, 5, 2), substr({0}, 7, 2)) || 'T00:00:00Z' as timestamp_ltz)",
    )) }}
{% endmacro %}


{% macro snowflake__trainset_inputs() %}
    {#- The formats that Snowflake detects have only numeric offsets. -#}
    {{ return(dict(
        trainset.default__trainset_inputs(),
        matches='regexp_like({0}, {1})',
        single_floats=[],
        to_timestamp="case when regexp_like({0}, '{1}') then try_to_timestamp_ntz({0})"
            ~ " when regexp_like({0}, '{1}(Z| ?[+-][0-9:]+| UTC)')"
            ~ " then cast(convert_timezone('UTC', try_to_timestamp_tz(regexp_replace({0}, '(Z| UTC)$', '+00:00')))"
            ~ ' as timestamp_ntz) end',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_inputs() %}
    {#- A time must have its seconds. -#}
    {{ return(dict(
        trainset.default__trainset_inputs(),
        matches="regexp_contains({0}, '^(' || {1} || ')$')",
        to_double='safe_cast({0} as float64)',
        compact_date="safe.parse_timestamp('%Y%m%d', {0})",
        long_integer='cast({0} as bignumeric)',
        to_timestamp="case when regexp_contains({0}, '^{1}(Z| ?[+-][0-9:]+| UTC)?$') then safe_cast("
            ~ "regexp_replace({0}, '^([0-9-]+[T ][0-9]+:[0-9][0-9])([^:]|$)', '\\\\1:00\\\\2') as timestamp) end",
    )) }}
{% endmacro %}
