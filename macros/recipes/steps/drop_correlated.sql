{% macro drop_correlated(columns=none, threshold=0.95) %}
    {% set options = {'threshold': trainset._check_number('drop_correlated', 'threshold', threshold, above=0, most=1)} %}
    {{ return(trainset._build_selection_step(
        'drop_correlated', columns, ['integer', 'float', 'boolean'], trainset._fit_drop_correlated, options, reads='number'
    )) }}
{% endmacro %}


{#- A column goes if it is correlated with an earlier one that stays. Each round walks the columns, trusting estimates
    where it must, and then measures the pairs that it relied on. The last round relies on measured pairs alone. -#}
{% macro _fit_drop_correlated(columns, step) %}
    {% set deviations = trainset._render_deviations(trainset._fetch_summaries(step, step.columns)) %}
    {% set estimates = trainset._find_candidate_pairs(step, deviations) %}
    {% set measured, min_correlation = {}, step.threshold - 1e-9 %}
    {% for _ in range(columns | length + 1) %}
        {% set correlated, unmeasured = {}, [] %}
        {% for later in estimates | sort %}
            {% for earlier, estimate in estimates[later].items() if earlier not in correlated %}
                {% do unmeasured.append((earlier, later)) if (earlier, later) not in measured %}
                {% set correlation = measured.get((earlier, later), estimate) %}
                {% if later not in correlated and correlation | abs >= min_correlation %}
                    {% do correlated.update({later: (step.columns[later].name, step.columns[earlier].name, correlation)}) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
        {% if not unmeasured %}
            {{ return({
                'dropped': correlated.values() | map(attribute=0) | list,
                'correlated_with': correlated.values() | map(attribute=1) | list,
                'correlation': correlated.values() | map(attribute=2) | list,
            }) }}
        {% endif %}
        {% do measured.update(dict(zip(unmeasured, trainset._fetch_pair_correlations(step, deviations, unmeasured)))) %}
    {% endfor %}
{% endmacro %}


{#- A column's sum of squares is fetched as a pair with itself, beside the first pair that reads it. -#}
{% macro _fetch_pair_correlations(step, deviations, pairs) %}
    {% set requests, correlations = {}, [] %}
    {% for earlier, later in pairs %}
        {% for left, right in [(earlier, earlier), (later, later), (earlier, later)] %}
            {% do requests.update({(left, right): {
                'columns': [step['columns'][left], step['columns'][right]], 'inputs': {'_x' ~ left: deviations[left], '_x' ~ right: deviations[right]},
                'aggregates': ['sum(_x' ~ left ~ ' * _x' ~ right ~ ')'],
            }}) if (left, right) not in requests %}
        {% endfor %}
    {% endfor %}
    {% set sums = dict(zip(requests, trainset._fetch_scans(step, requests.values() | list, 1600))) %}
    {% for earlier, later in pairs %}
        {% do correlations.append(sums[(earlier, later)] / sums[(earlier, earlier)] ** 0.5 / sums[(later, later)] ** 0.5) %}
    {% endfor %}
    {{ return(correlations) }}
{% endmacro %}


{#- {later: {earlier: estimated correlation}}, for the pairs of positions that may reach the threshold.

    Measuring all pairs of 500 columns would take 124,750 sums a row. So past 40 columns, rows are first added up
    with random signs into 128 random buckets (a count sketch), which about keeps the distance between two columns.
    A pair is passed over only if its squared distance there is over twice what the threshold allows. -#}
{% macro _find_candidate_pairs(step, deviations) %}
    {% set indexes = trainset._find_indexes(deviations, 'ne', none) %}
    {% set pairs = {} %}
    {% if indexes | length <= 40 %}
        {% for later in indexes %}
            {% do pairs.update({later: trainset._build_dict(indexes[:loop.index0], 0)}) %}
        {% endfor %}
        {{ return(pairs) }}
    {% endif %}
    {% set base, dialect, bucket_count = step.plan.base, step.plan.dialect, 128 %}
    {% set columns = zip(step.columns, deviations) | selectattr(1) | map(attribute=0) | list %}
    {% set query %}
        with buckets as ({{ trainset._render_count_sketch(
            columns | map(attribute='sql') | list, deviations | select | list, trainset._render_scan_rows(step, columns), bucket_count
        ) }}),
        -- Each column is scaled to unit length.
        scaled as (
            select column_index, bucket, list_item / sqrt(sum(square) over (partition by column_index)) as total
            from (
                select
                    list_position as column_index,
                    {{ base.integer.format('_bucket') }} as bucket,
                    list_item,
                    {{ base.double.format(dialect.item.format('squares', 'list_position')) }} as square
                from ({{ trainset._format(dialect['items'], '_bucket, squares', 'totals', 'buckets') }}) as stacked
            ) as paired
        ),
        -- One row for each column, so that a pair takes one row of the join.
        sketch as (
            select
                {% for bucket in range(bucket_count) %}
                sum(case when bucket = {{ bucket }} then total else 0 end) as b{{ bucket }},
                {% endfor %}
                sum(total * total) as squared_length,
                column_index
            from scaled
            group by column_index
        ),
        distances as (
            select
                a.column_index as earlier,
                b.column_index as later,
                a.squared_length + b.squared_length - 2 * abs(
                    {% for batch in range(bucket_count) | batch(16) %}
                    {{ '+' if not loop.first }} ({% for bucket in batch %}{{ ' + ' if not loop.first }}a.b{{ bucket }} * b.b{{ bucket }}{% endfor %})
                    {% endfor %}
                ) as squared_distance
            from sketch as a
            cross join sketch as b
            where a.column_index < b.column_index
            {{ dialect.fence }}
        )
        select earlier, later, 1 - squared_distance / 2 as estimate
        from distances
        where squared_distance <= {{ trainset._render_literal(4 * (1 - step.threshold) + 1e-6) }}
        order by earlier
    {% endset %}
    {% for row in trainset.fetch(query) %}
        {% do pairs.setdefault(indexes[row['later'] | int - 1], {}).update({indexes[row['earlier'] | int - 1]: row['estimate']}) %}
    {% endfor %}
    {{ return(pairs) }}
{% endmacro %}


{#- A select of `_bucket` and two lists: the signed `totals` of the `deviations` of `columns`, and their sums of `squares`.
    A row's bucket and sign come from its values, so that every run draws the same. Equal rows would add up instead of
    cancelling, so n of them enter once, times the root of n, which leaves every distance as it is. -#}
{% macro _render_count_sketch(columns, deviations, rows, bucket_count) %}
    {% set base, dialect, totals, squares = trainset._get_dialect(), trainset._get_dialect('recipes'), [], [] %}
    {% for index in range(deviations | length) %}
        {% do totals.append('sum(_x' ~ index ~ ')') %}
        {% do squares.append('sum(_x' ~ index ~ ' * _x' ~ index ~ ')') %}
    {% endfor %}
    {% set names = columns | join(', ') %}
    select _bucket, {{ dialect.list | replace('{0}', totals | join(', ')) }} as totals, {{ dialect.list | replace('{0}', squares | join(', ')) }} as squares
    from (
        select _bucket{% for deviation in deviations %}, _factor * {{ deviation }} as _x{{ loop.index0 }}{% endfor %}
        from (
            select *, {{ base.mod.format('_draw', bucket_count) }} as _bucket, case when _draw < {{ 2 ** 51 }} then -_size else _size end as _factor
            from (
                select *, {{ trainset._render_hash('_digest', columns=[{'name': '_digest', 'kind': 'integer'}]) }} as _draw
                from (
                    select {{ names }}, sqrt(count(*)) as _size, {{ dialect.checksum | replace('{0}', names) }} as _digest
                    from {{ rows }} as training_rows
                    group by {{ names }}
                ) as distinct_rows
            ) as drawn
            {{ dialect.fence }}
        ) as signed
    ) as deviations
    group by _bucket
{% endmacro %}
