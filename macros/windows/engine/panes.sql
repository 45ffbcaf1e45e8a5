{#- The panes: a row for each key and time that has an event or a query point, with what its events add to each
    sum. Unless `plan.groups_panes`, tied events keep their own rows. Returns the CTE's name. See counts.sql. -#}
{% macro _add_pane_ctes(ctes, plan) %}
    {% do trainset._add_query_point_ctes(ctes, plan, distinct=false) if not plan.panes_are_points %}

    {% call trainset._add_cte(ctes, plan.name ~ '_entries') %}
        -- What each event adds to the counters. _at is its time in microseconds since 1970.
        {% if plan.pane_length > 1 %}
        -- It is rounded down to a pane of {{ trainset._format_duration(plan.pane_length) }}, inside which no window starts or ends.
        {% endif %}
        {{ trainset._render_event_entries(plan) | trim | indent(8) }}
        {% for known_time in plan.known_times %}
        union all
        -- What becomes known after the event, at the time when it does.
        {{ trainset._render_event_entries(plan, known_time) | trim | indent(8) }}
        {% endfor %}
    {% endcall %}
    {% set panes = trainset._add_grouped_pane_cte(ctes, plan) if plan.groups_panes else plan.name ~ '_entries' %}
    {{ return(trainset._add_overflow_check_cte(ctes, plan, panes) if plan.is_packed else panes) }}
{% endmacro %}


{% macro _add_grouped_pane_cte(ctes, plan) %}
    {% set name = plan.name ~ ('_grouped' if plan.is_packed else '_panes') %}
    {% call trainset._add_cte(ctes, name) %}
        -- One pane for each key and time that has an event or a query point.
        select
            {{ plan.key_list }},
            _at,
            {% for sum in plan.sums %}
            {{ trainset._sql('count_total', 'sum(' ~ sum ~ ')') }} as {{ sum }},
            {% endfor %}
            {% if plan.is_packed %}
            count(*) as _entry_count,
            {% endif %}
            max(_is_point) as _is_point
        {% if plan.panes_are_points %}
        from {{ plan.name }}_entries
        {% else %}
        from (
            select *
            from {{ plan.name }}_entries as entries
            {% if not (plan.dictionary_joins or plan.is_global) %}
            where exists (
                select 1 from {{ plan.name }}_points as points
                where {{ trainset._render_key_match(plan, 'points', 'entries') }}
            )
            {% endif %}
            union all
            select {{ plan.key_list }}, _as_of{{ ', 0' * plan.sums | length }}, 1
            from {{ plan.name }}_points
        ) as entries
        {% endif %}
        group by {{ plan.key_list }}, _at
    {% endcall %}
    {{ return(name) }}
{% endmacro %}


{#- A packed count has 31 bits. Beyond that the low count would silently carry into the high one. -#}
{% macro _add_overflow_check_cte(ctes, plan, source) %}
    {% set row_count = 'sum(' ~ (plan.event_weight or ('_entry_count' if plan.groups_panes else 1)) ~ ')' %}
    {% set overflow = trainset._render_error(plan.caller_name, [
        'the query counts ', row_count, ' rows, and a packed count holds fewer than 2^31. '
        ~ 'Set pack_counts to false in the base dialect: see docs/engines.md.'
    ]) %}
    {% call trainset._add_cte(ctes, plan.name ~ '_panes') %}
        -- Two counts share each bigint, so the number of rows must fit in 31 bits.
        select {{ plan.key_list }}, _at, {{ plan.sums | join(', ') }}, _is_point
        from {{ source }}
        where 0 = (
            select
                case
                    when {{ row_count }} >= 2147483648 /* 2^31 */
                        then {{ overflow }}
                    else 0
                end
            from {{ plan.events if plan.event_weight else source }}
        )
    {% endcall %}
    {{ return(plan.name ~ '_panes') }}
{% endmacro %}


{#- The events at their event time, or at `known_time` those of their counts that became known only then. -#}
{% macro _render_event_entries(plan, known_time=none) %}
    {% set time = known_time or plan.event_time %}
    {% call trainset._render_query([]) %}
        select
            {% for key in plan.key_columns %}
            {{ key.events }} as {{ key.name }},
            {% endfor %}
            {{ trainset._render_pane_time(plan, time) | indent(12) }} as _at,
            {% for counter in plan.counters %}
            {{ 0 if known_time else trainset._render_increment(counter.fields) | indent(12) }} as {{ counter.name }},
            {% if counter.known_name != counter.name %}
            {% set increment = trainset._render_increment(counter.fields | selectattr('known_time', 'eq', known_time))
                if known_time else trainset._render_increment(counter.fields, known_by=plan.event_time) %}
            {{ increment | indent(12) }} as {{ counter.known_name }},
            {% endif %}
            {% endfor %}
            {{ 1 if plan.panes_are_points and not known_time else 0 }} as _is_point
        {{ trainset._render_counted_events(plan, plan.events) | trim | indent(8) }}
            {% if known_time %}
            and {{ known_time }} > {{ plan.event_time }}
            {% endif %}
    {% endcall %}
{% endmacro %}


{#- The `from` and `where` clauses of the rows of `events` that can be in a window. -#}
{% macro _render_counted_events(plan, events) %}
    {% call trainset._render_query([]) %}
        from {{ events }} as events
        {{ 'inner ' ~ plan.dictionary_joins.events if plan.dictionary_joins }}
        {% if not plan.panes_are_points %}
        cross join {{ plan.name }}_bounds
        {% endif %}
        where {{ trainset._render_is_valid_event(plan, plan.event_time) }}
            {% for condition in trainset._build_bounds_conditions(plan) if not plan.panes_are_points %}
            and {{ condition }}
            {% endfor %}
    {% endcall %}
{% endmacro %}


{#- Where as_of has a short range, as in a nightly run, most of the history lies between the intervals in which
    boundaries fall. All events of such a gap move to its end, and so become one pane. -#}
{% macro _render_pane_time(plan, time) %}
    {% set pane = trainset._render_floor_to(time, plan.pane_length) %}
    {% if plan.panes_are_points %}
        {{ return(pane) }}
    {% endif %}
    {% set lines = ['case -- Events between the ranges of two boundaries share one pane.'] %}
    {% for offset in plan.offsets | reverse | list %}
        {% set first = trainset._render_offset_time('_first_as_of', offset) %}
        {% do lines.append('when ' ~ time ~ ' < ' ~ first ~ '\n        then ' ~ first ~ ' - 1') %}
        {% if not loop.last %}
            {% do lines.append('when ' ~ time ~ ' < ' ~ trainset._render_offset_time('_last_as_of', offset) ~ '\n        then ' ~ pane) %}
        {% endif %}
    {% endfor %}
    {{ return((lines + ['else ' ~ pane]) | join('\n    ') ~ '\nend') }}
{% endmacro %}
