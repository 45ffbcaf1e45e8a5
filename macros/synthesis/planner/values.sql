{#- A value is something that one row has, as a dict:
        name, slot, words, kind
        op        column      `field`
                  transform   `sql` of the column `of`, and that column's `field`
                  parent      the value `of` of the row that `step` leads up to
                  aggregate   see aggregates.sql
        until     time values that must have passed before it is known
        time_varying    whether it also depends on as_of in any other way. If not, it is computed once for each row.
        plain     whether no aggregate went into it
        is_finite whether it cannot be NaN or infinite. A column cannot (see `_render_field`), and a user's SQL can.
        empty     what stands for null in the result
        window    the name of its outermost window, or none
        transform the name of the transform that made it, or none
        series    its name without that window, if it has ratios between windows
        learned   the frequent values that it depends on -#}
{% macro _build_row_value(op, name, words, kind) %}
    {{ return(dict(
        {'op': op, 'name': name, 'slot': trainset._get_value_slot(name), 'words': words, 'kind': kind,
         'field': none, 'until': [], 'time_varying': false, 'plain': true, 'empty': none, 'window': none,
         'series': none, 'transform': none, 'learned': [], 'is_finite': false},
        **kwargs
    )) }}
{% endmacro %}


{#- The values of a row that `path` leads to from the target. With `plain`, none is an aggregate. -#}
{% macro _plan_row_values(synthesis_context, path, plain=false) %}
    {% set entity = synthesis_context.tables.entities[path[-1].entity if path else synthesis_context.target] %}
    {% set single = not path | selectattr('down') | list %}
    {% set values = trainset._plan_column_values(synthesis_context, entity, path[-1] if path else none, single) %}
    {% for step in trainset._list_next_path_steps(synthesis_context.tables, synthesis_context.target, path)
        if path | length < synthesis_context.depth %}
        {% if not step.down %}
            {% for value in trainset._plan_row_values(synthesis_context, path + [step], plain) %}
                {% do values.append(trainset._build_parent_value(step, value)) %}
            {% endfor %}
        {% elif single %}
            {% do values.extend(trainset._plan_sample_aggregates(synthesis_context, path, step)) %}
        {% elif 'dfs' in synthesis_context.methods and not plain %}
            {% do values.extend(trainset._plan_collection_aggregates(
                synthesis_context, [step], trainset._plan_row_values(synthesis_context, path + [step]), nested=true
            )) %}
        {% endif %}
        {% do trainset._check_plan_size(synthesis_context, values) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{#- Columns and their transforms. Only a `single` row, the sample's own or a parent of it, has an age.
    Of the times pulled down to a collection, only the one that dates its rows yields calendar parts. -#}
{% macro _plan_column_values(synthesis_context, entity, arrival, single) %}
    {% set values = [] %}
    {#- One part of a composite key can repeat within a collection, so its distinct count is a feature. -#}
    {% set join_columns = arrival.link.columns if arrival and arrival.down else entity.key_columns %}
    {% set skipped = [entity.key, arrival.link.column if arrival and arrival.down else none] + join_columns | reject('eq', entity.time) | list %}
    {% for field in entity.fields.values() if not field.ignored and field.name not in skipped %}
        {% set column = trainset._build_column_value(entity, field) %}
        {% do values.append(column) %}
        {% set dated = single or arrival.down or field.name == entity.time %}
        {% for transformer in synthesis_context.transformers if field.kind in transformer.of
            and (single or not transformer.uses_age)
            and (dated or transformer.returns != 'calendar')
            and not (field.type == 'date' and transformer.name in ['hour', 'minute']) %}
            {% do values.append(trainset._build_transform_value(column, transformer)) %}
        {% endfor %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{% macro _build_column_value(entity, field, hidden=true) %}
    {% set until = [trainset._build_column_value(entity, entity.fields[field.until], false)] if field.until and hidden
        else [] %}
    {{ return(trainset._build_row_value(
        'column', field.slug, entity.name ~ '.' ~ field.name, field.kind, field=field, until=until, is_finite=true
    )) }}
{% endmacro %}


{% macro _build_transform_value(value, transformer) %}
    {% set words = trainset._fill_template('synthesize', transformer.words, {'0': value.words}) %}
    {{ return(trainset._build_row_value(
        'transform', value.name ~ '__' ~ transformer.name, words, transformer.returns,
        of=value, transform=transformer.name, sql=transformer.sql,
        field=value.field, until=value.until, time_varying=transformer.uses_age
    )) }}
{% endmacro %}


{% macro _build_parent_value(step, value) %}
    {% set until = [] %}
    {% for time in value.until %}
        {% do until.append(trainset._build_parent_value(step, time)) %}
    {% endfor %}
    {% set words = value.words ~ ' (by ' ~ step.link.column ~ ')' if value.plain
        else 'for the row of ' ~ step.entity ~ ' that ' ~ step.link.column ~ ' names, ' ~ value.words %}
    {{ return(trainset._build_row_value(
        'parent', step.name ~ '__' ~ value.name, words, value.kind,
        of=value, step=step, until=until, time_varying=value.time_varying, plain=value.plain, empty=value.empty,
        transform=value.transform, window=value.window, is_finite=value.is_finite,
        series=step.name ~ '__' ~ value.series if value.series else none, learned=value.learned
    )) }}
{% endmacro %}


{% macro _check_plan_size(synthesis_context, values) %}
    {% if values | length > 5000 %}
        {% do trainset._raise_error(
            synthesis_context.caller_name,
            'the plan passes the limit of 5000 features.'
            ~ ' Lower depth or top, use fewer windows, methods or aggregates, or ignore columns.'
        ) %}
    {% endif %}
{% endmacro %}
