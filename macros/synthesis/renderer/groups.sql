{#- Aggregates by plain `group by`, under their slots. Where they count from as_of, `_as_of` is among the `keys`. -#}
{% macro _add_group_by_cte(query, label, source, keys, aggregates, clauses=[]) %}
    {% set expressions, templates = {}, {} %}
    {% set age = '(' ~ trainset._sql('double', '_as_of - _at') ~ ' / 1000000)' %}
    {% for value in aggregates %}
        {% set parts = {} %}
        {% for name, measure in (value.measures or trainset._bind_aggregate_measures(value)).items() %}
            {% set kind, inputs = measure.measure, [] %}
            {% for column in measure.columns or ['1' if kind == 'count' else '_at'] %}
                {% do inputs.append(
                    'case when ' ~ measure.where ~ ' then ' ~ column ~ ' end' if measure.where else column
                ) %}
            {% endfor %}
            {% if kind != 'aggregate' and kind not in templates %}
                {% do templates.update({kind: trainset._render_measure_template(kind)}) %}
            {% endif %}
            {% do parts.update({
                name: templates[kind].replace('{0}', inputs[0]) if kind in templates
                    else trainset._render_holistic_aggregate('synthesize', measure, inputs, age)
            }) %}
        {% endfor %}
        {% do expressions.update({value.slot: trainset._finalize_aggregate(value, parts, '_as_of')}) %}
    {% endfor %}
    {% set comment = 'Aggregates of ' ~ aggregates[0].collection.name ~ ' for each '
        ~ ('request' if '_as_of' in keys else 'parent row') ~ '.' %}
    {{ return(trainset._add_expression_cte(
        query, label, comment, keys, expressions, source, clauses + ['group by ' ~ keys | join(', ')]
    )) }}
{% endmacro %}


{#- The window engine's SQL for a measure of {0}, with the whole group as its only part. For two measures, the engine
    has only forms that merge parts, and the native aggregate of one group is cheaper. -#}
{% macro _render_measure_template(kind) %}
    {% if kind in ['stddev', 'count_distinct'] %}
        {{ return('stddev_samp({0})' if kind == 'stddev' else 'count(distinct {0})') }}
    {% endif %}
    {% set plan = {'caller_name': 'synthesize', 'event_columns': none, 'event_time': '{0}', 'as_of': '_as_of'} %}
    {% set measure = trainset._plan_measure(plan, kind, {'measure': kind, 'columns': ['{0}'], 'where': none}) %}
    {% set parts = [] %}
    {% for function, input_index in measure.accumulators %}
        {% do parts.append([function ~ '(' ~ ('{0}' if function == 'count' else measure.inputs[input_index]) ~ ')']) %}
    {% endfor %}
    {{ return('(' ~ trainset._finalize_measure(plan, measure, parts).split() | join(' ') ~ ')') }}
{% endmacro %}


{#- An aggregate from the SQL of its measures. Arithmetic is in doubles, as engines divide integers differently. -#}
{% macro _finalize_aggregate(value, parts, as_of) %}
    {% set aggregator, terms = value.aggregator, {} %}
    {% if aggregator.sql == '{' ~ parts | first ~ '}' %}
        {{ return(trainset._sql('integer', parts.values() | first) if value.kind == 'calendar'
            else parts.values() | first) }}
    {% endif %}
    {% set cast = '{0}' if aggregator.selects else trainset._sql('double', '{0}') %}
    {% for name, sql in parts.items() %}
        {% do terms.update({name: cast.replace('{0}', sql)}) %}
    {% endfor %}
    {% set sql = trainset._fill_template('synthesize', aggregator.sql, dict(terms, as_of=as_of)) %}
    {{ return(trainset._sql('integer', sql) if value.kind == 'calendar' else sql) }}
{% endmacro %}


{#- An aggregate's measures over the slots of its inputs. `window_functions` names the columns of its window_functions values. -#}
{% macro _bind_aggregate_measures(value, window_functions={}) %}
    {% set measures, placeholders = {}, dict(window_functions) %}
    {% for input in value.inputs %}
        {% do placeholders.update({loop.index0 | string: input.slot, 'input': input.slot}) %}
    {% endfor %}
    {% for name, measure in value.aggregator.measures.items() %}
        {% set columns = [] %}
        {% for column in measure.columns %}
            {% do columns.append(trainset._fill_template('synthesize', column, placeholders)) %}
        {% endfor %}
        {% set filter = none if measure.get('is_unfiltered') else value.where %}
        {% set where = '(' ~ measure.where ~ ') and ' ~ filter if measure.where and filter else measure.where or filter %}
        {% do measures.update({name: dict(
            measure, columns=columns, where=trainset._fill_template('synthesize', where, placeholders) if where else none
        )}) %}
    {% endfor %}
    {{ return(measures) }}
{% endmacro %}
