{% macro bin_chimerge(columns, threshold=none, max_bins=none, by=none, suffix=none) %}
    {% set options = {'threshold': 4.6, 'max_bins': 10} if threshold is none and max_bins is none else {
        'threshold': 0 if threshold is none else trainset._check_number('bin_chimerge', 'threshold', threshold, least=0),
        'max_bins': 1000 if max_bins is none else trainset._check_number('bin_chimerge', 'max_bins', max_bins, least=2, most=1000, whole=true),
    } %}
    {{ return(trainset.step(
        'bin_chimerge', columns, version=1, by=by, suffix=suffix, reads='number', returns='integer', uses_target='classes', options=options,
        required_statistics=trainset._list_edge_statistics(by),
        learn=trainset._fit_bin_chimerge, lookups=trainset._build_bin_group_lookup(by), expression=trainset._render_supervised_bin
    )) }}
{% endmacro %}


{% macro _fit_bin_chimerge(column, step) %}
    {% set classes = trainset.fetch('select distinct ' ~ step.label ~ ' as label from ' ~ step.rows ~ ' as training_rows limit 101') %}
    {% if classes | length > 100 %}
        {% do trainset._raise_error(step.name, 'the target has more than 100 classes. For a numeric target, use bin_tree.') %}
    {% endif %}
    {% set sums = [step.weight] %}
    {% for class in classes | map(attribute='label') | sort(case_sensitive=true) %}
        {% do sums.append('case when ' ~ step.label ~ ' = ' ~ trainset._render_literal(class) ~ ' then ' ~ step.weight ~ ' else 0 end') %}
    {% endfor %}
    {{ return(trainset._fit_supervised_edges(column, step, sums, trainset._find_chimerge_boundaries)) }}
{% endmacro %}


{#- Kerber (1992): merge the most alike neighbours until all differ enough. `chis[i]` compares bins i and i + 1. -#}
{% macro _find_chimerge_boundaries(pre_bins, step) %}
    {% set bins = pre_bins | map(attribute='sums') | list %}
    {% set starts = range(1, bins | length) | list %}
    {% set chis = trainset._compute_chi_squares(bins) %}
    {% for _ in range(starts | length) %}
        {#- A list's own sort is several times faster than Jinja's `min`. -#}
        {% set ordered = chis | list %}
        {% do ordered.sort() %}
        {% set least = ordered[0] %}
        {% if least >= step.threshold and bins | length <= step.max_bins %}
            {% break %}
        {% endif %}
        {% set i = chis.index(least) %}
        {% do starts.pop(i) %}
        {% do bins.insert(i, zip(bins.pop(i), bins.pop(i)) | map('sum') | list) %}
        {% set first = [i - 1, 0] | max %}
        {% set after = chis[i + 2:] %}
        {% set before = chis[:first] %}
        {% do chis.clear() %}
        {% do chis.extend(before + trainset._compute_chi_squares(bins[first:i + 2]) + after) %}
    {% endfor %}
    {{ return(starts) }}
{% endmacro %}


{#- For each pair of neighbours. A bin is its size and then its count of each class. Rounding keeps ties tied. -#}
{% macro _compute_chi_squares(bins) %}
    {% set chis = [] %}
    {% for left, right in zip(bins, bins[1:]) %}
        {% set terms = [] %}
        {% for a, b in zip(left[1:], right[1:]) %}
            {% for seen, size in [(a, left[0]), (b, right[0])] %}
                {% set expected = size * (a + b) / (left[0] + right[0]) %}
                {% do terms.append((seen - expected) ** 2 / (expected if expected > 0.5 else 0.5)) %}
            {% endfor %}
        {% endfor %}
        {% do chis.append(terms | sum | round(9)) %}
    {% endfor %}
    {{ return(chis) }}
{% endmacro %}
