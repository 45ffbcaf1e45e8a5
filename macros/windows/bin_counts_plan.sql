{#- Checks the arguments of bin_counts and returns
        bins       {name: [names of the plain bins that it crosses]}
        measures   {target name: count}, and under '' the count of all events
        priors     {bin name: a number, a coarser bin's name, or none for the overall rate}
        groups     {bin name: {key_columns, windows}}: what must be counted; '' is all events -#}
{% macro _plan_bin_counts(timeline, bins, crosses, targets, windows, statistics, smoothing, prior) %}
    {% set caller_name = timeline.caller_name %}
    {% do trainset._check_required(caller_name, {'bins': bins, 'windows': windows}) %}
    {% set expressions = trainset._get_bin_expressions(bins) %}
    {% set crossed = trainset._plan_crossed_bins(caller_name, expressions | list, crosses) %}
    {% set measures = trainset._plan_target_counts(timeline, targets) %}

    {% set windows = trainset._parse_windows(caller_name, windows) %}
    {% if windows | selectattr('before', 'defined') | list %}
        {% do trainset._raise_error(caller_name, 'windows has a trainset.change, which is for window_features. Use trainset.shifted here.') %}
    {% endif %}
    {% set statistics = trainset._as_list(statistics) or (['count', 'positives', 'rate'] if targets else ['count']) %}
    {% for statistic in statistics %}
        {% do trainset._check_choice(caller_name, 'statistics', statistic, ['count', 'positives', 'negatives', 'rate', 'woe', 'odds_ratio']) %}
        {% if statistic != 'count' and not targets %}
            {% do trainset._raise_error(caller_name, "the statistic '" ~ statistic ~ "' needs a target. Pass one, such as targets={'click': 'clicked = 1'}.") %}
        {% endif %}
    {% endfor %}
    {% set per_bin = statistics | reject('eq', 'count') | list | length * (measures | length - 1) + (1 if 'count' in statistics else 0) %}
    {% do trainset._check_width(caller_name, crossed | length * windows | length * per_bin, 'Use fewer bins, crosses or windows, or several models.') %}

    {% for name in (prior if prior is mapping else []) %}
        {% do trainset._check_choice(caller_name, 'prior', name, crossed) %}
    {% endfor %}
    {% set all_time = trainset._parse_window(caller_name, 'windows', 'all') %}
    {% set required_windows, priors = {}, {} %}
    {% for name in crossed %}
        {% set bin_prior = prior.get(name) if prior is mapping else prior %}
        {% if bin_prior is not none and bin_prior is not string %}
            {% do trainset._check_number(caller_name, 'prior', bin_prior, least=0, most=1) %}
        {% endif %}
        {% do priors.update({name: bin_prior}) %}
        {% do required_windows.setdefault(name, []).extend(windows) %}
    {% endfor %}
    {% for bin_prior in priors.values() if 'rate' in statistics and bin_prior is not number %}
        {% for name in [bin_prior, ''] if name is not none %}
            {% do required_windows.setdefault(name, []).append(all_time) %}
        {% endfor %}
    {% endfor %}
    {% if 'woe' in statistics or 'odds_ratio' in statistics %}
        {% do required_windows.setdefault('', []).extend(windows) %}
    {% endif %}

    {% set groups = {} %}
    {% for name, group_windows in required_windows.items() %}
        {% set parts, keys = crossed.get(name, [name] if name else []), [] %}
        {% for part in parts %}
            {% set sql = expressions.get(part, part) %}
            {% do keys.append(trainset._plan_join_key(timeline, 'bins' if part in expressions else 'crosses' if name in crossed else 'prior', sql, sql)) %}
        {% endfor %}
        {% do groups.update({name: {'parts': parts, 'key_columns': keys, 'windows': group_windows}}) %}
    {% endfor %}
    {{ return({
        'bins': crossed,
        'measures': measures,
        'windows': windows,
        'statistics': statistics,
        'smoothing': trainset._check_number(caller_name, 'smoothing', smoothing, least=0),
        'priors': priors,
        'groups': groups,
    }) }}
{% endmacro %}


{% macro _get_bin_expressions(bins) %}
    {% set names = trainset._as_list(bins) %}
    {{ return(bins if bins is mapping else dict(zip(names, names))) }}
{% endmacro %}


{% macro _plan_crossed_bins(caller_name, names, crosses) %}
    {% set limit = 200 %}
    {% set limit_message = 'bins and crosses come to more than ' ~ limit ~ ', the limit. List the crosses that you need, or use several models.' %}
    {% set combinations = [] %}
    {% for name in names %}
        {% do combinations.append([name]) %}
    {% endfor %}

    {% if crosses is number %}
        {% set order = trainset._check_number(caller_name, 'crosses', crosses, least=1, whole=true) %}
        {% for size in range(1, [order, names | length] | min) %}
            {% set larger = [] %}
            {% for smaller in combinations if smaller | length == size and combinations | length <= limit %}
                {% for name in names[names.index(smaller[-1]) + 1:] if larger | length <= limit %}
                    {% do larger.append(smaller + [name]) %}
                {% endfor %}
            {% endfor %}
            {% do combinations.extend(larger) %}
        {% endfor %}
    {% else %}
        {% for cross in trainset._as_list(crosses) %}
            {% if cross is string or cross is not iterable or cross | unique | list | length < 2 %}
                {% do trainset._raise_error(caller_name, 'crosses has ' ~ trainset._format_value(cross) ~ ". Write lists of two or more bins, such as [['user_id', 'category']].") %}
            {% endif %}
            {% do combinations.append(cross | list) %}
        {% endfor %}
    {% endif %}
    {% if combinations | length > limit %}
        {% do trainset._raise_error(caller_name, limit_message) %}
    {% endif %}

    {% set crossed = {} %}
    {% for parts in combinations %}
        {% if crossed.setdefault(parts | join('_x_'), parts) != parts %}
            {% do trainset._raise_error(caller_name, "two different bins are both named '" ~ parts | join('_x_') ~ "'. Give bins as a dict, with other names.") %}
        {% endif %}
    {% endfor %}
    {{ return(crossed) }}
{% endmacro %}


{% macro _plan_target_counts(timeline, targets) %}
    {% set fix = "Write a dict from name to condition, such as {'click': 'clicked = 1'}." %}
    {% if targets and targets is not mapping %}
        {% do trainset._raise_error(timeline.caller_name, 'targets is ' ~ trainset._format_value(targets) ~ '. ' ~ fix) %}
    {% endif %}
    {% set measures = {'': trainset.count()} %}
    {% for name, target in (targets or {}).items() %}
        {% set target = trainset.outcome(target) if target is string else target %}
        {% if not name or target is not mapping or 'condition' not in target %}
            {% do trainset._raise_error(timeline.caller_name, "the target '" ~ name ~ "' is " ~ trainset._format_value(target) ~ '. ' ~ fix) %}
        {% endif %}
        {% set known_at = target.known_at and trainset._render_known_time(timeline.caller_name, 'known_at', target.known_at, timeline.event_columns) %}
        {% do measures.update({name: dict(trainset.count(where=target.condition), known_at=known_at)}) %}
    {% endfor %}
    {{ return(measures) }}
{% endmacro %}
