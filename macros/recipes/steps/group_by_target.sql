{% macro group_by_target(columns, max_groups=8, min_share=0.05, smoothing=20, suffix=none) %}
    {% set options = trainset._build_tree_options('group_by_target', 'max_groups', max_groups, min_share) %}
    {% do options.update({'smoothing': trainset._check_number('group_by_target', 'smoothing', smoothing, least=0)}) %}
    {{ return(trainset.step(
        'group_by_target', columns, version=1, suffix=suffix, reads='category', returns='integer', uses_target=true, options=options,
        required_statistics='group_number',
        learn=trainset._fit_group_by_target, lookups=trainset.lookup(trainset._render_target_groups, 'group_number', out_of_fold=true),
        expression=trainset._render_group_by_target
    )) }}
{% endmacro %}


{#- Categories are put in the order of their smoothed mean, and a tree cuts that order. It sees smoothed totals too, or
    it would take rare categories at their word. Edges lie halfway, so that no rounding moves a category across one. -#}
{% macro _fit_group_by_target(column, step) %}
    {% set prior = trainset._fetch_aggregates(step.rows, trainset._build_target_priors(column, step).values() | list)[0] %}
    {% set means = '(' ~ trainset._render_category_means(column, step, prior) ~ ')' %}
    {% set pre_bins = trainset._fetch_pre_bins(means, 'mean', {'kind': 'float'}, ['n', 'n * mean'])[0] %}
    {% set edges = [] %}
    {% for start in trainset._find_tree_boundaries(pre_bins, dict(step, monotonic=false, two_classes=trainset._has_two_classes(step))) %}
        {% do edges.append(pre_bins[start - 1].high / 2 + pre_bins[start].low / 2) %}
    {% endfor %}
    {{ return({
        'prior': prior, 'edges': edges, 'group_number': edges | select('le', prior) | list | length,
        'total_weight': pre_bins | map(attribute='sums') | map('first') | sum,
    }) }}
{% endmacro %}


{% macro _render_category_means(key, step, prior) %}
    {% set total, count = 'sum(' ~ step.weight ~ ' * ' ~ step.target ~ ')', 'sum(' ~ step.weight ~ ')' %}
    select {{ key }} as category, {{ count }} as n, {{ trainset._render_smoothed_rate(total, count, trainset._render_literal(prior | float), step.smoothing) }} as mean
    from {{ step.rows }} as training_rows
    group by 1
{% endmacro %}


{#- A training row gets the group of its category's mean in the other folds. A category that they lack is unseen.
    Smoothing shrinks with their share of the weight, or the groups of training rows would lie nearer the middle. -#}
{% macro _render_target_groups(key, step) %}
    {% set edges = step.learnt.edges or [] %}
    {% set smoothing = step.smoothing and '(' ~ step.smoothing ~ ' * all_n / ' ~ trainset._render_literal(step.learnt.total_weight or 1) ~ ')' %}
    {% set mean = trainset._render_smoothed_rate('total', 'n', 'all_total / all_n', smoothing) %}
    select
        category,
        fold,
        case
            when n > 0 then {{ trainset._render_bin_case('mean', edges, range(edges | length + 1)) | indent(12) }}
            else {{ (step.learnt.group_number or 0) | int }}
        end as group_number
    from ({{ trainset._render_out_of_fold_lookup(key, step, {'n': 1, 'total': step.target}, {'n': 'n', 'mean': mean}) }}) as means
{% endmacro %}


{% macro _render_group_by_target(column, stats, step) %}
    {{ return(trainset._sql('integer', stats.group_number)) }}
{% endmacro %}
