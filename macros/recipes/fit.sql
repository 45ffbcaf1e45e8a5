{% macro fit(recipe, data, frozen=false) %}
    {%- do trainset._check_recipe('fit', recipe) %}
    {%- do trainset._check_required('fit', {'data': data}) %}
    {%- do trainset._declare_whole_table('fit') %}
    {%- do trainset._declare_fitted('fit') %}
    {#- Never a view, which would learn anew each time that it is read. -#}
    {%- do config(materialized='incremental' if frozen else 'table') %}
    {%- if frozen and execute and config.get('materialized') == 'trainset_incremental' %}
        {%- do trainset._raise_error('fit', "frozen=true needs dbt's incremental materialization, as trainset_incremental would fit "
            ~ "the state again. Remove materialized='trainset_incremental' from this model.") %}
    {%- elif frozen and execute and is_incremental() %}
        {{- return('-- Frozen: nothing is added. To fit again, run this model with --full-refresh.\n'
            ~ 'select * from ' ~ this ~ ' where 1 = 0') }}
    {%- elif frozen and trainset._is_building() and flags.EMPTY %}
        {%- do trainset._check_frozen_state_is_empty() %}
    {%- endif %}
    {%- set pinned_copy = trainset._find_pinned_state(recipe) %}
    {%- if pinned_copy %}
        {{- return(trainset._render_pinned_query(pinned_copy)) }}
    {%- endif %}
    {%- set columns = trainset._fetch_required_columns('fit', 'data', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}

    {%- set plan = trainset._count_training_rows(trainset._plan_recipe_input('fit', recipe, data, columns)) %}
    {%- if not plan.row_counts[0] and not trainset._is_dry_run(data) %}
        {%- set fix = " Its column '" ~ recipe.split ~ "' must be 'train' on some." if recipe.split else '' %}
        {{- return(trainset._render_error_query('fit', 'data has no training rows.' ~ fix, data)) }}
    {%- endif %}
    {{- trainset._render_state(trainset._plan_stages(plan)) | trim }}
{% endmacro %}


{#- The rows that a frozen state was fitted on may be gone, so `--empty --full-refresh` must not replace it. -#}
{% macro _check_frozen_state_is_empty() %}
    {#- Under --empty, dbt v2 renders `this` with no rows. -#}
    {% set query = 'select 1 as is_fitted from ' ~ this.render() ~ " where step_number = 0 and statistic = 'training_rows' and value > 0" %}
    {% if trainset._find_column(trainset._fetch_columns(this), 'statistic') and run_query(query).rows | length > 0 %}
        {% do trainset._raise_error(
            'fit',
            '--empty with --full-refresh would replace the frozen state ' ~ this.identifier ~ ' with one fitted on no rows. '
            ~ 'Leave out one of the two flags, or exclude this model.'
        ) %}
    {% endif %}
{% endmacro %}
