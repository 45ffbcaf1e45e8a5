{% macro return_curve(
    events, event_time, by, key_event=none, periods='90d', follow_up='28d', lookback='56d',
    start=none, observed_until=none, max_silence=none
) %}
    {%- set name = 'return_curve' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- set event_log = trainset._plan_log(name, events, event_time, observed_until) %}
    {%- set plan = dict(
        trainset._plan_entity_keys(event_log, by),
        key_event=trainset._normalize_sql(key_event),
        days=trainset._parse_candidate_days(name, 'periods', periods),
        follow_up=trainset._parse_duration(name, 'follow_up', follow_up),
        lookback=trainset._parse_window(name, 'lookback', lookback).length,
        start=none if start is none else trainset._parse_time_argument(name, 'start', start)
    ) %}
    {%- set ctes = [] %}
    {%- do trainset._add_return_delay_ctes(ctes, event_log, plan, trainset._parse_max_silence(name, max_silence, plan.follow_up // 2)) %}

    {%- set period = 'period_days * ' ~ trainset._sql('bigint', event_log.day) %}
    {%- call trainset._add_cte(ctes, 'counted') %}
        -- For each candidate period, the users who were inactive throughout and those of them who returned.
        select
            period_days,
            _start,
            coalesce(sum(_users), 0) as users,
            coalesce(sum(case when _delay_days is null or _delay_days >= period_days then _users end), 0) as lost_users,
            coalesce(sum(case when _delay_days >= period_days and _days_past_follow_up < period_days then _users end), 0) as returned_users
        from ({{ trainset._render_sql_rows(['period_days'], ['(' ~ plan.days | join('), (') ~ ')']) | indent(8) }}) as candidates
        cross join curve_start
        cross join observed
        left join return_delays on true
        where _start + {{ period }} + {{ trainset._render_labelled_duration(plan.follow_up) }} <= _until
        group by period_days, _start
    {% endcall %}
    {%- call trainset._render_query(ctes) %}
        select
            period_days,
            {{ trainset._sql('timestamp', '_start') }} as started_at,
            {% for count in ['users', 'lost_users', 'returned_users'] %}
            {{ trainset._sql('bigint', count) }} as {{ count }},
            {% endfor %}
            {{ trainset._sql('double', 'returned_users') }} / nullif(lost_users, 0) as return_rate
        from counted
    {% endcall %}
{%- endmacro %}


{#- `periods` in days: those listed, or every day up to a single one. -#}
{% macro _parse_candidate_days(caller_name, name, periods) %}
    {% do trainset._check_required(caller_name, {name: periods}) %}
    {% set days, day = [], 86400000000 %}
    {% for period in trainset._as_list(periods) %}
        {% set length = trainset._parse_duration(caller_name, name, period) %}
        {% if length % day or length > 3650 * day %}
            {% do trainset._raise_error(caller_name, name ~ ' has ' ~ trainset._format_value(period) ~ ". Write whole days, up to '3650d'.") %}
        {% endif %}
        {% do days.append(length // day) %}
    {% endfor %}
    {{ return(range(1, days[0] + 1) | list if periods is string else days | unique | sort) }}
{% endmacro %}


{#- `return_delays` counts the users who were active before the start by the whole days until their next key event
    (`_delay_days`), and by the same less the follow-up time (`_days_past_follow_up`). -#}
{% macro _add_return_delay_ctes(ctes, event_log, plan, silence) %}
    {% do trainset._add_log_span_cte(ctes, event_log) %}
    {% set latest = '_until - ' ~ trainset._render_labelled_duration(plan.days[-1] * event_log.day + plan.follow_up) %}
    {% set earliest = '_first + ' ~ trainset._sql('divide', '_until - _first', 4) %}
    {% call trainset._add_cte(ctes, 'curve_start') %}
        -- The time from which every candidate period is measured.
        {% if plan.start is none %}
        select {{ trainset._render_floor_to('_time', event_log.day) }} as _start
        from (select greatest({{ latest }}, {{ earliest }}) as _time from log_span) as fitted
        {% else %}
        select {{ trainset._sql('bigint', plan.start) }} as _start
        {% endif %}
    {% endcall %}
    {% do trainset._add_outage_check_ctes(ctes, event_log, 'select _start as _since from curve_start', silence) %}
    {% do trainset._add_key_events_cte(ctes, event_log, plan) %}

    {% call trainset._add_cte(ctes, 'next_returns') %}
        -- For each user who was active before the start, the time to the next key event.
        select min(case when _at >= _start then _at - _start end) as _delay
        from key_events
        cross join curve_start
        {% if plan.lookback %}
        where _at >= _start - {{ trainset._render_labelled_duration(plan.lookback) }}
        {% endif %}
        group by {{ plan.aliases | join(', ') }}
        having min(_at - _start) < 0
    {% endcall %}

    {% call trainset._add_cte(ctes, 'return_delays') %}
        -- Those users, counted by that time in days.
        select _delay_days, _days_past_follow_up, count(*) as _users
        from (
            select
                {{ trainset._sql('divide', '_delay', event_log.day) }} as _delay_days,
                {{ trainset._sql('divide', '_delay - ' ~ plan.follow_up, event_log.day) }} as _days_past_follow_up
            from next_returns
        ) as days
        group by _delay_days, _days_past_follow_up
    {% endcall %}
{% endmacro %}


{% macro _add_key_events_cte(ctes, event_log, plan) %}
    {% call trainset._add_cte(ctes, 'key_events') %}
        -- The key events before observed_until.
        select
            {% for column in plan.columns %}
            {{ column }} as _key_{{ loop.index }},
            {% endfor %}
            {{ event_log.known_at }} as _at
        from {{ event_log.events }} as events
        cross join log_span
        where {{ plan.columns | join(' is not null and ') }} is not null and {{ event_log.known_at }} < _until
            {% if plan.key_event %}
            and ({{ plan.key_event }})
            {% endif %}
    {% endcall %}
{% endmacro %}
