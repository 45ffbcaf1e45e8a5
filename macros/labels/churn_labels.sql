{% macro churn_by_window(
    events, event_time, by, period='28d', key_event=none, cutoffs=6, every=none,
    lookback='56d', min_tenure='0d', min_activity=0, activity=none, available_at=none, observed_until=none, max_silence=none
) %}
    {%- do trainset._declare_whole_table('churn_by_window') %}
    {%- set event_log = trainset._plan_log('churn_by_window', events, event_time, observed_until) %}
    {%- set samples = trainset._plan_samples(event_log, by, key_event, lookback, min_tenure, min_activity, activity, available_at) %}
    {%- set ctes = [] %}
    {%- set churn = trainset._add_churn_ctes(ctes, event_log, samples, period, 'cutoffs', cutoffs, every, max_silence) %}
    {%- do trainset._declare_label_rules(
        {'as_of': 'cutoff_at', 'event_time': event_time, 'by': by, 'horizon': period, 'gap': '0d'},
        {'churned': trainset.count(where=key_event)}, observed_until, max_silence, is_absence=true
    ) %}
    {{- trainset._render_label_query(ctes, event_log, samples, churn.columns, churn.joins) }}
{%- endmacro %}


{#- More than `period` since the last key event is the same as none in the `period` before the anchor. So
    that interval is the label window, and feature windows must end at its start. -#}
{% macro churn_by_anchor(
    events, event_time, by, period='28d', key_event=none, anchors=1, every=none,
    lookback='all', min_tenure='0d', min_activity=0, activity=none, available_at=none, observed_until=none, max_silence=none
) %}
    {%- do trainset._declare_whole_table('churn_by_anchor') %}
    {%- set event_log = trainset._plan_log('churn_by_anchor', events, event_time, observed_until) %}
    {%- set samples = trainset._plan_samples(event_log, by, key_event, lookback, min_tenure, min_activity, activity, available_at) %}
    {%- set ctes = [] %}
    {%- set churn = trainset._add_churn_ctes(ctes, event_log, samples, period, 'anchors', anchors, every, max_silence) %}
    {%- do trainset._declare_roles({'days_silent': 'other'}) %}
    {%- set silent = trainset._sql('double', churn.window_end ~ ' - coalesce(' ~ churn.last_return ~ ', _last_key)') %}
    {%- set columns = [('anchor_at', trainset._sql('timestamp', churn.window_end)), ('days_silent', silent ~ ' / ' ~ trainset._render_labelled_duration(event_log.day))] %}
    {{- trainset._render_label_query(ctes, event_log, samples, columns + churn.columns, churn.joins) }}
{%- endmacro %}


{% macro _add_churn_ctes(ctes, event_log, samples, period, schedule_name, cutoffs, every, max_silence) %}
    {% set length = trainset._parse_duration(event_log.caller_name, 'period', period) %}
    {% do trainset._declare_labels(event_log.caller_name, ['churned'], period) %}
    {% set window = {'length': length, 'reach': length, 'measures': {'last_return': trainset.max(event_log.at, where=samples.is_key)}} %}
    {% set schedule = trainset._plan_schedule(event_log.caller_name, length, cutoffs, every, schedule_name) %}
    {% set silence = trainset._parse_max_silence(event_log.caller_name, max_silence, length // 2) %}
    {% set result = trainset._add_scheduled_label_ctes(ctes, event_log, schedule, samples, window, silence) %}
    {{ return({
        'joins': result.joins,
        'window_end': '_cutoff + ' ~ trainset._render_labelled_duration(length),
        'last_return': result.expressions.last_return,
        'columns': [
            ('cutoff_at', trainset._sql('timestamp', '_cutoff')),
            ('after_last_key_event_at', trainset._sql('timestamp', '_after_last_key')),
            ('churned', 'case when ' ~ result.expressions.last_return ~ ' is null then 1 else 0 end'),
        ],
    }) }}
{% endmacro %}
