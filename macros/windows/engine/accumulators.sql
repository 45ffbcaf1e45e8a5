{#- How a measure is computed from parts of a window: the measure, and
        inputs        SQL for the values of one event, null where the measure skips it
        accumulators  (aggregate function, index of its input), computed for each part of a window
        strategy      'merge'     parts are aggregated separately, and `_finalize_measure` merges them
                      'lookup'    the same, over each value's number in time order, which is then looked up
                      'distinct'  counted by distinct_counts.sql on hot keys
                      'holistic'  `sql` needs the whole window at once

    A measure with `is_finite` has no NaN or infinite value, so its 'stddev' needs no second input. -#}
{% macro _plan_measure(plan, name, measure) %}
    {% set kind = measure.measure %}
    {% set is_numeric = kind in ['sum', 'mean', 'stddev'] %}
    {% set values = [] %}
    {% for column in measure.columns %}
        {% set sql = trainset._render_column(
            plan.caller_name, "the measure '" ~ name ~ "'", column, plan.event_columns, ['integer', 'float'] if is_numeric else none
        ) %}
        {% do values.append(trainset._sql('double', sql) if is_numeric else sql) %}
    {% endfor %}
    {% if kind == 'stddev' and not measure.get('is_finite') %}
        {#- Engines raise an error on the variance of an infinity, so values that are not finite are a second input. -#}
        {% set finite = trainset._sql('is_finite', values[0]) ~ ' then ' ~ values[0] ~ ' end' %}
        {% set values = ['case when ' ~ finite, 'case when not ' ~ finite] %}
    {% elif kind == 'count' %}
        {% set values = ['1'] %}
    {% elif not values %}
        {#- The age of a date is measured from its midnight. -#}
        {% set values = [trainset._sql('micros', plan.event_time_column) if plan.date_offset else plan.event_time] %}
    {% endif %}

    {% set inputs = [] %}
    {% for value in values %}
        {% do inputs.append('case when ' ~ measure.where ~ ' then ' ~ value ~ ' end' if measure.where else value) %}
    {% endfor %}

    {% if kind == 'sequence' and plan.available_at %}
        {#- Events that are not yet available leave gaps in the numbering. -#}
        {% set sql = trainset._sql('latest_values', '{0}', '_event_rank', measure.n) %}
        {{ return(dict(measure, name=name, inputs=inputs, strategy='holistic', accumulators=[], sql=sql, empty=none)) }}
    {% endif %}
    {{ return(dict(
        measure,
        name=name,
        inputs=inputs,
        strategy={'last': 'lookup', 'sequence': 'lookup', 'count_distinct': 'distinct', 'aggregate': 'holistic'}.get(kind, 'merge'),
        accumulators={
            'count': [('count', 0)],
            'sum': [('sum', 0)],
            'mean': [('sum', 0), ('count', 0)],
            'min': [('min', 0)],
            'max': [('max', 0)],
            'stddev': [('count', 0), ('avg', 0), ('var_pop', 0)] + ([('sum', 1)] if inputs | length == 2 else []),
            'count_distinct': [],
            'aggregate': [],
            'last': [('max', 0)],
            'sequence': [('max', 0), ('count', 0)],
            'seconds_since_last': [('max', 0)],
            'seconds_since_first': [('min', 0)],
        }[kind]
    )) }}
{% endmacro %}


{#- One accumulator over the whole window, from its column in each part. An empty part has nulls. -#}
{% macro _merge_accumulator(function, columns, separator=' ') %}
    {% if function in ['min', 'max'] %}
        {{ return(trainset._render_extreme('least' if function == 'min' else 'greatest', columns)) }}
    {% endif %}
    {% set total = 'coalesce(' ~ columns | join(', 0)' ~ separator ~ '+ coalesce(') ~ ', 0)' %}
    {{ return(total if columns | length == 1 else '(' ~ total ~ ')') }}
{% endmacro %}


{#- The value of a 'merge' measure. parts[i] lists the columns of its i-th accumulator, one for each part. -#}
{% macro _finalize_measure(plan, measure, parts) %}
    {% set line_break = trainset._render_select_line_break() %}
    {% set first = trainset._merge_accumulator(measure.accumulators[0][0], parts[0]) %}
    {% if measure.measure == 'mean' %}
        {{ return(first ~ line_break ~ '/ nullif(' ~ trainset._merge_accumulator('count', parts[1]) ~ ', 0)') }}
    {% elif measure.measure in ['seconds_since_last', 'seconds_since_first'] %}
        {{ return(trainset._sql('double', plan.as_of ~ ' - ' ~ first) ~ ' / 1000000') }}
    {% elif measure.measure == 'stddev' %}
        {#- Squared deviations within each part and between each two parts, so that no large values are subtracted. -#}
        {% set counts, means, variances = parts[:3] %}
        {% set squares = [] %}
        {% for i in range(counts | length) %}
            {% do squares.append(counts[i] ~ ' * ' ~ variances[i]) %}
            {% for j in range(i) %}
                {% do squares.append([
                    'power(' ~ means[i] ~ ' - ' ~ means[j] ~ ', 2)', '* ' ~ counts[i] ~ ' * ' ~ counts[j], '/ nullif(' ~ first ~ ', 0)'
                ] | join(line_break ~ '    ')) %}
            {% endfor %}
        {% endfor %}
        {% set lines = [
            'when ' ~ first ~ ' > 1',
            'then sqrt(' ~ trainset._merge_accumulator('sum', squares, line_break),
            '/ (' ~ first ~ ' - 1)) end',
        ] %}
        {% if not measure.get('is_finite') %}
            {% set non_finite_sum = trainset._merge_accumulator('sum', parts[3]) %}
            {% set lines = ['when ' ~ non_finite_sum ~ ' <> 0', 'then ' ~ non_finite_sum ~ ' * 0 /* NaN */'] + lines %}
        {% endif %}
        {{ return('case ' ~ lines | join(line_break)) }}
    {% endif %}
    {{ return(first) }}
{% endmacro %}


{#- The `sql` of a 'holistic' measure over `columns`, with `age` for {age}. -#}
{% macro _render_holistic_aggregate(caller_name, measure, columns, age) %}
    {% set values = dict(zip(range(columns | length) | map('string'), columns) | list) %}
    {{ return(trainset._fill_template(caller_name, measure.sql, dict(values, age=age))) }}
{% endmacro %}


{#- `function` of `input` in the clause `over`, at a cost that does not grow with the length of its frame. -#}
{% macro _render_running_aggregate(function, input, over) %}
    {{ return(trainset._format(trainset._get_dialect().running_aggregates.get(function, function ~ '({0}) {1}'), input, over)) }}
{% endmacro %}
