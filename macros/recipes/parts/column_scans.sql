{#- Aggregates over hundreds of columns, for a step that `plans_scans`. Its `learn` gets `step.plan` and `step.is_weighted`
    in place of `step.rows`. Each scan renders only the columns that it reads, so the SQL grows linearly with their number. -#}

{#- The step's training rows with `columns` and the role columns, as a subquery. -#}
{% macro _render_scan_rows(step, columns) %}
    {{ return(trainset._render_training_rows(step.plan, columns=columns, is_labelled=step.is_weighted)) }}
{% endmacro %}


{#- `items` as a list of queries of at most `max_count`, each a list of scans that the engine can run in parallel. -#}
{% macro _partition_scans(plan, items, max_count=400) %}
    {% set scan_count, queries = 4 if plan.row_counts[-1] <= plan.dialect.serial_until else 1, [] %}
    {% for batch in items | batch(max_count) %}
        {% do queries.append(batch | batch([(batch | length + scan_count - 1) // scan_count, 25] | max) | list) %}
    {% endfor %}
    {{ return(queries) }}
{% endmacro %}


{#- The results of `requests`, as one list of numbers. A request has

        columns      the columns that it reads
        inputs       {alias: SQL}, computed once for each row. Requests may share an alias. `_weight` is always there if `step.is_weighted`
        aggregates   SQL over the inputs: numbers, or lists of numbers if `has_lists`

    PostgreSQL allows 1,664 aggregates in a query, which `max_count` requests must not exceed. -#}
{% macro _fetch_scans(step, requests, max_count=400, has_lists=false) %}
    {% set dialect, numbers = step.plan.dialect, [] %}
    {% for scans in trainset._partition_scans(step.plan, requests, max_count) %}
        {% set subqueries = [] %}
        {% for scan in scans %}
            {% set name, inputs, selected = 'scan_' ~ loop.index, {'_weight': step.weight} if step.is_weighted else {}, [] %}
            {% for request in scan %}
                {% do inputs.update(request['inputs']) %}
            {% endfor %}
            {% set aggregates = scan | map(attribute='aggregates') | sum(start=[]) %}
            {% for sql in (aggregates if has_lists else [dialect.list | replace('{0}', aggregates | join(', '))]) %}
                {% do selected.append(dialect.list_text | replace('{0}', sql) ~ ' as ' ~ name ~ '_' ~ loop.index) %}
            {% endfor %}
            {% set subquery %}
                (
                    select {{ selected | join(', ') }}
                    from (
                        select {{ zip(inputs.values(), inputs) | map('join', ' as ') | join(', ') }}
                        from {{ trainset._render_scan_rows(step, scan | map(attribute='columns') | sum(start=[])) }} as training_rows {{ dialect.fence }}
                    ) as inputs
                ) as {{ name }}
            {% endset %}
            {% do subqueries.append(subquery) %}
        {% endfor %}
        {% for text in trainset.fetch('select * from ' ~ subqueries | join(' cross join '))[0].values() %}
            {% do numbers.extend(trainset._parse_number_list(text, step.name, 'a list of statistics')) %}
        {% endfor %}
    {% endfor %}
    {{ return(numbers) }}
{% endmacro %}


{#- A summary of each of `columns`, read as numbers. The steps of a recipe share them, so a column is scanned once.

        column, number   the column, and SQL for its value
        row_count        the step's training rows
        value_count      those that have a value
        low, high, mean  of the values with a weight above 0, or none
        is_constant      whether `low` and `high` are none, or equal but for rounding -#}
{% macro _fetch_summaries(step, columns) %}
    {% set plan, keys, missing = step.plan, [], {} %}
    {% set cache, prefix = plan.summaries, plan.filters | length ~ (':weighted:' if step.is_weighted else ':') %}
    {% for column in columns %}
        {% set key = prefix ~ column['stage'] ~ ':' ~ column['name'] %}
        {% do keys.append(key) %}
        {% do missing.update({key: column}) if key not in cache %}
    {% endfor %}
    {% set fetched = dict(zip(missing, trainset._compute_summaries(step, missing.values() | list, 'case when abs({0}) <= 1e120 then {0} end', 1))) %}
    {#- As in `_render_moment`, extreme values are averaged apart, scaled by the exact factor 2^600. -#}
    {% set extreme = {} %}
    {% for key, summary in fetched.items() if summary['low'] is not none and (summary['low'] < -1e120 or summary['high'] > 1e120) %}
        {% do extreme.update({key: summary.column}) %}
    {% endfor %}
    {% set scaled = 'case when abs({0}) > 1e90 then {0} / 4.149515568880993e180 else 0 * {0} end' %}
    {% do fetched.update(dict(zip(extreme, trainset._compute_summaries(step, extreme.values() | list, scaled, 4.149515568880993e180)))) %}
    {% do cache.update(fetched) %}
    {% set summaries = [] %}
    {% for key in keys %}
        {% do summaries.append(cache[key]) %}
    {% endfor %}
    {{ return(summaries) }}
{% endmacro %}


{#- The mean is `factor` times that of `averaged`, a template of the value. -#}
{% macro _compute_summaries(step, columns, averaged, factor) %}
    {% set base, requests, summaries = step.plan.base, [], [] %}
    {% set templates = [
        'count(*)', 'count({0})', 'min(case when _weight > 0 then {0} end)', 'max(case when _weight > 0 then {0} end)',
        'sum(_weight * ' ~ averaged ~ ') / nullif(sum(case when {0} is not null then _weight end), 0)',
    ] if step.is_weighted else ['count(*)', 'count({0})', 'min({0})', 'max({0})', 'avg(' ~ averaged ~ ')'] %}
    {% set aggregates = templates | join(', ') %}
    {% for column in columns %}
        {% set alias = '_x' ~ loop.index %}
        {% do requests.append({
            'columns': [column], 'inputs': {alias: trainset._render_as_number(column, base)}, 'aggregates': [aggregates | replace('{0}', alias)],
        }) %}
    {% endfor %}
    {% for column, request, numbers in zip(columns, requests, trainset._fetch_scans(step, requests, 300) | batch(5)) %}
        {% set row_count, value_count, low, high, mean = numbers %}
        {% set is_complete = value_count == row_count and column['kind'] != 'boolean' %}
        {% do summaries.append({
            'column': column, 'number': base['double'] | replace('{0}', column['sql']) if is_complete else request['inputs']['_x' ~ loop.index],
            'row_count': row_count | int, 'value_count': value_count | int, 'low': low, 'high': high, 'mean': none if mean is none else mean * factor,
            'is_constant': low == high or (high - low <= low | abs * 0.000001 and trainset._is_close(low, high, column)),
        }) %}
    {% endfor %}
    {{ return(summaries) }}
{% endmacro %}
