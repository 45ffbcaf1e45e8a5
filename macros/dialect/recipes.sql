{% macro default__trainset_recipes() %}
    {#- same           whether {0} and {1} are equal or both null, in a form that a hash join takes
        whole_number   the bigint whose exact text is {0}, else null
        checksum       aggregate: a number that changes with the multiset of rows of the values {0}
        list           a list of the values {0}
        numbers        a list of doubles, from plain numbers and nulls with commas between; there may be none
        list_text      the list of numbers {0} as text such as [1.5, null], with every digit; null stays null
        lists_in_rows  whether the base topic's `rows` may hold lists
        item           item {1} of the list {0}, from 1
        length         of the list {0}
        items          a select of the columns {0} of {2}, once for each item of its list of numbers {1}, with the
                       item as `list_item` and its position, from 1, as `list_position`
        ordered_list   aggregate: the values {0} where {2} holds, nulls too, as a list ordered by {1}; null if there are none
        quantile       aggregate: the quantile of {0} at the share {1}, between neighbours by straight line
        from_sorted    aggregate: a list of {2} for each `i` from 1 to {1} where {3} holds, or null if {0} is always
                       null. These may use the next three. They read only near the cuts into {4} equal parts
        sorted_item    the value at the position {0}, from 1, among the sorted values that are not null
        sorted_size    the number of those values
        sorted_rows    the number of rows
        ranked         none, or how to do without gathering a column in one place: see ranked.sql
        ranked_from    the rows from which that repays its query for each column
        discrete_quantiles   none, or an aggregate that is faster than a sort: for each of the `numbers` {1}, the value at
                       the position ceil(number * count) among the sorted values of {0} that are not null
        histogram      none, or an aggregate: a list that counts the values {0} in each bin, whose inclusive upper edges are
                       the `numbers` {1}, and then any above them. `items` must take a list of lists
        stacked_until  the rows up to which aggregating unpivoted columns beats planning aggregates for each. `items` must keep nulls
        serial_until   the rows up to which a scan runs on one or two threads, so that columns are best divided between several scans
        at_or_below    how many items of the sorted list {0} are at or below {1}; it has under 1,024 items
        real_type      the name that dbt reports for the 32-bit float type, or none if there is no such type
        date_fields    what `extract` calls the parts of a date, where not as trainset does
        bytewise       the text {0}, to be sorted by its bytes whatever the locale
        inlined        goes before a CTE's bracket, so that each reader scans only the columns that it needs
        fence          ends a CTE whose expressions must not be copied into the places that use them
        deep           `inlined`, after many selects that build on each other, which DuckDB takes exponential time to plan
        deep_fence     `fence` there. On DuckDB an offset would leave the work to one thread
        lookups_are_functions   whether a lookup is a function from a key to a struct, and not a CTE to join: see in_memory.sql
    -#}
    {{ return({
        'same': '{0} is not distinct from {1}',
        'whole_number': 'case when cast(try_cast({0} as bigint) as varchar) = {0} then try_cast({0} as bigint) end',
        'checksum': '?',
        'list': '[{0}]',
        'numbers': '?',
        'list_text': 'cast({0} as varchar)',
        'lists_in_rows': true,
        'item': '({0})[{1}]',
        'length': 'cardinality({0})',
        'items': 'select {0}, generate_subscripts({1}, 1) as list_position, unnest({1}) as list_item from {2}',
        'ordered_list': 'array_agg({0} order by {1}) filter (where {2})',
        'quantile': 'percentile_cont({1}) within group (order by {0})',
        'from_sorted': '?',
        'sorted_item': '(whole.sorted)[{0}]',
        'sorted_size': 'cardinality(whole.sorted)',
        'sorted_rows': 'whole.row_count',
        'ranked': none,
        'ranked_from': 20000,
        'discrete_quantiles': none,
        'histogram': none,
        'stacked_until': 0,
        'serial_until': 0,
        'at_or_below': '?',
        'real_type': none,
        'date_fields': {'day_of_year': 'doy'},
        'bytewise': '{0}',
        'inlined': '',
        'fence': '',
        'deep': '',
        'deep_fence': 'offset 0',
        'lookups_are_functions': false,
    }) }}
{% endmacro %}


{% macro duckdb__trainset_recipes() %}
    {#- An aggregate's `filter` slices the inputs of every aggregate, which takes quadratic time on many columns. -#}
    {{ return(dict(
        trainset.default__trainset_recipes(),
        checksum='sum(hash(hash({0}), 0) >> 32)',
        numbers="cast('[{0}]' as double[])",
        length='len({0})',
        real_type='float',
        from_sorted='list_transform([struct_pack(row_count := count(*), size := count({0}), '
            ~ "sorted := list_sort(list({0}), 'ASC', 'NULLS LAST'))], lambda whole: "
            ~ 'case when whole.size > 0 then '
            ~ 'list_transform(list_filter(range(1, {1} + 1), lambda i: {3}), lambda i: {2}) end)[1]',
        sorted_size='whole.size',
        discrete_quantiles='quantile_disc({0}, {1})',
        at_or_below='list_reduce([512, 256, 128, 64, 32, 16, 8, 4, 2, 1], '
            ~ 'lambda _found, _jump: case when ({0})[_found + _jump] <= {1} then _found + _jump else _found end, 0)',
        inlined='not materialized ',
        deep='materialized ',
        deep_fence='',
        ranked=trainset._get_duckdb_ranked_dialect,
        ranked_from=100000,
        histogram='map_values(histogram({0}, {1}))',
        stacked_until=30000,
        serial_until=250000,
    )) }}
{% endmacro %}


{% macro postgres__trainset_recipes() %}
    {{ return(dict(
        trainset.default__trainset_recipes(),
        same='array[{0}] = array[{1}]',
        whole_number="case when {0} ~ '^(0|-?[1-9][0-9]*)$' then case when cast({0} as numeric) "
            ~ 'between -9223372036854775808 and 9223372036854775807 then cast({0} as bigint) end end',
        checksum='sum(hashtext(cast(row({0}) as text)))',
        list='array[{0}]',
        list_text="'[' || array_to_string({0}, ',', 'null') || ']'",
        real_type='real',
        numbers="cast('{{0}}' as double precision[])",
        from_sorted='(select array(select {2} from generate_series(1, {1}) as i where {3} order by i) '
            ~ 'from (select cast(count({0} is null) as integer) as row_count, '
            ~ 'array_agg({0} order by {0}) filter (where {0} is not null) as sorted) as whole '
            ~ 'where whole.sorted is not null)',
        at_or_below='width_bucket({1}, {0})',
        bytewise='{0} collate "C"',
        inlined='not materialized ',
        deep='not materialized ',
        fence='offset 0',
    )) }}
{% endmacro %}


{% macro spark__trainset_recipes() %}
    {{ return(dict(
        trainset.default__trainset_recipes(),
        whole_number='case when cast(try_cast({0} as bigint) as string) = {0} then try_cast({0} as bigint) end',
        checksum='sum(shiftright(xxhash64(to_json(array(struct({0})))), 32))',
        list='array({0})',
        list_text='cast({0} as string)',
        real_type='float',
        numbers="from_json('[{0}]', 'array<double>')",
        item='get({0}, cast({1} as int) - 1)',
        length='array_size({0})',
        items='select {0}, _at + 1 as list_position, list_item from {2} lateral view posexplode({1}) exploded as _at, list_item',
        ordered_list='case when count_if({2}) > 0 then sort_array(collect_list('
            ~ "case when {2} then named_struct('position', {1}, 'item', {0}) end)).item end",
        from_sorted='transform(array(struct(count(*) as row_count, sort_array(collect_list({0})) as sorted)), '
            ~ 'whole -> case when size(whole.sorted) > 0 then '
            ~ 'transform(filter(sequence(0, {1}), i -> i > 0 and {3}), i -> {2}) end)[0]',
        sorted_item='get(whole.sorted, cast({0} as int) - 1)',
        ranked=trainset._get_spark_ranked_dialect,
        at_or_below='aggregate(array(512, 256, 128, 64, 32, 16, 8, 4, 2, 1), 0, (_found, _jump) -> '
            ~ 'case when get({0}, _found + _jump - 1) <= {1} then _found + _jump else _found end)',
    )) }}
{% endmacro %}


{% macro snowflake__trainset_recipes() %}
    {#- An item of a list has no type until it is cast or used. `array_agg` skips a SQL null, and keeps a JSON null. -#}
    {{ return(dict(
        trainset.default__trainset_recipes(),
        checksum='hash_agg({0})',
        numbers='[{0}]',
        list_text='to_json({0})',
        lists_in_rows=false,
        item='get({0}, nullif({1}, 0) - 1)',
        length='array_size({0})',
        items='select {0}, items.index + 1 as list_position, cast(items.value as double) as list_item '
            ~ 'from {2}, lateral flatten({1}) as items',
        ordered_list='case when count_if({2}) > 0 then '
            ~ "array_agg(case when {2} then coalesce(to_variant({0}), parse_json('null')) end) within group (order by {1}) end",
        from_sorted='case when count({0}) > 0 then get(transform([[count(*), array_agg({0}) within group (order by {0})]], '
            ~ 'whole -> transform(filter(array_generate_range(1, {1} + 1), i int -> {3}), i int -> {2})), 0) end',
        sorted_item='cast(get(get(whole, 1), nullif({0}, 0) - 1) as double)',
        sorted_size='array_size(get(whole, 1))',
        sorted_rows='cast(get(whole, 0) as bigint)',
        at_or_below='array_size(filter({0}, _edge double -> _edge <= {1}))',
        date_fields={'day_of_year': 'doy', 'week': 'weekiso'},
        deep_fence='',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_recipes() %}
    {#- `percentile_cont` is no aggregate here, and a join needs an equality. -#}
    {{ return(dict(
        trainset.default__trainset_recipes(),
        same='to_json_string({0}) = to_json_string({1})',
        whole_number='case when cast(safe_cast({0} as int64) as string) = {0} then safe_cast({0} as int64) end',
        checksum='sum(farm_fingerprint(to_json_string(struct({0}))) >> 32)',
        numbers='array<float64>[{0}]',
        list_text="nullif(to_json_string({0}), 'null')",
        item='({0})[safe_ordinal({1})]',
        length='array_length({0})',
        items='select {0}, _at + 1 as list_position, list_item from {2}, unnest({1}) as list_item with offset as _at',
        ordered_list='with(_all as array_agg(case when {2} then struct({0} as _value) end ignore nulls order by {1}), '
            ~ 'case when _all is not null then array(select _value from unnest(_all) with offset as _at order by _at) end)',
        quantile='with(_all as array_agg({0} ignore nulls order by {0}), _at as (count({0}) - 1) * {1}, '
            ~ '_low as _all[safe_offset(cast(floor(_at) as int64))], '
            ~ '_low + (_at - floor(_at)) * (_all[safe_offset(cast(ceil(_at) as int64))] - _low))',
        from_sorted='with(whole as struct(count(*) as row_count, array_agg({0} ignore nulls order by {0}) as sorted), '
            ~ 'case when whole.sorted is not null then '
            ~ 'array(select {2} from unnest(generate_array(1, {1})) as i where {3} order by i) end)',
        sorted_item='whole.sorted[safe_ordinal({0})]',
        sorted_size='array_length(whole.sorted)',
        at_or_below='range_bucket({1}, {0})',
        date_fields={'day_of_year': 'dayofyear', 'week': 'isoweek'},
        deep_fence='',
    )) }}
{% endmacro %}
