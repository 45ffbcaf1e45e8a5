{% macro drop_sparse(columns=none, threshold=0.95) %}
    {% set options = {'threshold': trainset._check_number('drop_sparse', 'threshold', threshold, least=0, most=1)} %}
    {{ return(trainset._build_selection_step('drop_sparse', columns, none, trainset._fit_drop_sparse, options)) }}
{% endmacro %}


{% macro _fit_drop_sparse(columns, step) %}
    {% set summaries, requests, shares = trainset._fetch_numeric_summaries(step), {}, [] %}
    {% for column in step.columns if column['name'] not in summaries %}
        {% set alias = '_x' ~ loop.index %}
        {% do requests.update({column.name: {'columns': [column], 'inputs': {alias: column.sql}, 'aggregates': ['count(' ~ alias ~ ')']}}) %}
    {% endfor %}
    {% set value_counts, row_count = dict(zip(requests, trainset._fetch_scans(step, requests.values() | list))), step.plan.row_counts[-1] %}
    {% for name in step.columns | map(attribute='name') %}
        {% do shares.append((row_count - (summaries[name]['value_count'] if name in summaries else value_counts[name])) / row_count) %}
    {% endfor %}
    {{ return(trainset._build_selection_result(step, 'missing_share', shares, trainset._find_indexes(shares, 'gt', step.threshold))) }}
{% endmacro %}
