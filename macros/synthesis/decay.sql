{#- Aggregators (see aggregators.sql) in which a row's weight halves with each half-life of its age.

    The weight 2^(-age / half-life) is a factor of the row times a factor of as_of, so a decayed sum is a plain sum, and
    costs n log n on a hot key. To keep both factors within a double, time is cut into blocks of 64 half-lives, and
    each factor counts from the start of the row's block. The aggregate's window is one block long, so it holds rows
    of two blocks, one even and one odd, which are summed apart. An older row would weigh less than 1e-19. -#}
{% macro _build_decayed_aggregator(kind, half_life) %}
    {% set block = 64 * half_life.length %}
    {% set weights = trainset.sum('{growth}') %}
    {% set weighted_values = trainset.sum('{0} * {growth}') %}
    {% set of, words, sums = {
        'count': (none, 'the number of {rows}', {'x': weights}),
        'sum': (['number', 'flag'], 'the sum of {0} over {rows}', {'x': weighted_values}),
        'mean': (['number', 'flag'], 'the mean of {0} over {rows}', {'x': weighted_values, 'n': dict(weights, where='{0} is not null')}),
        'share': (none, 'the share of {rows}', {'x': weights, 'n': dict(weights, is_unfiltered=true)}),
    }[kind] %}

    {% set measures, totals = {}, [] %}
    {% for name, measure in sums.items() %}
        {% set terms = [] %}
        {% for parity in [0, 1] %}
            {% set where = ['{parity} = ' ~ parity, measure.where] | select | join(' and ') %}
            {% do measures.update({name ~ parity: dict(measure, where=where)}) %}
            {% set time = '{as_of}' ~ (' - ' ~ block if parity else '') %}
            {% do terms.append('{' ~ name ~ parity ~ '} / ' ~ trainset._render_block_growth(time, 2 * block, half_life.length)) %}
        {% endfor %}
        {% do totals.append('(' ~ terms | join('\n    + ') ~ ')') %}
    {% endfor %}
    {% set aggregator = trainset.aggregator(
        'decayed_' ~ kind, totals[0] ~ ('\n    / nullif(' ~ totals[1] ~ ', 0)' if 'n' in sums else ''), of,
        words ~ ', weighted with a half-life of ' ~ half_life.name, measures, none if 'n' in sums else 0
    ) %}
    {{ return(dict(
        aggregator,
        family='decayed',
        window_spec={'name': 'half_life_' ~ half_life.name, 'length': block, 'shift': 0},
        window_functions={
            'growth': trainset._render_block_growth('_at', block, half_life.length),
            'parity': 'case when ' ~ trainset._render_floor_mod('_at', 2 * block) ~ ' < ' ~ block ~ ' then 0 else 1 end',
        },
        **({'frequent_kind': 'values'} if kind == 'share' else {})
    )) }}
{% endmacro %}


{#- SQL for 2 to the power of the half-lives from the last multiple of `period` to `time`. -#}
{% macro _render_block_growth(time, period, half_life) %}
    {% set elapsed = trainset._sql('double', trainset._render_floor_mod(time, period)) %}
    {{ return('power(2, ' ~ elapsed ~ ' / ' ~ trainset._render_labelled_duration(half_life) ~ ')') }}
{% endmacro %}
