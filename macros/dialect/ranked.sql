{#- Quantiles with no column gathered in one place. `rows` is a subquery of the values {0} of {1} as `_ranked`, in which
    a row holds the places up to `_last` of `_size`. The other entries replace those of the recipes topic, on these rows. -#}

{#- DuckDB sorts an ordered aggregate on one thread and in memory, but a query's rows on all threads and on disk. -#}
{% macro _get_duckdb_ranked_dialect() %}
    {% set rows %}
(
    select *, (select count({0}) from {1} as training_rows) as _size
    from (
        select _ranked, row_number() over () as _last
        from (select {0} as _ranked from {1} as training_rows order by 1 nulls last) as sorted
    ) as numbered
)
    {% endset %}
    {% set is_near_cut = '_last <= _size and (_last + 3) * {4} % nullif(_size, 0) <= 6 * {4}' %}
    {{ return(dict(
        trainset._get_dialect('recipes'),
        rows=rows | trim,
        from_sorted='list_transform([struct_pack(row_count := count(*), size := count(_ranked), '
            ~ 'kept := map_from_entries(list((_last, _ranked)) filter (where ' ~ is_near_cut ~ ')))], lambda whole: '
            ~ 'case when whole.size > 0 then '
            ~ 'list_transform(list_filter(range(1, {1} + 1), lambda i: {3}), lambda i: {2}) end)[1]',
        sorted_item='whole.kept[{0}]',
        sorted_size='whole.size',
    )) }}
{% endmacro %}


{#- Spark would send every value to one task. This ranks them in up to 256 tasks instead: the distinct values are
    dealt into buckets between 255 of them, and a bucket's ranks start where the last one's end. -#}
{% macro _get_spark_ranked_dialect() %}
    {% set rows %}
(
    with counted as (select {0} as _ranked, count(*) as _copies from {1} as training_rows group by 1),
    edges as (
        select sort_array(collect_list(_ranked)) as _edges
        from (select _ranked from counted order by xxhash64(_ranked), _ranked limit 255) as drawn
    ),
    bucketed as (
        select
            _ranked, _copies, if(_ranked is null, 0, _copies) as _places,
            {{ trainset._sql('recipes.at_or_below', '_edges', '_ranked') }} as _bucket
        from counted cross join edges
    ),
    buckets as (
        select
            _bucket,
            sum(sum(_places)) over (order by _bucket rows unbounded preceding) - sum(_places) as _before,
            sum(sum(_places)) over () as _size,
            sum(sum(_copies)) over () as _rows
        from bucketed
        group by _bucket
    )
    select _ranked, _size, _rows, _before + _so_far - _places + 1 as _first, _before + _so_far as _last
    from (
        select *, sum(_places) over (partition by _bucket order by _ranked rows unbounded preceding) as _so_far
        from bucketed
    ) as ranked
    inner join buckets using (_bucket)
)
    {% endset %}
    {% set at = '(_size - 1) * cast({1} as double)' %}
    {% set below, above = 'min(if(_last > floor(' ~ at ~ '), _ranked, null))', 'min(if(_last > ceil(' ~ at ~ '), _ranked, null))' %}
    {% set is_near_cut = '_ranked is not null and '
        ~ 'floor(try_divide((_last + 3) * {4}, _size)) >= ceil(try_divide((_first - 3) * {4}, _size))' %}
    {{ return({
        'rows': rows | trim,
        'quantile': '(' ~ below ~ ' + max(' ~ at ~ ' % 1) * (' ~ above ~ ' - ' ~ below ~ '))',
        'from_sorted': 'transform(array(struct(max(_rows) as row_count, max(_size) as size, '
            ~ 'sort_array(collect_list(if(' ~ is_near_cut ~ ', struct(_last, _ranked), null))) as kept)), '
            ~ 'whole -> case when whole.size > 0 then '
            ~ 'transform(filter(sequence(0, {1}), i -> i > 0 and {3}), i -> {2}) end)[0]',
        'sorted_item': 'get(whole.kept, aggregate(array(4096, 2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1), 0, '
            ~ '(_found, _jump) -> if(get(whole.kept, _found + _jump - 1)._last < {0}, _found + _jump, _found)))._ranked',
        'sorted_size': 'whole.size',
        'sorted_rows': 'whole.row_count',
    }) }}
{% endmacro %}
