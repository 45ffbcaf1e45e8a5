{% macro window_labels(
    spine, as_of, events, event_time, by, horizon, measures,
    gap='0d', observed_until=none, max_silence=none, keep_unobserved=false, few_samples=false
) %}
    {%- set name = 'window_labels' %}
    {%- set event_log = trainset._plan_log(name, events, event_time, observed_until) %}
    {%- set timeline = trainset._plan_timeline(name, spine, as_of, events, event_time) %}
    {%- do trainset._check_required(name, {'by': by}) %}
    {%- set keys = trainset._plan_join_keys(timeline, by) %}
    {%- set window = trainset._plan_label_window(name, horizon, gap, measures) %}
    {%- do trainset._declare_label_rules(
        {'as_of': as_of, 'event_time': event_time, 'by': by, 'horizon': horizon, 'gap': gap}, measures, observed_until, max_silence
    ) %}

    {%- set ctes = [] %}
    {%- do trainset._add_log_span_cte(ctes, event_log) %}
    {#- The end of the log decides which rows have a label, so an incremental model watches it. A CTE cannot be watched. #}
    {%- if event_log.until is none %}
        {%- do trainset._declare_whole_table(name) if events is string %}
        {%- set log_end %}{% call trainset._render_query(ctes) %}select _until from log_span{% endcall %}{% endset %}
        {{- trainset._watch_query(log_end, '_until', window.reach) }}
    {%- endif %}
    {%- set since = 'select min(' ~ timeline.as_of ~ ') as _since from ' ~ spine ~ ' as spine' %}
    {%- do trainset._add_outage_check_ctes(ctes, event_log, since, trainset._get_label_max_silence(event_log, window.length, max_silence)) %}
    {%- set is_observed = keys | map(attribute='spine') | join(' is not null and ') ~ ' is not null and '
        ~ timeline.as_of ~ ' + ' ~ trainset._render_labelled_duration(window.reach) ~ ' <= observed._until' %}

    {%- set result = trainset._add_label_window_ctes(ctes, timeline, keys, window, few_samples) %}
    {%- set labels = [] %}
    {%- for label, sql in result.expressions.items() %}
        {%- do labels.append((label, 'case when ' ~ is_observed ~ ' then ' ~ sql ~ ' end' if keep_unobserved else sql)) %}
    {%- endfor %}
    {%- set clauses = ['cross join observed'] + result.joins + ([] if keep_unobserved else ['where ' ~ is_observed]) %}
    {{- trainset._render_spine_with_features(ctes, timeline, labels, clauses) | trim }}
{% endmacro %}


{#- The window of a label ends `reach` after its cutoff, and is `length` long. -#}
{% macro _plan_label_window(caller_name, horizon, gap, measures) %}
    {% do trainset._check_required(caller_name, {'horizon': horizon, 'measures': measures}) %}
    {% set length = trainset._parse_duration(caller_name, 'horizon', horizon) %}
    {% do trainset._check_measures(caller_name, measures) %}
    {% set delay = trainset._parse_duration(caller_name, 'gap', gap, allow_zero=true) %}
    {% do trainset._declare_labels(caller_name, measures, ((delay + length) // 1000000) ~ 's' if delay else horizon) %}
    {{ return({'length': length, 'reach': delay + length, 'measures': measures}) }}
{% endmacro %}


{#- A label is a point-in-time aggregation as of the end of its window. Returns the window engine's joins,
    and expressions[measure name]. -#}
{% macro _add_label_window_ctes(ctes, timeline, keys, window, few_samples) %}
    {% set from_end = dict(timeline, as_of='(' ~ timeline.as_of ~ ' + ' ~ window.reach ~ ')', spine_is_events=false) %}
    {% set span = {'name': 'ahead', 'length': window.length, 'shift': 0} %}
    {% set result = trainset._add_point_in_time_ctes(ctes, from_end, 'ahead', keys, window.measures, [span], few_samples) %}
    {% set expressions = {} %}
    {% for name in window.measures %}
        {% do expressions.update({name: result.expressions[name].ahead}) %}
    {% endfor %}
    {{ return({'joins': result.joins, 'expressions': expressions}) }}
{% endmacro %}
