{#- Adds the CTE `cuts`: for each class, the hashes `_cut_1`, `_cut_2`, ... that have given shares of its
    units below them. A cut is null where all units are below it.

    `units` has `_class` and `_hash`. `shares` has `_cut` (1 to `count`) and `_share`, and with `by_class`, `_class`.
    Units are counted by hash bucket, and only the buckets that hold a cut are sorted. A share of n units is
    rounded up or down at random, so that many small classes still add up to the share. -#}
{% macro _add_hash_quantile_ctes(ctes, units, shares, count, by_class=false) %}
    {% set bucket = trainset._sql('divide', '_hash', 2 ** 42) %}
    {% call trainset._add_cte(ctes, 'buckets') %}
        -- Row counts by class and hash bucket. Hashes are below 2^52, so there are 1,024 buckets.
        select _class, {{ bucket }} as _bucket, count(*) as _size, min(_hash) as _least
        from {{ units }}
        group by 1, 2
    {% endcall %}
    {% call trainset._add_cte(ctes, 'cumulative_buckets') %}
        -- The rows before each bucket, and a random rounding offset for each class.
        select
            _class,
            _bucket,
            _size,
            sum(_size) over (partition by _class order by _bucket rows unbounded preceding) - _size as _before,
            sum(_size) over (partition by _class) as _total,
            ({{ trainset._sql('double', trainset._sql('mod', 'min(_least) over (partition by _class)', 2 ** 20)) }} + 0.5) / {{ 2 ** 20 }} as _rounding
        from buckets
    {% endcall %}
    {% set position = 'floor(_total * _share + _rounding) - _before' %}
    {% call trainset._add_cte(ctes, 'cut_buckets') %}
        -- The bucket that holds each quantile, and the position within it.
        select cumulative_buckets._class, _bucket, _cut, {{ position }} as _position
        from cumulative_buckets
        {% if by_class %}
        inner join {{ shares }} on cumulative_buckets._class = {{ shares }}._class
        {% else %}
        cross join {{ shares }}
        {% endif %}
        where {{ position }} between 0 and _size - 1
    {% endcall %}
    {% call trainset._add_cte(ctes, 'near_cuts') %}
        -- Only those buckets are sorted.
        select
            cut_buckets._class,
            _cut,
            _hash,
            row_number() over (partition by cut_buckets._class, _cut order by _hash) - 1 - _position as _distance
        from {{ units }}
        inner join cut_buckets on {{ units }}._class = cut_buckets._class and {{ bucket }} = cut_buckets._bucket
    {% endcall %}
    {% call trainset._add_cte(ctes, 'cuts') %}
        -- The hash at each quantile.
        select
            _class as _cut_class
            {%- for cut in range(1, count + 1) %},
            max(case when _cut = {{ cut }} then _hash end) as _cut_{{ cut }}
            {%- endfor %}
        from near_cuts
        where _distance = 0
        group by _class
    {% endcall %}
{% endmacro %}


{% macro _add_distinct_times_cte(ctes, source, time) %}
    {% call trainset._add_cte(ctes, 'times') %}
        -- Row counts by distinct time, in microseconds since 1970.
        select _time, {{ trainset._sql('divide', '_time', 3600000000) }} as _hour, count(*) as _size
        from (select {{ time }} as _time from {{ source }}) as timed
        where _time is not null
        group by _time
    {% endcall %}
{% endmacro %}


{#- Adds the CTE `time_cuts`, one row: the times `_start_1`, `_start_2`, ... that come nearest to having the
    ascending `shares` of the rows before them, while each interval keeps at least one distinct time.
    The rows of `times` are ranked within their hour, so the one unpartitioned window sees only a row for each hour. -#}
{% macro _add_time_quantile_ctes(caller_name, ctes, shares) %}
    {% call trainset._add_cte(ctes, 'hours') %}
        -- The rows and distinct times before each hour.
        select
            _hour,
            sum(sum(_size)) over (order by _hour rows unbounded preceding) - sum(_size) as _rows_before,
            sum(count(*)) over (order by _hour rows unbounded preceding) - count(*) as _times_before,
            sum(sum(_size)) over () as _total
        from times
        group by _hour
    {% endcall %}
    {% set running = 'over (partition by times._hour order by _time rows unbounded preceding)' %}
    {% call trainset._add_cte(ctes, 'ranked_times') %}
        -- The rank of each distinct time, and the share of rows before its midpoint.
        select
            _time,
            _times_before + count(*) {{ running }} - 1 as _position,
            (_rows_before + sum(_size) {{ running }} - {{ trainset._sql('double', '_size') }} / 2) / _total as _middle
        from times
        inner join hours on times._hour = hours._hour
    {% endcall %}
    {% set interval_count = shares | length + 1 %}
    {% call trainset._add_cte(ctes, 'nearest_positions') %}
        -- The rank nearest to each quantile, as an offset from the lowest possible rank.
        select
            {% for share in shares %}
            count(case when _middle < {{ trainset._render_literal(share) }} then 1 end) - {{ loop.index }} as _offset_{{ loop.index }},
            {% endfor %}
            case when count(*) between 1 and {{ interval_count - 1 }} then {{ trainset._render_error(caller_name, [
                'time has only ', 'count(*)', ' distinct values, too few for ' ~ interval_count ~ ' time intervals. '
                ~ 'Ask for fewer, or add earlier samples.'
            ]) }} else count(*) - {{ interval_count }} end as _max_offset
        from ranked_times
    {% endcall %}
    {% set offsets = ['0'] %}
    {% call trainset._add_cte(ctes, 'time_cuts') %}
        -- The start of each interval after the first.
        select
            {% for share in shares %}
            {% do offsets.append('_offset_' ~ loop.index) %}
            max(case when _position = {{ loop.index }} + least(_max_offset, greatest({{ offsets | join(', ') }})) then _time end) as _start_{{ loop.index }}{{ ',' if not loop.last }}
            {% endfor %}
        from ranked_times
        cross join nearest_positions
    {% endcall %}
{% endmacro %}
