{#- Helpers of the sampling macros. Working columns start with `_`, so that they do not collide with the user's. -#}

{#- Adds the CTE `marked`: the rows of `data` with `working_columns`, a dict from name to SQL.
    Returns how to read them: `source`, `own` (the select list of the user's columns), and each working column by name.
    If `columns` is unknown, no column can be dropped again, so each use repeats the working column's SQL. -#}
{% macro _add_working_columns(caller_name, ctes, data, columns, working_columns) %}
    {% if not columns %}
        {{ return(dict(working_columns, source=data ~ ' as marked', own='marked.*')) }}
    {% endif %}
    {% do trainset._check_working_names(caller_name, ('_' ~ working_columns | join(' _')).split(), columns) %}
    {% set rows = {'source': 'marked'} %}
    {% call trainset._add_cte(ctes, 'marked') %}
        select
            *
            {%- for name, sql in working_columns.items() %},
            {{ sql }} as _{{ name }}
            {%- do rows.update({name: 'marked._' ~ name}) %}
            {%- endfor %}
        from {{ data }}
    {% endcall %}
    {% set own = [] %}
    {% for column in columns %}
        {% do own.append('marked.' ~ trainset._quote_identifier(column.name)) %}
    {% endfor %}
    {{ return(dict(rows, own=own | join(',\n') | indent(12))) }}
{% endmacro %}


{#- The columns of data that has been split, or none while it is not built. -#}
{% macro _fetch_split_columns(caller_name, data, needed='split') %}
    {% set columns = trainset._fetch_required_columns(caller_name, 'data', data) %}
    {% if columns and not trainset._find_column(columns, needed) %}
        {% do trainset._raise_error(
            caller_name, 'data (' ~ data ~ ") has no column '" ~ needed ~ "'. Pass it through trainset.split first."
        ) %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}


{#- The select list of `columns` from `source`, with `changes` (name to SQL) replacing the column of that name, or appended. -#}
{% macro _render_select_with_changes(source, columns, changes) %}
    {% set selected, replaced = [], [] %}
    {% for column in columns %}
        {% set name = trainset._quote_identifier(column.name) %}
        {% set key = column.name if column.name in changes else column.name | lower %}
        {% set is_replaced = key in changes and key not in replaced %}
        {% do replaced.append(key) if is_replaced %}
        {% do selected.append(changes[key] ~ ' as ' ~ name if is_replaced else source ~ '.' ~ name) %}
    {% endfor %}
    {% for name in changes if name not in replaced %}
        {% do selected.append(changes[name] ~ ' as ' ~ trainset._quote_identifier(name)) %}
    {% endfor %}
    {{ return(selected | join(',\n') | indent(12)) }}
{% endmacro %}


{#- The input's `sample_weight`, or 1. -#}
{% macro _render_current_weight(columns) %}
    {{ return(trainset._sql('double', 'sample_weight' if trainset._find_column(columns, 'sample_weight') else 1)) }}
{% endmacro %}


{#- SQL that is 0 or 1 on training rows and null on the rest. Any other training label fails the query. -#}
{% macro _render_training_label(caller_name, label, columns) %}
    {% set sql = trainset._render_column(caller_name, 'label', label, columns, ['integer', 'float', 'boolean']) %}
    {% set values = ['false', 'true'] if (trainset._find_column(columns, label) or {}).kind == 'boolean' else [0, 1] %}
    {% set failure = trainset._render_error(caller_name, [
        "the label '" ~ label ~ "' is ", sql, ' on a training row. Make it 0 or 1, or leave the row out.'
    ]) %}
    {{ return(
        "case when split = 'train' then case " ~ sql ~ ' when ' ~ values[0] ~ ' then 0 when ' ~ values[1] ~ ' then 1 else ' ~ failure ~ ' end end'
    ) }}
{% endmacro %}
