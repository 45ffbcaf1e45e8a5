{#- Parts that the steps which learn bins from the label share. SQL counts pre-bins, and Jinja searches among them. -#}

{% macro _has_two_classes(step) %}
    {% set counts = [] %}
    {% for test in ['= 0', '= 1', 'not in (0, 1)'] %}
        {% do counts.append('count(case when ' ~ step.weight ~ ' > 0 and ' ~ step.target ~ ' ' ~ test ~ ' then 1 end)') %}
    {% endfor %}
    {% set zeros, ones, others = trainset._fetch_aggregates(step.rows, counts) %}
    {{ return(zeros > 0 and ones > 0 and others == 0) }}
{% endmacro %}


{#- {group: [{low, high, sums}]}, in order: a pre-bin for each distinct `value`, or where there are more than `max_count`,
    that many of about equal weight. `sums` is SQL to add up over `rows`, and the first is the weight. `column` describes `value`.

    Sorting every value is slow. So values are first counted in cells that are 0.2% wide, and only the cells that
    outweigh a pre-bin are opened and sorted. -#}
{% macro _fetch_pre_bins(rows, value, column, sums, max_count=1000, group='0') %}
    {% set totals = [] %}
    {% for sql in sums %}
        {% do totals.append('sum(s{0}) as s{0}'.format(loop.index)) %}
    {% endfor %}
    {% set query %}
        with weighted as {{ trainset._sql('recipes.inlined') }}(
            select *, {{ trainset._sql('bigint', 'case when x = 0 then 0 else sign(x) * floor(ln(abs(x)) * 512 + 400000) end') }} as cell
            from (
                select {{ group }} as grp, {{ value }} as x{% for sql in sums %}, {{ sql }} as s{{ loop.index }}{% endfor %}
                from {{ rows }} as training_rows
            ) as picked
            where x is not null and s1 > 0
        ),
        cells as (
            select
                grp,
                cell,
                sum(sum(s1)) over (partition by grp order by cell rows unbounded preceding) - sum(s1) as weight_before,
                sum(sum(s1)) over (partition by grp) as weight,
                count(*) over (partition by grp) <= {{ max_count }} or sum(s1) * {{ max_count }} > sum(sum(s1)) over (partition by grp) as is_open
            from weighted
            group by grp, cell
        ),
        pieces as (
            select cells.grp, cells.cell, max(weight_before) as weight_before, max(weight) as weight,
                min(x) as low, max(x) as high, {{ totals | join(', ') }}
            from weighted
            inner join cells on weighted.grp = cells.grp and weighted.cell = cells.cell
            group by cells.grp, cells.cell, case when is_open then x end
        ),
        assigned as (
            select
                pieces.*,
                case when piece_count <= {{ max_count }} then low else floor(1e-7 + {{ max_count }} / weight * (
                    weight_before + sum(s1) over (partition by pieces.grp, cell order by low rows unbounded preceding) - s1 / 2
                )) end as pre_bin
            from pieces
            inner join (select grp, count(*) as piece_count from pieces group by grp) as sizes on pieces.grp = sizes.grp
        )
        select grp, min(low) as low, max(high) as high, {{ totals | join(', ') }}
        from assigned
        group by grp, pre_bin
        order by 2
    {% endset %}
    {% set groups = {} %}
    {% for row in trainset.fetch(query) %}
        {% set pre_bins = groups.setdefault(row.grp, []) %}
        {% set pre_bin = {'low': row.low, 'high': row.high, 'sums': (row.values() | list)[3:]} %}
        {#- No edge may separate values that are equal but for rounding. The first test spares most rows a macro call. -#}
        {% if pre_bins and row.low - pre_bins[-1].high <= row.low | abs * 0.000001 and trainset._is_close(row.low, pre_bins[-1].high, column) %}
            {% set previous = pre_bins.pop() %}
            {% do pre_bin.update({'low': previous.low, 'sums': zip(previous.sums, pre_bin.sums) | map('sum') | list}) %}
        {% endif %}
        {% do pre_bins.append(pre_bin) %}
    {% endfor %}
    {{ return(groups) }}
{% endmacro %}


{#- Learns `edges`, and with `by` the lists `group` and `group_edge`, which pair up by position.
    `search(pre_bins, step)` returns the positions of the pre-bins that start a bin, but for the first. -#}
{% macro _fit_supervised_edges(column, step, sums, search) %}
    {% set pre_bins = trainset._fetch_pre_bins(step.rows, column, step.column, sums).get(0) %}
    {% set learnt = {'edges': []} %}
    {% for start in (search(pre_bins, step) if pre_bins else []) %}
        {% do learnt.edges.append(pre_bins[start].low) %}
    {% endfor %}
    {% if not step.by %}
        {{ return(learnt) }}
    {% endif %}
    {% set group = trainset._render_bin_group_key(step) %}
    {% set sizes = trainset.fetch('select ' ~ group ~ ' as name, count(case when ' ~ step.weight ~ ' > 0 and ' ~ column
        ~ ' is not null then 1 end) as row_count, count(*) over () as group_count from ' ~ step.rows ~ ' as training_rows group by 1 limit 1000') %}
    {% if sizes and sizes[0].group_count > 1000 %}
        {% do trainset._raise_error(step.name, 'by makes ' ~ sizes[0].group_count | int ~ ' groups, and each needs a search of its own. '
            ~ 'Group by a column with at most 1,000 values, or use bin_quantile.') %}
    {% endif %}
    {#- The edges of a rare group would encode its few labels, so it gets the edges of all rows. -#}
    {% set min_rows = [100, sizes | map(attribute='row_count') | sum / 20] | min %}
    {% set common_groups = sizes | selectattr('row_count', 'ge', min_rows) | map(attribute='name') | list %}
    {% do learnt.update({'group': [], 'group_edge': []}) %}
    {% if not common_groups %}
        {{ return(learnt) }}
    {% endif %}
    {% set max_count = [1000, 50000 // sizes | length] | min %}
    {% for name, pre_bins in trainset._fetch_pre_bins(step.rows, column, step.column, sums, max_count, group) | dictsort(true) if name in common_groups %}
        {% for start in search(pre_bins, step) or [none] %}
            {% do learnt.group.append(name) %}
            {% do learnt.group_edge.append(none if start is none else pre_bins[start].low) %}
        {% endfor %}
    {% endfor %}
    {{ return(learnt) }}
{% endmacro %}


{% macro _list_edge_statistics(by) %}
    {{ return(['edges'] + (['group', 'group_edge', 'group_name'] if by else [])) }}
{% endmacro %}


{% macro _render_bin_group_key(step) %}
    {% set texts = [] %}
    {% for name in step.by %}
        {% do texts.append(trainset._sql('random.spelling', trainset._quote_identifier(name))) %}
    {% endfor %}
    {{ return(trainset._render_composite_key(texts)) }}
{% endmacro %}


{#- Finds a row's name in `group`. Only a lookup is told how the recipe matches groups between types. -#}
{% macro _build_bin_group_lookup(by) %}
    {{ return(trainset.lookup(trainset._render_bin_group_names, {'group_name': 'text'}, key=by) if by else none) }}
{% endmacro %}


{% macro _render_bin_group_names(key, step) %}
    select {{ key }} as category, min({{ trainset._render_bin_group_key(step) }}) as group_name
    from {{ step.rows }} as training_rows
    group by 1
{% endmacro %}


{% macro _render_supervised_bin(column, stats, step) %}
    {% set overall = trainset._render_bin_by_edges(column, stats, dict(step, by=[])) %}
    {% set lines, edges_by_group = [], {} %}
    {% for name, edge in zip(step.learnt.group, step.learnt.group_edge) %}
        {% do edges_by_group.setdefault(name, []).extend([] if edge is none else [edge]) %}
    {% endfor %}
    {% for name, edges in edges_by_group.items() %}
        {% set bins = trainset._render_bin_case(column, edges, range(edges | length + 1)) %}
        {% do lines.append('when ' ~ stats.group_name ~ ' = ' ~ trainset._render_literal(name) ~ ' then ' ~ bins | replace('\n', ' ')) %}
    {% endfor %}
    {{ return((['case'] + lines + ['else ' ~ overall, 'end']) | join('\n') if lines else overall) }}
{% endmacro %}
