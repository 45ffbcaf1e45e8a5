{#- The columns of a relation as [{name, type, kind}], or none where it cannot be inspected: at parse
    time, before it is built, or when it is ephemeral or the name of a CTE.
    `kind` is integer, float, boolean, text, date, timestamp, list or other. -#}
{% macro _fetch_columns(relation) %}
    {% if not execute or relation is string or relation.is_cte %}
        {{ return(none) }}
    {% endif %}
    {% set columns, dialect, columns_by_type = [], trainset._get_dialect(), {} %}
    {% for column in trainset._fetch_adapter_columns(relation) %}
        {% set name = column.name if dialect.capitals is none else trainset._fold_name_case(column.name, dialect.capitals) %}
        {% set type = column[dialect.type_from] %}
        {% do columns_by_type.update({type: trainset._build_column(name, type)}) if type not in columns_by_type %}
        {% do columns.append(dict(columns_by_type[type], name=name)) %}
    {% endfor %}
    {{ return(columns or none) }}
{% endmacro %}


{#- Where `quoting` is off, an engine may store a name in lower case, and dbt looks it up as it was written. -#}
{% macro _fetch_adapter_columns(relation) %}
    {% set columns, folded_path = adapter.get_columns_in_relation(relation), {} %}
    {% for part in ['schema', 'identifier'] if not columns and relation[part] and relation[part] != relation[part] | lower %}
        {% do folded_path.update({part: relation[part] | lower}) if adapter.quote(relation[part]) not in relation.render() %}
    {% endfor %}
    {{ return(adapter.get_columns_in_relation(relation.incorporate(path=folded_path)) if folded_path else columns) }}
{% endmacro %}


{#- A name that the engine stores in capitals, in lower case if it needs no quotes. -#}
{% macro _fold_name_case(name, reserved) %}
    {% set lowered = name.lower() %}
    {% set is_bare = name == name.upper() and trainset._quote_identifier(lowered) == lowered and lowered not in reserved.split() %}
    {{ return(lowered if is_bare else name) }}
{% endmacro %}


{% macro _build_column(name, type) %}
    {% set kinds = [
        ('list', '.*\\]$|array|list'),
        ('boolean', 'bool'),
        ('integer', 'u?(tiny|small|big|huge)?int(eger|[0-9]+)?$|long$|(numeric|decimal|number)\\([0-9]+, ?0\\)'),
        ('float', 'double|float|real|(big)?numeric|decimal|number'),
        ('timestamp', 'timestamp|datetime'),
        ('date', 'date'),
        ('text', 'text|string|n?(var)?char|enum|uuid'),
        ('other', ''),
    ] %}
    {% for kind, pattern in kinds if modules.re.match('(?:' ~ pattern ~ ')', type | lower) %}
        {{ return({'name': name, 'type': type | lower, 'kind': kind}) }}
    {% endfor %}
{% endmacro %}


{#- The same, for macros that cannot work without them. None means: compile to `_render_placeholder`. -#}
{% macro _fetch_required_columns(caller_name, name, relation) %}
    {% if trainset._is_unit_test() and relation is not string and relation.is_cte %}
        {% do trainset._raise_error(
            caller_name,
            'a dbt unit test replaces ' ~ name ~ ' with a CTE, and ' ~ caller_name ~ ' must inspect it in the warehouse while it compiles. '
            ~ 'Check this model with a data test, on a seed of the fixture rows.'
        ) %}
    {% elif relation is string or (execute and relation.is_cte) %}
        {% do trainset._raise_error(
            caller_name,
            name ~ ' (' ~ relation | string | replace('__dbt__cte__', '') ~ ') is ephemeral or plain text, so its columns cannot be read. '
            ~ 'Pass the ref() or source() of a table or view.'
        ) %}
    {% endif %}
    {{ return(trainset._fetch_columns(relation)) }}
{% endmacro %}


{#- Stands for a query whose input is not built yet, so that `dbt compile` works on an empty warehouse.
    Run, it fails with the engine's own message about the missing input. -#}
{% macro _render_placeholder(relation) -%}
-- The columns of this model depend on the data. They appear here once its inputs are built.
select * from {{ relation }}
{%- endmacro %}


{#- The column of that name, or failing that of that name in another letter case. Jinja reads `column['name']` faster
    than `column.name`, which it first tries as an attribute. -#}
{% macro _find_column(columns, name) %}
    {% for column in columns or [] if column['name'] == name %}
        {{ return(column) }}
    {% endfor %}
    {% set lowered = name | lower %}
    {% for column in columns or [] if column['name'] | lower == lowered %}
        {{ return(column) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#- SQL for the column or expression that the argument `name` gives. Where `columns` are known, a plain
    name must be among them, and of one of `kinds`. -#}
{% macro _render_column(caller_name, name, text, columns, kinds=none) %}
    {% if text is not string %}
        {% do trainset._raise_error(caller_name, name ~ ' has ' ~ trainset._format_value(text) ~ '. Write the name of a column, in quotes.') %}
    {% endif %}
    {% set column = trainset._find_column(columns, text) %}
    {% if columns and not column and trainset._is_column_name(text) %}
        {% do trainset._raise_error(
            caller_name,
            name ~ " names the column '" ~ text ~ "', which the input lacks. " ~ trainset._format_column_choices(columns)
        ) %}
    {% elif column and kinds and column.kind not in kinds %}
        {% do trainset._raise_error(
            caller_name,
            name ~ " names the column '" ~ text ~ "', of type " ~ column.type ~ '. Cast it to ' ~ kinds | join(' or ') ~ ' first.'
        ) %}
    {% endif %}
    {{ return(trainset._quote_identifier(column.name) if column else trainset._render_expression(text)) }}
{% endmacro %}


{#- Stops at a name that a SQL condition compares and `columns` lack. SQL that may bind names or quote text in other ways
    is left to the engine. -#}
{% macro _check_condition(caller_name, name, condition, columns, fix='') %}
    {% set sql = modules.re.sub("'[^']*'", "''", condition | string) %}
    {% set compared = '(?i)(?:^|\\b(?:and|or)\\b)[(\\s]*([a-z]\\w*)(?:\\s*[<>=!]|\\s+(?:not\\s+)?(?:i?like|in|is|between)\\b)' %}
    {% for word in modules.re.findall(compared, sql) if columns and not modules.re.search('(?i)select|lambda|rowid|\\bfor\\b|->|--|/[*]|["`$\\\\]', condition | string)
        and trainset._quote_identifier(word | lower) == word | lower and not trainset._find_column(columns, word) %}
        {% do trainset._raise_error(
            caller_name, name ~ " names the column '" ~ word ~ "', which the input lacks. " ~ fix ~ trainset._format_column_choices(columns)
        ) %}
    {% endfor %}
{% endmacro %}


{% macro _format_column_choices(columns) %}
    {{ return('Use one of: ' ~ columns[:40] | map(attribute='name') | join(', ') ~ (', ...' if columns | length > 40 else '.')) }}
{% endmacro %}


{#- SQL for each column of an argument that takes one or a list. -#}
{% macro _render_columns(caller_name, name, value, columns, kinds=none) %}
    {% set found = [] %}
    {% for text in trainset._as_list(value) %}
        {% do found.append(trainset._render_column(caller_name, name, text, columns, kinds)) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{#- `_render_column` for a date or timestamp, as microseconds since 1970 in UTC. -#}
{% macro _render_time_column(caller_name, name, text, columns) %}
    {% set sql = trainset._render_column(caller_name, name, text, columns, ['timestamp', 'date']) %}
    {{ return(trainset._render_micros(sql, (trainset._find_column(columns, text) or {}).get('type'))) }}
{% endmacro %}


{#- Whether upstream models exist for certain. Under `dbt compile` and `dbt docs generate` they may not, and in a
    unit test they are CTEs. -#}
{% macro _is_building() %}
    {{ return(execute and flags.WHICH in ['run', 'build', 'retry'] and not trainset._is_unit_test()) }}
{% endmacro %}


{% macro _is_unit_test() %}
    {{ return(execute and model.resource_type == 'unit_test') }}
{% endmacro %}


{#- Whether dbt's `--empty` hides the rows of this input, so that finding none is no fault. -#}
{% macro _is_dry_run(relation) %}
    {{ return(relation.limit == 0 or (relation.limit is undefined and flags.EMPTY is true)) }}
{% endmacro %}


{#- Under `--empty` and `--sample`, dbt's PostgreSQL adapter renders an input as a subquery with an alias. `sql` without
    that alias wherever another follows it. -#}
{% macro _drop_duplicate_aliases(sql) %}
    {{ return(modules.re.sub('[)] _dbt_(?:limit|et_filter)_subq_[^ ()]+ as ', ') as ', sql) if '_subq_' in sql else sql) }}
{% endmacro %}


{#- A pipeline's models alias their inputs in plain SQL, which `_drop_duplicate_aliases` does not see. -#}
{% macro _check_pipeline_dry_run(caller_name) %}
    {% if trainset._is_building() and flags.EMPTY and this.require_alias is true %}
        {% do trainset._raise_error(
            caller_name,
            'the pipeline cannot run under --empty on ' ~ trainset._get_adapter_type() ~ ', where dbt gives each input an alias that '
            ~ "conflicts with the models' own. Add --exclude package:trainset, or run without --empty."
        ) %}
    {% endif %}
{% endmacro %}
