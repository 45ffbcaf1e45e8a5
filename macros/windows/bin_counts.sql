{% macro bin_counts(
    spine, as_of, events, event_time, bins, targets=none, windows=none, crosses=none,
    statistics=none, smoothing=20, prior=none, available_at=none, grain=none, loaded_at=none, append_only=false
) %}
    {%- set timeline = trainset._plan_timeline('bin_counts', spine, as_of, events, event_time, available_at, grain, loaded_at, append_only) %}
    {%- set plan = trainset._plan_bin_counts(timeline, bins, crosses, targets, windows, statistics, smoothing, prior) %}
    {{- trainset._render_bin_counts([], timeline, plan) }}
{% endmacro %}


{% macro outcome(condition, known_at=none) %}
    {% do trainset._check_required('outcome', {'condition': condition}) %}
    {{ return({'condition': condition, 'known_at': known_at}) }}
{% endmacro %}


{% macro _render_bin_counts(ctes, timeline, plan) %}
    {% set result = trainset._add_bin_count_ctes(ctes, timeline, plan) %}
    {{ return(trainset._render_spine_with_features(ctes, timeline, result.features, result.joins) | trim) }}
{% endmacro %}


{#- Appends the CTEs of the counts, and returns the `features` and `joins` of `_render_spine_with_features`. -#}
{% macro _add_bin_count_ctes(ctes, timeline, plan) %}
    {% set counts, joins, late_event_ctes = {}, [], {} %}
    {% for name, group in plan.groups.items() %}
        {% set label = 'by_' ~ modules.re.sub('[^a-z0-9]+', '_', name | lower)[:32] ~ '_' ~ loop.index if name else 'overall' %}
        {% set result = trainset._add_point_in_time_ctes(
            ctes, timeline, label, group.key_columns, plan.measures, group.windows, late_event_ctes=late_event_ctes
        ) %}
        {% do counts.update({name: result.expressions}) %}
        {% do joins.extend(result.joins) %}
    {% endfor %}

    {% set features = [] %}
    {% for bin in plan.bins %}
        {% for window in plan.windows if 'count' in plan.statistics %}
            {% do features.append((bin ~ '_count_' ~ window.name, counts[bin][''][window.name])) %}
            {% do trainset._declare_lookback([features[-1][0]], window) %}
        {% endfor %}
        {% for target in plan.measures if target %}
            {% for statistic in plan.statistics if statistic != 'count' %}
                {% for window in plan.windows %}
                    {% do features.append((
                        [bin, target, statistic, window.name] | join('_'),
                        trainset._render_bin_statistic(plan, counts, bin, target, statistic, window.name)
                    )) %}
                    {% do trainset._declare_lookback([features[-1][0]], window) %}
                {% endfor %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return({'features': features, 'joins': joins}) }}
{% endmacro %}


{#- counts[bin][target][window] is SQL. The bin '' is all events, and the target '' is every event. -#}
{% macro _render_bin_statistic(plan, counts, bin, target, statistic, window) %}
    {% set line_break = trainset._render_select_line_break() %}
    {% set n, p = counts[bin][''][window], counts[bin][target][window] %}
    {% if statistic == 'positives' %}
        {{ return(p) }}
    {% elif statistic == 'negatives' %}
        {{ return(n ~ line_break ~ '- ' ~ p) }}
    {% elif statistic == 'rate' %}
        {% set prior = plan.priors[bin] %}
        {% if prior is number %}
            {{ return(trainset._render_smoothed_rate(p, n, trainset._render_literal(prior | float), plan.smoothing)) }}
        {% endif %}
        {% set rate = trainset._sql('double', counts[''][target]['all']) ~ line_break ~ '/ nullif(' ~ counts['']['']['all'] ~ ', 0)' %}
        {% if prior %}
            {% set rate = trainset._render_smoothed_rate(counts[prior][target]['all'], counts[prior]['']['all'], rate, plan.smoothing) %}
        {% endif %}
        {{ return(trainset._render_smoothed_rate(p, n, rate, plan.smoothing)) }}
    {% endif %}
    {% set all_n, all_p = counts[''][''][window], counts[''][target][window] %}
    {% set q, all_q = '(' ~ n ~ line_break ~ '- ' ~ p ~ ')', '(' ~ all_n ~ line_break ~ '- ' ~ all_p ~ ')' %}
    {{ return(trainset._render_woe(p, q, all_p, all_q) if statistic == 'woe' else trainset._render_odds_ratio(p, q, all_p, all_q)) }}
{% endmacro %}
