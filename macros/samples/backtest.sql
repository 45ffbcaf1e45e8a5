{% macro backtest(data, key, time, trials=3, horizon=none, window='all', gap='0s', group=none, folds=5, seed=0) %}
    {%- do trainset._declare_whole_table('backtest') %}
    {%- do trainset._check_required('backtest', {'data': data, 'key': key, 'time': time}) %}
    {%- set columns = trainset._fetch_columns(data) %}
    {%- do trainset._check_new_names(
        'backtest', ['split_trial', 'split', 'fold'], columns,
        'Leave it out, along with any rows that you hold back for a final test.'
    ) %}
    {%- set keys = trainset._render_columns('backtest', 'key', key, columns) %}
    {%- set groups = trainset._render_columns('backtest', 'group', group, columns) %}
    {{- trainset._render_backtest({
        'data': data,
        'columns': columns,
        'groups': groups,
        'labels': trainset._list_split_labels(data),
        'hash': trainset._render_hash(groups or keys, trainset._check_number('backtest', 'seed', seed, whole=true), 'split', columns),
        'time': trainset._render_time_column('backtest', 'time', time, columns),
        'trials': trainset._check_number('backtest', 'trials', trials, least=1, most=100, whole=true),
        'horizon': none if horizon is none else trainset._parse_duration('backtest', 'horizon', horizon),
        'window': none if window == 'all' else trainset._parse_duration('backtest', 'window', window),
        'gap': [trainset._parse_duration('backtest', 'gap', gap, allow_zero=true), 1] | max,
        'folds': trainset._check_number('backtest', 'folds', folds, least=1, most=100, whole=true),
    }) }}
{% endmacro %}


{% macro _render_backtest(plan) -%}
    {% set ctes = [] -%}
    {% set rows = trainset._add_working_columns('backtest', ctes, plan.data, plan.columns, {'hash': plan.hash, 'time': plan.time}) -%}
    {% do trainset._add_validation_interval_ctes(ctes, plan) -%}
    {% set is_training = '{0} <= _start - ' ~ trainset._render_labelled_duration(plan.gap)
        ~ (' and {0} > _start - ' ~ trainset._render_labelled_duration(plan.gap + plan.window) if plan.window else '') -%}
    {% call trainset._add_cte(ctes, 'starts') %}
        -- The first validation time of each trial.
        select _trial, _end, min(case when _time between _from and _end then _time end) as _start
        from intervals
        cross join times
        group by _trial, _end
    {% endcall -%}
    {% call trainset._add_cte(ctes, 'trials') %}
        -- The same, after a check that each trial has training and validation rows.
        select _trial, _start, _end
        from starts
        cross join times
        group by _trial, _start, _end
        having case when count(case when {{ trainset._format(is_training, '_time') }} then 1 end) = 0 then {{ trainset._render_error('backtest', [
            'trial ', '_trial', ' has no training rows or no validation rows. Use fewer trials, or change horizon, gap or window.'
        ]) }} else 0 end = 0
    {% endcall -%}
    {#- Without a window, every trial trains on the rows of trial 0, so its folds are the only ones that can be empty. -#}
    {% set guards = [] -%}
    {% for trial in range(plan.trials if plan.window else 1) if plan.groups -%}
        {% set training_rows = plan.data ~ ' cross join trials where _trial = ' ~ trial ~ ' and ' ~ trainset._format(is_training, plan.time) -%}
        {% set fix = 'This is trial ' ~ trial ~ '. Lower folds or trials, or lengthen window.' -%}
        {% do guards.append(trainset._render_fold_guard('backtest', training_rows, plan.groups, plan.hash, plan.folds, fix)) -%}
    {% endfor -%}
    {% do guards.append(trainset._render_label_guard('backtest', plan.data, plan.labels)) if plan.labels -%}
    {% call trainset._render_query(ctes) %}
        select
            {{ rows.own }},
            _trial as split_trial,
            case when {{ rows.time }} < _start then 'train' else 'validation' end as split,
            case when {{ rows.time }} < _start then {{ trainset._render_hash_fold(rows.hash, plan.folds) }} end as fold
        from {{ rows.source }}
        cross join trials
        where (({{ trainset._format(is_training, rows.time) }}) or {{ rows.time }} between _start and _end)
            {% for guard in guards %}
            and {{ guard }}
            {% endfor %}
    {% endcall -%}
{% endmacro %}


{#- Adds the CTEs `times` and `intervals`: for each trial, the first and last microsecond that it validates on. -#}
{% macro _add_validation_interval_ctes(ctes, plan) %}
    {% do trainset._add_distinct_times_cte(ctes, plan.data, plan.time) %}
    {% if not plan.horizon %}
        {% set shares = [] %}
        {% for trial in range(plan.trials) %}
            {% do shares.append((trial + 1) / (plan.trials + 1)) %}
        {% endfor %}
        {% do trainset._add_time_quantile_ctes('backtest', ctes, shares) %}
    {% endif %}
    {% call trainset._add_cte(ctes, 'numbers') %}{{ trainset._render_constant_rows(['_trial'], range(plan.trials) | batch(1)) }}{% endcall %}
    {% call trainset._add_cte(ctes, 'intervals') %}
        -- The validation interval of each trial, in microseconds since 1970.
        select
            _trial,
            {% if plan.horizon %}
            _latest - {{ trainset._sql('bigint', plan.trials ~ ' - _trial') }} * {{ trainset._render_labelled_duration(plan.horizon) }} + 1 as _from,
            _latest - {{ trainset._sql('bigint', (plan.trials - 1) ~ ' - _trial') }} * {{ trainset._render_labelled_duration(plan.horizon) }} as _end
            {% else %}
            case _trial{% for trial in range(plan.trials) %} when {{ trial }} then _start_{{ trial + 1 }}{% endfor %} end as _from,
            case _trial + 1{% for trial in range(plan.trials) %} when {{ trial }} then _start_{{ trial + 1 }} - 1{% endfor %} else _latest end as _end
            {% endif %}
        from numbers
        cross join (select max(_time) as _latest from times) as latest
        {% if not plan.horizon %}
        cross join time_cuts
        {% endif %}
    {% endcall %}
{% endmacro %}
