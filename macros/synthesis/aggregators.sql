{% macro aggregator(name, sql, of='number', words=none, measures=none, empty=none) %}
    {% do trainset._check_required('aggregator', {'name': name, 'sql': sql}) %}
    {% set sql = trainset._normalize_sql(sql) %}
    {% set parts = measures or {'value': trainset.aggregate(sql, '{0}' if of else '1')} %}
    {% do trainset._check_measures('aggregator', parts) %}
    {% set kinds = parts.values() | map(attribute='measure') | list %}
    {% if 'last' in kinds or 'sequence' in kinds %}
        {% do trainset._raise_error(
            'aggregator', "measures has last or sequence. Use the built-in aggregates 'latest' and 'second_latest'."
        ) %}
    {% endif %}
    {% set templates = [sql] + parts.values() | selectattr('measure', 'eq', 'aggregate') | map(attribute='sql') | list %}
    {% set placeholders = trainset._list_placeholders(templates | join(' ')) %}
    {% set timed = 'seconds_since_last' in kinds or 'seconds_since_first' in kinds
        or 'age' in placeholders or 'as_of' in placeholders %}
    {{ return({
        'aggregator': name,
        'name': trainset._build_unique_slug(name),
        'sql': sql if measures else '{value}',
        'of': trainset._check_value_kinds('aggregator', 'of', of),
        'words': words or 'the ' ~ name ~ ' of ' ~ ('{0} over ' if of else '') ~ '{rows}',
        'measures': parts,
        'empty': empty,
        'timed': timed,
        'nests': not timed,
        'window_functions': {},
        'family': 'plain',
        'selects': false,
        'method': none,
    }) }}
{% endmacro %}


{% macro _check_value_kinds(caller_name, name, kinds) %}
    {% for kind in trainset._as_list(kinds) %}
        {% do trainset._check_choice(caller_name, name, kind, [
            'number', 'flag', 'category', 'calendar', 'key', 'time', 'text'
        ]) %}
    {% endfor %}
    {{ return(trainset._as_list(kinds)) }}
{% endmacro %}


