{#- Features of how regularly a user is active, over all days before the cutoff: the gaps between active days, and decayed counts.
    Both go by calendar day (UTC), so they do not depend on the grain of the tiles. -#}

{#- Returns `features`, a list of {name, sql, description, window} over the CTE of `_add_churn_cadence_ctes`, and the
    `decayed_counts` that it computes for them. -#}
{% macro _plan_churn_cadence(plan) %}
    {% set day = trainset._render_labelled_duration(86400000000) %}
    {% set mean_gap = trainset._sql('double', '_last_day - _first_day') ~ ' / nullif(_day_count - 1, 0)' %}
    {% set silence = trainset._sql('double', trainset._sql('micros', 'cutoff_at') ~ ' - ' ~ trainset._sql('micros', 'last_event_at')) %}
    {% set features = [
        {
            'name': 'mean_gap_days', 'sql': mean_gap ~ ' / ' ~ day, 'window': 'all',
            'description': "Mean days between the user's consecutive active days. Null for a user with one active day.",
        },
        {
            'name': 'last_gap_days', 'sql': trainset._sql('double', '_last_day - _previous_day') ~ ' / ' ~ day, 'window': 'all',
            'description': "Days between the user's last two active days. Null for a user with one active day.",
        },
        {
            'name': 'silence_to_mean_gap', 'sql': silence ~ ' / (' ~ mean_gap ~ ')', 'window': 'all',
            'description': 'days_since_last_event divided by mean_gap_days. Above 1, the user has been silent for longer than usual.',
        },
    ] %}

    {% set decayed_counts = [] %}
    {% for count, column, words in [
        ('events', '_events', 'Events'), ('key_events', '_key_events', 'Key events'), ('active_days', '_new_day', 'Active days'),
    ] if plan.key_event or count != 'key_events' %}
        {% for half_life in trainset._as_list(plan.half_lives) | unique %}
            {% set name = 'decayed_' ~ count ~ '_' ~ half_life %}
            {% do decayed_counts.append({'name': name, 'column': column, 'half_life': trainset._parse_duration('churn', 'half_lives', half_life)}) %}
            {% do features.append({
                'name': name, 'sql': name, 'window': 'all',
                'description': words ~ ', each weighted by half for every ' ~ half_life ~ ' from the start of its day to the cutoff.',
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return({'features': features, 'decayed_counts': decayed_counts}) }}
{% endmacro %}


{#- Adds the CTE `cadence`, with one row for each of `samples`, from the tiles `days`. It also has `<name>_all`, the sum
    of each of `total_names`, and with them `active_days_all`. -#}
{% macro _add_churn_cadence_ctes(ctes, plan, samples, days, total_names) %}
    {% set day_length = 86400000000 %}
    {% set occurred_at = trainset._sql('micros', 'occurred_at') %}
    {% set day = trainset._render_floor_to(occurred_at, day_length) %}
    {% set known_at = 'greatest(' ~ occurred_at ~ ', ' ~ trainset._sql('micros', 'available_at') ~ ')' if plan.available_at else occurred_at %}
    {% call trainset._add_cte(ctes, 'cadence_tiles') %}
        -- Each tile's day and the time at which it is known, in microseconds. _new_day is 1 on the first tile of a day.
        select
            user_id,
            {{ day }} as _day,
            {{ known_at }} as _known_at,
            {% if plan.has_daily_tiles %}
            1 as _new_day,
            {% else %}
            case when row_number() over (partition by user_id, {{ day }} order by {{ known_at }}) = 1 then 1 else 0 end as _new_day,
            {% endif %}
            {% for name in total_names %}
            {{ trainset._sql('double', name) }} as _total_{{ name }},
            {% endfor %}
            {% if plan.key_event %}
            key_events as _key_events,
            {% endif %}
            events as _events
        from {{ days }} as _days
        {% if plan.available_at %}
        where available_at is not null
        {% endif %}
    {% endcall %}

    {% call trainset._add_cte(ctes, 'cadence') %}
        -- The active days before each cutoff. A weight stops halving after 100 half-lives, so that it cannot underflow.
        select
            user_id,
            _cutoff_at as cutoff_at,
            {% for count in trainset._plan_churn_cadence(plan).decayed_counts %}
            {% set half_lives = trainset._sql('double', '_cutoff - _day') ~ ' / ' ~ trainset._render_labelled_duration(count.half_life) %}
            sum({{ count.column }} * exp(-0.6931471805599453 /* ln 2 */ * least({{ half_lives }}, 100))) as {{ count.name }},
            {% endfor %}
            {% for name in total_names %}
            sum(_total_{{ name }}) as {{ name }}_all,
            {% endfor %}
            {% if total_names %}
            {{ trainset._sql('bigint', 'sum(_new_day)') }} as active_days_all,
            {% endif %}
            sum(_new_day) as _day_count,
            min(_day) as _first_day,
            max(case when _day < _latest_day then _day end) as _previous_day,
            max(_day) as _last_day
        from (
            select
                user_id,
                cutoff_at as _cutoff_at,
                {{ trainset._sql('micros', 'cutoff_at') }} as _cutoff,
                {{ trainset._render_floor_to(trainset._sql('micros', 'last_event_at'), day_length) }} as _latest_day
            from {{ samples }} as _samples
        ) as _points
        inner join cadence_tiles using (user_id)
        where _known_at < _cutoff
        group by user_id, _cutoff_at
    {% endcall %}
{% endmacro %}
