{% macro gauss_rank(columns, quantiles=1000, by=none, suffix=none) %}
    {{ return(trainset._declare_column_statistics('from_sorted', trainset.step(
        'gauss_rank', columns, version=1, by=by, suffix=suffix, reads='number', returns='float',
        options={'quantiles': trainset._check_number('gauss_rank', 'quantiles', quantiles, least=2, most=1000, whole=true)},
        statistics=trainset._build_gauss_rank_statistics,
        prepare=[trainset._prepare_quantile_search] + [trainset._prepare_bisection] * 10 + [
            trainset._prepare_adjacent_quantiles, trainset._prepare_quantile_rank, trainset._prepare_probit_distance,
            trainset._prepare_probit_variable,
        ],
        expression=trainset._render_probit
    ))) }}
{% endmacro %}


{#- Evenly spaced quantiles, no more than there are rows. The last bit of one decides whether it ties with its
    neighbour, so the arithmetic is in the order that makes it equal scikit-learn's. -#}
{% macro _build_gauss_rank_statistics(column, step) %}
    {% set base, sorting = trainset._get_dialect(), trainset._get_sort_dialect(column) %}
    {% set count = base.greatest.format('2, ' ~ base.least.format(step.quantiles ~ ', ' ~ sorting.sorted_rows)) %}
    {% set last = '(' ~ sorting.sorted_size ~ ' - 1)' %}
    {% set share = 'case when i = ' ~ count ~ ' then 1 else (i - 1) * (' ~ base.double.format(1) ~ ' / (' ~ count
        ~ ' - 1)) * 100 / 100 end' %}
    {% set at = '(' ~ last ~ ' * ' ~ share ~ ')' %}
    {% set below = sorting.sorted_item.format(base.bigint.format('floor' ~ at) ~ ' + 1') %}
    {% set above = sorting.sorted_item.format(base.bigint.format('ceil' ~ at) ~ ' + 1') %}
    {% set gap, part = '(' ~ above ~ ' - ' ~ below ~ ')', '(' ~ at ~ ' - floor' ~ at ~ ')' %}
    {% set quantile = 'case when ' ~ part ~ ' < 0.5 then ' ~ below ~ ' + ' ~ gap ~ ' * ' ~ part
        ~ ' else ' ~ above ~ ' - ' ~ gap ~ ' * (1 - ' ~ part ~ ') end' %}
    {{ return({'quantiles': {'list': sorting.from_sorted.format(column, count, quantile, 'true', step.quantiles - 1)}}) }}
{% endmacro %}


{% macro _prepare_quantile_search(column, stats, step) %}
    {{ return({
        'points': stats.quantiles, 'quantiles': none, 'position': step.dialects.base.bigint | replace('{0}', '0'), 'stride': {'constant': 512},
    }) }}
{% endmacro %}


{#- One round of a binary search for `position`, the number of points at or below the value. On DuckDB, a select for each round
    takes half the time of one expression for all. -#}
{% macro _prepare_bisection(column, stats, step) %}
    {% set position, stride = stats['position'], stats['stride'] %}
    {% set point = step['dialects']['recipes']['item'] | replace('{0}', stats['points']) | replace('{1}', position ~ ' + ' ~ stride) %}
    {{ return({
        'position': position ~ ' + case when ' ~ point ~ ' <= ' ~ column ~ ' then ' ~ stride ~ ' else 0 end',
        'stride': {'constant': stride // 2},
    }) }}
{% endmacro %}


{% macro _prepare_adjacent_quantiles(column, stats, step) %}
    {% set dialect = step.dialects.recipes %}
    {{ return({
        'count': dialect.length.format(stats.points),
        'below': dialect.item.format(stats.points, 'nullif(' ~ stats.position ~ ', 0)'),
        'above': dialect.item.format(stats.points, stats.position ~ ' + 1'),
    }) }}
{% endmacro %}


{#- The value's rank from 0 to 1. One that equals several quantiles gets the middle of their ranks, which takes a second
    search, for the float just under it. -#}
{% macro _prepare_quantile_rank(column, stats, step) %}
    {% set dialect = step.dialects.recipes %}
    {% set x, position, gaps = column, stats.position, '(' ~ stats.count ~ ' - 1)' %}
    {% set lowest = dialect.item.format(stats.points, 1) %}
    {% set under = dialect.at_or_below.format(stats.points, x ~ ' - abs(' ~ x ~ ') * 1.2e-16 - ' ~ ('1e-300' if step.state_format == 1 else '1e-320')) %}
    {% set quantiles = step.learnt.quantiles %}
    {% set may_be_constant = step.state_format != 1 and not trainset._is_exact(step.column)
        and (step.by or (quantiles and trainset._is_close(quantiles[0], quantiles[-1], step.column))) %}
    {% set highest = dialect.item.format(stats.points, stats.count) %}
    {% set share -%}
case
when {{ x }} is null or {{ stats.count }} = 0 then null
{%- if may_be_constant %}
when {{ trainset._render_is_close(x, lowest, step.column) }} and {{ trainset._render_is_close(lowest, highest, step.column) }} then 0.5
{%- endif %}
when {{ stats.above }} is null then case when {{ x }} = {{ lowest }} then 0.5 else 1 end
when {{ x }} <= {{ lowest }} then 0
when {{ x }} = {{ stats.below }} then {{ step.dialects.base.double | replace('{0}', position ~ ' - 1 + ' ~ under) }} / 2 / {{ gaps }}
else ({{ position }} - 1 + ({{ x }} - {{ stats.below }}) / ({{ stats.above }} - {{ stats.below }})) / {{ gaps }}
end
    {%- endset %}
    {{ return({'points': none, 'position': none, 'count': none, 'below': none, 'above': none, 'share': share}) }}
{% endmacro %}
