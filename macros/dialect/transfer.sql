{% macro default__trainset_transfer() %}
    {#- What the Python package needs to write a table through dbt's adapter. It sends every value as text.

        boolean, date, decimal
                          the text {0} in that type. {1} and {2} are a decimal's precision and scale.
        timestamp         the text {0}, a time in UTC with no offset, as a timestamp
        zoned_timestamp   the same, as a timestamp with a time zone
        list              the text {0}, a JSON array of strings, as a list. {1} converts the text `_item`.
        replace           statements that give the table {0} the columns and rows of the table {1}, or none to drop
                          {0} and rename {1}
        refill            the same for tables with equal columns, where a view would prevent the drop, or none
        analyze           a statement that gives the planner the statistics of the new table {0}, or none
        set_comment       a statement that sets the comment of the table {0} to the string literal {1}
        get_comment       a query with the row ('Comment', the comment of a table). {0} is the table; {1} and {2} are
                          string literals of its schema and identifier; {3} is its database, and {4} its schema.
    -#}
    {{ return({
        'boolean': 'cast({0} as boolean)',
        'date': 'cast({0} as date)',
        'decimal': 'cast({0} as decimal({1}, {2}))',
        'timestamp': 'cast({0} as timestamp)',
        'zoned_timestamp': "cast({0} || '+00:00' as timestamp with time zone)",
        'list': 'transform(cast(json_parse({0}) as array(varchar)), _item -> {1})',
        'replace': none,
        'refill': none,
        'analyze': none,
        'set_comment': 'comment on table {0} is {1}',
        'get_comment': "select 'Comment' as property, comment from {3}.information_schema.tables"
            ~ ' where lower(table_schema) = lower({1}) and lower(table_name) = lower({2})',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_transfer() %}
    {{ return(dict(
        trainset.default__trainset_transfer(),
        list='list_transform(cast(cast({0} as json) as varchar[]), lambda _item: {1})',
        replace=['create or replace table {0} as select * from {1}'],
        get_comment="select 'Comment', comment from duckdb_tables() where database_name = current_database()"
            ~ ' and lower(schema_name) = lower({1}) and lower(table_name) = lower({2})',
    )) }}
{% endmacro %}


{% macro postgres__trainset_transfer() %}
    {{ return(dict(
        trainset.default__trainset_transfer(),
        list='case when {0} is not null then array(select {1} from json_array_elements_text(cast({0} as json))'
            ~ ' with ordinality as _items (_item, _index) order by _index) end',
        refill=['delete from {0}', 'insert into {0} select * from {1}'],
        analyze='analyze {0}',
        get_comment="select 'Comment', obj_description(to_regclass(quote_ident({1}) || '.' || quote_ident({2})))",
    )) }}
{% endmacro %}


{% macro spark__trainset_transfer() %}
    {% set timestamp = "cast({0} || 'Z' as timestamp_ltz)" %}
    {{ return(dict(
        trainset.default__trainset_transfer(),
        timestamp=timestamp,
        zoned_timestamp=timestamp,
        list="transform(from_json({0}, 'array<string>'), _item -> {1})",
        get_comment='describe table extended {0}',
    )) }}
{% endmacro %}


{% macro databricks__trainset_transfer() %}
    {{ return(dict(trainset.spark__trainset_transfer(), replace=['create or replace table {0} as select * from {1}'])) }}
{% endmacro %}


{% macro snowflake__trainset_transfer() %}
    {{ return(dict(
        trainset.default__trainset_transfer(),
        timestamp='cast({0} as timestamp_ntz)',
        zoned_timestamp="cast({0} || ' +00:00' as timestamp_tz)",
        list='transform(cast(parse_json({0}) as array), _item varchar -> {1})',
        replace=['create or replace table {0} as select * from {1}'],
    )) }}
{% endmacro %}


{% macro bigquery__trainset_transfer() %}
    {#- A cast takes no precision, and TABLE_OPTIONS holds a description as a quoted string. -#}
    {{ return(dict(
        trainset.default__trainset_transfer(),
        decimal='cast({0} as bignumeric)',
        zoned_timestamp='cast({0} as timestamp)',
        list='array(select {1} from unnest(json_value_array({0})) as _item with offset as _index order by _index)',
        replace=['create or replace table {0} as select * from {1}'],
        set_comment='alter table {0} set options (description = {1})',
        get_comment="select 'Comment', trim(option_value, '\"') from {4}.INFORMATION_SCHEMA.TABLE_OPTIONS"
            ~ " where table_name = {2} and option_name = 'description'",
    )) }}
{% endmacro %}
