{#- A decision tree on one column. Each pre-bin's `sums` are its weight and its weighted total of the target.
    `step` has `max_bins`, `min_share`, `monotonic` and `two_classes`.
    Returns the positions of the pre-bins that start a bin, but for the first. -#}
{% macro _find_tree_boundaries(pre_bins, step) %}
    {% set sums = pre_bins | map(attribute='sums') | list %}
    {#- The gain squares the totals of a numeric target, which would overflow or underflow at extreme magnitudes. -#}
    {% set magnitude = sums | map(attribute=1) | map('abs') | max %}
    {% if not step.two_classes and (magnitude > 1e50 or (magnitude > 0 and magnitude < 1e-50)) %}
        {% for pair in sums %}
            {% do pair.append(pair.pop() / magnitude) %}
        {% endfor %}
    {% endif %}
    {% set trees = [] %}
    {% for direction in {false: [0], true: [1, -1], 'increasing': [1], 'decreasing': [-1]}[step.monotonic] %}
        {% do trees.append(trainset._grow_tree(trainset._build_prefix_sums(sums, direction), step)) %}
    {% endfor %}
    {{ return(trees[trainset._find_max_index(trees | map(attribute='gain') | list, 0)].starts) }}
{% endmacro %}


{#- (position, cumulative weight, cumulative total) at each possible cut, including both ends. With a direction, adjacent
    violators are pooled first, so any choice of cuts is monotonic. -#}
{% macro _build_prefix_sums(sums, direction) %}
    {% set prefix_sums = [(0, 0, 0)] %}
    {% for weight, total in sums %}
        {% set end = (loop.index, prefix_sums[-1][1] + weight, prefix_sums[-1][2] + total) %}
        {% for _ in range(prefix_sums | length - 1 if direction else 0) %}
            {% set before, last = prefix_sums[-2:] %}
            {% if direction * ((end[2] - last[2]) * (last[1] - before[1]) - (last[2] - before[2]) * (end[1] - last[1])) > 0 %}
                {% break %}
            {% endif %}
            {% do prefix_sums.pop() %}
        {% endfor %}
        {% do prefix_sums.append(end) %}
    {% endfor %}
    {{ return(prefix_sums) }}
{% endmacro %}


{#- Splits the bin that gains most until there are enough. A greedy first cut is seldom optimal once
    it has neighbours, so each cut then moves to the best index between them. -#}
{% macro _grow_tree(prefix_sums, step) %}
    {% set cuts, cache = [0, prefix_sums | length - 1], {} %}
    {% for _ in range(step.max_bins - 1) %}
        {% set candidates = [] %}
        {% for start, end in zip(cuts, cuts[1:]) %}
            {% do candidates.append(trainset._find_best_cut(prefix_sums, start, end, step, cache)) %}
        {% endfor %}
        {% set best = candidates[trainset._find_max_index(candidates | map(attribute='gain') | list, 1e-8)] %}
        {% if not best.gain %}
            {% break %}
        {% endif %}
        {% do cuts.append(best.cut_index) %}
        {% do cuts.sort() %}
        {% for _ in range(3) %}
            {% for i in range(1, cuts | length - 1) %}
                {% set best_cut = trainset._find_best_cut(prefix_sums, cuts[i - 1], cuts[i + 1], step, cache).cut_index %}
                {% do cuts.insert(i, best_cut or cuts[i]) %}
                {% do cuts.pop(i + 1) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set tree = {'starts': [], 'gain': 0} %}
    {% for start, end in zip(cuts, cuts[1:]) %}
        {% do tree.starts.append(prefix_sums[start][0]) if start %}
        {% do tree.update({'gain': tree.gain + trainset._compute_bin_gains(prefix_sums, [(start, end)], step)[0]}) %}
    {% endfor %}
    {{ return(tree) }}
{% endmacro %}


{#- {cut_index, gain} of the best cut between `start` and `end`, with a gain of 0 if there is none.
    A long range is evaluated at about 50 indexes, and then at every index around the best of them. -#}
{% macro _find_best_cut(prefix_sums, start, end, step, cache) %}
    {% if (start, end) not in cache %}
        {% set stride = (end - start) // 50 + 1 %}
        {% set best = trainset._evaluate_cuts(prefix_sums, start, end, range(start + 1, end, stride), step) %}
        {% if stride > 1 %}
            {% set neighborhood = range([best.cut_index - stride, start] | max + 1, [best.cut_index + stride, end] | min) if best.cut_index else range(start + 1, end) %}
            {% set best = trainset._evaluate_cuts(prefix_sums, start, end, neighborhood, step) %}
        {% endif %}
        {% do cache.update({(start, end): best}) %}
    {% endif %}
    {{ return(cache[(start, end)]) }}
{% endmacro %}


{#- A cut must leave both sides heavy enough, and with different means. Of cuts that differ only by rounding, the first wins. -#}
{% macro _evaluate_cuts(prefix_sums, start, end, candidates, step) %}
    {% set min_weight = [step.min_share * (1 - 1e-9), 1e-15] | max * prefix_sums[-1][1] %}
    {% set _, weight_0, total_0 = prefix_sums[start] %}
    {% set _, weight_1, total_1 = prefix_sums[end] %}
    {% set mean = (total_1 - total_0) / (weight_1 - weight_0) %}
    {% set ranges = [(start, end)] %}
    {% for cut_index in candidates %}
        {% set _, weight, total = prefix_sums[cut_index] %}
        {% do ranges.extend([(start, cut_index), (cut_index, end)]) if weight - weight_0 >= min_weight and weight_1 - weight >= min_weight
            and ((total - total_0) / (weight - weight_0) - mean) | abs > 1e-10 * mean | abs %}
    {% endfor %}
    {% if ranges | length == 1 %}
        {{ return({'cut_index': none, 'gain': 0}) }}
    {% endif %}
    {% set bin_gains = trainset._compute_bin_gains(prefix_sums, ranges, step) %}
    {% set gains = bin_gains[1:] | batch(2) | map('sum') | list %}
    {% set best = trainset._find_max_index(gains, 1e-9) %}
    {{ return({'cut_index': ranges[2 * best + 1][1], 'gain': [gains[best] - bin_gains[0], 0] | max}) }}
{% endmacro %}


{#- The index of the first of `gains` that is within the relative `tolerance` of their maximum. -#}
{% macro _find_max_index(gains, tolerance) %}
    {% set maximum = gains | max %}
    {{ return(gains.index(gains | select('ge', maximum - maximum | abs * tolerance) | first)) }}
{% endmacro %}


{#- For each (start, end), that bin's part of the information value, or for a numeric target, of the explained variance.
    Jinja has no logarithm, so it is taken as the slope of r ** h at h = 0. -#}
{% macro _compute_bin_gains(prefix_sums, ranges, step) %}
    {% set _, all_weight, all_total = prefix_sums[-1] %}
    {% set is_two_classes = step.two_classes and all_total > 0 and all_total < all_weight %}
    {% set gains = [] %}
    {% for start, end in ranges %}
        {% set _, weight_0, total_0 = prefix_sums[start] %}
        {% set _, weight_1, total_1 = prefix_sums[end] %}
        {% set weight, total = weight_1 - weight_0, total_1 - total_0 %}
        {% if is_two_classes %}
            {% set p, q = (total + 0.5) / all_total, (weight - total + 0.5) / (all_weight - all_total) %}
            {% do gains.append((p - q) * ((p / q) ** 1e-4 - (q / p) ** 1e-4) / 2e-4) %}
        {% else %}
            {% do gains.append((total - weight * all_total / all_weight) ** 2 / weight) %}
        {% endif %}
    {% endfor %}
    {{ return(gains) }}
{% endmacro %}


{% macro _build_tree_options(name, max_bins_name, max_bins, min_share) %}
    {{ return({
        'max_bins': trainset._check_number(name, max_bins_name, max_bins, least=2, most=100, whole=true),
        'min_share': trainset._check_number(name, 'min_share', min_share, least=0, most=0.5),
    }) }}
{% endmacro %}
