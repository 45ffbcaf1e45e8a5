{#- The queries that `fit` runs while it compiles. Statistics of all rows are fetched into Jinja, where
    later steps get them as constants. Those of groups and categories are not: see lookups.sql. -#}

{#- `plan` with its weight unit and

        row_counts    the training rows at first, and then after each step that drops some
        is_weighted   whether any training row is unlabelled or differs in weight
        summaries     the cache of `_fetch_summaries`, which all later plans share -#}
{% macro _count_training_rows(plan) %}
    {% set counts = {'n': 'count(*)'} %}
    {% if plan.fold %}
        {% do counts.update({
            'fold_count': 'count(' ~ plan.fold ~ ')',
            'first_fold': 'min(case when ' ~ plan.weight ~ ' > 0 then ' ~ plan.fold ~ ' end)',
            'last_fold': 'max(case when ' ~ plan.weight ~ ' > 0 then ' ~ plan.fold ~ ' end)',
        }) %}
    {% endif %}
    {% if plan.weight %}
        {% set is_valid = plan.weight ~ ' >= 0 and ' ~ plan.base.is_finite.format(plan.weight) %}
        {% do counts.update({'valid_weight_count': 'count(case when ' ~ is_valid ~ ' then 1 end)',
            'positive_weight_count': 'count(nullif(' ~ plan.weight ~ ', 0))',
            'max_weight': 'max(' ~ plan.weight ~ ')', 'min_weight': 'min(nullif(' ~ plan.weight ~ ', 0))'}) %}
    {% endif %}
    {% if plan.recipe.split and 'split_trial' in plan.input %}
        {% do counts.update({'trials': 'count(distinct split_trial)'}) %}
    {% endif %}
    {% set found = dict(zip(counts, trainset._fetch_aggregates(trainset._render_training_rows(plan), counts.values() | list))) %}
    {% set problem =
        none
            if not found.n
        else 'data holds ' ~ found.trials | int ~ " trials, and one's validation rows are another's training rows. "
            ~ 'Fit on one at a time, such as the rows where split_trial = 0.'
            if found.get('trials', 1) > 1
        else (found.n - found.valid_weight_count) | int ~ " training rows have a null, negative or infinite '" ~ plan.weight_column.name
            ~ "'. Give each a weight of 0 or more."
            if plan.weight and found.valid_weight_count < found.n
        else "no training row has a value of the target '" ~ plan.recipe.target ~ "' and a weight above 0. Label some."
            if plan.weight and not found.max_weight
        else (found.n - found.fold_count) | int ~ ' training rows have no fold. Give each one, as trainset.split does.'
            if plan.fold and found.fold_count < found.n
        else 'all labelled training rows are in one fold, so there are no others to encode them from. Use at least 2 folds.'
            if plan.fold and found.first_fold == found.last_fold
        else none %}
    {% if problem %}
        {% do trainset._raise_error('fit', problem) %}
    {% endif %}
    {% set unit = trainset._fetch_weight_unit(plan, found.min_weight | float, found.max_weight | float) if found.n and plan.weight else 1 %}
    {% set is_weighted = plan.weight and (found.positive_weight_count < found.n or found.min_weight != found.max_weight) %}
    {{ return(dict(trainset._scale_weight(plan, unit), row_counts=[found.n], is_weighted=is_weighted, summaries={})) }}
{% endmacro %}


{% macro _count_kept_rows(plan) %}
    {% set kept = trainset._fetch_aggregates(trainset._render_training_rows(plan, columns=(plan.columns.values() | list)[:1]), ['count(*)'])[0] %}
    {% if plan.row_counts[-1] and not kept %}
        {% do trainset._raise_error(plan.filters[-1].step.name, 'no training row is left. Widen its limits.') %}
    {% endif %}
    {{ return(dict(plan, row_counts=plan.row_counts + [kept])) }}
{% endmacro %}


{#- The training rows as they stand, with `columns` and what `bound_steps` read, as a subquery that needs nothing else. -#}
{% macro _render_training_rows(plan, bound_steps=[], columns=[], is_labelled=false) %}
    {% set stages = trainset._render_stages(plan, columns, bound_steps) %}
    {% set labelled = ' where ' ~ plan.is_labelled if is_labelled or (bound_steps and bound_steps[0].step.uses_target) else '' %}
    {{ return('(with ' ~ stages.ctes | join(',\n') ~ '\nselect * from ' ~ stages.rows ~ labelled ~ ')') }}
{% endmacro %}


{#- The bound steps with their fitted values. -#}
{% macro _fit_stage(plan, bound_steps) %}
    {% set aggregating, fitted_steps = bound_steps | selectattr('step.statistics') | list, [] %}
    {% set unsupervised = trainset._fit_statistics(plan, aggregating | rejectattr('step.uses_target') | list) %}
    {% set supervised = trainset._fit_statistics(plan, aggregating | selectattr('step.uses_target') | list) %}
    {% for bound_step in bound_steps %}
        {% set learnt = dict(unsupervised.get(bound_step.id) or supervised.get(bound_step.id) or {}) %}
        {#- Under `--empty` there is nothing to learn from, and no fault in the data to report. -#}
        {% if bound_step.step.learn and plan.row_counts[-1] %}
            {% set source = {'plan': plan, 'is_weighted': bound_step.step.uses_target and plan.is_weighted} if bound_step.step.plans_scans
                else {'rows': trainset._render_training_rows(plan, [bound_step])} %}
            {% do learnt.update(bound_step.step.learn(bound_step.column, dict(bound_step.context, learnt=learnt, **source))) %}
        {% endif %}
        {% set context = dict(bound_step.context, learnt=trainset._normalize_fitted_values(learnt)) %}
        {% do fitted_steps.append(dict(bound_step, context=context, options=[context] if bound_step.options else [])) %}
    {% endfor %}
    {{ return(fitted_steps) }}
{% endmacro %}


{#- {bound step id: {statistic: value}}. On a short table, a step's columns of one type are unpivoted if there are at least 8. -#}
{% macro _fit_statistics(plan, bound_steps) %}
    {% set groups, stacked_ids, fetched, results = {}, {}, [], {} %}
    {% for bound_step in bound_steps if bound_step.step.is_stackable and plan.row_counts[-1] and plan.row_counts[-1] <= plan.dialect.stacked_until %}
        {% set column = bound_step.columns[0] %}
        {% do groups.setdefault([bound_step.number, column.kind, column.type, not column.guessed] | join('|'), []).append(bound_step) %}
    {% endfor %}
    {% for group in groups.values() if group | length >= 8 %}
        {% for batch in group | batch(400) %}
            {% do fetched.extend(trainset._fetch_stacked_statistics(plan, batch)) %}
        {% endfor %}
        {% do stacked_ids.update(trainset._build_dict(group | map(attribute='id') | list)) %}
    {% endfor %}
    {% for request, value in fetched + trainset._fetch_statistics(plan, bound_steps | rejectattr('id', 'in', stacked_ids) | list) %}
        {% set bound_step = request.bound_step %}
        {% set description = "the statistic '" ~ request.name ~ "' of the column '" ~ bound_step.columns[0].name ~ "'" %}
        {% set numbers = trainset._parse_number_list(value, bound_step.step.name, description) if request.is_list else [value] %}
        {% set text = value | lower if request.is_list or value is float else '' %}
        {% if bound_step.step.version and ('nan' in text or 'inf' in text) %}
            {% do trainset._raise_error(bound_step.step.name, description ~ ' overflows a double. Divide the column by a constant, or make its extreme values null.') %}
        {% endif %}
        {% do results.setdefault(bound_step.id, {}).update({request.name: numbers if request.is_list else value}) %}
    {% endfor %}
    {{ return(results) }}
{% endmacro %}


{#- A request {bound_step, name, is_list, sql} for each of the bound step's statistics of the SQL value `column`. -#}
{% macro _build_statistic_requests(plan, bound_step, column) %}
    {% set statistics, requests = bound_step.step.statistics(column, *bound_step.options), [] %}
    {% if statistics is not mapping %}
        {% do trainset._raise_error(bound_step.step.name, "statistics must return a dict, as in {{ return({'mean': 'avg(' ~ column ~ ')'}) }}.") %}
    {% endif %}
    {% for name, statistic in statistics.items() %}
        {% set sql = trainset._normalize_step_sql(statistic.list if statistic is mapping else statistic) %}
        {% do requests.append({
            'bound_step': bound_step, 'name': name, 'is_list': statistic is mapping,
            'sql': plan.dialect.list_text | replace('{0}', sql) if statistic is mapping else sql,
        }) %}
    {% endfor %}
    {{ return(requests) }}
{% endmacro %}


{#- [(request, value)]. A step reads `_render_ranked_rows` where those speed up the dialect entry that it `sorts_with`. -#}
{% macro _fetch_statistics(plan, bound_steps) %}
    {% set shared, separate, subqueries = [], [], [] %}
    {% for bound_step in bound_steps %}
        {% set entry = bound_step.step.sorts_with %}
        {% if entry and plan.dialect.ranked and plan.row_counts[-1] > plan.dialect.ranked_from and plan.dialect.ranked()[entry] != plan.dialect[entry] %}
            {% set rows = trainset._render_ranked_rows(bound_step.column, trainset._render_training_rows(plan, [bound_step])) %}
            {% for request in trainset._build_statistic_requests(plan, bound_step, '_ranked') %}
                {% do separate.append(request) %}
                {% do subqueries.append('(select ' ~ request.sql ~ ' from ' ~ rows ~ ' as training_rows)') %}
            {% endfor %}
        {% else %}
            {% do shared.extend(trainset._build_statistic_requests(plan, bound_step, bound_step.column)) %}
        {% endif %}
    {% endfor %}
    {% set values = trainset._fetch_aggregates(trainset._render_training_rows(plan, bound_steps), shared | map(attribute='sql') | list)
        if shared else [] %}
    {#- A few at a time, as each sorts its column. -#}
    {% for batch in subqueries | batch(8) %}
        {% do values.extend(trainset._fetch_aggregates('(select 1)', batch)) %}
    {% endfor %}
    {{ return(zip(shared + separate, values) | list) }}
{% endmacro %}


{#- The same for one step's columns of one type. They are unpivoted and grouped, so that each aggregate is planned once. -#}
{% macro _fetch_stacked_statistics(plan, bound_steps) %}
    {% set requests, fetched = trainset._build_statistic_requests(plan, bound_steps[0], 'list_item'), [] %}
    {% set listed = '(select ' ~ plan.dialect.list | replace('{0}', bound_steps | map(attribute='column') | join(', ')) ~ ' as numbers from '
        ~ trainset._render_training_rows(plan, bound_steps) ~ ' as training_rows) as listed' %}
    {% set query %}
        select {% for request in requests %}{{ request.sql }} as v{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
        from ({{ trainset._format(plan.dialect['items'], '1 as one', 'numbers', listed) }}) as stacked
        group by list_position
        order by list_position
    {% endset %}
    {% for bound_step, row in zip(bound_steps, trainset.fetch(query)) %}
        {% for request, value in zip(requests, row.values()) %}
            {% do fetched.append((dict(request, bound_step=bound_step), value)) %}
        {% endfor %}
    {% endfor %}
    {{ return(fetched) }}
{% endmacro %}


{#- The values of SQL aggregates, in one scan as far as PostgreSQL's 1,664 columns allow.
    A parallel plan needs a column for each aggregate inside an expression, and some hold four. -#}
{% macro _fetch_aggregates(rows, aggregates) %}
    {% set values = [] %}
    {% for batch in aggregates | batch(400) %}
        {% set query %}
            select {% for aggregate in batch %}{{ aggregate }} as v{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
            from {{ rows }} as training_rows
        {% endset %}
        {% do values.extend(trainset.fetch(query)[0].values()) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{#- Fitted values as they will be when read back from the state, so that `fit` and `apply` write the same SQL. -#}
{% macro _normalize_fitted_values(learnt) %}
    {% set normalized = {} %}
    {% for name, value in learnt.items() %}
        {% set is_list = value is sequence and value is not string %}
        {% set stored = [] %}
        {% if is_list and not value | reject('float') | list and (value | sum) * 0 == 0 and (0.0 not in value or '-' not in value | select('eq', 0) | list | string) %}
            {#- Long lists are of finite floats, and need no loop. The loop turns -0.0 into 0.0, as some engines do. -#}
            {% do stored.extend(value) %}
        {% else %}
            {% for item in (value if is_list else [value]) %}
                {% do stored.append(
                    none if item is none or (item is number and item - item != 0)
                    else item | float + 0.0 if item is number or item is boolean else item | string
                ) %}
            {% endfor %}
        {% endif %}
        {% do normalized.update({name: stored if is_list else stored[0]}) %}
    {% endfor %}
    {{ return(normalized) }}
{% endmacro %}
