{#- A contract is in force at a time if it was just before it: start < time <= end. So a cutoff sees nothing that happens
    at the cutoff itself, and a contract that starts as another ends leaves no gap. -#}
{% macro churn_by_contract(
    contracts, by, starts_at, ends_at, period='28d', grace='0d', max_gap='0d', cutoffs=6, every=none,
    observed_until=none, events=none, event_time=none, available_at=none, end_known_at=none, max_delay=none, scoring=false
) %}
    {%- set name = 'churn_by_contract' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- do trainset._check_required(name, {'contracts': contracts, 'by': by, 'starts_at': starts_at, 'ends_at': ends_at}) %}
    {%- set horizon = trainset._parse_duration(name, 'period', period) + trainset._parse_duration(name, 'grace', grace, allow_zero=true) %}
    {%- set gap = trainset._parse_duration(name, 'max_gap', max_gap, allow_zero=true) %}
    {%- do trainset._declare_labels(name, ['churned'], trainset._format_duration(horizon + gap)) %}
    {%- for column in trainset._as_list(by) + ['cutoff_at'] %}
        {%- do trainset._declare_roles({column: 'id'}) %}
    {%- endfor %}

    {%- set event_log = trainset._plan_contract_log(name, contracts, starts_at, observed_until, events, event_time, available_at) %}
    {%- set columns = trainset._fetch_required_columns(name, 'contracts', contracts) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(contracts)) }}
    {%- endif %}
    {%- set plan = trainset._plan_contracts(name, contracts, columns, by, starts_at, ends_at, available_at, end_known_at) %}
    {%- set delay = trainset._fetch_longest_delay(plan, event_log) if max_delay is none
        else trainset._parse_duration(name, 'max_delay', max_delay, allow_zero=true) %}
    {%- set schedule = trainset._plan_schedule(name, horizon + gap + delay, cutoffs, every or trainset._format_duration(horizon + gap)) %}
    {%- if delay and trainset._is_building() %}
        {%- do log(
            'trainset.' ~ name ~ ': each label waits ' ~ trainset._format_duration(delay) ~ ' for late records. max_delay sets this.', info=true
        ) %}
    {%- endif %}

    {%- set ctes = [] %}
    {%- do trainset._add_schedule_ctes(ctes, event_log, schedule, none) %}
    {%- do trainset._add_terms_cte(ctes, plan) %}
    {%- do trainset._add_coverage_ctes(ctes, plan, horizon, gap, scoring) %}
    {%- call trainset._render_query(ctes) %}
        select
            {% for key in plan.names %}
            _key_{{ loop.index }} as {{ trainset._quote_identifier(key) }},
            {% endfor %}
            {{ trainset._sql('timestamp', '_cutoff') }} as cutoff_at,
            case
                {% if scoring %}
                when _is_scoring then null
                {% endif %}
                when _covered_until >= _cutoff + {{ trainset._render_labelled_duration(horizon) }} then 0
                {% if gap %}
                when _resumed_at - _covered_until <= {{ trainset._render_labelled_duration(gap) }} then 0
                {% endif %}
                else 1
            end as churned
        from coverage
        where _is_sample = 1
    {% endcall %}
{%- endmacro %}


