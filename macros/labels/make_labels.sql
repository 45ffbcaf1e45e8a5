{% macro make_labels(
    events, event_time, by, horizon, measures, cutoffs=6, every=none, gap='0d',
    key_event=none, lookback='all', min_tenure='0d', min_activity=0, activity=none,
    available_at=none, observed_until=none, max_silence=none
) %}
    {%- do trainset._declare_whole_table('make_labels') %}
    {%- set event_log = trainset._plan_log('make_labels', events, event_time, observed_until) %}
    {%- set window = trainset._plan_label_window('make_labels', horizon, gap, measures) %}
    {%- do trainset._declare_label_rules(
        {'as_of': 'cutoff_at', 'event_time': event_time, 'by': by, 'horizon': horizon, 'gap': gap}, measures, observed_until, max_silence
    ) %}
    {%- set schedule = trainset._plan_schedule('make_labels', window.reach, cutoffs, every or horizon) %}
    {%- set samples = trainset._plan_samples(event_log, by, key_event, lookback, min_tenure, min_activity, activity, available_at) %}
    {%- set silence = trainset._get_label_max_silence(event_log, window.length, max_silence) %}
    {%- set ctes = [] %}
    {%- set result = trainset._add_scheduled_label_ctes(ctes, event_log, schedule, samples, window, silence) %}
    {%- set columns = [('cutoff_at', trainset._sql('timestamp', '_cutoff'))] + result.expressions.items() | list %}
    {{- trainset._render_label_query(ctes, event_log, samples, columns, result.joins) }}
{%- endmacro %}


{% macro happens(where=none) %}
    {{ return(trainset.count_distinct('1', where)) }}
{% endmacro %}


{#- Adds the CTEs of the schedule, the samples and the labels. The expressions that it returns are SQL over `active` and its joins. -#}
{% macro _add_scheduled_label_ctes(ctes, event_log, schedule, samples, window, silence) %}
    {% set few_samples = (schedule.times | length if 'times' in schedule else schedule.count) <= trainset._get_range_join_limit() %}
    {% do trainset._add_schedule_ctes(ctes, event_log, schedule, silence) %}
    {% do trainset._add_active_sample_ctes(ctes, event_log, samples, few_samples) %}
    {% set timeline = trainset._plan_timeline(event_log.caller_name, 'active', '_cutoff', event_log.events, event_log.event_time) %}
    {% set keys = [] %}
    {% for alias, column in zip(samples.aliases, samples.columns) %}
        {% do keys.append({'spine': 'spine.' ~ alias, 'events': column}) %}
    {% endfor %}
    {{ return(trainset._add_label_window_ctes(ctes, dict(timeline, as_of='_cutoff'), keys, window, few_samples)) }}
{% endmacro %}


{#- The last select: the entity's keys, then `columns`, a list of (name, SQL). -#}
{% macro _render_label_query(ctes, event_log, samples, columns, joins) %}
    {% do trainset._check_new_names(event_log.caller_name, samples.names + columns | map('first') | list, none, 'Rename one of them.') %}
    {% call trainset._render_query(ctes) %}
        select
            {% for name in samples.names %}
            spine._key_{{ loop.index }} as {{ trainset._quote_identifier(name) }},
            {% endfor %}
            {% for name, sql in columns %}
            {{ sql }} as {{ trainset._quote_identifier(trainset._shorten_name(name)) }}{{ ',' if not loop.last }}
            {% endfor %}
        from active as spine
        {% for join in joins %}
        {{ join }}
        {% endfor %}
    {% endcall %}
{% endmacro %}
