{% macro default__trainset_vectors() %}
    {#- Arithmetic on lists of numbers.

        doubles    the list {0}, as `dot` reads it
        dot        the inner product of the lists {0} and {1}, which have one length and no null; null if {0} is null
        sort_key   a value that `order by` accepts, and that differs for different lists {0}
    -#}
    {{ return({
        'doubles': '{0}',
        'dot': 'reduce(zip_with({0}, {1}, (_left, _right) -> _left * _right), 0e0, (_sum, _item) -> _sum + _item, _sum -> _sum)',
        'sort_key': '{0}',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_vectors() %}
    {#- `list_inner_product` rejects a null item anywhere in the column's buffer, even one that no row refers to after a
        `case`. A cast would keep that buffer, and `list_transform` builds a new one. -#}
    {{ return(dict(
        trainset.default__trainset_vectors(),
        doubles='list_transform({0}, lambda _item: cast(_item as double))',
        dot='list_inner_product({0}, {1})',
    )) }}
{% endmacro %}


{% macro postgres__trainset_vectors() %}
    {{ return(dict(
        trainset.default__trainset_vectors(),
        doubles='cast({0} as double precision[])',
        dot='(select sum(_product) from (select unnest({0}) * unnest({1}) as _product) as _products)',
    )) }}
{% endmacro %}


{% macro spark__trainset_vectors() %}
    {{ return(dict(
        trainset.default__trainset_vectors(),
        dot='aggregate(zip_with({0}, {1}, (_left, _right) -> _left * _right), 0e0, (_sum, _item) -> _sum + _item)',
    )) }}
{% endmacro %}


{% macro snowflake__trainset_vectors() %}
    {{ return(dict(
        trainset.default__trainset_vectors(),
        dot='reduce(array_generate_range(0, array_size({0})), cast(0 as double), '
            ~ '(_sum double, _at int) -> _sum + cast(get({0}, _at) as double) * cast(get({1}, _at) as double))',
        sort_key='to_json({0})',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_vectors() %}
    {{ return(dict(
        trainset.default__trainset_vectors(),
        dot='(select sum(_item * ({1})[offset(_at)]) from unnest({0}) as _item with offset as _at)',
        sort_key='to_json_string({0})',
    )) }}
{% endmacro %}
