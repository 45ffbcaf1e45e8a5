{#- The observed time range of a log. Where a label window extends past the end of the log or covers an outage,
    every entity would be labelled inactive. -#}

{#- `at` is an event's recorded time, and `known_at` the time that windows compare with as_of: see core/times.sql. -#}
{% macro _plan_log(caller_name, events, event_time, observed_until) %}
    {% do trainset._check_required(caller_name, {'events': events, 'event_time': event_time}) %}
    {% set columns = trainset._fetch_columns(events) %}
    {{ return({
        'caller_name': caller_name,
        'events': events,
        'columns': columns,
        'event_time': event_time,
        'at': trainset._render_time_column(caller_name, 'event_time', event_time, columns),
        'known_at': trainset._render_known_time(caller_name, 'event_time', event_time, columns),
        'until': trainset._parse_observed_until(caller_name, observed_until),
        'is_last_day_complete': observed_until == 'end_of_last_day',
        'day': 86400000000,
    }) }}
{% endmacro %}


{#- Microseconds, or none if the log itself decides where it ends. -#}
{% macro _parse_observed_until(caller_name, observed_until) %}
    {% if observed_until is none or observed_until == 'end_of_last_day' %}
        {{ return(none) }}
    {% endif %}
    {{ return(trainset._parse_time_argument(caller_name, 'observed_until', observed_until)) }}
{% endmacro %}


{#- The longest gap between events that is not an outage, in microseconds. -#}
{% macro _parse_max_silence(caller_name, max_silence, default) %}
    {{ return(default if max_silence is none else trainset._parse_duration(caller_name, 'max_silence', max_silence)) }}
{% endmacro %}


{#- One row: `_first`, the oldest event, and `_until`, the end of the complete log. Outliers move neither:
    see core/log_extent.sql. -#}
{% macro _add_log_span_cte(ctes, event_log) %}
    {% set empty = trainset._render_error(event_log.caller_name, [
        'the log is empty: ', '_event_count', ' events have a time in ' ~ event_log.event_time ~ '. Check the input and its filters.'
    ]) %}
    {% set until = trainset._render_floor_to('_newest', event_log.day) if event_log.until is none else trainset._sql('bigint', event_log.until) %}
    {% do trainset._add_log_days_cte(ctes, event_log.events, event_log.at) %}
    {% call trainset._add_cte(ctes, 'log_span') %}
        -- The start of the log and observed_until, in microseconds since 1970.
        select _first, _has_early_outliers, {{ until }}{{ ' + ' ~ event_log.day if event_log.is_last_day_complete }} as _until
        from (
            {{ trainset._render_days_extent([]) | trim | indent(12) }}
        ) as extent
        {% if not trainset._is_dry_run(event_log.events) %}
        where case when _event_count = 0 then {{ empty }} else 0 end = 0
        {% endif %}
    {% endcall %}
{% endmacro %}


{#- `observed` is `log_span` again, after a check that no gap from `since`, a query of one time, is longer than `silence`.
    Such a gap cannot lie inside a block of at most that length, so only the ends of blocks are compared. -#}
{% macro _add_outage_check_ctes(ctes, event_log, since, silence) %}
    {% call trainset._add_cte(ctes, 'log_blocks') %}
        {% if silence >= event_log.day %}
        -- The first and last event of each day.
        select _min_at as _oldest, _max_at as _newest from log_days
        {% else %}
        -- The first and last event in each block of the length max_silence.
        select min(_at) as _oldest, max(_at) as _newest
        from (select {{ event_log.at }} as _at from {{ event_log.events }} as events) as times
        where _at is not null
        group by {{ trainset._render_floor_to('_at', silence) }}
        {% endif %}
        union all
        select _until, _until from log_span
    {% endcall %}

    {% call trainset._add_cte(ctes, 'log_silences') %}
        -- The gaps between events that are longer than max_silence.
        select _silence_start, _oldest as _silence_end
        from (
            select _oldest, max(_newest) over (order by _oldest rows between unbounded preceding and 1 preceding) as _silence_start
            from log_blocks
        ) as blocks
        cross join log_span
        cross join ({{ since }}) as checked
        where _silence_start is not null and _since is not null and least(_oldest, _until) - greatest(_silence_start, _since) > {{ trainset._render_labelled_duration(silence) }}
    {% endcall %}

    {% set outage = trainset._render_error(event_log.caller_name, [
        'the log has no event between ', trainset._sql('timestamp', '_silence_start'), ' and ', trainset._sql('timestamp', '_silence_end'),
        ', which is longer than max_silence (' ~ trainset._format_number(silence / event_log.day) ~ ' days), so every entity would look inactive. '
        ~ 'After a misdated event or an outage, set observed_until before the gap, or start after it. '
        ~ 'If the gap is real, raise max_silence.'
    ]) %}
    {% call trainset._add_cte(ctes, 'observed') %}
        -- The range of the log, or an error if it has such a gap.
        select _first, _until + case when _silence_start is not null then {{ outage }} else 0 end as _until
        from log_span
        cross join (select min(_silence_start) as _silence_start, min(_silence_end) as _silence_end from log_silences) as first_silence
    {% endcall %}
{% endmacro %}


{#- A date, or a date and time, from YAML or from text, as microseconds since 1970. With no zone it is in UTC. -#}
{% macro _parse_time_argument(caller_name, name, value) %}
    {% set date_pattern = '[12][0-9]{3}-(?:0[1-9]|1[0-2])-[0-3][0-9]' %}
    {% set clock_pattern = '(?:[01][0-9]|2[0-3]):[0-5][0-9]' %}
    {% set time_pattern = clock_pattern ~ '(?::[0-5][0-9](?:[.][0-9]{1,6})?)?(?:Z|[+-]' ~ clock_pattern ~ ')?' %}
    {% set text = value | string %}
    {% set is_valid = modules.re.match(date_pattern ~ '(?:[ T]' ~ time_pattern ~ ')?$', text) is not none %}
    {% set days = trainset._count_epoch_days(text[:4] | int, text[5:7] | int, text[8:10] | int) if is_valid else none %}
    {% if days is none %}
        {% do trainset._raise_error(
            caller_name,
            name ~ ' has ' ~ trainset._format_value(value) ~ ". Write a date or a time, such as '2024-03-01' or '2024-03-01 12:00:00'."
        ) %}
    {% endif %}
    {% set zone = (modules.re.findall('[+-].*', text[10:]) or ['+00:00'])[0] %}
    {% set clock = (modules.re.findall('[0-9:.]+', text[10:]) or [''])[0] %}
    {% set digits = (clock.replace(':', '').replace('.', '') ~ '000000000000')[:12] %}
    {% set offset_minutes = (-1 if zone[0] == '-' else 1) * (zone[1:3] | int * 60 + zone[4:6] | int) %}
    {% set minutes = (days * 24 + digits[:2] | int) * 60 + digits[2:4] | int - offset_minutes %}
    {{ return(minutes * 60000000 + digits[4:] | int) }}
{% endmacro %}


{#- Days from 1970-01-01 to a Gregorian date, or none if `month` has no such `day`. 477 leap years precede 1970. -#}
{% macro _count_epoch_days(year, month, day) %}
    {% set is_leap_year = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0) %}
    {% set month_lengths = [31, 29 if is_leap_year else 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31] %}
    {% set leap_days = (year - 1) // 4 - (year - 1) // 100 + (year - 1) // 400 - 477 %}
    {% set days = (year - 1970) * 365 + leap_days + month_lengths[:month - 1] | sum + day - 1 %}
    {{ return(days if day >= 1 and day <= month_lengths[month - 1] else none) }}
{% endmacro %}
