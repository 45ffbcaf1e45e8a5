{% macro one_hot(columns, max_categories=1000, suffix=none) %}
    {{ return(trainset.step(
        'one_hot', columns, version=1, suffix=suffix, reads='category', returns='integer',
        required_statistics='categories',
        options={'max_categories': trainset._check_number('one_hot', 'max_categories', max_categories, least=1, whole=true)},
        learn=trainset._fit_one_hot, prepare=trainset._prepare_one_hot, expression=trainset._render_one_hot
    )) }}
{% endmacro %}


{% macro _fit_one_hot(column, step) %}
    {{ return({'categories': trainset._fetch_categories(
        column, step, step.max_categories, "the column '" ~ step.column.name ~ "'",
        'Put group_rare before this step, use hash_encode or target_encode, or raise max_categories.'
    )}) }}
{% endmacro %}


{% macro _prepare_one_hot(column, stats, step) %}
    {{ return({'category': column}) }}
{% endmacro %}


{% macro _render_one_hot(column, stats, step) %}
    {% set outputs = {step.output: none} %}
    {% for category, name in zip(step.learnt.categories, trainset._build_category_names(step.output, step.learnt.categories)) %}
        {% set test = ' is null' if category is none else ' = ' ~ trainset._render_literal(category) %}
        {% do outputs.update({name: 'case when ' ~ stats.category ~ test ~ ' then 1 else 0 end'}) %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
