{% macro default__trainset_base() %}
    {#- quote_mark       surrounds an identifier
        reserved         words that need quotes, besides those in `_quote_identifier`
        capitals         none, or if the engine stores bare names in capitals, the words that only it reserves
        type_from        the attribute of dbt's column that tells whole numbers and lists from other types
        escapes          replacements, in order, that make text safe between single quotes
        character        the character with code point {0}
        text, double, bigint, integer
                         casts
        fail             an integer expression that stops the query with the message {0}
        mod              the remainder of {0} / {1}, with the sign of {0}
        divide           the whole part of {0} / {1}
        is_finite        whether the double {0} is neither NaN nor infinite
        micros           a date or timestamp as microseconds since 1970; one with no zone is in UTC
        micros_by_type   {type: a shorter `micros` for a column that is known to have it}
        timestamp        the reverse, as a timestamp in UTC
        without_zone     a result of `timestamp`, in a type whose date and text do not depend on the session's time zone
        parse_timestamp  the ISO 8601 text {0}, which has no offset, as a timestamp that `micros` reads in UTC
        zoned_types      a regular expression for the types whose date and text do depend on it
        least, greatest  of the values {0}, skipping nulls
        count_total      the sum {0} of a pane's counts, in the type that is quickest to sum again
        collect          aggregate: the values of {0} as a list
        rows             a select of the bracketed rows {0}, with the column names {1}; {2} is a null under each name
        list_tail        the last {1} items of the list {0}
        latest_values    aggregate: the last {2} values of {0} that are not null, ordered by {1} and value
        earlier_rows     the frame of the rows before this one and its ties, in an order by a whole number
        pack_counts      whether one running sum of two counts in a bigint beats two running sums
        encode_keys      whether counts by text or by several keys are faster over an integer that stands for them
        streams_in_order whether a window with no partition and no order reads a sorted subquery in its order
        positional_join  the words of a join that pairs rows by their order, or none
        sliding_frames   whether any aggregate over a moving range frame costs n log n
        sliding_counts   whether counts over moving range frames beat running totals, where the samples are the events
        frame_rows       the most rows of the average event's key that range frames are used on; 0 for never, none for any
        running_aggregates
                         {function: its form for long frames, over the values {0} and the `over` clause {1}}
        page_rows        the rows that a window function reads at a time; needed with `positional_join`
        never_stored     a hint for a CTE that is read more than once, and may be too large to store
        steer_planner    statements to run in a model's transaction before a point-in-time query, or none
    -#}
    {{ return({
        'quote_mark': '"',
        'reserved': '',
        'capitals': none,
        'type_from': 'dtype',
        'escapes': [("'", "''")],
        'character': 'chr({0})',
        'text': 'cast({0} as varchar)',
        'double': 'cast({0} as double precision)',
        'bigint': 'cast({0} as bigint)',
        'integer': 'cast({0} as integer)',
        'fail': '?',
        'mod': 'mod({0}, {1})',
        'divide': '?',
        'is_finite': "(abs({0}) < cast('inf' as double precision))",
        'micros': '?',
        'micros_by_type': {},
        'timestamp': '?',
        'without_zone': '{0}',
        'parse_timestamp': 'cast({0} as timestamp)',
        'zoned_types': 'with time zone|timestamp_?l?tz',
        'least': 'least({0})',
        'greatest': 'greatest({0})',
        'count_total': '{0}',
        'collect': 'array_agg({0})',
        'rows': 'select *\nfrom (values\n    {0}\n) as constants ({1})',
        'list_tail': '?',
        'latest_values': '?',
        'earlier_rows': 'range between unbounded preceding and 1 preceding',
        'pack_counts': false,
        'encode_keys': false,
        'streams_in_order': false,
        'positional_join': none,
        'sliding_frames': false,
        'sliding_counts': false,
        'frame_rows': 0,
        'page_rows': none,
        'running_aggregates': {},
        'never_stored': '',
        'steer_planner': none,
    }) }}
{% endmacro %}


{% macro duckdb__trainset_base() %}
    {#- For each row, a window's `min`, `max` and `count` scan the pages between the two ends of its frame, which is
        quadratic on a hot key. Aggregates that depend on the order of their rows read each end in a pass of its own. -#}
    {{ return(dict(
        trainset.default__trainset_base(),
        double='cast({0} as double)',
        fail='cast(error({0}) as integer)',
        mod='(({0}) % {1})',
        divide='(({0}) // {1})',
        is_finite='isfinite({0})',
        micros='epoch_us({0})',
        timestamp='make_timestamp(cast({0} as bigint))',
        count_total='cast({0} as bigint)',
        list_tail='list_slice({0}, greatest(len({0}) - ({1}) + 1, 1), len({0}))',
        latest_values='list_reverse(max_by({0}, case when {0} is not null then ({1}, {0}) end, {2}))',
        earlier_rows='range between unbounded preceding and current row exclude group',
        pack_counts=true,
        encode_keys=true,
        streams_in_order=true,
        positional_join='positional join',
        sliding_frames=true,
        frame_rows=4000,
        page_rows=2048,
        running_aggregates={
            'min': 'arg_min({0}, {0}) {1}',
            'max': 'arg_max({0}, {0}) {1}',
            'count': 'cast(sum(cast({0} is not null as double)) {1} as bigint)',
        },
    )) }}
{% endmacro %}


{% macro postgres__trainset_base() %}
    {#- Plain SQL cannot raise an error here, so `fail` casts the message to a number, and the engine quotes it.
        The planner has no statistics for CTEs, and would merge or loop on a key alone, which is quadratic on a hot
        one. A hash join uses the time too. Ruling joins out inflates costs, which would set off JIT compiling. -#}
    {{ return(dict(
        trainset.default__trainset_base(),
        text='cast({0} as text)',
        fail='cast({0} as integer)',
        mod='(({0}) % {1})',
        divide='(({0}) / {1})',
        is_finite="(abs({0}) < 'infinity')",
        micros='cast(extract(epoch from {0}) * 1000000 as bigint)',
        timestamp="(timestamp '1970-01-01' + cast({0} as bigint) / 1000000 * interval '1 second'"
            ~ " + cast({0} as bigint) % 1000000 * interval '1 microsecond')",
        count_total='cast({0} as integer)',
        list_tail='({0})[cardinality({0}) - cast({1} as integer) + 1:]',
        latest_values='(array_agg({0} order by {1}, {0}) filter (where {0} is not null))'
            ~ '[cast(count({0}) as integer) - {2} + 1:]',
        sliding_counts=true,
        frame_rows=none,
        never_stored='not materialized ',
        steer_planner='set local enable_mergejoin = off; set local enable_nestloop = off; set local jit = off',
    )) }}
{% endmacro %}


{% macro spark__trainset_base() %}
    {#- Two quotes in a row end one string and start another, so a backslash escapes. A `timestamp` is an instant. A cast
        between it and a date or `timestamp_ntz` applies the session's time zone, so `micros` makes no such cast. -#}
    {{ return(dict(
        trainset.default__trainset_base(),
        quote_mark='`',
        escapes=[('\\', '\\\\'), ("'", "\\'"), ('$', '\\u0024')],
        character="decode(unhex(lpad(hex({0}), 4, '0')), 'UTF-16BE')",
        text='cast({0} as string)',
        double='cast({0} as double)',
        fail='cast(raise_error({0}) as integer)',
        divide='(({0}) div {1})',
        is_finite="(abs({0}) < cast('infinity' as double))",
        micros="if(typeof({0}) = 'timestamp', unix_micros(cast({0} as timestamp_ltz)),"
            ~ " (cast({0} as timestamp_ntz) - timestamp_ntz '1970') div interval '0.000001' second)",
        micros_by_type={'timestamp': 'unix_micros({0})'},
        timestamp='timestamp_micros(cast({0} as bigint))',
        without_zone="(timestamp_ntz '1970' + unix_micros({0}) * interval '0.000001' second)",
        parse_timestamp='cast({0} as timestamp_ntz)',
        zoned_types='^timestamp$',
        list_tail='slice({0}, greatest(size({0}) - cast({1} as integer) + 1, 1), cast({1} as integer))',
        latest_values='reverse(slice(sort_array(collect_list('
            ~ "case when {0} is not null then named_struct('place', {1}, 'item', {0}) end), false), 1, {2})).item",
    )) }}
{% endmacro %}


{% macro snowflake__trainset_base() %}
    {#- `fail` is as on PostgreSQL. A quotient of integers is rounded to six places, so `divide` leaves no remainder.
        `dateadd` makes a date a timestamp, and leaves a timestamp's zone alone. -#}
    {{ return(dict(
        trainset.default__trainset_base(),
        capitals='account alter connect connection database delete drop following gscluster increment insert issue'
            ~ ' match_condition of organization regexp revoke rlike schema start trigger try_cast update view whenever',
        type_from='data_type',
        escapes=[('\\', '\\\\'), ("'", "''")],
        fail='cast({0} as integer)',
        divide='cast((({0}) - mod({0}, {1})) / {1} as bigint)',
        micros='date_part(epoch_microsecond, dateadd(microsecond, 0, {0}))',
        timestamp='to_timestamp_ntz(cast({0} as bigint), 6)',
        least='least_ignore_nulls({0})',
        greatest='greatest_ignore_nulls({0})',
        list_tail='array_slice({0}, greatest(array_size({0}) - ({1}), 0), array_size({0}))',
        latest_values='case when count({0}) > 0 then array_slice('
            ~ 'array_agg({0}) within group (order by {1}, {0}), greatest(count({0}) - {2}, 0), count({0})) end',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_base() %}
    {#- Its own `least` and `greatest` are null if any value is, and `unnest` takes no aggregate but through `with`. -#}
    {{ return(dict(
        trainset.default__trainset_base(),
        quote_mark='`',
        reserved='assert_rows_modified contains cube define enum exclude extract following graph_table hash if ignore lookup merge'
            ~ ' new no nulls of preceding proto recursive respect rollup struct treat unbounded unnest within',
        type_from='data_type',
        escapes=[('\\', '\\\\'), ("'", "\\'")],
        text='cast({0} as string)',
        double='cast({0} as float64)',
        fail='cast(error({0}) as int64)',
        divide='div({0}, {1})',
        is_finite="(abs({0}) < cast('inf' as float64))",
        micros='unix_micros(cast({0} as timestamp))',
        timestamp='timestamp_micros(cast({0} as int64))',
        zoned_types='^timestamp$',
        least='with(_all as [{0}], (select min(_one) from unnest(_all) as _one))',
        greatest='with(_all as [{0}], (select max(_one) from unnest(_all) as _one))',
        rows='select {2} from unnest([0]) where false\nunion all\nselect * from unnest([\n    {0}\n])',
        list_tail='with(_all as {0}, _size as {1}, array(select _one from unnest(_all) as _one with offset as _place'
            ~ ' where _place >= array_length(_all) - _size order by _place))',
        latest_values='array_reverse(array_agg({0} ignore nulls order by {1} desc, {0} desc limit {2}))',
    )) }}
{% endmacro %}
