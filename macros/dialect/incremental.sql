{% macro default__trainset_incremental() %}
    {#- hash             a fast integer hash of the bigint {0}. It need not agree between engines.
        row_hash         the same of a whole row: {0} is the table's alias, and {1} the list of its columns
        hashable_types   a regular expression for the types whose distinct values `row_hash` tells apart in {1}
        serialize        the column {0} of any other type, as it is listed in {1}
        describe         statements that return the name and exact type of each column of the empty query {0};
                         none to ask the adapter
        view_definition  a query with the row ('View Text', the SQL of a view), or none. {0} is the view; {1}, {2} and
                         {3} are string literals of its full name, schema and identifier; {4} is its schema.
        time_zone        text that changes with the session's time zone, or none
        roughly_from     whether the date or timestamp {0} is at or after the timestamp {1}, in any zone
        can_delete       whether rows can be deleted from a table; if not, the rows that stay are copied
        can_replace      whether the adapter's `create table as` replaces a table; if not, a new one is renamed
    -#}
    {{ return({
        'hash': 'hash({0})',
        'row_hash': '?',
        'hashable_types': '.*',
        'serialize': '{0}',
        'describe': none,
        'view_definition': none,
        'time_zone': none,
        'roughly_from': '{0} >= {1}',
        'can_delete': true,
        'can_replace': false,
    }) }}
{% endmacro %}


{% macro duckdb__trainset_incremental() %}
    {#- `hash` collides on 0 and -1 in 128 bits, on an empty and a null list, on a month and 30 days, and on text that a
        collation equates. So other than fixed-width types are hashed as the bytes of their text. -#}
    {{ return(dict(
        trainset.default__trainset_incremental(),
        row_hash='hash({1})',
        hashable_types='(boolean|u?(tinyint|smallint|integer|bigint)|float|double|date|timestamp[a-z_ ]*|decimal[(]([1-9]|1[0-8]),[0-9]+[)])$',
        serialize='encode(cast({0} as varchar))',
        describe='describe {0}',
        view_definition="select 'View Text', sql from duckdb_views() where schema_name = {2} and view_name = {3} order by database_name",
        time_zone="current_setting('TimeZone')",
    )) }}
{% endmacro %}


{% macro postgres__trainset_incremental() %}
    {#- The driver reports no precision or scale for a query, so they are read from an empty table. -#}
    {{ return(dict(
        trainset.default__trainset_incremental(),
        hash='hashint8extended({0}, 0)',
        row_hash='hashtextextended(cast({0} as text), 0)',
        describe='drop table if exists pg_temp._trainset_described;'
            ~ ' create temporary table _trainset_described on commit drop as {0} with no data;'
            ~ ' select attname, format_type(atttypid, atttypmod) from pg_attribute'
            ~ " where attrelid = cast('pg_temp._trainset_described' as regclass) and attnum > 0 order by attnum",
        view_definition="select 'View Text', pg_get_viewdef(cast({1} as regclass))",
        time_zone="current_setting('TimeZone')",
    )) }}
{% endmacro %}


{% macro spark__trainset_incremental() %}
    {#- xxhash64 skips nulls, so it would not see a value move to the next column. By default to_json cuts times to
        milliseconds. -#}
    {% set is_transactional = config.get('file_format') in ['delta', 'iceberg'] %}
    {{ return(dict(
        trainset.default__trainset_incremental(),
        hash='xxhash64({0})',
        row_hash="xxhash64(to_json(struct({0}.*), map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX',"
            ~ " 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')))",
        describe='describe query {0}',
        view_definition='describe table extended {0}',
        time_zone='current_timezone()',
        can_delete=is_transactional,
        can_replace=is_transactional,
    )) }}
{% endmacro %}


{% macro databricks__trainset_incremental() %}
    {% set is_transactional = config.get('file_format', 'delta') in ['delta', 'iceberg'] %}
    {{ return(dict(trainset.spark__trainset_incremental(), can_delete=is_transactional, can_replace=is_transactional)) }}
{% endmacro %}


{% macro snowflake__trainset_incremental() %}
    {{ return(dict(
        trainset.default__trainset_incremental(),
        row_hash='hash({0}.*)',
        describe='create or replace temporary table _trainset_described as {0}; describe table _trainset_described',
        view_definition="select 'View Text', get_ddl('view', {1})",
        time_zone="to_varchar(to_timestamp_ltz(1704067200), 'TZH:TZM') || to_varchar(to_timestamp_ltz(1719792000), 'TZH:TZM')",
        can_replace=true,
    )) }}
{% endmacro %}


{% macro bigquery__trainset_incremental() %}
    {{ return(dict(
        trainset.default__trainset_incremental(),
        hash='farm_fingerprint(cast({0} as string))',
        row_hash='farm_fingerprint(to_json_string({0}))',
        view_definition="select 'View Text', view_definition from {4}.INFORMATION_SCHEMA.VIEWS where table_name = {3}",
        time_zone='@@time_zone',
        roughly_from='cast({0} as timestamp) >= {1}',
        can_replace=true,
    )) }}
{% endmacro %}
