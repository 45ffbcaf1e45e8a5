{#- `trainset.load_transform` for a model that calls `serve_bin_counts`. -#}

{#- Runs on the warehouse, with the model's own arguments after `table`, its relation. The table has no row for an unseen
    key with a known coarser bin, so `priors_sql` computes the rates of that bin at the table's `as_of`. -#}
{% macro companion_read_bin_counts_call(
    table, events, event_time, bins, targets=none, windows=none, crosses=none,
    statistics=none, smoothing=20, prior=none, available_at=none, grain=none, bin=none, as_of=none
) %}
    {% set timeline = trainset._plan_timeline('serve_bin_counts', events, event_time, events, event_time) %}
    {% set plan = trainset._plan_bin_counts(timeline, bins, crosses, targets, windows, statistics, smoothing, prior) %}
    {% set bin, expressions = bin or plan.bins | first, trainset._get_bin_expressions(bins) %}
    {% set coarser = plan.priors[bin] if plan.priors[bin] is string and 'rate' in plan.statistics else none %}
    {% set prior_keys, prior_bins, rates = plan.groups[coarser].parts if coarser else [], {}, {} %}
    {% for key in prior_keys %}
        {% do prior_bins.update({key: expressions.get(key, key)}) %}
    {% endfor %}
    {% for target in plan.measures if target and coarser %}
        {% for window in plan.windows %}
            {% set names = [] %}
            {% for parts in [[bin, target, 'rate', window.name], [bin, target, 'positives', window.name], [bin, 'count', window.name], [coarser, target, 'rate_all']] %}
                {% do names.append(trainset._shorten_name(parts | join('_'))) %}
            {% endfor %}
            {% do rates.update({names[0]: {'positives': names[1], 'count': names[2], 'prior': names[3]}}) %}
        {% endfor %}
    {% endfor %}
    {% set keys, computed_keys = (plan.bins[bin] + prior_keys) | unique | list, [] %}
    {% for key in keys if expressions.get(key, key) != key %}
        {% do computed_keys.append(key) %}
    {% endfor %}
    {{ return({
        'bin_keys': plan.bins[bin], 'prior_keys': prior_keys, 'keys': keys, 'computed_keys': computed_keys,
        'rates': rates, 'smoothing': plan.smoothing, 'has_counts': 'count' in plan.statistics and 'positives' in plan.statistics,
        'priors_sql': trainset.serve_bin_counts(
            events, event_time, prior_bins, targets, ['all'], [prior_keys] if prior_keys | length > 1 else none, ['rate'], smoothing,
            none, available_at, grain, coarser, '(select max(as_of) from ' ~ table ~ ')'
        ) if coarser else none,
    }) }}
{% endmacro %}


{#- Runs in memory, on copies that are named `bin_table` and `priors`. `input_types` is {column: DuckDB type} of
    `input_rows`, and `features` are the table's columns to look up. Returns `sql` and `lookups`, as for a recipe. -#}
{% macro companion_plan_bin_counts_transform(call, input_types, features) %}
    {% set columns, selected, lookups, found = [], [], {}, [] %}
    {% for name, type in input_types.items() %}
        {% do columns.append(trainset._build_column(name, type)) %}
        {% do selected.append(trainset._quote_identifier(name)) %}
    {% endfor %}
    {% set sources = [('bin', 'bin_table', call['bin_keys'])] %}
    {% do sources.extend([('pair', 'bin_table', call['keys']), ('prior', 'priors', call['prior_keys'])]) if call.rates %}
    {% for name, table, keys in sources %}
        {% set texts, nulls = [], [] %}
        {% for key in keys %}
            {% set column = trainset._find_column(columns, key) %}
            {% do texts.append(trainset._render_as_category(dict(column, sql=trainset._quote_identifier(column.name)))) %}
            {% do nulls.append(trainset._sql('text', 'null')) %}
        {% endfor %}
        {% set key, function = trainset._render_composite_key(texts), 'lookup_' ~ name %}
        {% do lookups.update({function: 'select ' ~ key ~ ' as _key, * from ' ~ table}) %}
        {% set unseen = 'null' if name == 'pair' else function ~ '(' ~ trainset._render_composite_key(nulls) ~ ')' %}
        {% do found.append('coalesce(' ~ function ~ '(' ~ key ~ '), ' ~ unseen ~ ') as _' ~ name) %}
    {% endfor %}
    {% for name in features %}
        {% set quoted = trainset._quote_identifier(name) %}
        {% do selected.append((trainset._render_served_rate(call, name) if name in call.rates else '_bin.' ~ quoted) ~ ' as ' ~ quoted) %}
    {% endfor %}
    {% set sql %}
        with looked_up as (
            -- An unseen key gets the row of nulls.
            select *, {{ found | join(', ') }}
            from input_rows
        )

        select
            {{ selected | join(',\n') | indent(12) }}
        from looked_up
    {% endset %}
    {{ return({'sql': trainset._dedent(sql), 'lookups': lookups}) }}
{% endmacro %}
