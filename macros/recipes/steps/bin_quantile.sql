{% macro bin_quantile(columns, bins=10, by=none, suffix=none) %}
    {{ return(trainset._declare_column_statistics('from_sorted', trainset.step(
        'bin_quantile', columns, version=1, by=by, suffix=suffix, reads='number', returns='integer',
        options={'bins': trainset._check_number('bin_quantile', 'bins', bins, least=2, most=1000, whole=true)},
        statistics=trainset._build_bin_quantile_statistics, learn=trainset._fit_tied_edges,
        lookups=trainset.lookup(trainset._render_quantile_edges, {'edges': 'list'}, key=by) if by else none,
        expression=trainset._render_bin_by_edges
    ))) }}
{% endmacro %}


{#- The edge at index i is the value at the share i / bins of the rows, or the mean of two where that share falls between
    them. It is kept only if the bin below it has a value of its own. -#}
{% macro _build_bin_quantile_statistics(column, step) %}
    {% set base, sorting = trainset._get_dialect(), trainset._get_sort_dialect(column) %}
    {% set size, bins = base.bigint.format(sorting.sorted_size), step.bins %}
    {% set below = sorting.sorted_item.format(base.greatest.format('1, ' ~ base.divide.format(size ~ ' * i + ' ~ (bins - 1), bins))) %}
    {% set above = sorting.sorted_item.format(base.divide.format(size ~ ' * i', bins) ~ ' + 1') %}
    {% set previous = sorting.sorted_item.format(base.divide.format(size ~ ' * (i - 1)', bins) ~ ' + 1') %}
    {% set is_kept = 'not ' ~ trainset._render_is_close(above, previous, step.column) %}
    {{ return({'edges': {'list': sorting.from_sorted.format(column, bins - 1, '(' ~ below ~ ' / 2 + ' ~ above ~ ' / 2)', is_kept, bins)}}) }}
{% endmacro %}


{#- Only a column that lost edges to ties needs the slower query. -#}
{% macro _fit_tied_edges(column, step) %}
    {% if step.learnt.edges | length == step.bins - 1 %}
        {{ return({}) }}
    {% endif %}
    {% set rows = trainset.fetch('select ' ~ trainset._sql('recipes.list_text', 'edges') ~ ' as edges from ('
        ~ trainset._render_quantile_edges(trainset._sql('integer', 0), step) ~ ') as fitted') %}
    {{ return({'edges': trainset._parse_number_list(rows[0].edges, step.name, 'the list of edges')}) }}
{% endmacro %}


{#- `edges` for each group: the quantiles as above, and in place of those that ties remove, an edge above each tied value,
    most frequent first. With no more distinct values than bins, each gets a bin. `edges` is null for a group with no value. -#}
{% macro _render_quantile_edges(key, step) %}
    {% set sql, bins = trainset._get_dialect(), step.bins %}
    {% set in_order = 'partition by category order by x' %}
    with value_counts as (
        select category, x, count(*) as n
        from (
            select {{ key }} as category, {{ trainset._render_as_number(step.column) }} as x
            from {{ step.rows }} as training_rows
        ) as numbers
        group by category, x
    ),
    neighbors as (
        select
            category, x, lag(x) over ({{ in_order }}) as previous,
            {{ sql.bigint.format('sum(n) over (' ~ in_order ~ ' rows unbounded preceding) - n') }} as rows_before,
            {{ sql.bigint.format('sum(n) over (partition by category)') }} as row_count
        from value_counts
        where x is not null
    ),
    -- Values that are equal but for rounding count as one.
    distinct_values as (
        select
            category, x, previous, row_count,
            count(*) over (partition by category) as value_count,
            lag(rows_before) over ({{ in_order }}) as previous_start,
            rows_before as value_start,
            coalesce(lead(rows_before) over ({{ in_order }}), row_count) as value_end
        from neighbors
        where previous is null or not {{ trainset._render_is_close('x', 'previous', step.column) }}
    ),
    -- Each value but the first is a candidate for the lower edge of a bin.
    candidates as (
        select
            category, x, value_start - previous_start as previous_count,
            case when {{ sql.mod.format('value_start * ' ~ bins, 'row_count') }} = 0 then previous / 2 + x / 2 else x end as edge,
            case
                when {{ trainset._render_holds_quantile('value_start', 'value_end', bins) }} then 1
                when value_count <= {{ bins }} then 2
                when {{ trainset._render_holds_quantile('previous_start', 'value_start', bins) }} then 2
            end as priority
        from distinct_values
        where previous is not null
    ),
    chosen as (
        select category, edge, row_number() over (partition by category order by priority, previous_count desc, x) as choice
        from candidates
        where priority is not null
    ),
    edge_lists as (
        select category, {{ trainset._sql('recipes.ordered_list', 'edge', 'edge', 'choice < ' ~ bins) }} as edges
        from chosen
        group by category
    )
    select
        categories.category,
        case when categories.value_count > 0 then coalesce(edge_lists.edges, {{ trainset._sql('recipes.numbers', '') }}) end as edges
    from (select category, count(x) as value_count from value_counts group by category) as categories
    left join edge_lists on {{ trainset._sql('recipes.same', 'categories.category', 'edge_lists.category') }}
{% endmacro %}


{#- Whether the sorted rows from the offset `start` up to `end` hold a multiple of row_count / bins, other than 0. -#}
{% macro _render_holds_quantile(start, end, bins) %}
    {% set before = trainset._sql('divide', trainset._sql('greatest', '0, ' ~ start ~ ' * ' ~ bins ~ ' - 1'), 'row_count') %}
    {{ return(trainset._sql('divide', end ~ ' * ' ~ bins ~ ' - 1', 'row_count') ~ ' > ' ~ before) }}
{% endmacro %}
