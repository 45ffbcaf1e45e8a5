{% macro score_performance(data, label, time, classes=none, group=none, grain=none, skip_versions=none) %}
    {%- set name = 'score_performance' %}
    {%- do trainset._check_required(name, {'data': data, 'label': label, 'time': time}) %}
    {%- set columns = trainset._fetch_required_columns(name, 'data', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set plan = trainset._plan_performance(name, columns, label, trainset._as_list(classes), group) %}
    {%- set time_column = trainset._render_column(name, 'time', time, columns, ['timestamp', 'date']) %}
    {%- set floored = trainset._render_floor_to(trainset._sql('micros', time_column), trainset._parse_duration(name, 'grain', grain)) if grain else none %}

    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'scored') %}
        -- The rows that have a score and a label.
        select
            {% for alias, sql in plan.columns.items() %}
            {{ sql }} as {{ alias }},
            {% endfor %}
            {{ trainset._sql('timestamp', floored) if grain else time_column }} as _time,
            model_version
        from {{ data }} as _rows
        where {{ plan.columns._label }} is not null and {{ plan.scores[0].sql }} is not null
            {% for version in trainset._as_list(skip_versions) %}
            and model_version <> {{ trainset._render_literal(version) }}
            {% endfor %}
    {%- endcall %}
    {%- if plan.kind != 'regression' %}
        {%- do trainset._add_discrimination_ctes(ctes, plan.scores) %}
    {%- endif %}
    {%- if plan.kind == 'ranking' %}
        {%- do trainset._add_ndcg_ctes(ctes) %}
    {%- endif %}

    {#- The parts are stacked and not joined, so that a null time is a period like any other. -#}
    {%- set parts = [('scored', plan.aggregates)] + plan.parts %}
    {%- set null = trainset._sql('double', 'null') %}
    {%- call trainset._add_cte(ctes, 'metrics') %}
        -- The metrics of each period and model version, on one row for each stage that computes some.
        {% for source, aggregates in parts %}
        {{ 'union all' if not loop.first }}
        select
            {% for metric in plan.metrics %}
            {{ aggregates.get(metric, null) }} as {{ metric }},
            {% endfor %}
            {{ 'count(*)' if loop.first else '0' }} as row_count, _time, model_version
        from {{ source }}
        group by _time, model_version
        {% endfor %}
    {%- endcall %}

    {%- call trainset._render_query(ctes) %}
        select
            _time as {{ time_column }},
            model_version,
            max(row_count) as row_count,
            {% for metric in plan.metrics %}
            max({{ metric }}) as {{ metric }}{{ ',' if not loop.last }}
            {% endfor %}
        from metrics as _metrics
        group by _time, model_version
    {%- endcall %}
{% endmacro %}


{#- What to compute for the kind of label:
        columns     {alias: SQL} of the CTE `scored`
        scores      a list of {sql, alias, is_positive}: each score that should put its positive rows first
        aggregates  {metric: SQL} over `scored`, and `parts` a list of (CTE, the same over that CTE)
        metrics     the names of the result's columns, in order -#}
{% macro _plan_performance(caller_name, columns, label, classes, group) %}
    {% set kind = 'multiclass' if classes | length > 2 else 'ranking' if group else 'binary' if classes else 'regression' %}
    {% set label_sql, label_kind = trainset._render_column(caller_name, 'label', label, columns), trainset._get_column_kind(columns, label) %}
    {% set label_sql = trainset._sql('integer', label_sql) if label_kind == 'boolean' else label_sql %}
    {% set literals = [] %}
    {% for value in classes %}
        {% do literals.append(trainset._render_literal(value | int if value is boolean else value)) %}
    {% endfor %}
    {% set is_number = not classes or classes[0] is not string %}
    {% set plan = {'kind': kind, 'columns': {'_label': trainset._sql('double' if is_number else 'text', label_sql)}, 'scores': []} %}
    {% do plan.columns.update({'_label': label_sql}) if is_number and classes and kind != 'ranking' %}
    {% set mean_auc = {'auc': 'avg(_auc)'} %}

    {% if kind == 'multiclass' %}
        {% for literal in literals %}
            {% set sql = trainset._render_column(caller_name, 'data', 'probability_' ~ loop.index0, columns) %}
            {% do plan.columns.update({'_score_' ~ loop.index0: sql}) %}
            {% do plan.scores.append({'sql': sql, 'alias': '_score_' ~ loop.index0, 'is_positive': '_label = ' ~ literal}) %}
        {% endfor %}
        {% do plan.columns.update({'_prediction': trainset._render_column(caller_name, 'data', 'prediction', columns)}) %}
        {{ return(dict(
            plan, metrics=['auc', 'accuracy'], parts=[('discrimination', mean_auc)],
            aggregates={'accuracy': trainset._render_share('_prediction = _label')}
        )) }}
    {% endif %}

    {#- The log has both columns if its model versions had different objectives. -#}
    {% set score_names = [] %}
    {% for name in ['probability', 'prediction'] if trainset._get_column_kind(columns, name) == 'float' %}
        {% do score_names.append(name) %}
    {% else %}
        {% do trainset._raise_error(caller_name, 'data has no float column named probability or prediction. Pass rows of a score log.') %}
    {% endfor %}
    {% set score = trainset._sql('double', score_names[0] if score_names | length == 1 else 'coalesce(probability, prediction)') %}
    {% set is_positive = '_label = ' ~ literals[-1] if classes else '_label > 0' %}
    {% do plan.columns.update({'_score': score}) %}
    {% do plan.scores.append({'sql': score, 'alias': '_score', 'is_positive': is_positive}) %}
    {% if kind == 'regression' %}
        {% set aggregates = {
            'rmse': 'sqrt(avg((_score - _label) * (_score - _label)))', 'mae': 'avg(abs(_score - _label))',
            'mean_prediction': 'avg(_score)', 'mean_label': 'avg(_label)',
        } %}
        {{ return(dict(plan, metrics=aggregates | list, aggregates=aggregates, parts=[])) }}
    {% endif %}

    {% do plan.columns.update({'_probability': trainset._sql('double', 'probability' if 'probability' in score_names else 'null')}) %}
    {% do plan.columns.update({'_group': trainset._render_column(caller_name, 'group', group, columns)}) if group %}
    {{ return(dict(
        plan,
        metrics=['auc', 'mean_probability', 'label_rate', 'top_decile_lift'] + (['ndcg'] if group else []),
        aggregates={'mean_probability': 'avg(_probability)', 'label_rate': trainset._render_share(is_positive)},
        parts=[('discrimination', dict(mean_auc, top_decile_lift='avg(_lift)'))] + ([('group_gains', {'ndcg': 'avg(_gain / _ideal_gain)'})] if group else [])
    )) }}
{% endmacro %}


{% macro _render_share(condition) %}
    {{ return('avg(' ~ trainset._sql('double', 'case when ' ~ condition ~ ' then 1 else 0 end') ~ ')') }}
{% endmacro %}


{#- `discrimination` has `_auc` and `_lift` for each period, model version and entry of `scores`. -#}
{% macro _add_discrimination_ctes(ctes, scores) %}
    {% call trainset._add_cte(ctes, 'score_ties') %}
        -- One row for each distinct score, with its counts of rows and positives.
        {% for score in scores %}
        {{ 'union all' if not loop.first }}
        select
            _time, model_version, {{ loop.index0 }} as _class, {{ score.alias }} as _value,
            {{ trainset._sql('double', 'count(*)') }} as _size,
            {{ trainset._sql('double', 'count(case when ' ~ score.is_positive ~ ' then 1 end)') }} as _positives
        from scored
        group by _time, model_version, {{ score.alias }}
        {% endfor %}
    {% endcall %}

    {% set period = 'partition by _time, model_version, _class' %}
    {% set running = 'over (' ~ period ~ ' order by _value desc rows between unbounded preceding and current row)' %}
    {% call trainset._add_cte(ctes, 'ranked_ties') %}
        -- The rows and positives with a higher score, and the size of the top decile, rounded up.
        select
            *,
            sum(_size) {{ running }} - _size as _rows_above,
            sum(_positives) {{ running }} - _positives as _positives_above,
            ceil(sum(_size) over ({{ period }}) / 10) as _decile_size
        from score_ties
    {% endcall %}

    {% call trainset._add_cte(ctes, 'discrimination') %}
        -- A positive that ties with a negative counts half, and a tie across the decile's edge counts in proportion.
        select
            _time,
            model_version,
            sum((_size - _positives) * (_positives_above + _positives / 2))
            / nullif(sum(_positives) * sum(_size - _positives), 0) as _auc,
            sum(_positives * greatest(0, least(_size, _decile_size - _rows_above)) / _size) / max(_decile_size)
            * sum(_size) / nullif(sum(_positives), 0) as _lift
        from ranked_ties
        group by _time, model_version, _class
    {% endcall %}
{% endmacro %}


{#- `group_gains` has `_gain` and `_ideal_gain`, the discounted gains of the first 10 rows, for each group with a gain. -#}
{% macro _add_ndcg_ctes(ctes) %}
    {% set keys = '_time, model_version, _group' %}
    {% set discount = 'case when {0} <= 10 then ln(' ~ trainset._sql('double', 2) ~ ') / ln(' ~ trainset._sql('double', '{0} + 1') ~ ') else 0 end' %}
    {% call trainset._add_cte(ctes, 'ranked_rows') %}
        -- Each row's position in its group, by score and by label.
        select
            {{ keys }},
            power(2, _label) - 1 as _row_gain,
            rank() over (partition by {{ keys }} order by _score desc) as _tie,
            row_number() over (partition by {{ keys }} order by _score desc) as _position,
            row_number() over (partition by {{ keys }} order by _label desc) as _ideal_position
        from scored
    {% endcall %}

    {% call trainset._add_cte(ctes, 'group_gains') %}
        -- Rows with equal scores share the discounts of their positions.
        select {{ keys }}, sum(_tie_gain) as _gain, sum(_tie_ideal_gain) as _ideal_gain
        from (
            select
                {{ keys }},
                avg(_row_gain) * sum({{ trainset._format(discount, '_position') }}) as _tie_gain,
                sum(_row_gain * {{ trainset._format(discount, '_ideal_position') }}) as _tie_ideal_gain
            from ranked_rows
            group by {{ keys }}, _tie
        ) as ties
        group by {{ keys }}
        having sum(_tie_ideal_gain) > 0
    {% endcall %}
{% endmacro %}
