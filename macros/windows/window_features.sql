{% macro window_features(
    spine, as_of, events, event_time, by, windows, measures,
    available_at=none, grain=none, few_samples=false, loaded_at=none, append_only=false
) %}
    {%- set name = 'window_features' %}
    {%- set timeline = trainset._plan_timeline(name, spine, as_of, events, event_time, available_at, grain, loaded_at, append_only) %}
    {%- do trainset._check_required(name, {'by': by, 'windows': windows, 'measures': measures}) %}
    {%- do trainset._check_measures(name, measures) %}
    {%- set windows = trainset._parse_windows(name, windows) %}
    {%- do trainset._check_width(name, measures | length * windows | length, 'Use fewer measures or windows, or several models.') %}

    {%- set specs = [] %}
    {%- for window in windows %}
        {%- do specs.extend([window.now, window.before] if 'before' in window else [window]) %}
    {%- endfor %}
    {%- set ctes = [] %}
    {%- set result = trainset._add_point_in_time_ctes(ctes, timeline, 'windowed', trainset._plan_join_keys(timeline, by), measures, specs, few_samples) %}
    {{- trainset._render_spine_with_features(ctes, timeline, trainset._build_window_features(measures, windows, result.expressions), result.joins) | trim }}
{% endmacro %}


{% macro _check_measures(caller_name, measures) %}
    {% set fix = "Write a dict from name to measure, such as {'revenue': trainset.sum('amount')}." %}
    {% if measures is not mapping %}
        {% do trainset._raise_error(caller_name, 'measures is ' ~ trainset._format_value(measures) ~ '. ' ~ fix) %}
    {% endif %}
    {% for name, measure in measures.items() if measure is not mapping or 'measure' not in measure %}
        {% do trainset._raise_error(caller_name, "the measure '" ~ name ~ "' is " ~ trainset._format_value(measure) ~ '. ' ~ fix) %}
    {% endfor %}
{% endmacro %}


{% macro _check_measure_conditions(caller_name, measures, columns) %}
    {% for name, measure in measures.items() if measure.where %}
        {% do trainset._check_condition(caller_name, "the condition of '" ~ name ~ "'", measure.where, columns) %}
    {% endfor %}
{% endmacro %}


{% macro _plan_join_keys(timeline, by) %}
    {% set keys = [] %}
    {% for column in (by if by is mapping else trainset._as_list(by)) %}
        {% do keys.append(trainset._plan_join_key(timeline, 'by', column, by[column] if by is mapping else column)) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}


{#- (name, SQL) for each measure and window. A change is left out where values cannot be subtracted. -#}
{% macro _build_window_features(measures, windows, expressions) %}
    {% set features, line_break = [], trainset._render_select_line_break() %}
    {% for name, measure in measures.items() %}
        {% for window in windows %}
            {% set column = name ~ '_' ~ window.name %}
            {% if 'before' not in window %}
                {% do trainset._declare_lookback([column], window) %}
                {% do features.append((column, expressions[name][window.name])) %}
            {% elif measure.measure not in ['last', 'sequence'] %}
                {% do trainset._declare_lookback([column ~ '_change', column ~ '_growth'], window.before) %}
                {% set before = '(' ~ expressions[name][window.before.name] ~ ')' %}
                {% set difference = '(' ~ expressions[name][window.now.name] ~ ')' ~ line_break ~ '- ' ~ before %}
                {% do features.append((column ~ '_change', difference)) %}
                {% do features.append((column ~ '_growth', trainset._sql('double', difference) ~ line_break ~ '/ nullif(abs' ~ before ~ ', 0)')) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}
