{% macro cutoff_schedule(events, event_time, horizon, cutoffs=6, every=none, observed_until=none, max_silence=none, scoring=false) %}
    {%- do trainset._declare_whole_table('cutoff_schedule') %}
    {%- set event_log = trainset._plan_log('cutoff_schedule', events, event_time, observed_until) %}
    {%- set horizon = trainset._parse_duration('cutoff_schedule', 'horizon', horizon) %}
    {%- set plan = trainset._plan_schedule('cutoff_schedule', horizon, cutoffs, every) %}
    {%- set ctes = [] %}
    {%- do trainset._add_schedule_ctes(ctes, event_log, plan, trainset._get_label_max_silence(event_log, horizon, max_silence)) %}
    {%- call trainset._render_query(ctes) %}
        select {{ trainset._sql('timestamp', '_cutoff') }} as cutoff_at, false as is_scoring
        from schedule
        {% if scoring %}
        union all
        select {{ trainset._sql('timestamp', '_until') }}, true
        from observed
        {% endif %}
    {% endcall %}
{%- endmacro %}


{#- Checks `cutoffs`, and returns it under one of `count`, `start` and `times`. Anchors are the same
    schedule, named by the ends of its windows. -#}
{% macro _plan_schedule(caller_name, horizon, cutoffs, every, name='cutoffs') %}
    {% set limit = 10000 %}
    {% set lead = horizon if name == 'anchors' else 0 %}
    {% set plan = {
        'name': name,
        'horizon': horizon,
        'lead': lead,
        'limit': limit,
        'step': horizon if every is none else trainset._parse_duration(caller_name, 'every', every),
    } %}
    {% if cutoffs is number %}
        {{ return(dict(plan, count=trainset._check_number(caller_name, name, cutoffs, least=1, most=limit, whole=true))) }}
    {% elif cutoffs is mapping and cutoffs | list == ['from'] %}
        {{ return(dict(plan, count=limit, start=trainset._parse_time_argument(caller_name, name, cutoffs['from']) - lead)) }}
    {% elif cutoffs is mapping or not trainset._as_list(cutoffs) or trainset._as_list(cutoffs) | length > limit %}
        {% do trainset._raise_error(
            caller_name,
            name ~ ' is ' ~ trainset._format_value(cutoffs) | truncate(80)
            ~ '. Write how many, a list of up to ' ~ limit ~ " dates, or {'from': '2024-03-01'}."
        ) %}
    {% endif %}
    {% set times = [] %}
    {% for cutoff in trainset._as_list(cutoffs) %}
        {% do times.append(trainset._parse_time_argument(caller_name, name, cutoff) - lead) %}
    {% endfor %}
    {{ return(dict(plan, times=times | unique | sort)) }}
{% endmacro %}


{#- Defaults to half the label window, and to at least 3 days so that a weekend is not an outage. -#}
{% macro _get_label_max_silence(event_log, horizon, max_silence) %}
    {{ return(trainset._parse_max_silence(event_log.caller_name, max_silence, [horizon // 2, 3 * event_log.day] | max)) }}
{% endmacro %}


{#- `schedule` has a row `_cutoff` for each cutoff whose label window was observed. `silence` is none to allow any gap in the log. -#}
{% macro _add_schedule_ctes(ctes, event_log, plan, silence) %}
    {% set horizon, step = trainset._render_labelled_duration(plan.horizon), trainset._render_labelled_duration(plan.step) %}
    {% do trainset._add_log_span_cte(ctes, event_log) %}
    {% call trainset._add_cte(ctes, 'planned') %}
        -- The requested cutoffs.
        {% if 'times' in plan %}
        select {{ trainset._sql('bigint', '_time') }} as _cutoff
        from ({{ trainset._render_constant_rows(['_time'], plan.times | batch(1)) | indent(8) }}) as listed
        {% else %}
        {% set offset = '_n * ' ~ trainset._sql('bigint', step) %}
        select {{ plan.start ~ ' + ' ~ offset if 'start' in plan else '_until - ' ~ horizon ~ ' - ' ~ offset }} as _cutoff
        from log_span
        cross join ({{ trainset._render_integer_series(plan.count) }}) as numbers
        {% if 'start' in plan %}
        where _n = 0 or _n <= {{ trainset._sql('divide', '_until - (' ~ (plan.start + plan.horizon) ~ ')', step) }}
        {% else %}
        -- Before the log starts, the only samples would be those of early outliers.
        where _n = 0 or not _has_early_outliers or _until - {{ horizon }} - {{ offset }} > _first
        {% endif %}
        {% endif %}
    {% endcall %}
    {% if silence is none %}
        {% call trainset._add_cte(ctes, 'observed') %}
            -- The range of the log.
            select _first, _until from log_span
        {% endcall %}
    {% else %}
        {% do trainset._add_outage_check_ctes(ctes, event_log, 'select min(_cutoff) as _since from planned', silence) %}
    {% endif %}

    {% set last, until = trainset._sql('timestamp', '_last + ' ~ plan.lead), trainset._sql('timestamp', '_until') %}
    {% set days = trainset._format_number(plan.horizon / event_log.day) ~ ' days' %}
    {% set unobserved = trainset._render_error(event_log.caller_name, [
        plan.name ~ ' has ', last, ', whose label window of ' ~ days ~ ' is not over at observed_until, ', until,
        '. The latest that has a full window is ', trainset._sql('timestamp', '_until - ' ~ (plan.horizon - plan.lead)), '.'
    ]) %}
    {% set too_short = trainset._render_error(event_log.caller_name, [
        'the log is too short: it runs from ', trainset._sql('timestamp', '_first'), ' to ', until,
        ', and has no event before the last label window of ' ~ days ~ ', which opens at ', trainset._sql('timestamp', '_last'),
        '. Use a longer log, a shorter window or later ' ~ plan.name ~ '.'
    ]) %}
    {% set too_many = trainset._render_error(event_log.caller_name, [
        plan.name ~ ' reaches its limit of ' ~ plan.limit ~ ' at ', last, '. Start later, or space them further apart.'
    ]) %}
    {% call trainset._add_cte(ctes, 'schedule') %}
        -- The same cutoffs, after a check that the log covers their label windows.
        select _cutoff
        from planned
        cross join (select max(_cutoff) as _last from planned) as latest
        cross join observed
        where case
            when _last + {{ horizon }} > _until then {{ unobserved }}
            {% if 'start' in plan %}
            when _last + {{ step }} + {{ horizon }} <= _until then {{ too_many }}
            {% endif %}
            when _last <= _first then {{ too_short }}
            else 0
        end = 0
    {% endcall %}
{% endmacro %}


{#- A select of `_n` from 0 to `count` - 1. Engines share no function for a series, so two lists are crossed. -#}
{% macro _render_integer_series(count) %}
    {% set side = count if count <= 100 else ((count - 1) ** 0.5) | int + 1 %}
    {% set digits = trainset._render_sql_rows(['_n'], ['(' ~ range(side) | join('), (') ~ ')']).split() | join(' ') %}
    {% if side == count %}
        {{ return(digits) }}
    {% endif %}
    {% set number = 'high._n * ' ~ side ~ ' + low._n' %}
    {{ return(
        'select ' ~ number ~ ' as _n from (' ~ digits ~ ') as high cross join (' ~ digits ~ ') as low'
        ~ ' where ' ~ number ~ ' < ' ~ count
    ) }}
{% endmacro %}