{#- The log that decides observed_until. Starts and ends cannot, since both may be scheduled in the future. -#}
{% macro _plan_contract_log(caller_name, contracts, starts_at, observed_until, events, event_time, available_at) %}
    {% if events or event_time %}
        {{ return(trainset._plan_log(caller_name, events or contracts, event_time, observed_until)) }}
    {% elif trainset._parse_observed_until(caller_name, observed_until) is not none %}
        {{ return(trainset._plan_log(caller_name, contracts, starts_at, observed_until)) }}
    {% elif not available_at %}
        {% do trainset._raise_error(
            caller_name,
            'observed_until is ' ~ trainset._format_value(observed_until) ~ ', and the dates of contracts cannot tell up to when they are complete, '
            ~ "since they may be in the future. Pass observed_until='2024-03-01', or events= and event_time= for a log that is loaded with them."
        ) %}
    {% endif %}
    {{ return(trainset._plan_log(caller_name, contracts, available_at, observed_until)) }}
{% endmacro %}


{#- The keys of `_plan_entity_keys`, and `terms`, a select of each contract's keys and these times in microseconds:
        _start, _end      a date covers its whole day. `_end` is null for an open end
        _recorded_at      when the contract became known, or null if it never did
        _end_recorded_at  when its end became known, or null if that was with the contract -#}
{% macro _plan_contracts(caller_name, contracts, columns, by, starts_at, ends_at, available_at, end_known_at) %}
    {% set keys = trainset._plan_entity_keys({'caller_name': caller_name, 'columns': columns}, by) %}
    {% do trainset._check_new_names(caller_name, keys.names + ['cutoff_at', 'churned'], none, 'Rename that column of contracts.') %}
    {% set start = trainset._render_time_column(caller_name, 'starts_at', starts_at, columns) %}
    {% set end = trainset._render_column(caller_name, 'ends_at', ends_at, columns, ['timestamp', 'date']) %}
    {% set date_offset = trainset._render_date_offset(end, trainset._get_column_kind(columns, ends_at)) %}
    {% set end_micros = trainset._sql('micros', end) ~ (' + case when ' ~ date_offset ~ ' > 0 then 86400000000 /* 1d */ else 0 end' if date_offset else '') %}
    {% set end_recorded_at = trainset._render_known_time(caller_name, 'end_known_at', end_known_at, columns) if end_known_at else none %}
    {% set terms %}
        {% call trainset._render_query([]) %}
        select
            {% for column in keys.columns %}
            {{ column }} as _key_{{ loop.index }},
            {% endfor %}
            {{ start }} as _start,
            case when cast({{ end }} as date) < cast('9999-01-01' as date) then {{ end_micros }} end as _end,
            {{ trainset._render_known_time(caller_name, 'available_at', available_at, columns) if available_at else start }} as _recorded_at,
            {{ end_recorded_at or trainset._sql('bigint', 'null') }} as _end_recorded_at
        from {{ contracts }} as _contracts
        where {{ keys.columns | join(' is not null and ') }} is not null
        {% endcall %}
    {% endset %}
    {{ return(dict(keys, caller_name=caller_name, terms=terms | trim, has_late_records=available_at or end_known_at)) }}
{% endmacro %}


{#- The longest time from a start or an end to its record, in microseconds. It counts the midnights (UTC) between the two,
    since observed_until is usually one. -#}
{% macro _fetch_longest_delay(plan, event_log) %}
    {% if not plan.has_late_records %}
        {{ return(0) }}
    {% endif %}
    {% set delays = [] %}
    {% for time, recorded_at in [('_start', '_recorded_at'), ('_end', '_end_recorded_at')] %}
        {% set condition = recorded_at ~ ' > ' ~ time ~ (' and ' ~ recorded_at ~ ' < ' ~ event_log.until if event_log.until is not none else '') %}
        {% set delay = trainset._render_floor_to(recorded_at, event_log.day) ~ ' - ' ~ trainset._render_floor_to(time, event_log.day) %}
        {% do delays.append('coalesce(max(case when ' ~ condition ~ ' then ' ~ delay ~ ' end), 0) as ' ~ time ~ '_delay') %}
    {% endfor %}
    {% set row = trainset._run_query('select ' ~ delays | join(', ') ~ ' from (' ~ plan.terms ~ ') as _terms').rows[0] %}
    {{ return([row[0] | int, row[1] | int] | max) }}
{% endmacro %}


{% macro _add_terms_cte(ctes, plan) %}
    {% set keys = plan.aliases | join(', ') %}
    {% set subject = 'a contract of ' ~ plan.names[0] ~ ' ' %}
    {% set no_start = trainset._render_error(plan.caller_name, [subject, '_key_1', ' has a null starts_at. Give it a start, or filter it out.']) %}
    {% set reversed = trainset._render_error(plan.caller_name, [
        subject, '_key_1', ' ends before it starts. Check starts_at and ends_at, or filter it out.'
    ]) %}
    {% call trainset._add_cte(ctes, 'terms') %}
        -- The contracts, with times in microseconds since 1970. A null end or one in the year 9999 is open.
        select {{ keys }}, _start, coalesce(_end, {{ 2 ** 62 }} /* infinity */) as _end, _recorded_at, _end_recorded_at
        from (
            {{ plan.terms | indent(12) }}
        ) as _terms
        where case when _start is null then {{ no_start }} when _end < _start then {{ reversed }} else 0 end = 0
    {% endcall %}
{% endmacro %}


{#- Labels use every record up to observed_until, so a longer table gives the same labels for the same observed_until. -#}
{% macro _add_coverage_ctes(ctes, plan, horizon, gap, scoring) %}
    {% set keys = plan.aliases | join(', ') %}
    {% call trainset._add_cte(ctes, 'label_times') %}
        -- Each cutoff with _due, the end of its period and grace time.
        select _cutoff, _cutoff + {{ trainset._render_labelled_duration(horizon) }} as _due, false as _is_scoring from schedule
        {% if scoring %}
        union all
        select _until, _until, true from observed
        {% endif %}
    {% endcall %}

    {% set groups = keys ~ ', _cutoff' ~ (', _is_scoring' if scoring else '') %}
    {% call trainset._add_cte(ctes, 'coverage') %}
        -- For each entity and cutoff: whether a contract was in force by what was recorded before the cutoff, the latest
        -- end of those that start before _due, and the next start after it.
        select
            {{ groups }},
            max(case when _start < _cutoff and _recorded_at < _cutoff and _cutoff <= _sample_end then 1 else 0 end) as _is_sample,
            max(case when _start < _due then _label_end end) as _covered_until,
            min(case when _start >= _due and _label_end is not null then _start end) as _resumed_at
        from (
            select
                {{ keys }},
                _start,
                _recorded_at,
                greatest(_end, coalesce(_end_recorded_at, _end)) as _sample_end,
                case
                    when coalesce(_recorded_at, _start) >= _until then null
                    when _end_recorded_at >= _until then {{ 2 ** 62 }} /* infinity */
                    when _end > _start then _end
                end as _label_end
            from terms
            cross join observed
        ) as _recorded
        inner join label_times on {{ trainset._render_cutoff_condition(
            '_start < _cutoff + ' ~ trainset._render_labelled_duration(horizon + gap),
            '_sample_end >= _cutoff' ~ (' - ' ~ trainset._render_labelled_duration(gap - horizon) if gap > horizon else ''),
            true
        ) }}
        group by {{ groups }}
    {% endcall %}
{% endmacro %}
