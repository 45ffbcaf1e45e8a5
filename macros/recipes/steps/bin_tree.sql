{% macro bin_tree(columns, max_bins=8, min_share=0.05, monotonic=false, by=none, suffix=none) %}
    {% do trainset._check_choice('bin_tree', 'monotonic', monotonic, [false, true, 'increasing', 'decreasing']) %}
    {{ return(trainset.step(
        'bin_tree', columns, version=1, by=by, suffix=suffix, reads='number', returns='integer', uses_target=true,
        required_statistics=trainset._list_edge_statistics(by),
        options=dict(trainset._build_tree_options('bin_tree', 'max_bins', max_bins, min_share), monotonic=monotonic),
        learn=trainset._fit_bin_tree, lookups=trainset._build_bin_group_lookup(by), expression=trainset._render_supervised_bin
    )) }}
{% endmacro %}


{% macro _fit_bin_tree(column, step) %}
    {% set sums = [step.weight, step.weight ~ ' * ' ~ step.target] %}
    {{ return(trainset._fit_supervised_edges(column, dict(step, two_classes=trainset._has_two_classes(step)), sums, trainset._find_tree_boundaries)) }}
{% endmacro %}
