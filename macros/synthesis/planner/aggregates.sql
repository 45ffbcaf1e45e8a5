{#- An aggregate is a value (see values.sql) with
        path        the steps from its owner to the rows that it covers: a collection
        aggregator
        inputs      values of those rows: the first is {0} in the aggregator, and the last is {input} in `where`
        where       a condition on the rows, or none
        window_spec        the window. Its `length` counts back from as_of to the earliest `_at` that it holds.
        strategy       grouped   the rows are all known with their owner, so one `group by` serves every as_of
                    stream    the inputs stay as they are once known, so the rows are events for the window engine
                    paired    an input is time-varying, and is computed anew for each sample that sees its row -#}

{#- The aggregates of the sample's own row, or of a parent of it, that begin with the step `down`. -#}
{% macro _plan_sample_aggregates(synthesis_context, path, down) %}
    {% set found = trainset._plan_collection_aggregates(
        synthesis_context, [down], trainset._plan_row_values(synthesis_context, path + [down])
    ) %}
    {% if 'obm' in synthesis_context.methods %}
        {#- A path that ends by going up adds no rows, only the columns that `_plan_row_values` pulls down. -#}
        {% for longer in trainset._list_join_paths(synthesis_context.tables, synthesis_context.target,
            synthesis_context.depth, path + [down]) if longer[-1].down %}
            {% do found.extend(trainset._plan_collection_aggregates(
                synthesis_context, longer[path | length:], trainset._plan_row_values(synthesis_context, longer, plain=true)
            )) %}
            {% do trainset._check_plan_size(synthesis_context, found) %}
        {% endfor %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{#- Every aggregate of the `values` of one collection. A `nested` one feeds another, and has no window. -#}
{% macro _plan_collection_aggregates(synthesis_context, path, values, nested=false) %}
    {% do trainset._check_children_have_times(synthesis_context.caller_name, synthesis_context.tables, path) %}
    {% set collection = trainset._plan_collection(synthesis_context.tables, path) %}
    {% set aggregators = [] %}
    {% for aggregator in synthesis_context.aggregators
        if (aggregator.nests or not nested) and (collection.timed or not aggregator.timed) %}
        {% do aggregators.append(aggregator) %}
    {% endfor %}
    {% set frequent_kinds = aggregators | map(attribute='frequent_kind') | select | list %}
    {% set filters = trainset._plan_frequent_value_filters(synthesis_context, collection, values, frequent_kinds) if frequent_kinds else {} %}

    {% set found = [] %}
    {% for aggregator in aggregators %}
        {% set windowed = collection.timed and not nested and not aggregator.selects %}
        {% set window_specs = [aggregator.window_spec] if 'window_spec' in aggregator
            else synthesis_context.window_specs if windowed
            else [{'name': 'all', 'length': none, 'shift': 0}] %}
        {#- The most common month mostly tells when a short history took place, so it is made only on request. -#}
        {% set candidates = values if aggregator.family != 'mode' or synthesis_context.has_month_mode
            else values | rejectattr('transform', 'eq', 'month') | list %}
        {% for inputs, filter in trainset._list_aggregator_inputs(collection, aggregator, candidates, filters) %}
            {% for window_spec in window_specs %}
                {% do found.append(trainset._build_aggregate_value(
                    collection, aggregator, inputs, filter, window_spec, windowed, nested
                )) %}
            {% endfor %}
            {% do trainset._check_plan_size(synthesis_context, found) %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#- What an aggregator applies to, as pairs of inputs and filter. Sums and means are filtered only by a value
    that a tenth of the rows have, and only within one table: all pairs would be mostly noise. -#}
{% macro _list_aggregator_inputs(collection, aggregator, values, filters) %}
    {% set pairs = [] %}
    {% set usable = [] %}
    {% for value in values if value.kind in aggregator.of and (value.plain or aggregator.nests) %}
        {% if value.op != 'column' or value.field.name != collection.entity.time or aggregator.name != 'mean_age' %}
            {% do usable.append(value) %}
        {% endif %}
    {% endfor %}
    {% for filter in filters.get(aggregator.get('frequent_kind'), []) %}
        {% if not aggregator.of %}
            {% do pairs.append(([filter.value], filter)) %}
        {% elif filter.frequent_value.common and filter.value.field %}
            {% for value in usable if value.field %}
                {% do pairs.append(([value, filter.value], filter)) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% if 'frequent_kind' not in aggregator %}
        {% for value in (usable if aggregator.of else [none]) %}
            {% do pairs.append(([value] if value else [], none)) %}
        {% endfor %}
    {% endif %}
    {{ return(pairs) }}
{% endmacro %}


{% macro _build_aggregate_value(collection, aggregator, inputs, filter, window_spec, windowed, nested) %}
    {% set subject = inputs[0] if aggregator.of else none %}
    {% set series = collection.name ~ '__' ~ [aggregator.name, subject.name if subject, filter.name if filter] | select | join('_') %}
    {% set is_users_window = windowed and 'window_spec' not in aggregator %}
    {% set rows = [collection.words, filter.words if filter,
        trainset._describe_window(window_spec.name) if is_users_window and window_spec.length] | select | join(' ') %}
    {% set words = trainset._fill_template('synthesize', aggregator.words, {
        '0': '' if not subject else subject.words if subject.plain else '(' ~ subject.words ~ ')', 'rows': rows
    }) %}
    {% set strategy = 'paired' if subject and subject.time_varying
        else 'grouped' if nested and collection.known_with_owner and not inputs | selectattr('until') | list
        else 'stream' %}
    {% set window_spec = dict(window_spec, length=window_spec.length + collection.entity.date_offset)
        if is_users_window and window_spec.length else window_spec %}
    {{ return(trainset._build_row_value(
        'aggregate', series ~ ('_' ~ window_spec.name if windowed else ''), words, subject.kind if aggregator.selects else 'number',
        collection=collection, aggregator=aggregator, inputs=inputs, where=filter.where if filter else none,
        window_spec=window_spec, strategy=strategy, window=window_spec.name if is_users_window else 'all' if windowed else none,
        series=series if is_users_window and aggregator.name in ['count', 'sum', 'mean'] and not filter else none,
        time_varying=strategy != 'grouped', plain=false, empty=aggregator.empty,
        is_finite='preserves_finiteness' in aggregator and (not subject or subject.is_finite),
        learned=(subject.learned if subject else []) + ([filter.frequent_value] if filter else [])
    )) }}
{% endmacro %}


{#- The rows that `path` leads to. They are `known_with_owner` if all are known as soon as their owner is, and
    `late` if one can become known after its time. -#}
{% macro _plan_collection(tables, path) %}
    {% set entity = tables.entities[path[-1].entity] %}
    {% set on_path = tables.entities.values() | selectattr('name', 'in', path | map(attribute='entity') | list) | list %}
    {% set above = tables.entities.values() | selectattr('name', 'in', [entity.name] + entity.ancestors)
        | selectattr('time') | list %}
    {% set waits = [] %}
    {% for other in above %}
        {% do waits.extend(trainset._list_timed_links(tables, other.name)) %}
    {% endfor %}
    {% set names = path | map(attribute='name') | list %}
    {{ return({
        'path': path,
        'name': trainset._get_path_name(path),
        'id': path[0].start ~ '.' ~ trainset._get_path_name(path),
        'entity': entity,
        'words': 'its ' ~ names[-1].replace('_by_', ' by ') ~ (
            ' (through ' ~ names[:-1] | join(', ') ~ ')' if names[:-1] else ''
        ),
        'timed': on_path | selectattr('timed') | list != [],
        'known_with_owner': not entity.time and not trainset._list_timed_links(tables, entity.name) | reject('eq',
        path[0].link) | list,
        'late': waits != [] or entity.has_dates or path | rejectattr('down') | list != [],
    }) }}
{% endmacro %}
