{% macro choose_period(curve, events, event_time, by, key_event=none, quantile=0.9, level=0.1, method='auto', observed_until=none) %}
    {%- set name = 'choose_period' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- do trainset._check_required(name, {'curve': curve}) %}
    {%- set event_log = trainset._plan_log(name, events, event_time, observed_until) %}
    {%- set plan = dict(trainset._plan_entity_keys(event_log, by), key_event=trainset._normalize_sql(key_event)) %}
    {%- do trainset._check_number(name, 'quantile', quantile, above=0, most=1) %}
    {%- do trainset._check_number(name, 'level', level, least=0, most=1) %}
    {%- do trainset._check_choice(name, 'method', method, ['auto', 'elbow', 'level', 'quantile']) %}

    {%- set ctes = [] %}
    {%- do trainset._add_elbow_ctes(ctes, curve) %}
    {%- do trainset._add_gap_quantile_ctes(ctes, event_log, plan, quantile) %}
    {%- set too_short = 'The log is too short to tell' %}
    {%- set percent = trainset._format_number(level * 100) ~ '%' %}
    {%- call trainset._add_cte(ctes, 'methods') %}
        -- The period that each method finds, in order of preference.
        select 1 as _rank, 'elbow' as method, _days, _points, case
            when _points = 0 then '{{ too_short }}: no candidate has lost users and a whole follow-up.'
            when _days is null then 'The return rate has no bend that stands out from chance.'
            else 'The return rate stops falling quickly here.'
        end as note
        from elbow cross join curve_ends
        union all
        select 2, 'level', _days, _points, case
            when _points = 0 then '{{ too_short }}: no candidate has lost users and a whole follow-up.'
            when _days is null then 'The return rate stays above {{ percent }} for every candidate that the log covers. Try longer ones.'
            else 'The return rate first falls to {{ percent }} here.'
        end
        from (select min(period_days) as _days from points where return_rate <= {{ trainset._render_literal(level) }}) as reached
        cross join curve_ends
        union all
        select 3, 'quantile', case when _is_observed then _days end, _points, case
            when _days is null then '{{ too_short }}: no user has key events on two days.'
            when not _is_observed then '{{ too_short }}: the gaps are over half its length, so longer ones are cut off.'
            else '{{ trainset._format_number(quantile * 100) }}% of users had at most this gap between their last two key events.'
        end
        from gap_quantile cross join curve_ends
    {% endcall %}
    {%- do trainset._add_method_return_cte(ctes) %}
    {%- set eligible = '_points > 0' if method == 'auto' else "method = '" ~ method ~ "'" %}
    {%- call trainset._render_query(ctes) %}
        select
            method,
            {{ trainset._sql('integer', '_days') }} as period_days,
            coalesce(_rank = min(case when _days is not null and {{ eligible }} then _rank end) over (), false) as is_chosen,
            case when return_rate is null then note else note
                || ' Of ' || {{ trainset._sql('text', 'lost_users') }} || ' users with no key event for '
                || {{ trainset._sql('text', '_curve_days') }} || case when _curve_days = 1 then ' day' else ' days' end
                || case when _curve_days = _days then '' else ' (the nearest candidate)' end
                || ', ' || {{ trainset._sql('text', 'returned_users') }}
                || ' (' || {{ trainset._sql('text', trainset._sql('integer', 'floor(100 * return_rate + 0.5)')) }}
                || '%) came back within the follow-up time.'
            end as note,
            lost_users,
            returned_users,
            return_rate
        from method_returns
        where _proximity = 1
    {% endcall %}
{%- endmacro %}


{% macro _add_method_return_cte(ctes) %}
    {% call trainset._add_cte(ctes, 'method_returns') %}
        -- Each method with the points of the curve, ranked by their distance from its period.
        select
            methods.*,
            {{ trainset._sql('integer', 'period_days') }} as _curve_days,
            {{ trainset._sql('bigint', 'case when _days is not null then lost_users end') }} as lost_users,
            {{ trainset._sql('bigint', 'case when _days is not null then round(lost_users * return_rate) end') }} as returned_users,
            case when _days is not null then return_rate end as return_rate,
            row_number() over (partition by method order by abs(period_days - _days), period_days) as _proximity
        from methods
        left join points on true
    {% endcall %}
{% endmacro %}


{#- Kneedle: the point furthest below the line between the curve's ends. As a share of the whole fall, it must
    lie more than one step below. It must also lie three standard errors below, or noise would pass for a bend. -#}
{% macro _add_elbow_ctes(ctes, curve) %}
    {% call trainset._add_cte(ctes, 'points') %}
        -- The points of the return curve.
        select period_days, lost_users, return_rate
        from {{ curve }} as curve
        where return_rate is not null
    {% endcall %}

    {% call trainset._add_cte(ctes, 'curve_ends') %}
        -- The range of the candidate periods.
        select count(*) as _points, min(period_days) as _shortest, max(period_days) as _longest
        from points
    {% endcall %}

    {% call trainset._add_cte(ctes, 'chord') %}
        -- The straight line between the ends of the curve, at each point.
        select
            points.*,
            first_point.return_rate - (first_point.return_rate - last_point.return_rate)
                * (points.period_days - _shortest) / nullif(_longest - _shortest, 0) as _line,
            (first_point.return_rate - last_point.return_rate) / nullif(_points - 1, 0) as _step
        from points
        cross join curve_ends
        inner join points as first_point on first_point.period_days = _shortest
        inner join points as last_point on last_point.period_days = _longest
    {% endcall %}

    {% call trainset._add_cte(ctes, 'elbow') %}
        -- The point furthest below that line, if the distance is significant.
        select min(period_days) as _days
        from (select *, rank() over (order by _line - return_rate desc nulls last) as _position from chord) as ranked
        where _position = 1 and _step > 0 and _line - return_rate > greatest(_step, 3 * sqrt(abs(_line * (1 - _line)) / lost_users))
    {% endcall %}
{% endmacro %}


{#- Key events of one day count as one, or the lines of an order and the clicks of a visit would be the gaps. -#}
{% macro _add_gap_quantile_ctes(ctes, event_log, plan, quantile) %}
    {% set keys = plan.aliases | join(', ') %}
    {% do trainset._add_log_span_cte(ctes, event_log) %}
    {% do trainset._add_key_events_cte(ctes, event_log, plan) %}

    {% call trainset._add_cte(ctes, 'last_gaps') %}
        -- For each entity, the days between its last two days with a key event, rounded up.
        select {{ trainset._sql('divide', 'max(_last) - max(_at) + ' ~ (event_log.day - 1), event_log.day) }} as _days
        from key_events
        inner join (select {{ keys }}, max(_at) as _last from key_events group by {{ keys }}) as latest using ({{ keys }})
        where _at < {{ trainset._render_floor_to('_last', event_log.day) }}
        group by {{ keys }}
    {% endcall %}

    {% call trainset._add_cte(ctes, 'gap_quantile') %}
        -- The quantile of those gaps, and whether the log is at least twice as long.
        select _days, _days * {{ trainset._sql('bigint', 2 * event_log.day) }} <= _until - _first as _is_observed
        from (
            select min(_days) as _days
            from (
                select
                    _days,
                    sum(count(*)) over (order by _days rows unbounded preceding) as _cumulative_users,
                    sum(count(*)) over () as _users
                from last_gaps
                group by _days
            ) as shares
            where {{ trainset._sql('double', '_cumulative_users') }} / _users >= {{ trainset._render_literal(quantile) }}
        ) as reached
        cross join log_span
    {% endcall %}
{% endmacro %}
