{#- Finds what precedes each window boundary, at the same cost for hot and non-hot keys.

    The rows are sorted once, by key and time. Moved back by one offset, the query points are still in that order, so
    sorting them together with the events only merges two sorted runs. Each merge returns one row for each query point,
    in the same order, so a positional join combines the offsets with no hash table. An as-of join would be shorter,
    but DuckDB makes it a nested loop when it underestimates the row count. -#}

{% macro _can_merge_boundaries() %}
    {% set dialect = trainset._get_dialect() %}
    {{ return(dialect.streams_in_order and dialect.positional_join) }}
{% endmacro %}


{#- Sorts the CTE `source` by key, _at and `tie_breakers`. Returns the name of a CTE that adds `columns`, a dict of SQL, and
        _index        the row's index, from 0
        _key_index    the index of its key's first row, which replaces the key columns in the merges
        _starts_time  whether it is the first row of its key and _at. `first_of_ties` drops the others -#}
{% macro _add_indexed_ctes(ctes, plan, source, columns={}, first_of_ties=false, tie_breakers=[]) %}
    {% set sorted = trainset._add_sorted_cte(ctes, plan, source ~ '_sorted', source, plan.key_names + ['_at'] + tie_breakers) %}
    {% set streamed = trainset._add_key_start_cte(ctes, plan, sorted, plan.key_names) %}
    {% call trainset._add_cte(ctes, plan.name ~ '_indexed') %}
        -- The sorted rows. The index of a key's first row identifies the key.
        select
            *,
            {% for name, sql in columns.items() %}
            {{ sql | indent(12) }} as {{ name }},
            {% endfor %}
            last_value(case when _starts_key then _index end ignore nulls) over (rows unbounded preceding) as _key_index
        from (
            select *, row_number() over () - 1 as _index
            from (select *, _starts_key or _at <> lag(_at) over () as _starts_time from {{ streamed }}) as compared
            {{ 'where _starts_time' if first_of_ties }}
        ) as numbered
    {% endcall %}
    {{ return(plan.name ~ '_indexed') }}
{% endmacro %}


{#- `events` and `points` are CTEs or subqueries, sorted by their _key_index and _at. Returns
        tables  {offset: table}, for each offset but 0. A table has _event_count, the number of rows of `events` (of any
                key) that sort before the boundary, and the last such row's value of each of `columns`
        source  the `from` and `where` clauses that join those tables to `points` -#}
{% macro _add_boundary_merge_ctes(ctes, plan, events, points, columns=[]) %}
    {% set tables, joins, checks = {}, [], [] %}
    {% set positional_join = trainset._get_dialect().positional_join %}
    {% for offset in trainset._get_boundary_offsets(plan.windows) if offset %}
        {% set name, alias = plan.name ~ '_boundary_' ~ loop.index, 'boundary_' ~ loop.index %}
        {% set position = '(' ~ trainset._render_offset_time('_at', offset) ~ ') * 2' %}
        {% set merged = [
            '(',
            '    -- Boundaries have even positions, so they sort before the events at their time.',
            '    select ' ~ (['_key_index', '_at * 2 + 1 as _position'] + columns) | join(', ') ~ ' from ' ~ events,
            '    union all',
            '    select _key_index, ' ~ position ~ ', null' * columns | length ~ ' from ' ~ points,
            ') as merged',
        ] | join('\n') %}
        {% set sorted = trainset._add_sorted_cte(ctes, plan, name ~ '_sorted', merged, ['_key_index', '_position']) %}
        {% call trainset._add_cte(ctes, name) %}
            -- What precedes the boundary {{ trainset._format_duration(offset) }} before each query point.
            select *, _merged_count - row_number() over () as _event_count
            from (
                select
                    _key_index,
                    _position,
                    {% for column in columns %}
                    last_value({{ column }} ignore nulls) over (rows unbounded preceding) as {{ column }},
                    {% endfor %}
                    row_number() over () as _merged_count
                from {{ sorted }}
            ) as filled
            where _position & 1 = 0
        {% endcall %}
        {% do tables.update({offset: alias}) %}
        {% do joins.append(positional_join ~ ' ' ~ name ~ ' as ' ~ alias) %}
        {% do checks.append(alias ~ '._key_index = points._key_index and ' ~ alias ~ '._position = ' ~ position) %}
    {% endfor %}

    {% set guard = [
        '-- The positional joins must pair each query point with its own boundaries.',
        'where case',
        '    when ' ~ checks | join('\n        and '),
        '        then 0',
        '    else ' ~ trainset._render_order_error(plan),
        'end = 0',
    ] if checks else [] %}
    {{ return({'tables': tables, 'source': (['from ' ~ points ~ ' as points'] + joins + guard) | join('\n')}) }}
{% endmacro %}
