{#- How differently each of the step's columns is distributed under two weightings of the rows, `p` and `q`: SQL over
    the role columns and `weight_columns`. For positives and negatives this is the information value; for earlier and
    later rows, the stability index. Returns {divergence, bins} for each column. -#}
{% macro _compute_divergences(step, p, q, weight_columns=[]) %}
    {% set numbers, found = step.columns | selectattr('kind', 'in', ['integer', 'float', 'boolean']) | list, {} %}
    {% set summaries = trainset._fetch_summaries(step, numbers) %}
    {% set binned = zip(summaries, trainset._fit_decile_edges(step, summaries)) | list %}
    {% set render_totals = trainset._render_histogram_totals if step.plan.dialect.histogram and not step.is_weighted else trainset._render_bin_totals %}
    {% set rows = [] %}
    {% for scans in trainset._partition_scans(step.plan, binned) %}
        {% set selects = [] %}
        {% for scan in scans %}
            {% set offset = loop.index0 * scans[0] | length %}
            {% set inputs = trainset._render_bin_inputs(step, scan | map(attribute=0) | list, p, q, weight_columns) %}
            {% do selects.append(render_totals(step.plan, inputs, scan | map(attribute=1) | list, offset)) %}
        {% endfor %}
        {% do rows.extend(trainset._fetch_divergences(selects | join('union all'))) %}
    {% endfor %}
    {% do found.update(dict(zip(numbers | map(attribute='name'), rows))) %}
    {% set divergences = [] %}
    {% for column in step.columns %}
        {% do divergences.append(found.get(column['name']) or trainset._fetch_category_divergence(step, column, p, q, weight_columns)) %}
    {% endfor %}
    {{ return(divergences) }}
{% endmacro %}


{#- A subquery of `p`, `q` and the summaries' values as `_x1`, `_x2`, ... Infinity stands for a missing value, so that it has a bin. -#}
{% macro _render_bin_inputs(step, summaries, p, q, weight_columns) %}
    {% set infinity, columns = step.plan.base.double.format("'inf'"), summaries | map(attribute='column') | list %}
    (
        select
            {% for summary in summaries %}
            {{ summary['number'] if summary['value_count'] == summary['row_count'] else 'coalesce(' ~ summary['number'] ~ ', ' ~ infinity ~ ')' }} as _x{{ loop.index }},
            {% endfor %}
            {{ p }} as p,
            {{ q }} as q
        from {{ trainset._render_scan_rows(step, columns + weight_columns) }} as training_rows {{ step.plan.dialect.fence }}
    ) as inputs
{% endmacro %}


{#- The sums of `p` and `q` in each bin of each column of `inputs`, whose `column_index` starts after `offset`.
    The columns are unpivoted, so that one `case` bins them all. -#}
{% macro _render_bin_totals(plan, inputs, edge_lists, offset) %}
    {% set dialect, edge_count, padded_lists = plan.dialect, edge_lists | map('length') | max, [] %}
    {% for edges in edge_lists %}
        {% do padded_lists.append(edges + [edges[-1]] * (edge_count - edges | length)) %}
    {% endfor %}
    {% set numbers = dialect.list | replace('{0}', '_x' ~ range(1, edge_lists | length + 1) | join(', _x')) %}
    select list_position + {{ offset }} as column_index, sum(p) as p, sum(q) as q
    from ({{ trainset._format(dialect['items'], 'p, q', 'numbers', '(select p, q, ' ~ numbers ~ ' as numbers from ' ~ inputs ~ ') as listed') }}) as stacked
    group by list_position, case
        {% for index in range(edge_count) %}
        {% set edges = trainset._render_fitted_value(plan, padded_lists | map(attribute=index) | list) %}
        when list_item <= {{ plan.base.double | replace('{0}', trainset._format(dialect.item, edges, 'list_position')) }} then {{ index }}
        {% endfor %}
        else -1
    end
{% endmacro %}


{#- The same in half the time, where `p` and `q` take few values: rows are counted in each bin, and weighted afterwards. -#}
{% macro _render_histogram_totals(plan, inputs, edge_lists, offset) %}
    {% set dialect, histograms = plan.dialect, [] %}
    {% for edges in edge_lists %}
        {% do histograms.append(dialect['histogram'] | replace('{0}', '_x' ~ loop.index) | replace('{1}', trainset._render_fitted_value(plan, edges))) %}
    {% endfor %}
    {% set counted = '(select p, q, ' ~ dialect.list | replace('{0}', histograms | join(', ')) ~ ' as histograms from ' ~ inputs ~ ' group by p, q) as counted' %}
    {% set by_column %}
        (
            select p, q, list_position + {{ offset }} as column_index, list_item as row_counts
            from ({{ trainset._format(dialect['items'], 'p, q', 'histograms', counted) }}) as stacked
        ) as by_column
    {% endset %}
    select column_index, sum(p * list_item) as p, sum(q * list_item) as q
    from ({{ trainset._format(dialect['items'], 'p, q, column_index', 'row_counts', by_column) }}) as by_bin
    where list_item > 0
    group by column_index, list_position
{% endmacro %}


{#- Categories under 1% of the rows are pooled, or an id would look like the best of predictors. -#}
{% macro _fetch_category_divergence(step, column, p, q, weight_columns) %}
    {% set bin_totals %}
        with counts as (
            select {{ trainset._render_as_category(column, step.plan.base) }} as category, sum({{ p }}) as p, sum({{ q }}) as q
            from {{ trainset._render_scan_rows(step, [column] + weight_columns) }} as training_rows
            group by 1
        )
        select 1 as column_index, sum(p) as p, sum(q) as q
        from counts
        cross join (select {{ step.plan.base.double.format('sum(p + q)') }} / 100 as common from counts) as total
        group by counts.p + counts.q >= common, case when counts.p + counts.q >= common then category end
    {% endset %}
    {{ return(trainset._fetch_divergences(bin_totals)[0]) }}
{% endmacro %}


{#- Aggregate over bins that have the columns `p` and `q`. The totals are SQL for doubles. -#}
{% macro _render_information_value(all_p, all_q) %}
    {{ return('sum(((p + 1) / ({0} + 2) - (q + 1) / ({1} + 2)) * {2})'.format(all_p, all_q, trainset._render_woe('p', 'q', all_p, all_q))) }}
{% endmacro %}


{% macro _fetch_divergences(bin_totals) %}
    {% set query %}
        select {{ trainset._render_information_value('all_p', 'all_q') }} as divergence, count(*) as bins
        from (
            select
                column_index, p, q,
                {{ trainset._sql('double', 'sum(p) over (partition by column_index)') }} as all_p,
                {{ trainset._sql('double', 'sum(q) over (partition by column_index)') }} as all_q
            from ({{ bin_totals }}) as bin_totals
        ) as totalled
        group by column_index
        order by column_index
    {% endset %}
    {{ return(trainset.fetch(query)) }}
{% endmacro %}


{#- The least value, nine deciles and greatest value of each summary's column, which must have a value. An aggregate
    holds its column in memory, so a query reads at most 20 million values, and longer columns are ranked one at a time. -#}
{% macro _fetch_deciles(step, summaries) %}
    {% set base, dialect, row_count = step.plan.base, step.plan.dialect, step.plan.row_counts[-1] %}
    {% set is_ranked = dialect.ranked and row_count > (5000000 if dialect.discrete_quantiles else dialect.ranked_from) %}
    {% set sorting = dialect.ranked() if is_ranked else dialect %}
    {% set position = base.divide.format('(' ~ base.bigint.format(sorting.sorted_size) ~ ' - 1) * (i - 1)', 10) ~ ' + 1' %}
    {% set sorted = trainset._format(sorting.from_sorted, '_ranked', 11, sorting.sorted_item.format(position), 'i > 0', 10) %}
    {% set numbers, requests, shares_by_count = [], [], {} %}
    {% for summary in summaries %}
        {% set alias, value_count = '_x' ~ loop.index, summary['value_count'] %}
        {% if is_ranked %}
            {% set rows = trainset._render_ranked_rows(summary.number, trainset._render_scan_rows(step, [summary.column])) %}
            {% set text = trainset._fetch_aggregates(rows, [dialect.list_text | replace('{0}', sorted)])[0] %}
            {% do numbers.extend(trainset._parse_number_list(text, step.name, 'a list of deciles')) %}
        {% else %}
            {% if dialect.discrete_quantiles and value_count not in shares_by_count %}
                {% do shares_by_count.update({value_count: trainset._render_decile_shares(step.plan, value_count)}) %}
            {% endif %}
            {% set sql = dialect.discrete_quantiles | replace('{0}', alias) | replace('{1}', shares_by_count[value_count])
                if dialect.discrete_quantiles else sorted | replace('_ranked', alias) %}
            {% do requests.append({'columns': [summary['column']], 'inputs': {alias: summary['number']}, 'aggregates': [sql]}) %}
        {% endif %}
    {% endfor %}
    {% set max_count = [[20000000 // row_count | int, 400] | min, 1] | max if dialect.discrete_quantiles else 400 %}
    {{ return((numbers + trainset._fetch_scans(step, requests, max_count, has_lists=true)) | batch(11) | list) }}
{% endmacro %}


{#- The shares at which `discrete_quantiles` returns the value at or below each tenth of the way from the first to the last. -#}
{% macro _render_decile_shares(plan, value_count) %}
    {% set shares = [] %}
    {% for tenth in range(11) %}
        {% do shares.append(((value_count - 1) * tenth // 10 + 0.5) / value_count) %}
    {% endfor %}
    {{ return(trainset._render_fitted_value(plan, shares)) }}
{% endmacro %}


{#- For each summary, the inclusive upper edge of each bin of finite values, in ascending order. A bin is a tenth of the
    values. A value that spans a whole tenth is a bin of its own, so that a mostly zero column still has two. -#}
{% macro _fit_decile_edges(step, summaries) %}
    {% set indexes = trainset._find_indexes(summaries | map(attribute='value_count') | list, 'gt', 0) %}
    {% set relative_tolerance, max_double = trainset._get_relative_tolerance({'kind': 'float'}), 1.7976931348623157e308 %}
    {% set edges_by_index = trainset._build_dict(range(summaries | length) | list, [max_double]) %}
    {% for index, found in zip(indexes, trainset._fetch_deciles(step, summaries | selectattr('value_count') | list)) %}
        {#- Equal values that were computed differ in their last bits, and in other bits on another engine. -#}
        {% set spread = found[9] / 2 - found[1] / 2 or found[10] / 2 - found[0] / 2 %}
        {% set tolerance = [2e-10 * spread, [found[5] | abs * relative_tolerance, 0.25] | min] | max %}
        {% set deciles, edges = [], [] %}
        {% for value in found %}
            {% do deciles.append(deciles[-1] if deciles and value - deciles[-1] <= tolerance else value) %}
        {% endfor %}
        {% for previous, value, following in zip([none] + deciles[:-1], deciles, deciles[1:] + [none]) if value != previous %}
            {#- The value's bin starts at `low`, so the bin before it ends at the next lower double. -#}
            {% set low = value - tolerance %}
            {% set edge = ([low - [low | abs * 1.2e-16, 1e-320] | max, -max_double] + edges[-1:]) | max %}
            {% do edges.extend([edge, [value + tolerance, max_double] | min] if value == following else [] if none in [previous, following] else [edge]) %}
        {% endfor %}
        {% do edges_by_index.update({index: edges + [max_double]}) %}
    {% endfor %}
    {{ return(edges_by_index.values() | list) }}
{% endmacro %}
