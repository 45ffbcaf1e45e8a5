{% macro default__trainset_words() %}
    {#- Work on each row's list of tokens, with no join.

        transform   the list of {1} for each item of the list {0}, which may use `_item` and its `_position` from 1
        filter      the items of the list {0} for which {1} holds; it may use `_item`
        sorted      the list {0} in ascending order
        distinct    the list {0} without repeats, in any order
        top_k       the first {2} items of the list {0}, by the list {1} descending and then by themselves
        sum         the sum of the list {0}
        position    where {1} first is in the list {0}, from 1, or null
        range       the list of the integers from 1 to {0}
        index       what a constant dictionary needs to be searched quickly, as a column. Its keys are {0}, its
                    values {1} and its size {2}, and {3} is the whole as JSON
        translate   the value in that dictionary of the text {4}, or null; {5} is the column of its index. The
                    result may be text, whatever the values are
    -#}
    {{ return({
        'transform': '?',
        'filter': 'filter({0}, _item -> {1})',
        'sorted': 'array_sort({0})',
        'distinct': 'array_distinct({0})',
        'top_k': '?',
        'sum': '?',
        'position': 'array_position({0}, {1})',
        'range': '?',
        'index': '0',
        'translate': '?',
    }) }}
{% endmacro %}


{% macro duckdb__trainset_words() %}
    {#- DuckDB searches a map from end to end, so the index is a hash table of tiny maps. -#}
    {{ return(dict(
        trainset.default__trainset_words(),
        transform='list_transform({0}, lambda _item, _position: {1})',
        filter='list_filter({0}, lambda _item: {1})',
        top_k="list_transform(list_sort(list_transform({0}, lambda _item, _position: "
            ~ "{'rank': -({1})[_position], 'item': _item}))[:{2}], lambda _pair: _pair.item)",
        sum='list_sum({0})',
        range='range(1, {0} + 1)',
        index='(select list(entries order by bucket) from range({2}) as buckets (bucket) left join ('
            ~ 'select hash(word) % {2} as bucket, map(list(word), list(meaning)) as entries '
            ~ 'from (select unnest([{0}]) as word, unnest([{1}]) as meaning) group by bucket) using (bucket))',
        translate='{5}[cast(hash({4}) % {2} as bigint) + 1][{4}]',
    )) }}
{% endmacro %}


{% macro postgres__trainset_words() %}
    {{ return(dict(
        trainset.default__trainset_words(),
        transform='array(select {1} from unnest({0}) with ordinality as items (_item, _position) order by _position)',
        filter='array(select _item from unnest({0}) with ordinality as items (_item, _position) where {1} order by _position)',
        sorted='array(select unnest({0}) order by 1)',
        distinct='array(select distinct unnest({0}))',
        top_k='array(select _item from unnest({0}, {1}) as items (_item, _rank) order by _rank desc, _item limit {2})',
        sum='(select sum(_item) from unnest({0}) as items (_item))',
        range='array(select generate_series(1, {0}))',
        translate='(cast({3} as jsonb) ->> {4})',
    )) }}
{% endmacro %}


{% macro spark__trainset_words() %}
    {#- `transform` counts from 0, so an inner one binds `_position`. -#}
    {{ return(dict(
        trainset.default__trainset_words(),
        transform='transform({0}, (_item, _at) -> transform(array(_at + 1), _position -> {1})[0])',
        top_k="slice(sort_array(zip_with({0}, {1}, (_item, _rank) -> named_struct('rank', -_rank, 'item', _item))), 1, {2}).item",
        sum='aggregate({0}, 0e0, (_sum, _item) -> _sum + _item)',
        position='nullif(array_position({0}, {1}), 0)',
        range='slice(sequence(1, {0} + 1), 1, {0})',
        translate='try_element_at(map_from_arrays(array({0}), array({1})), {4})',
    )) }}
{% endmacro %}


{% macro snowflake__trainset_words() %}
    {#- A lambda takes one argument, so an inner one binds `_item`. -#}
    {{ return(dict(
        trainset.default__trainset_words(),
        transform='transform(array_generate_range(1, array_size({0}) + 1), '
            ~ '_position int -> get(transform([get({0}, _position - 1)], _item -> {1}), 0))',
        top_k='transform(array_slice(array_sort(transform(array_generate_range(0, array_size({0})), '
            ~ '_at int -> [-get({1}, _at), get({0}, _at)])), 0, {2}), _pair -> get(_pair, 1))',
        sum='reduce({0}, cast(0 as double), (_sum double, _item double) -> _sum + _item)',
        position='(array_position(to_variant({1}), {0}) + 1)',
        range='array_generate_range(1, {0} + 1)',
        translate='cast(get(parse_json({3}), cast({4} as varchar)) as varchar)',
    )) }}
{% endmacro %}


{% macro bigquery__trainset_words() %}
    {{ return(dict(
        trainset.default__trainset_words(),
        transform='array(select {1} from unnest({0}) as _item with offset as _at, unnest([_at + 1]) as _position order by _position)',
        filter='array(select _item from unnest({0}) as _item with offset as _at where {1} order by _at)',
        sorted='array(select _item from unnest({0}) as _item order by _item)',
        distinct='array(select distinct _item from unnest({0}) as _item)',
        top_k='array(select _item from unnest({0}) as _item with offset as _at '
            ~ 'order by ({1})[offset(_at)] desc, _item limit {2})',
        sum='(select sum(_item) from unnest({0}) as _item)',
        position='(select min(_at) + 1 from unnest({0}) as _one with offset as _at where _one = {1})',
        range='generate_array(1, {0})',
        translate="json_value(parse_json({3}, wide_number_mode => 'round')[{4}])",
    )) }}
{% endmacro %}
