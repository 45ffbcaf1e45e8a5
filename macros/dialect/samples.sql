{% macro default__trainset_samples() %}
    {#- repeat      a select of each row of {0}, {1} times (at least once), numbered from 0 as `_copy`
        nearest     a select of `_hash`, `_other` and `_rank`: for each `a._hash` in the join {0}, the {2} values of
                    `b._hash` with the least {1}. It must never hold all pairs at once
        candidates  what to cross join for rows `b` of {0} that include the {2} with the least {1}
        broadcast   after `select`: a hint to copy the small table {0} to every task, and not gather rows by its key
    -#}
    {{ return({
        'repeat': '?',
        'nearest': 'select * from (\n'
            ~ '    select a._hash, b._hash as _other, row_number() over (partition by a._hash order by {1}) as _rank from {0}\n'
            ~ ') as ranked where _rank <= {2}',
        'candidates': '{0}',
        'broadcast': '',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_samples() %}
    {{ return(dict(
        trainset.default__trainset_samples(),
        repeat='select *, unnest(range({1})) as _copy from {0}',
        nearest='select _hash, unnest(_others) as _other, generate_subscripts(_others, 1) as _rank\n'
            ~ 'from (select a._hash, min_by(b._hash, {1}, {2}) as _others from {0} group by a._hash) as ranked',
    )) }}
{% endmacro %}


{% macro postgres__trainset_samples() %}
    {#- A window here sorts all its rows, where `limit` keeps a small heap. -#}
    {{ return(dict(
        trainset.default__trainset_samples(),
        repeat='select *, generate_series(0, {1} - 1) as _copy from {0}',
        candidates='lateral (select * from {0} as b order by {1} limit {2})',
    )) }}
{% endmacro %}


{% macro spark__trainset_samples() %}
    {{ return(dict(
        trainset.default__trainset_samples(),
        repeat='select *, explode(sequence(0, {1} - 1)) as _copy from {0}',
        broadcast=' /*+ broadcast({0}) */',
    )) }}
{% endmacro %}


{% macro snowflake__trainset_samples() %}
    {{ return(dict(
        trainset.default__trainset_samples(),
        repeat='select repeated.*, copies.index as _copy\n'
            ~ 'from (select * from {0}) as repeated, lateral flatten(array_generate_range(0, {1})) as copies',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_samples() %}
    {{ return(dict(
        trainset.default__trainset_samples(),
        repeat='select * from (select * from {0}) as repeated, unnest(generate_array(0, {1} - 1)) as _copy',
    )) }}
{% endmacro %}
