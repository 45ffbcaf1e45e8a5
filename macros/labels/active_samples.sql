{% macro active_samples(
    cutoffs, events, event_time, by, key_event=none, lookback='all', min_tenure='0d', min_activity=0, activity=none, available_at=none
) %}
    {%- set event_log = trainset._plan_log('active_samples', events, event_time, none) %}
    {%- do trainset._check_required('active_samples', {'cutoffs': cutoffs}) %}
    {%- set plan = trainset._plan_samples(event_log, by, key_event, lookback, min_tenure, min_activity, activity, available_at) %}
    {{- trainset._render_active_samples(cutoffs, event_log, plan) }}
{%- endmacro %}


{#- `extra_columns` is {name: SQL over the summaries of `plan`}. -#}
{% macro _render_active_samples(cutoffs, event_log, plan, few_cutoffs=false, extra_columns=none) %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'schedule') %}
        -- The cutoffs. Every time below is in microseconds since 1970.
        select distinct {{ trainset._render_time_column('active_samples', 'cutoffs', 'cutoff_at', trainset._fetch_columns(cutoffs)) }} as _cutoff
        from {{ cutoffs }} as cutoffs
        where cutoff_at is not null
    {% endcall %}
    {%- do trainset._add_active_sample_ctes(ctes, event_log, plan, few_cutoffs) %}
    {%- call trainset._render_query(ctes) %}
        select
            {% for name in plan.names %}
            _key_{{ loop.index }} as {{ trainset._quote_identifier(name) }},
            {% endfor %}
            {{ trainset._sql('timestamp', '_cutoff') }} as cutoff_at,
            {% for name, sql in (extra_columns or {}).items() %}
            {{ sql }} as {{ name }},
            {% endfor %}
            {{ trainset._sql('timestamp', '_first_seen') }} as first_event_at,
            {{ trainset._sql('timestamp', '_last_seen') }} as last_event_at,
            {{ trainset._sql('timestamp', '_last_key') }} as last_key_event_at,
            {{ trainset._sql('timestamp', '_after_last_key') }} as after_last_key_event_at
        from active
    {% endcall %}
{%- endmacro %}


