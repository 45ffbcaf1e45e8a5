{% macro apply(recipe, data, state, scoring=false) %}
    {%- do trainset._check_recipe('apply', recipe) %}
    {%- do trainset._check_required('apply', {'data': data, 'state': state}) %}
    {%- set data = trainset._resolve_pinned_data(data, state, scoring) %}
    {%- set columns = trainset._fetch_required_columns('apply', 'data', data) %}
    {%- set state_columns = trainset._fetch_required_columns('apply', 'state', state) %}
    {%- if not columns or not state_columns %}
        {{- return(trainset._render_placeholder(state if columns else data)) }}
    {%- endif %}

    {#- Even with no rows to transform, the state says which columns there are. -#}
    {%- set state = state.incorporate(limit=none) if trainset._is_dry_run(state) else state %}
    {%- set fitted = trainset._read_state(state, state_columns) %}
    {%- set problem = trainset._find_state_error(fitted, recipe, trainset._is_dry_run(data)) %}
    {%- if problem %}
        {{- return(trainset._render_error_query('apply', problem, state)) }}
    {%- endif %}

    {%- set plan = trainset._plan_apply(recipe, data, columns, fitted, scoring) %}
    {%- set stages = trainset._render_stages(plan, plan.columns.values() | list) %}
    {%- set checks = trainset._check_state_unchanged(plan, stages.ctes, state) + trainset._check_training_rows(plan,
        stages.ctes) %}
    {%- call trainset._render_query(stages.ctes) %}
        select *
        from {{ stages.rows }}
        {% for check in checks %}
        {{ 'where' if loop.first else '    and' }} (select problem from {{ check }}) = 0
        {% endfor %}
    {%- endcall %}
{% endmacro %}


{% macro _plan_apply(recipe, data, columns, fitted, scoring) %}
    {% set recipe = trainset._adapt_recipe_to_format_1(recipe) if fitted.header.format_version == 1 else recipe %}
    {{ return(trainset._plan_stages(trainset._plan_recipe_input('apply', recipe, data, columns, fitted, scoring))) }}
{% endmacro %}
