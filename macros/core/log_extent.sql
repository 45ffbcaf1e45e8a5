{#- A query of one row: `_first` and `_newest`, the times of the oldest and newest events that are not outliers;
    `_has_early_outliers`; and `_event_count`, which includes outliers. `micros` is an event's time, as SQL over
    `events`. The log is scanned once. -#}
{% macro _render_log_extent(events, micros) %}
    {% set ctes = [] %}
    {% do trainset._add_log_days_cte(ctes, events, micros) %}
    {{ return(trainset._render_days_extent(ctes)) }}
{% endmacro %}


{% macro _add_log_days_cte(ctes, events, micros) %}
    {% set day = 86400000000 %}
    {% set day_index = trainset._sql('divide', trainset._render_floor_to('_at', day), day) %}
    {% call trainset._add_cte(ctes, 'log_days') %}
        -- The row count and time range of each day with events. A day is 86400000000 microseconds.
        select {{ day_index }} as _day, count(*) as _row_count, min(_at) as _min_at, max(_at) as _max_at
        from (select {{ micros }} as _at from {{ events }} as events) as times
        where _at is not null
        group by {{ day_index }}
    {% endcall %}
{% endmacro %}


{#- `_render_log_extent` over the CTE `log_days`, which is in `ctes` or in an outer query.

    The rows beyond a gap at either end of the log are outliers if they are few (at most 20, or 1 in 2,000 of a
    large log) and the gap is implausible in one of two ways:
      - It exceeds the log's usual gap by so much that at least 5 x (their number + 1) rows are missing from it.
      - It lasts 360 days or more, and 10 times as long as the adjacent 7 active days span. This needs no rate, so it
        applies to a log of a few rows too. -#}
{% macro _render_days_extent(ctes) %}
    {#- The `end` columns look back from a day to find late outliers, and the `start` columns look ahead.
        Gaps are capped in the local mean, which in a short log may include the gap to an outlier at the other end. -#}
    {% call trainset._add_cte(ctes, 'log_gaps') %}
        -- For each active day: the gap on either side, the rows beyond that gap, and the adjacent 7 active days.
        select
            *,
            {% for side, order in [('end', '_day'), ('start', '_day desc')] %}
            {% set adjacent = 'over (order by ' ~ order ~ ' rows between 7 preceding and 1 preceding)' %}
            avg({{ trainset._sql('double', 'case when _' ~ side ~ '_gap > 30 then 30 else _' ~ side ~ '_gap end') }}) {{ adjacent }} as _{{ side }}_mean_gap,
            sum(_row_count) over (order by {{ order }} rows between current row and unbounded following) as _{{ side }}_rows,
            avg({{ trainset._sql('double', '_row_count') }}) {{ adjacent }} as _{{ side }}_daily_rows,
            max(_day) {{ adjacent }} - min(_day) {{ adjacent }} + 1 as _{{ side }}_span,
            {% endfor %}
            sum(_row_count) over () as _total_rows,
            greatest(20, {{ trainset._sql('double', 'sum(_row_count) over ()') }} / 2000) as _max_outliers
        from (
            select *, _day - lag(_day) over (order by _day) as _end_gap, lead(_day) over (order by _day) - _day as _start_gap
            from log_days
        ) as days
    {% endcall %}

    {% call trainset._add_cte(ctes, 'log_usual_gaps') %}
        -- The mean and 95th percentile of the gaps between days that cannot hold outliers.
        select avg({{ trainset._sql('double', '_gap') }}) as _mean_gap, min(case when _rank >= 0.95 then _gap end) as _usual_gap
        from (
            select _gap, cume_dist() over (order by _gap) as _rank
            from (
                select coalesce(_day - lag(_day) over (order by _day), 1) as _gap
                from log_gaps
                where _end_rows > _max_outliers and _start_rows > _max_outliers
            ) as gaps
        ) as ranked
    {% endcall %}

    {% call trainset._add_cte(ctes, 'log_outliers') %}
        -- The innermost day of outliers at each end, or null.
        select
            {% for side, innermost in [('end', 'min'), ('start', 'max')] %}
            {% set gap, rows = '_' ~ side ~ '_gap', '_' ~ side ~ '_rows' %}
            {{ innermost }}(case when {{ rows }} <= _max_outliers and 2 * {{ rows }} < _total_rows and (
                ({{ gap }} - _usual_gap) * _{{ side }}_daily_rows / greatest(_mean_gap, coalesce(_{{ side }}_mean_gap, 1))
                    >= 5 * ({{ rows }} + 1)
                or {{ gap }} >= greatest(360, 10 * _{{ side }}_span)
            ) then _day end) as _{{ side }}_day{{ ',' if not loop.last }}
            {% endfor %}
        from log_gaps
        cross join log_usual_gaps
    {% endcall %}

    {% call trainset._render_query(ctes) %}
        select
            min(case when _start_day is null or _day > _start_day then _min_at end) as _first,
            max(case when _end_day is null or _day < _end_day then _max_at end) as _newest,
            count(_start_day) > 0 as _has_early_outliers,
            {{ trainset._sql('bigint', 'coalesce(sum(_row_count), 0)') }} as _event_count
        from log_days
        cross join log_outliers
    {% endcall %}
{% endmacro %}
