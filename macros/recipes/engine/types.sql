{#- A column may have another type in `apply` than it had in `fit`. It is then converted, so that equal values stay one
    category, or rejected. `column` is {name, sql, kind, type, ...}. -#}

{#- What the state records of a column's type: its kind, or `real` for a 32-bit float. -#}
{% macro _get_stored_type(column) %}
    {{ return('real' if column.type and trainset._is_single_precision(column) else column.kind) }}
{% endmacro %}


{#- The columns that a state describes as {name: stored type}. -#}
{% macro _build_stored_columns(types) %}
    {% set columns = [] %}
    {% for name, type in types.items() %}
        {% do columns.append({'name': name, 'sql': name, 'kind': 'float' if type == 'real' else type, 'type': none, 'sources': []}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro _is_single_precision(column) %}
    {{ return(column.kind == 'float' and column.type and 'double' not in column.type and column.type == trainset._get_dialect('recipes').real_type) }}
{% endmacro %}


{#- `_convert_input` for a step's columns. Most need no conversion, and are spared the macro call. -#}
{% macro _convert_inputs(plan, item, columns, fitted_types) %}
    {% set reads, real_type, converted = item.step.reads, plan.dialect.real_type, [] %}
    {% set fitted_types = dict(zip(fitted_types | map('lower'), fitted_types.values())) %}
    {% for column in columns %}
        {% set kind, key = column['kind'], column['name'] | lower %}
        {% set fitted_type = fitted_types[key] if key in fitted_types else none %}
        {% set has_fitted_type = not fitted_type or (fitted_type == kind and (not real_type or column['type'] != real_type)) %}
        {% set may_be_zoned = reads == 'category' and kind not in ['integer', 'float', 'boolean', 'text'] %}
        {% do converted.append(
            column if has_fitted_type and not may_be_zoned else trainset._convert_input(plan, item, column, fitted_type, reads)
        ) %}
    {% endfor %}
    {{ return(converted) }}
{% endmacro %}


{#- The column as the step must read it. `fitted_type` is none in `fit`, and `reads` is as in `step`. -#}
{% macro _convert_input(plan, item, column, fitted_type, reads) %}
    {% set type = trainset._get_stored_type(column) %}
    {% set fitted_type = fitted_type or type %}
    {% set is_category = reads == 'category' %}
    {% if is_category and type != fitted_type and [fitted_type, type] | reject('in', ['integer', 'float', 'real', 'text']) | list %}
        {% do trainset._reject_type_change(item.step, column, fitted_type, '') %}
    {% elif plan.state_format == 1 or column.guessed or item.step.optional %}
        {{ return(column) }}
    {% elif is_category and trainset._is_zoned_type(column.type or '') %}
        {#- As text, a time with a zone depends on the session's zone. -#}
        {% set timestamp = trainset._sql('timestamp', trainset._sql('micros', column.sql)) %}
        {{ return(dict(column, sql=trainset._sql('without_zone', timestamp), type='timestamp')) }}
    {% elif type == fitted_type %}
        {{ return(column) }}
    {% endif %}

    {% do trainset._check_stored_categories(plan, item, column, fitted_type) if is_category %}
    {% set number = plan.base.double.format(column.sql) %}
    {% set number = trainset._render_single_precision(number) if fitted_type == 'real' else number %}
    {% if type == 'float' and fitted_type == 'real' %}
        {{ return(dict(column, sql=number, type=plan.dialect.real_type)) }}
    {% elif type == 'real' and fitted_type != 'integer' and reads != 'number' %}
        {#- A plain cast would turn 0.1 into 0.10000000149011612. -#}
        {{ return(dict(column, sql=plan.base.double.format(plan.base.text.format(column.sql)), type=none)) }}
    {% elif type == 'text' and fitted_type in ['integer', 'float', 'real'] %}
        {#- '1.50' is 1.5. Whole numbers stay as they are, so that '007' is not 7. -#}
        {% set text, conditions = plan.base.text.format(column.sql), [] %}
        {% for pattern in ['^-?(0|[1-9][0-9]*)?([.][0-9]+)?([eE][-+]?[0-9]{1,2})?$', '[.]|[0-9][eE]'] %}
            {% do conditions.append(trainset._sql('text.matches', text, trainset._render_literal(pattern))) %}
        {% endfor %}
        {% set category = trainset._render_as_category({'sql': number, 'kind': 'float'}) %}
        {{ return(dict(column, sql='(case when ' ~ conditions | join(' and ') ~ ' then ' ~ category ~ ' else ' ~ text ~ ' end)')) }}
    {% endif %}
    {{ return(column) }}
{% endmacro %}


{#- The double `number`, rounded to 32 bits where it is in their range. -#}
{% macro _render_single_precision(number) %}
    {% set rounded = trainset._sql('double', 'cast(' ~ number ~ ' as ' ~ trainset._get_dialect('recipes').real_type ~ ')') %}
    {{ return('(case when abs(' ~ number ~ ') between 1e-37 and 3e38 then ' ~ rounded ~ ' else ' ~ number ~ ' end)') }}
{% endmacro %}


{#- Rejects a type that cannot represent every fitted category: a number has no trailing zeros, and a real has 7 digits.
    For a step that stores no categories, only an integer is known to be safe. -#}
{% macro _check_stored_categories(plan, item, column, fitted_type) %}
    {% set patterns = (['(^|[|])-?[0-9]*[.][0-9]*0([|]|$)'] if fitted_type == 'text' else [])
        + (['[1-9]([.]?[0-9]){7}'] if trainset._is_single_precision(column) else []) %}
    {% if not patterns %}
        {{ return(none) }}
    {% endif %}
    {% set stored = trainset._fetch_stored_categories(plan.fitted, item.number, column, patterns | join('|')) %}
    {% if stored.match is not none %}
        {% do trainset._reject_type_change(item.step, column, fitted_type, ' No value of it would match the category ' ~ trainset._format_value(stored.match) ~ '.') %}
    {% endif %}
    {% do trainset._reject_type_change(item.step, column, fitted_type, '') if not stored.exist and column.kind == 'float' %}
{% endmacro %}


{#- Whether any categories of `column` `exist` in the state of the step `number`, and one that is a `match` of `pattern`. -#}
{% macro _fetch_stored_categories(fitted, number, column, pattern) %}
    {% set query %}
        select owner, min(case when {{ trainset._sql('text.matches', 'stored', trainset._render_literal(pattern)) }} then stored end) as matched
        from (
            select coalesce(keyed_by, column_name) as owner, case when keyed_by is null then text_value else category end as stored
            from {{ fitted.relation }}
            where step_number = {{ number }} and statistic not in ('input_type', 'key_type') and (keyed_by is not null or position > 0)
        ) as categories
        group by owner
    {% endset %}
    {% set matches = [] %}
    {% for row in trainset.fetch(query) if '|' ~ column.name | lower ~ '|' in '|' ~ row.owner | lower ~ '|' %}
        {% do matches.append(row.matched) %}
    {% endfor %}
    {{ return({'exist': matches | length > 0, 'match': (matches | reject('none') | list + [none])[0]}) }}
{% endmacro %}


{% macro _reject_type_change(step, column, fitted_type, detail) %}
    {% set names = {'float': 'double'} %}
    {% set type = trainset._get_stored_type(column) %}
    {% do trainset._raise_error(step.name, "the column '" ~ column.name ~ "' is of type " ~ type ~ ', and was ' ~ fitted_type
        ~ ' when the recipe was fitted.' ~ detail ~ ' Cast it to ' ~ names.get(fitted_type, fitted_type) ~ ' at its source.') %}
{% endmacro %}
