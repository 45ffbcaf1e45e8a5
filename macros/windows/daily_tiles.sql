{#- A tile's time is its last microsecond. With the time of its latest event, a sample inside the tile could tell
    whether more events follow. -#}
{% macro daily_tiles(events, event_time, by, measures, available_at=none, grain='1d', loaded_at=none, append_only=false) %}
    {%- set plan = trainset._plan_daily_tiles(events, event_time, by, measures, available_at, grain) %}
    {{- trainset.incremental(event_time, [trainset.watch(events, event_time, loaded_at, append_only=append_only)]) if loaded_at }}
    {%- call trainset._render_query([]) %}
        -- One row for each key and {{ grain or 'time' }}, at its last microsecond.
        select
            {{ plan.selected | join(',\n            ') }}
        from {{ events }} as events
        where {{ trainset.needs_repair(event_time, back='1d') }}
        group by {{ plan.groups | join(', ') }}
    {% endcall %}
{%- endmacro %}


{% macro _plan_daily_tiles(events, event_time, by, measures, available_at, grain) %}
    {% set name = 'daily_tiles' %}
    {% do trainset._check_required(name, {'events': events, 'event_time': event_time, 'by': by, 'measures': measures}) %}
    {% do trainset._check_measures(name, measures) %}
    {% set columns = trainset._fetch_columns(events) %}
    {% do trainset._check_measure_conditions(name, measures, columns) %}
    {% set grain_length = 1 if grain is none else trainset._parse_duration(name, 'grain', grain) %}
    {% if 86400000000 % grain_length %}
        {% do trainset._raise_error(name, 'grain is ' ~ trainset._format_value(grain) ~ ". Write a duration that divides a day, such as '1d' or '1h'.") %}
    {% endif %}

    {% set times = [('event_time', event_time)] + ([('available_at', available_at)] if available_at else []) %}
    {% set input_names = trainset._as_list(by) + times | map('last') | list %}
    {% for text in input_names if not (text is string and (trainset._is_column_name(text) or trainset._find_column(columns, text))) %}
        {% do trainset._raise_error(name, trainset._format_value(text) ~ ' is not a column. Compute it in the model before, and pass its name.') %}
    {% endfor %}
    {% do trainset._check_new_names(name, input_names + measures | list, none, 'Rename one of them.') %}

    {% set keys = trainset._render_columns(name, 'by', by, columns) %}
    {% set plan = {'selected': [], 'groups': []} %}
    {% do plan.selected.extend(keys) %}
    {% do plan.groups.extend(keys) %}
    {% for argument, text in times %}
        {% set column = trainset._render_column(name, argument, text, columns, ['timestamp', 'date']) %}
        {% set known_at = trainset._render_known_micros('events.' ~ column, trainset._get_column_kind(columns, text)) %}
        {% do plan.groups.append(trainset._render_floor_to(known_at, grain_length)) %}
        {% do plan.selected.append(trainset._sql('timestamp', 'max(' ~ plan.groups[-1] ~ ') + ' ~ (grain_length - 1)) ~ ' as ' ~ column) %}
    {% endfor %}
    {% for label, measure in measures.items() %}
        {% if measure.measure not in ['count', 'sum', 'min', 'max'] %}
            {% do trainset._raise_error(
                name, "the measure '" ~ label ~ "' does not add up over days. Use count, sum, min or max; for a mean, a sum and a count."
            ) %}
        {% endif %}
        {% set input = trainset._plan_measure({'caller_name': name, 'event_columns': columns}, label, measure).inputs[0] %}
        {% set value = 'coalesce(sum(' ~ input ~ '), 0)' if measure.measure == 'sum' else measure.measure ~ '(' ~ input ~ ')' %}
        {% do plan.selected.append(value ~ ' as ' ~ trainset._quote_identifier(trainset._shorten_name(label))) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}
