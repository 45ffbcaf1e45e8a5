{% macro impute(columns, strategy=none, value=none, by=none, suffix=none) %}
    {% set strategy = strategy or ('mean' if value is none else 'constant') %}
    {% do trainset._check_choice('impute', 'strategy', strategy, ['mean', 'median', 'mode', 'constant']) %}
    {% if (strategy == 'constant') != (value is not none) or (value is not string and value is iterable) %}
        {% do trainset._raise_error('impute', "strategy='constant' and one value=... go together. Pass both or neither.") %}
    {% endif %}
    {% set shared = {'options': {'strategy': strategy, 'value': value}, 'by': by, 'suffix': suffix} %}
    {% if strategy in ['mean', 'median'] %}
        {{ return(trainset._declare_column_statistics('quantile' if strategy == 'median' else none, trainset.step(
            'impute', columns, version=1, reads='number', returns='float',
            statistics=trainset._build_impute_statistics, expression=trainset._render_imputed_number, **shared
        ))) }}
    {% endif %}
    {{ return(trainset.step(
        'impute', columns, version=1, returns='same', expression=trainset._render_imputed_value,
        learn=trainset._fit_mode if strategy == 'mode' else none,
        lookups=trainset.lookup(trainset._render_modes, {'mode': 'text'}, key=by) if strategy == 'mode' and by else none,
        required_statistics='mode' if strategy == 'mode' else none, **shared
    )) }}
{% endmacro %}


{% macro _build_impute_statistics(column, step) %}
    {{ return({step.strategy: trainset._render_mean(column, step.column) if step.strategy == 'mean' else trainset._render_quantile(column, 0.5)}) }}
{% endmacro %}


{#- A column with no value in training is filled with 0, so that no null is left. -#}
{% macro _render_imputed_number(column, stats, step) -%}
    coalesce({{ column }}, {{ stats[step.strategy] }}, 0)
{%- endmacro %}


{% macro _fit_mode(column, step) %}
    {% set found = trainset.fetch(trainset._render_modes("'all'", step)) %}
    {{ return({'mode': found[0]['mode'] if found else none}) }}
{% endmacro %}


{#- Of values that are equally common, the smallest. -#}
{% macro _render_modes(key, step) %}
    {% set column = step.column %}
    {% set sort_key = trainset._render_category_sort_key(dict(column, sql='item')) %}
    select category, {{ trainset._render_as_category(dict(column, sql='item')) }} as mode
    from (
        select category, item, row_number() over (partition by category order by n desc, {{ sort_key }}) as frequency_rank
        from (
            select {{ key }} as category, {{ column.sql }} as item, count(*) as n
            from {{ step.rows }} as training_rows
            where not {{ trainset._render_is_missing_value(column) }}
            group by 1, 2
        ) as counted
    ) as ranked
    where frequency_rank = 1
{% endmacro %}


{% macro _render_imputed_value(column, stats, step) %}
    {% set kind, value = step.column.kind, step.value %}
    {% set is_compatible = {'integer': value is number and value is not boolean, 'float': value is number
        and value is not boolean, 'boolean': value is boolean} %}
    {% if value is not none and step.column.sources and not step.column.guessed and not is_compatible.get(kind, value is string) %}
        {% do trainset._raise_error('impute', 'value is ' ~ trainset._format_value(value) ~ ", and the column '" ~ step.column.name
            ~ "' is of type "
            ~ kind ~ '. Write a value of that type.') %}
    {% endif %}
    {% set fill = trainset._render_literal(value) if value is not none else stats['mode'] if step.by
        or step.learnt['mode'] is not none else 'null' %}
    {% set widens = kind == 'float' or (kind == 'integer' and value is float and value != value | int) %}
    {% if widens %}
        {% set sql = 'coalesce(' ~ trainset._render_as_number(step.column) ~ ', ' ~ trainset._sql('double', fill) ~ ')' %}
        {{ return({step.output: {'sql': sql, 'kind': 'float'}}) }}
    {% elif kind == 'text' %}
        {{ return({step.output: {'sql': 'coalesce(' ~ trainset._render_as_category(step.column) ~ ', ' ~ fill ~ ')',
            'kind': 'text'}}) }}
    {% endif %}
    {% set cast = trainset._sql('bigint', fill) if kind == 'integer'
        else 'cast(' ~ fill ~ ' as ' ~ (step.column.type or kind) ~ ')' %}
    {{ return('coalesce(' ~ column ~ ', ' ~ cast ~ ')') }}
{% endmacro %}
