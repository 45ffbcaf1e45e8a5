{% macro drop_constant(columns=none) %}
    {{ return(trainset._build_selection_step('drop_constant', columns, none, trainset._fit_drop_constant, {})) }}
{% endmacro %}


{#- Null is a value of its own: a column that is 1 or null says something. -#}
{% macro _fit_drop_constant(columns, step) %}
    {% set summaries, is_constant, requests = trainset._fetch_numeric_summaries(step), {}, {} %}
    {% for column in step.columns %}
        {% set summary = summaries.get(column['name']) %}
        {#- A double cannot tell neighbouring integers apart above 2^53. -#}
        {% if summary and not (summary['is_constant'] and column.kind == 'integer' and (summary.low or 0) | abs >= 2 ** 53) %}
            {% do is_constant.update({column['name']: summary['is_constant'] and summary.value_count in [0, summary.row_count]}) %}
        {% else %}
            {% set alias = '_x' ~ loop.index %}
            {% do requests.update({column.name: {
                'columns': [column], 'inputs': {alias: column.sql if column.kind == 'integer' else trainset._render_as_category(column, step.plan.base)},
                'aggregates': ['case when count({0}) = 0 or (count({0}) = count(*) and min({0}) = max({0})) then 1 else 0 end' | replace('{0}', alias)],
            }}) %}
        {% endif %}
    {% endfor %}
    {% do is_constant.update(dict(zip(requests, trainset._fetch_scans(step, requests.values() | list)))) %}
    {% set dropped = dict(is_constant.items() | selectattr(1) | list) %}
    {{ return({'dropped': step.columns | map(attribute='name') | select('in', dropped) | list}) }}
{% endmacro %}
