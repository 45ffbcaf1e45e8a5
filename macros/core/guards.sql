{#- SQL predicates that are true, or fail the query where a training set cannot be trained on. An input with no rows passes,
    so `--empty` works. They judge the whole set: do not use them in a model that reads only the rows to refresh.
    `fix` is the last sentence of the error, and names the setting to change. -#}

{#- Fails if each of `labels` (column names) has one value on all labelled rows of `source`, given at least two such rows.
    `condition` restricts the rows. The default `fix` suits labels that upstream models declare. -#}
{% macro _render_label_guard(caller_name, source, labels, fix=none, condition=none) %}
    {% set fix = fix or 'Check its definition, or leave it out of data if no model is to learn it.' %}
    {% set names, subqueries, columns = trainset._as_list(labels), [], trainset._fetch_columns(source) %}
    {% for name in names %}
        {% do subqueries.append(trainset._render_label_summary(source, trainset._render_expression(name, columns), condition)) %}
    {% endfor %}
    {% set failure = trainset._render_error(caller_name, [
        "the label '" ~ names[0] ~ "' is ", 'max(case when _index = 0 then _first_value end)', ' on all ', 'min(_row_count)',
        ' labelled rows, so it has only one value. ' ~ fix
    ]) %}
    {% set guard %}
        select case when max(_value_count) = 1 and min(_row_count) > 1 then {{ failure }} else 0 end
        from (
            {% for subquery in subqueries %}
            {{ 'union all ' if not loop.first }}select {{ loop.index0 }} as _index, label_summary.* from ({{ subquery }}) as label_summary
            {% endfor %}
        ) as label_summaries
    {% endset %}
    {{ return(trainset._render_guard_predicate('The label has more than one value.', guard)) }}
{% endmacro %}


{#- One row: `_value_count`, `_row_count` and `_first_value` (as text) of the non-null values of the SQL `label`. -#}
{% macro _render_label_summary(source, label, condition) %}
    {{ return(
        'select count(*) as _value_count, sum(_size) as _row_count, min(' ~ trainset._sql('text', '_label') ~ ') as _first_value from ('
        ~ 'select ' ~ label ~ ' as _label, count(*) as _size from ' ~ source ~ ' where ' ~ label ~ ' is not null'
        ~ (' and ' ~ condition if condition else '') ~ ' group by 1) as label_values'
    ) }}
{% endmacro %}


{#- A batch of dbt's own incremental materialization, like the fixture of a unit test, is not the whole set. -#}
{% macro _render_guard_predicate(comment, guard) %}
    {% if trainset._is_unit_test() or (execute and config.get('materialized') == 'incremental' and is_incremental()) %}
        {{ return('1 = 1') }}
    {% endif %}
    {{ return(('0 = (\n-- ' ~ comment ~ '\n' ~ trainset._dedent(guard)) | indent(12) ~ '\n        )') }}
{% endmacro %}
