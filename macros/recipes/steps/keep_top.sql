{% macro keep_top(columns=none, k=none, method='correlation') %}
    {% do trainset._check_required('keep_top', {'k': k}) %}
    {% do trainset._check_choice('keep_top', 'method', method, ['correlation', 'correlation_ratio', 'information_value']) %}
    {% set is_linear = method != 'information_value' %}
    {{ return(trainset._build_selection_step(
        'keep_top', columns, ['integer', 'float', 'boolean'] + ([] if is_linear else ['text']), trainset._fit_keep_top,
        {'k': trainset._check_number('keep_top', 'k', k, least=1, whole=true), 'method': method},
        reads='number' if is_linear else 'category', uses_target='classes' if method == 'correlation_ratio' else true
    )) }}
{% endmacro %}


{#- Scores are rounded, so that of equal columns the first wins on every engine. -#}
{% macro _fit_keep_top(columns, step) %}
    {% set scores = trainset._fetch_target_correlations(step) if step.method == 'correlation'
        else trainset._fetch_correlation_ratios(step) if step.method == 'correlation_ratio'
        else trainset._fetch_information_values(step) %}
    {% set ranked = [] %}
    {% for score in scores %}
        {% do ranked.append((0 - score | abs | round(10), loop.index0)) %}
    {% endfor %}
    {{ return(trainset._build_selection_result(step, step.method, scores, (ranked | sort)[step.k:] | map(attribute=1) | list)) }}
{% endmacro %}


{% macro _fetch_target_correlations(step) %}
    {% set columns = [step.plan.label_column] + step.columns %}
    {% set deviations = trainset._render_deviations(trainset._fetch_summaries(step, columns)) %}
    {% if not deviations[0] %}
        {% do trainset._raise_error(step.name, 'the target is the same on every training row, so no column can be ranked by it. Check the label.') %}
    {% endif %}
    {% set requests, correlations = {}, [] %}
    {% for column, deviation in zip(columns, deviations) %}
        {% set alias = '_x' ~ loop.index0 %}
        {% set weighted = '_weight * ' ~ alias if step.is_weighted else alias %}
        {% do requests.update({loop.index0: {
            'columns': [column], 'inputs': {'_x0': deviations[0], alias: deviation},
            'aggregates': ['sum(' ~ weighted ~ ' * _x0)', 'sum(' ~ weighted ~ ' * ' ~ alias ~ ')'],
        }}) if deviation %}
    {% endfor %}
    {% set sums = dict(zip(requests, trainset._fetch_scans(step, requests.values() | list) | batch(2))) %}
    {% for index in range(1, columns | length) %}
        {% set product, square = sums.get(index, [0, 0]) %}
        {% do correlations.append(product / square ** 0.5 / sums[0][1] ** 0.5 if square else 0) %}
    {% endfor %}
    {{ return(correlations) }}
{% endmacro %}


{#- The square root of the share of each column's variance that lies between the classes. -#}
{% macro _fetch_correlation_ratios(step) %}
    {% set deviations = trainset._render_deviations(trainset._fetch_summaries(step, step.columns)) %}
    {% set ratios = trainset._build_dict(range(deviations | length) | list, 0) %}
    {% for indexes in trainset._find_indexes(deviations, 'ne', none) | batch(400) %}
        {% set columns, aggregates = [], [] %}
        {% for index in indexes %}
            {% do columns.append(step.columns[index]) %}
            {% do aggregates.append('sqrt(sum(_sum{0} * (_sum{0} / nullif(_class_weight, 0))) / nullif(sum(_square{0}), 0))' | replace('{0}', index | string)) %}
        {% endfor %}
        {% set class_sums %}
            (
                select
                    {% for index in indexes %}
                    sum(_weight * _x{{ index }}) as _sum{{ index }}, sum(_weight * _x{{ index }} * _x{{ index }}) as _square{{ index }},
                    {% endfor %}
                    sum(_weight) as _class_weight
                from (
                    select {% for index in indexes %}{{ deviations[index] }} as _x{{ index }}, {% endfor %}{{ step.weight }} as _weight, {{ step.label }} as _class
                    from {{ trainset._render_scan_rows(step, columns) }} as training_rows {{ step.plan.dialect.fence }}
                ) as inputs
                group by _class
            )
        {% endset %}
        {% do ratios.update(dict(zip(indexes, trainset._fetch_aggregates(class_sums, aggregates) | map('default', 0, true)))) %}
    {% endfor %}
    {{ return(ratios.values() | list) }}
{% endmacro %}


{% macro _fetch_information_values(step) %}
    {% if not trainset._has_two_classes(dict(step, rows=trainset._render_scan_rows(step, []))) %}
        {% do trainset._raise_error(step.name, "information value needs a target with both 0 and 1, and nothing else. Use method='correlation'.") %}
    {% endif %}
    {% set found = trainset._compute_divergences(step, step.weight ~ ' * ' ~ step.target, step.weight ~ ' * (1 - ' ~ step.target ~ ')') %}
    {{ return(found | map(attribute='divergence') | list) }}
{% endmacro %}
