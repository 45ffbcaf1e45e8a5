{% macro drop_drifting(columns=none, time=none, threshold=0.25) %}
    {% do trainset._check_required('drop_drifting', {'time': time}) %}
    {% set options = {'threshold': trainset._check_number('drop_drifting', 'threshold', threshold, above=0)} %}
    {{ return(trainset._build_selection_step(
        'drop_drifting', columns, ['integer', 'float', 'boolean', 'text'], trainset._fit_drop_drifting, options,
        reads='category', by=[time]
    )) }}
{% endmacro %}


{% macro _fit_drop_drifting(columns, step) %}
    {% set time = trainset._render_time_column(step.name, 'time', step.by[0], none) %}
    {% set ctes, time_columns = [], [step.plan.columns[step.by[0] | lower]] %}
    {% do trainset._add_distinct_times_cte(ctes, trainset._render_scan_rows(step, time_columns) ~ ' as training_rows', time) %}
    {% do trainset._add_time_quantile_ctes(step.name, ctes, [0.5]) %}
    {% set query %}{% call trainset._render_query(ctes) %}
        select
            {{ trainset._sql('text', 'max(_start_1)') }} as middle,
            sum(case when _time < _start_1 then _size end) as earlier,
            sum(case when _time >= _start_1 then _size end) as later
        from time_cuts
        cross join times
    {% endcall %}{% endset %}
    {% set halves = trainset.fetch(query)[0] %}
    {% if not halves.later %}
        {% do trainset._raise_error(step.name, "the time '" ~ step.by[0] ~ "' is null on every training row. Pass another column.") %}
    {% endif %}
    {% set half = 'case when {0} {1} {2} then 1 else 0 end' %}
    {% set found = trainset._compute_divergences(
        step, trainset._format(half, time, '<', halves.middle), trainset._format(half, time, '>=', halves.middle), time_columns
    ) %}

    {#- With no drift, the index is a scaled chi-square. Its mean and three deviations are put down to chance. -#}
    {% set dropped = [] %}
    {% for row in found %}
        {% set chance = (row.bins - 1 + 3 * (2 * row.bins - 2) ** 0.5) * (1 / halves.earlier + 1 / halves.later) %}
        {% do dropped.append(loop.index0) if row.divergence > [step.threshold, chance] | max %}
    {% endfor %}
    {{ return(trainset._build_selection_result(step, 'stability_index', found | map(attribute='divergence') | list, dropped)) }}
{% endmacro %}
