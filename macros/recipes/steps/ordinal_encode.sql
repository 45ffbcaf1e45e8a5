{% macro ordinal_encode(columns, order=none, suffix=none) %}
    {% set shared = {'suffix': suffix, 'reads': 'category', 'returns': 'integer'} %}
    {% if order is none %}
        {{ return(trainset.step(
            'ordinal_encode', columns, version=1, lookups=trainset.lookup(trainset._render_category_codes, 'code'),
            required_statistics='code', expression=trainset._render_ordinal_encode, **shared
        )) }}
    {% endif %}
    {% set order = trainset._as_list(order) %}
    {% set rules = dict(zip(order, range(order | length))) %}
    {% if not order or rules | length < order | length %}
        {% do trainset._raise_error('ordinal_encode', 'order is ' ~ trainset._format_value(order)
            ~ '. List each category once, lowest first.') %}
    {% endif %}
    {{ return(trainset.step(
        'ordinal_encode', columns, version=1, options={'rules': rules, 'default': -1, 'returns': 'integer'},
        expression=trainset._render_dict_mapping, **shared
    )) }}
{% endmacro %}


{% macro _render_ordinal_encode(column, stats) -%}
    coalesce({{ trainset._sql('integer', stats.code) }}, -1)
{%- endmacro %}
