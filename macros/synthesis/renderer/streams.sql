{#- Aggregates of one collection whose inputs are time-invariant. Those whose inputs are hidden until the same times share a
    stream: the collection's rows as events, each available once it and those inputs are known. -#}
{% macro _add_stream_ctes(query, synthesis_context, requests, values, result) %}
    {% set collection = values[0].collection %}
    {% set rows = trainset._add_collection_ctes(query, synthesis_context, collection, trainset._list_inputs(values)) %}
    {% set streams = {} %}
    {% for value in values %}
        {% set until = [] %}
        {% for input in value.inputs %}
            {% do until.extend(input.until | map(attribute='slot') | list) %}
        {% endfor %}
        {% do streams.setdefault(until | unique | sort | join(' '), []).append(value) %}
    {% endfor %}

    {% for until, group in streams.items() %}
        {% set events = trainset._add_delayed_rows_cte(query, collection, rows, until.split(), group) if until else rows %}
        {% set stream = {'label': collection.name, 'events': events, 'late': collection.late or until != ''} %}
        {#- Sorts and distinct counts copy every column that they are beside, so each family goes apart. -#}
        {% for family, members in group | groupby('aggregator.family') %}
            {% do trainset._add_aggregator_family_ctes(
                query, synthesis_context, requests, stream, family, members, result
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro _add_aggregator_family_ctes(query, synthesis_context, requests, stream, family, values, result) %}
    {% set columns, planned, windows = {}, [], trainset._render_history_windows(values[0].collection) %}
    {% for value in values %}
        {% set window_functions = trainset._plan_window_columns(value, windows, columns) %}
        {% do planned.append(
            dict(value, window_functions=window_functions,
            measures=trainset._bind_aggregate_measures(value, window_functions))
        ) %}
    {% endfor %}
    {% set stream = dict(stream, events=trainset._add_expression_cte(
        query, stream.label ~ '_history',
        "Window functions over each owner's rows, in the order in which they became known.", ['*'],
        dict(zip(columns.values(), columns) | list), stream.events
    )) if columns else stream %}
    {% for window, window_values in planned | groupby('window_spec.name') %}
        {% if family == 'latest' %}
            {% do trainset._add_latest_value_ctes(query, synthesis_context, requests, stream, window_values, result) %}
        {% elif family == 'distinct' and window == 'all' %}
            {% do trainset._add_first_occurrence_ctes(query, synthesis_context, requests, stream, window_values, result) %}
        {% else %}
            {% do trainset._add_windowed_aggregate_ctes(query, synthesis_context, requests, stream, window_values, result) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- {name: column} for an aggregate's window_functions values. `columns`, {SQL: column}, is shared and grows. -#}
{% macro _plan_window_columns(value, windows, columns) %}
    {% set window_functions, slot = {}, value.inputs[0].slot if value.inputs else none %}
    {% for name, template in value.aggregator.window_functions.items() %}
        {% set text = 'lpad(' ~ trainset._sql('text', slot) ~ ", 10, '0')" if value.kind == 'calendar' else slot %}
        {% set sql = trainset._fill_template('synthesize', template, dict({'0': slot, 'text': text}, **windows)) %}
        {% do window_functions.update({name: columns.setdefault(sql, '_' ~ name ~ '_' ~ (columns | length + 1))}) %}
    {% endfor %}
    {{ return(window_functions) }}
{% endmacro %}


{#- The rows as known once the times `until` have passed too. -#}
{% macro _add_delayed_rows_cte(query, collection, rows, until, values) %}
    {% set kept = collection.entity.fields.values() | list + trainset._list_inputs(values) %}
    {{ return(trainset._add_expression_cte(
        query, collection.name ~ '_filled', 'Each row, known once the columns that are filled in later are known too.',
        ['_owner', '_at'] + kept | map(attribute='slot') | unique | list,
        {'_known': trainset._render_latest_time(['_known'] + until)}, rows,
        ['where ' ~ until | join(' is not null and ') ~ ' is not null']
    )) }}
{% endmacro %}


{#- The windows that an aggregator's `window_functions` templates name. They are inlined, as Snowflake has no named windows. -#}
{% macro _render_history_windows(collection) %}
    {% set window = '(partition by _owner order by ' ~ trainset._render_history_order(collection) %}
    {{ return({'history': window ~ ')', 'history_frame': window ~ trainset._get_dialect('synthesis').first_frame ~ ')'}) }}
{% endmacro %}


{#- Over all time, the number of different values is a plain count of each value's first row. -#}
{% macro _add_first_occurrence_ctes(query, synthesis_context, requests, stream, values, result) %}
    {% set name, counts = trainset._get_numbered_cte_name(query, stream.label ~ '_first_seen'), [] %}
    {% call trainset._add_cte(query.ctes, name) %}
        -- The first occurrence of each value. Counting these gives a distinct count.
        {% for value in values %}
        {% set slot = value.inputs[0].slot %}
        {% do counts.append(dict(value, measures={'x': trainset.count('_input = ' ~ loop.index)})) %}
        select _owner, {{ loop.index }} as _input, min(_known) as _at, min(_known) as _known
        from {{ stream.events }}
        where {{ slot }} is not null
        group by _owner, {{ slot }}
        {{ 'union all' if not loop.last }}
        {% endfor %}
    {% endcall %}
    {% do trainset._add_windowed_aggregate_ctes(
        query, synthesis_context, requests, dict(stream, events=name, late=false), counts, result
    ) %}
{% endmacro %}


{#- One aggregate finds the number of the latest row, and one join reads every value from it. -#}
{% macro _add_latest_value_ctes(query, synthesis_context, requests, stream, values, result) %}
    {% do trainset._add_windowed_aggregate_ctes(query, synthesis_context, requests, stream, values[:1], result) %}
    {% set rows = stream.events %}
    {% do result.joins.append(
        'left join ' ~ rows ~ ' on ' ~ rows ~ '._owner = ' ~ requests.key
        ~ ' and ' ~ rows ~ '.' ~ values[0].window_functions.number ~ ' = ' ~ result.expressions[values[0].slot]
    ) %}
    {% for value in values %}
        {% do result.expressions.update({value.slot: rows ~ '.' ~ value.window_functions.value}) %}
    {% endfor %}
{% endmacro %}


{% macro _add_windowed_aggregate_ctes(query, synthesis_context, requests, stream, values, result) %}
    {% set requests_cte = trainset._add_requests_cte(query, requests, requests.key) %}
    {% set name = trainset._add_joined_aggregate_cte(query, requests_cte, stream, values) if requests.few_samples
        else trainset._add_window_engine_ctes(query, synthesis_context, requests_cte, stream, values) %}
    {% do result.joins.append(trainset._render_request_join(name, requests.key, requests.as_of)) %}
    {% for value in values %}
        {% do result.expressions.update({value.slot: trainset._render_empty_default(value, name ~ '.' ~ value.slot)}) %}
    {% endfor %}
{% endmacro %}


{#- With few samples a key, each is joined to its rows. Finalizing inside the `group by` keeps a wide result cheap. -#}
{% macro _add_joined_aggregate_cte(query, requests_cte, stream, values) %}
    {% set window_spec = values[0].window_spec %}
    {{ return(trainset._add_group_by_cte(
        query, stream.label ~ '_' ~ window_spec.name, requests_cte ~ ' as requests', ['requests._owner', '_as_of'],
        values, [trainset._render_visible_rows_join(stream.events, window_spec)]
    )) }}
{% endmacro %}


{#- The window engine, whose cost on a hot key is n log n. -#}
{% macro _add_window_engine_ctes(query, synthesis_context, requests_cte, stream, values) %}
    {% set window_spec = values[0].window_spec %}
    {% set measures = {} %}
    {% for value in values %}
        {% for measure in value.measures.values() %}
            {% do measures.update({measure | string: dict(measure, is_finite=true) if value.is_finite else measure}) %}
        {% endfor %}
    {% endfor %}
    {% set timeline = {
        'caller_name': synthesis_context.caller_name,
        'spine': requests_cte,
        'events': stream.events,
        'spine_columns': none,
        'event_columns': none,
        'as_of': 'spine._as_of',
        'event_time': '_at',
        'available_at': '_known' if stream.late else none,
        'grain': 1,
        'origin': 0,
        'spine_is_events': false,
        'fence': trainset._sql('synthesis.fence'),
    } %}
    {% set name = trainset._get_numbered_cte_name(query, stream.label ~ '_' ~ window_spec.name) %}
    {% set found = trainset._add_point_in_time_ctes(
        query.ctes, timeline, name, [{'spine': 'spine._owner', 'events': '_owner'}], measures, [window_spec]
    ) %}

    {% set expressions = {} %}
    {% for value in values %}
        {% set parts = {} %}
        {% for part, measure in value.measures.items() %}
            {% do parts.update({part: found.expressions[measure | string][window_spec.name]}) %}
        {% endfor %}
        {% do expressions.update({value.slot: trainset._finalize_aggregate(value, parts, timeline.as_of)}) %}
    {% endfor %}
    {{ return(trainset._add_expression_cte(
        query, stream.label ~ '_' ~ window_spec.name, 'The aggregates of each request, from their measures.',
        ['spine._owner', timeline.as_of], expressions, requests_cte ~ ' as spine', found.joins
    )) }}
{% endmacro %}