{#- The built-in aggregators by name. Beyond what `aggregator` returns, one may have
        window_functions  {name: window function}, which the measures read as {name}. The window {history} is one
                  owner's rows in the order in which they became known, so no earlier row in it is from the future.
                  {history_frame} is the same window with a frame, which `first_value` needs on some engines.
                  {text} is the input as text that sorts as the input does.
        selects   whether the result is one of the input's values. Such an aggregate has no window.
        family    aggregates of one family are computed together. In 'latest', `sql` numbers the row to read.
        preserves_finiteness  true if its measures and its result are finite wherever the input is
        window_spec       a window of its own, in place of the user's
        frequent_kind  a kind of frequent value (see planner/frequent_values.sql). The aggregator is repeated for each. -#}
{% macro _build_aggregators_by_name() %}
    {% set named = {} %}
    {% for aggregator in trainset._build_basic_aggregators() + [trainset._build_mode_aggregator()]
        + trainset._build_frequent_value_aggregators() + trainset._build_history_aggregators() %}
        {% do named.update({aggregator.aggregator: aggregator}) %}
    {% endfor %}
    {{ return(named) }}
{% endmacro %}


{% macro _build_basic_aggregators() %}
    {% set count = trainset.aggregator('count', '{n}', none, 'the number of {rows}', {'n': trainset.count()}, 0) %}
    {% set all = [dict(count, preserves_finiteness=true)] %}
    {% for measure, of, words, empty in [
        (trainset.sum('{0}'), ['number', 'flag'], 'sum', 0),
        (trainset.mean('{0}'), ['number', 'flag'], 'mean', none),
        (trainset.min('{0}'), 'number', 'smallest value', none),
        (trainset.max('{0}'), 'number', 'largest value', none),
        (trainset.stddev('{0}'), 'number', 'standard deviation', none),
        (trainset.count_distinct('{0}'), ['category', 'calendar', 'key'], 'number of different values', 0),
    ] %}
        {% set name = measure.measure %}
        {% set aggregator = trainset.aggregator(
            name, '{x}', of, 'the ' ~ words ~ ' of {0} over {rows}', {'x': measure}, empty
        ) %}
        {% do all.append(dict(aggregator, family='distinct' if name == 'count_distinct' else 'plain', preserves_finiteness=true)) %}
    {% endfor %}
    {{ return(all) }}
{% endmacro %}


{#- Each row ranks its value by the count so far, as text that ends with the value. The least of these texts
    holds the most common value, and among equals the smallest. -#}
{% macro _build_mode_aggregator() %}
    {% set rank = trainset._sql('text', '9000000000 - row_number() over (partition by _owner, {0} order by _known)') %}
    {{ return(dict(
        trainset.aggregator(
            'mode', 'substring({best}, 11)', ['category', 'calendar'], 'the most common value of {0} over {rows}',
            {'best': trainset.min('{ranked}')}
        ),
        window_functions={'ranked': trainset._sql('recipes.bytewise', '(' ~ rank ~ ' || {text})')}, nests=false,
        selects=true,
        family='mode'
    )) }}
{% endmacro %}


{% macro _build_frequent_value_aggregators() %}
    {% set count, sum, mean = trainset._build_basic_aggregators()[:3] %}
    {{ return([
        dict(count, aggregator='value_counts', frequent_kind='values'),
        dict(sum, aggregator='filtered_sum', frequent_kind='values', of=['number'], nests=false, method='dfs'),
        dict(mean, aggregator='filtered_mean', frequent_kind='values', of=['number'], nests=false, method='dfs'),
        dict(count, aggregator='word_counts', frequent_kind='words', nests=false, method='obm'),
        dict(
            count, aggregator='pair_counts', frequent_kind='pairs', nests=false, method='obm', timed=true,
            window_functions={'previous': 'lag({0}) over {history}'}
        ),
    ]) }}
{% endmacro %}


{% macro _build_history_aggregators() %}
    {% set last, first = trainset.seconds_since_last(), trainset.seconds_since_first() %}
    {{ return([
        trainset._build_latest_aggregator('latest', ['number', 'flag', 'category'], 0),
        trainset._build_latest_aggregator('second_latest', 'number', 1),
        trainset._build_latest_aggregator('third_latest', 'number', 2),
        trainset._build_trend_aggregator(),
        trainset._build_autocorrelation_aggregator(),
        trainset._build_history_aggregator(
            'seconds_since_last', none, 'the seconds since the latest of {rows}', '{last}', {'last': last}
        ),
        trainset._build_history_aggregator(
            'seconds_since_first', none, 'the seconds since the earliest of {rows}', '{first}', {'first': first}
        ),
        trainset._build_history_aggregator(
            'mean_gap', none, 'the mean gap in seconds between {rows}',
            '({first} - {last}) / nullif({n} - 1, 0)', {'first': first, 'last': last, 'n': trainset.count()}
        ),
        trainset._build_history_aggregator(
            'max_gap', none, 'the longest gap in seconds before one of {rows}',
            trainset._sql('double', '{longest}') ~ ' / 1000000 /* 1 second */', {'longest': trainset.max('{gap}')},
            {'gap': 'abs(_at - lag(_at) over {history})'}
        ),
        trainset._build_history_aggregator(
            'mean_age', 'time', 'the mean of the days since {0} over {rows}', '({as_of} - {mean}) / 86400000000 /* 1 day */',
            {'mean': trainset.mean('{0}')}
        ),
    ]) }}
{% endmacro %}


{% macro _build_history_aggregator(name, of, words, sql, measures, window_functions={}) %}
    {{ return(dict(
        trainset.aggregator(name, sql, of, words, measures), window_functions=window_functions, timed=true, nests=false,
        method='obm'
    )) }}
{% endmacro %}


{% macro _build_latest_aggregator(name, of, back) %}
    {% set window_functions = {
        'number': 'row_number() over {history}', 'value': 'lag({0}, ' ~ back ~ ') over {history}' if back else '{0}'
    } %}
    {% set words = '{0} in the ' ~ name | replace('_', ' ') ~ ' of {rows}' %}
    {{ return(dict(
        trainset._build_history_aggregator(name, of, words, '{n}', {'n': trainset.max('{number}')}, window_functions),
        selects=true,
        family='latest'
    )) }}
{% endmacro %}


{#- Values and times count from the owner's first row, so that the sums of products keep their precision. -#}
{% macro _build_trend_aggregator() %}
    {% set present = '{0} is not null' %}
    {{ return(trainset._build_history_aggregator(
        'trend', 'number', 'the change per day in {0}, by least squares, over {rows}',
        'case when {n} < 3 then null when {first} = {last} then 0'
        ~ ' else ({tx} - {t} * {x} / {n}) / ({n} - 1) / nullif(power({spread}, 2), 0) end',
        {
            'n': trainset.count(present),
            'first': trainset.min('{days}', present),
            'last': trainset.max('{days}', present),
            'spread': dict(trainset.stddev('{days}', present), is_finite=true),
            't': trainset.sum('{days}', present),
            'x': trainset.sum('{x}'),
            'tx': trainset.sum('{days} * {x}'),
        },
        {
            'days': trainset._sql('double', '_at - first_value(_at) over {history_frame}') ~ ' / 86400000000 /* 1 day */',
            'x': '{0} - coalesce(first_value({0}) over {history_frame}, 0)',
        }
    )) }}
{% endmacro %}


{#- A spread that is lost in rounding counts as none. -#}
{% macro _build_autocorrelation_aggregator() %}
    {% set both = '{x} + {y} is not null' %}
    {% set measures = {'n': trainset.count(both)} %}
    {% for name, sql in {'x': '{x}', 'y': '{y}', 'xx': '{x} * {x}', 'yy': '{y} * {y}', 'xy': '{x} * {y}'}.items() %}
        {% do measures.update({name: trainset.sum(sql, both)}) %}
    {% endfor %}
    {% set x_spread, y_spread = '{n} * {xx} - {x} * {x}', '{n} * {yy} - {y} * {y}' %}
    {{ return(trainset._build_history_aggregator(
        'autocorrelation', 'number', 'the correlation of {0} with its value in the row before, over {rows}',
        'case when ' ~ x_spread ~ ' > 1e-12 * {n} * {xx} and ' ~ y_spread ~ ' > 1e-12 * {n} * {yy}'
        ~ ' then ({n} * {xy} - {x} * {y}) / sqrt(' ~ x_spread ~ ') / sqrt(' ~ y_spread ~ ') end',
        measures,
        {
            'x': '{0} - coalesce(first_value({0}) over {history_frame}, 0)',
            'y': 'lag({0}) over {history} - coalesce(first_value({0}) over {history_frame}, 0)',
        }
    )) }}
{% endmacro %}
