{#- Values of one entity at given times. `requests` says which rows and when:
        relation       a table of requests, always under the alias `spine`
        key, as_of     SQL over it
        row            the alias of the entity's `_add_row_values_cte`, and `row_joins` the clauses that attach it
        few_samples    whether no key is requested at many times
    Returns {joins, expressions}: the clauses to put after `from relation as spine`, and {slot: SQL} over them. -#}
{% macro _add_value_ctes(query, synthesis_context, requests, values) %}
    {% set requests = dict(requests, request_ctes={}) %}
    {% set result = {'joins': requests.row_joins | list, 'expressions': {}} %}
    {% for value in values if not value.time_varying or value.op == 'transform' %}
        {% set sql = trainset._render_transform(value, requests.row, requests.as_of) if value.time_varying
            else requests.row ~ '.' ~ value.slot %}
        {% set until = trainset._qualify_slots(requests.row, value.until) if value.until else [] %}
        {% do result.expressions.update({value.slot: trainset._render_null_until(sql, until, requests.as_of)}) %}
    {% endfor %}

    {% set time_varying = values | selectattr('time_varying') | list %}
    {% for _, group in time_varying | selectattr('op', 'eq', 'parent') | groupby('step.name') %}
        {% do trainset._add_parent_value_ctes(query, synthesis_context, requests, group, result) %}
    {% endfor %}
    {% for _, group in time_varying | selectattr('strategy', 'eq', 'stream') | groupby('collection.name') %}
        {% do trainset._add_stream_ctes(query, synthesis_context, requests, group, result) %}
    {% endfor %}
    {% for _, group in time_varying | selectattr('strategy', 'eq', 'paired') | groupby('collection.name') %}
        {% do trainset._add_paired_aggregate_ctes(query, synthesis_context, requests, group, result) %}
    {% endfor %}
    {{ return(result) }}
{% endmacro %}


{#- `requests`, with the row of the entity `name` that each request is for, if `values` need it. -#}
{% macro _join_entity_row(query, synthesis_context, requests, name, values) %}
    {% set joins = [] %}
    {% if values | rejectattr('op', 'eq', 'aggregate') | list or values | rejectattr('time_varying') | list %}
        {% do joins.append(
            'left join ' ~ trainset._add_row_values_cte(query, synthesis_context, name, values)
                ~ ' as own on own._key = ' ~ requests.key
            ~ ' and ' ~ trainset._render_is_row_visible(synthesis_context.tables.entities[name], 'own', requests.as_of,
            own=true)
        ) %}
    {% endif %}
    {{ return(dict(requests, row='own', row_joins=joins)) }}
{% endmacro %}


{#- Time-varying values of a parent are computed once for each time that a child requests. -#}
{% macro _add_parent_value_ctes(query, synthesis_context, requests, values, result) %}
    {% set step, inner = values[0].step, values | map(attribute='of') | list %}
    {% set key = requests.row ~ '.' ~ step.link.slot %}
    {% set exists = 'inner join ' ~ trainset._add_entity_rows_cte(query, synthesis_context.tables, step.entity)
        ~ ' as parent on parent._key = '
        ~ key %}
    {% set requests_cte = trainset._add_requests_cte(query, requests, key, requests.row_joins + [exists]) %}
    {% set parent = trainset._fetch_request_skew(
        query, {'relation': requests_cte, 'key': 'spine._owner', 'as_of': 'spine._as_of'}
    ) %}
    {% set found = trainset._add_value_ctes(
        query, synthesis_context, trainset._join_entity_row(query, synthesis_context, parent, step.entity, inner), inner
    ) %}
    {% set name = trainset._add_expression_cte(
        query, step.name ~ '_values', 'The values of each parent row at each requested time.',
        [parent.key, parent.as_of], found.expressions, requests_cte ~ ' as spine', found.joins
    ) %}
    {% do result.joins.append(trainset._render_request_join(name, key, requests.as_of)) %}
    {% for value in values %}
        {% do result.expressions.update({value.slot: name ~ '.' ~ value.of.slot}) %}
    {% endfor %}
{% endmacro %}


{#- Aggregates of time-varying values: pair each request with the rows that it sees, find their values then, and group. -#}
{% macro _add_paired_aggregate_ctes(query, synthesis_context, requests, values, result) %}
    {% set collection = values[0].collection %}
    {% set inputs = trainset._list_inputs(values) %}
    {% set windows = values | map(attribute='window_spec') | list %}
    {% set longest = (windows | rejectattr('length') | list or windows | sort(attribute='length')) | last %}
    {% set requests_cte = trainset._add_requests_cte(query, requests, requests.key) %}
    {% set rows = trainset._add_collection_ctes(query, synthesis_context, collection, inputs) %}
    {% if not requests.few_samples %}
        {% do trainset._check_join_size(
            query, synthesis_context, collection, (requests_cte, '_owner'), (rows, '_owner'),
            "Use methods='obm', or fewer samples a key."
        ) %}
    {% endif %}
    {% set seen = trainset._render_visible_rows_join(rows, longest) %}
    {% set pairs = trainset._add_expression_cte(
        query, collection.name ~ '_pairs', 'Each request with the rows that it sees.', ['reached.*', '_as_of'], {},
        requests_cte ~ ' as requests', [seen]
    ) %}

    {% set each = dict(requests, relation=pairs, key='spine._key', as_of='spine._as_of', row='spine', row_joins=[]) %}
    {% set found = trainset._add_value_ctes(query, synthesis_context, each, inputs) %}
    {% set measured = trainset._add_expression_cte(
        query, collection.name ~ '_pair_values', 'The values of those rows at the time of the request.',
        ['spine._owner', each.as_of, 'spine._at'], found.expressions, pairs ~ ' as spine',
        found.joins
    ) %}

    {% for window, group in values | groupby('window_spec.name') %}
        {% set name = trainset._add_group_by_cte(
            query, collection.name ~ '_' ~ window, measured, ['_owner', '_as_of'], group,
            ['where ' ~ trainset._render_in_window(group[0].window_spec)] if group[0].window_spec.length else []
        ) %}
        {% do result.joins.append(trainset._render_request_join(name, requests.key, requests.as_of)) %}
        {% for value in group %}
            {% do result.expressions.update({value.slot: trainset._render_empty_default(value, name ~ '.' ~ value.slot)}) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{#- Each distinct key and time of `requests`, as `_owner` and `_as_of`. It is added once for each `key`. -#}
{% macro _add_requests_cte(query, requests, key, joins=[]) %}
    {% set columns = ['distinct ' ~ key ~ ' as _owner', requests.as_of ~ ' as _as_of'] %}
    {% if key not in requests.request_ctes %}
        {% do requests.request_ctes.update({key: trainset._add_expression_cte(
            query, 'requests', 'The distinct keys and times at which values are requested.', columns, {},
            requests.relation ~ ' as spine', joins
        )}) %}
    {% endif %}
    {{ return(requests.request_ctes[key]) }}
{% endmacro %}


{% macro _render_visible_rows_join(rows, window_spec) %}
    {{ return(
        'inner join ' ~ rows ~ ' as reached on reached._owner = requests._owner and _known < _as_of'
        ~ (' and ' ~ trainset._render_in_window(window_spec) if window_spec.length else '')
    ) }}
{% endmacro %}


{% macro _render_in_window(window_spec) %}
    {{ return('_at >= _as_of - ' ~ window_spec.length ~ ' /* ' ~ window_spec.name ~ ' */') }}
{% endmacro %}


{% macro _render_request_join(name, key, as_of) %}
    {{ return('left join ' ~ name ~ ' on ' ~ name ~ '._owner = ' ~ key ~ ' and ' ~ name ~ '._as_of = ' ~ as_of) }}
{% endmacro %}
