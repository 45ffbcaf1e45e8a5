{% macro synthesis_plan(
    entity_set, target, spine, as_of, depth=2, windows='all', methods=['dfs', 'obm'],
    aggregates='default', transforms='default', top=3, plan=none, only=none, half_lives=none, window_ratios=false
) %}
    {%- do trainset._declare_fitted('synthesis_plan', trainset._serialize_plan_arguments(
        entity_set, [target, as_of, depth, windows, methods, top, half_lives, window_ratios],
        trainset._as_list(aggregates) + trainset._as_list(transforms)
    )) if not execute %}
    {%- set pinned_copy = trainset._find_pinned_copy() %}
    {%- if pinned_copy %}
        {{- return(trainset._render_pinned_query(pinned_copy)) }}
    {%- endif %}
    {%- set synthesis_context = trainset._plan_synthesis(
        'synthesis_plan', entity_set, target, spine, as_of, depth, windows, methods, aggregates, transforms, top, plan, only,
        half_lives, window_ratios
    ) %}
    {%- if synthesis_context.unbuilt %}
        {{- return(trainset._render_placeholder(synthesis_context.unbuilt)) }}
    {%- endif %}
    {%- set rows = [] %}
    {%- for feature in synthesis_context.features %}
        {%- set sentence = feature.words[0] | upper ~ feature.words[1:] if feature.words[:4] in ['the ', 'for ']
            else feature.words %}
        {%- set learned = tojson(feature.learned, sort_keys=true) %}
        {%- do rows.append([feature.column, sentence ~ '.', learned, loop.index, feature.window or '']) %}
    {%- endfor %}
    {{- trainset._render_constant_rows(['name', 'description', 'learned', 'feature_position', 'time_window'], rows) }}
{% endmacro %}


{% macro synthesis_descriptions(plan) %}
    {{ return(trainset._fetch_plan_column('synthesis_descriptions', plan, 'description')) }}
{% endmacro %}


{% macro synthesis_windows(plan) %}
    {{ return(trainset._fetch_plan_column('synthesis_windows', plan, 'time_window')) }}
{% endmacro %}


{#- {feature name: value} for the features whose value in `column` is not empty. -#}
{% macro _fetch_plan_column(caller_name, plan, column) %}
    {% do trainset._check_required(caller_name, {'plan': plan}) %}
    {% set columns, values = trainset._fetch_required_columns(caller_name, 'plan', plan), {} %}
    {% if columns and not trainset._find_column(columns, column) %}
        {% do trainset._raise_error(
            caller_name,
            'plan (' ~ plan ~ ') has no column ' ~ column ~ '. Pass a table of synthesis_plan. To add the column to a'
                ~ ' stored plan without changing its features, call synthesis_plan with plan= that table.'
        ) %}
    {% endif %}
    {% for row in (run_query('select name, ' ~ column ~ ' from ' ~ plan) if columns else []) if row[1] %}
        {% do values.update({row[0]: row[1]}) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}
