{% macro synthesize(
    entity_set, target, spine, as_of, depth=2, windows='all', methods=['dfs', 'obm'],
    aggregates='default', transforms='default', top=3, plan=none, only=none, half_lives=none, window_ratios=false
) %}
    {%- set synthesis_context = trainset._plan_synthesis(
        'synthesize', entity_set, target, spine, as_of, depth, windows, methods, aggregates, transforms, top, plan, only,
        half_lives, window_ratios
    ) %}
    {%- if synthesis_context.unbuilt %}
        {{- return(trainset._render_placeholder(synthesis_context.unbuilt)) }}
    {%- endif %}
    {%- set max_features = trainset._get_dialect('synthesis').max_features %}
    {%- if synthesis_context.features | length > max_features %}
        {%- do trainset._raise_error(
            'synthesize',
            'the plan has ' ~ synthesis_context.features | length ~ ' features, and a table on this engine holds '
                ~ max_features
            ~ '. Lower depth or top, use fewer windows, or spread them over several models with only=.'
        ) %}
    {%- endif %}

    {%- do trainset._log_rows_never_known(synthesis_context) %}
    {%- do trainset._log_skipped_leaves('synthesize', entity_set) %}
    {%- set query = trainset._build_query() %}
    {%- set values = trainset._list_computed_values(synthesis_context.features) %}
    {%- set samples = trainset._fetch_request_skew(query, synthesis_context.samples) %}
    {%- set requests = trainset._join_entity_row(query, synthesis_context, samples, target, values) %}
    {%- set found = trainset._add_value_ctes(query, synthesis_context, requests, values) %}
    {%- set columns = [] %}
    {%- for feature in synthesis_context.features %}
        {%- do columns.append((
            feature.column,
            found.expressions[feature.slot] if feature.op == 'aggregate'
            else trainset._render_window_ratio(feature, found.expressions) if feature.op == 'ratio'
            else trainset._render_empty_default(feature, found.expressions[feature.slot])
        )) %}
    {%- endfor %}
    {%- set timeline = {'caller_name': 'synthesize', 'spine': spine, 'spine_columns': synthesis_context.samples.columns} %}
    {{- '-- ' ~ trainset._build_diagram_lines(entity_set) | join('\n-- ') ~ '\n\n' }}
    {{- trainset._render_spine_with_features(query.ctes, timeline, columns, found.joins) | trim }}
{% endmacro %}
