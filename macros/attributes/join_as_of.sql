{% macro join_as_of(
    spine, as_of, versions, by, columns=none, valid_from='dbt_valid_from', valid_to='dbt_valid_to', prefix='', strict=true, keep=none
) %}
    {%- set name = 'join_as_of' %}
    {%- do trainset._check_required(name, {'spine': spine, 'as_of': as_of, 'versions': versions, 'by': by, 'valid_from': valid_from}) %}
    {%- set dialect = trainset._get_dialect('attributes') %}
    {%- set asof_join = dialect.asof_join %}
    {%- do run_query(dialect.steer_planner) if execute and dialect.steer_planner %}
    {%- set spine_columns = trainset._fetch_columns(spine) if asof_join or keep else trainset._fetch_required_columns(name, 'spine', spine) %}
    {%- set version_columns = trainset._fetch_columns(versions) if columns else trainset._fetch_required_columns(name, 'versions', versions) %}
    {%- if not columns and not version_columns %}
        {{- return(trainset._render_placeholder(versions)) }}
    {%- elif not (asof_join or keep or spine_columns) %}
        {{- return(trainset._render_placeholder(spine)) }}
    {%- endif %}
    {%- set quoted_spine_columns = trainset._render_columns(name, 'keep', keep, spine_columns) %}
    {%- for column in (spine_columns or []) if not keep %}
        {%- do quoted_spine_columns.append(trainset._quote_identifier(column.name)) %}
    {%- endfor %}

    {%- set pairs = by if by is mapping else dict(zip(trainset._as_list(by), trainset._as_list(by))) %}
    {%- set tables = {'caller_name': name, 'spine_columns': spine_columns, 'event_columns': version_columns} %}
    {%- set keys = [] %}
    {%- for in_spine, in_versions in pairs.items() %}
        {%- set key = trainset._plan_join_key(tables, 'by', in_spine, in_versions, 'versions') %}
        {%- do keys.append({'name': in_versions, 'alias': '_key_' ~ loop.index, 'spine': key.spine, 'versions': key.events}) %}
    {%- endfor %}
    {%- set attributes = trainset._plan_attributes(columns, version_columns, prefix, pairs.values() | list + [valid_from], valid_to) %}
    {%- do trainset._check_new_names(name, attributes | map(attribute='name'), spine_columns, "Pass prefix='old_', or fewer columns.") %}

    {%- set start = trainset._plan_version_boundary('valid_from', valid_from, version_columns, strict) %}
    {%- set end = trainset._plan_version_boundary('valid_to', valid_to, version_columns, strict) if valid_to else none %}
    {{- trainset._render_as_of({
        'asof_join': asof_join,
        'spine': spine,
        'spine_columns': quoted_spine_columns,
        'selects_all': asof_join and not keep,
        'versions': versions,
        'key_columns': keys,
        'attributes': attributes,
        'as_of': trainset._render_time_column(name, 'as_of', as_of, spine_columns) ~ (' - 1' if strict else ''),
        'start_time': start.micros,
        'end_time': end.micros if end else none,
        'start_offset': start.date_offset,
        'end_offset': end.date_offset if end else none,
        'can_be_deleted': trainset._find_column(version_columns, 'dbt_is_deleted') is not none,
    }) | trim }}
{% endmacro %}


{#- The columns to add, as {name, sql, alias}. -#}
{% macro _plan_attributes(columns, version_columns, prefix, key_and_start_columns, valid_to) %}
    {% set excluded = (key_and_start_columns + [valid_to or '', 'dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_is_deleted'])
        | map('lower') | list %}
    {% set names = trainset._as_list(columns) %}
    {% for column in (version_columns if not columns else []) if column.name | lower not in excluded %}
        {% do names.append(column.name) %}
    {% endfor %}
    {% if not names %}
        {% do trainset._raise_error('join_as_of', 'versions has only its key and times. Name what to add in columns=[...].') %}
    {% endif %}

    {% set attributes = [] %}
    {% for column in names %}
        {% if column | lower == (valid_to or '') | lower %}
            {% do trainset._raise_error('join_as_of', "columns has '" ~ column ~ "', which tells when a version will end. Leave it out.") %}
        {% endif %}
        {% do attributes.append({
            'name': trainset._shorten_name(prefix ~ column),
            'sql': trainset._render_column('join_as_of', 'columns', column, version_columns),
            'alias': '_attribute_' ~ loop.index,
        }) %}
    {% endfor %}
    {{ return(attributes) }}
{% endmacro %}


{#- With `strict`, a change on a date is known when that day ends: `date_offset` after its midnight. -#}
{% macro _plan_version_boundary(name, text, columns, strict) %}
    {% set sql = trainset._render_column('join_as_of', name, text, columns, ['timestamp', 'date']) %}
    {{ return({
        'micros': trainset._render_version_micros(sql),
        'date_offset': trainset._render_date_offset(sql, trainset._get_column_kind(columns, text)) if strict else none,
    }) }}
{% endmacro %}


{#- Microseconds. Tables mark an open end with the year 9999 or with infinity, which has no number. -#}
{% macro _render_version_micros(time) %}
    {% set comparable = trainset._sql('attributes.comparable_to_date', time) %}
    {{ return([
        'case',
        'when ' ~ comparable ~ " >= date '9999-01-01' then " ~ trainset._render_infinite_time(),
        'when ' ~ comparable ~ " < date '1000-01-01' then -" ~ trainset._render_infinite_time(),
        'else ' ~ trainset._sql('micros', time) ~ ' end',
    ] | join(trainset._render_select_line_break())) }}
{% endmacro %}


{#- 2^62 microseconds. A date offset can be added to it without overflow. -#}
{% macro _render_infinite_time() %}
    {{ return('4611686018427387904 /* infinity */') }}
{% endmacro %}