{#- `by` as {names, columns, aliases}: each key's name, its SQL, and its alias inside the query. -#}
{% macro _plan_entity_keys(event_log, by) %}
    {% do trainset._check_required(event_log.caller_name, {'by': by}) %}
    {% set keys = {'names': trainset._as_list(by), 'columns': [], 'aliases': []} %}
    {% for name in keys.names %}
        {% do keys.columns.append(trainset._render_column(event_log.caller_name, 'by', name, event_log.columns)) %}
        {% do keys.aliases.append('_key_' ~ loop.index) %}
    {% endfor %}
    {{ return(keys) }}
{% endmacro %}


{#- The keys of `_plan_entity_keys`, the checked rules, and
        known      SQL for the time at which an event is known, where none of `required` is null
        summaries  {name: (aggregate function, SQL over an event)}, computed for each sample over its known events.
                   `_after_last_key` is the earliest as_of that sees the last key event: for a date, the next midnight -#}
{% macro _plan_samples(event_log, by, key_event, lookback, min_tenure, min_activity, activity, available_at) %}
    {% set caller_name = event_log.caller_name %}
    {% do trainset._check_condition(caller_name, 'key_event', key_event, event_log.columns) if key_event %}
    {% set available = available_at and trainset._render_known_time(caller_name, 'available_at', available_at, event_log.columns) %}
    {% set activity_sql = activity and trainset._render_column(caller_name, 'activity', activity, event_log.columns, ['integer', 'float']) %}
    {% set is_key = '(' ~ trainset._normalize_sql(key_event) ~ ')' if key_event else 'true' %}
    {% set if_key = 'case when ' ~ is_key ~ ' then ' %}
    {% set summaries = {
        '_first_seen': ('min', event_log.at),
        '_last_seen': ('max', event_log.at),
        '_last_key': ('max', if_key ~ event_log.at ~ ' end'),
        '_after_last_key': ('max', if_key ~ event_log.known_at ~ ' + 1 end'),
    } %}
    {% do summaries.update({'_activity': ('sum', if_key ~ (activity_sql or '1') ~ ' end')}) if min_activity %}
    {{ return(dict(
        trainset._plan_entity_keys(event_log, by),
        is_key=is_key,
        lookback=trainset._parse_window(caller_name, 'lookback', lookback).length,
        min_tenure=trainset._parse_duration(caller_name, 'min_tenure', min_tenure, allow_zero=true),
        min_activity=trainset._check_number(caller_name, 'min_activity', min_activity, least=0),
        summaries=summaries,
        required=[event_log.at] + ([available] if available else []),
        known='greatest(' ~ event_log.known_at ~ ', ' ~ available ~ ')' if available else event_log.known_at
    )) }}
{% endmacro %}


{#- `active` has a row for each entity and cutoff of `schedule` at which it is a sample, with the summaries of `plan`.
    An event is read once, for the first cutoff that sees it, and running totals carry it to the later ones. -#}
{% macro _add_active_sample_ctes(ctes, event_log, plan, few_cutoffs) %}
    {% set keys = plan.aliases | join(', ') %}
    {% set infinity = (2 ** 62) ~ ' /* infinity */' %}

    {% call trainset._add_cte(ctes, 'event_summaries') %}
        -- The events of each entity, summarized at the first cutoff at which they are known.
        select
            {{ keys }},
            {% for name, summary in plan.summaries.items() %}
            {{ summary[0] }}({{ name }}) as {{ name }},
            {% endfor %}
            _cutoff as _seen_from
        from (
            select
                {% for column in plan.columns %}
                {{ column }} as _key_{{ loop.index }},
                {% endfor %}
                {% for name, summary in plan.summaries.items() %}
                {{ summary[1] }} as {{ name }},
                {% endfor %}
                {{ plan.known }} as _known
            from {{ event_log.events }} as events
            where {{ (plan.columns + plan.required) | join(' is not null and ') }} is not null
        ) as events
        inner join (select _cutoff, coalesce(lag(_cutoff) over (order by _cutoff), -{{ infinity }}) as _previous from schedule) as intervals
            on {{ trainset._render_cutoff_condition('_known < _cutoff', '_known >= _previous', few_cutoffs) }}
        group by {{ keys }}, _cutoff
    {% endcall %}

    {% set window_order = 'partition by ' ~ keys ~ ' order by _seen_from' %}
    {% call trainset._add_cte(ctes, 'running_summaries') %}
        -- Running totals of the summaries. Each is valid until the next summary of its entity.
        select
            {{ keys }},
            {% for name, summary in plan.summaries.items() %}
            {{ summary[0] }}({{ name }}) over ({{ window_order }} rows unbounded preceding) as {{ name }},
            {% endfor %}
            _seen_from,
            coalesce(lead(_seen_from) over ({{ window_order }}), {{ infinity }}) as _seen_until
        from event_summaries
    {% endcall %}

    {% call trainset._add_cte(ctes, 'active') %}
        -- The samples: each entity at each cutoff at which it meets lookback, min_tenure and min_activity.
        select {{ keys }}, _cutoff, {{ plan.summaries | join(', ') }}
        from running_summaries
        inner join schedule on {{ trainset._render_cutoff_condition('_cutoff >= _seen_from', '_cutoff < _seen_until', few_cutoffs) }}
        where {{ '_after_last_key > _cutoff - ' ~ trainset._render_labelled_duration(plan.lookback) if plan.lookback else '_last_key is not null' }}
            {% if plan.min_tenure %}
            and _first_seen <= _cutoff - {{ trainset._render_labelled_duration(plan.min_tenure) }}
            {% endif %}
            {% if plan.min_activity %}
            and _activity >= {{ plan.min_activity }}
            {% endif %}
    {% endcall %}
{% endmacro %}


{#- The condition that joins rows to cutoffs by two inequalities. As a `case` it gets a nested loop, which with few
    cutoffs is several times as fast as a range join that sorts the rows. -#}
{% macro _render_cutoff_condition(first, second, is_nested_loop) %}
    {{ return('case when ' ~ first ~ ' then ' ~ second ~ ' else false end' if is_nested_loop else first ~ ' and ' ~ second) }}
{% endmacro %}
