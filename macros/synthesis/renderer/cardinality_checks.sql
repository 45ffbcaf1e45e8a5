{#- Cardinality checks: small queries over the CTEs so far, which run before the main query. -#}

{#- `requests`, with `few_samples` looked up. It chooses between two plans that give the same values. With hundreds
    of aggregates, the join is the quicker up to some hundreds of times a key. -#}
{% macro _fetch_request_skew(query, requests) %}
    {% set sql %}
        {% call trainset._render_query(query.ctes) %}
            select count(*) as hot_key_count
            from (
                select 1 as one from {{ requests.relation }} as spine
                group by {{ requests.key }}
                having count({{ requests.key }}) > 256
            ) as hot_keys
        {% endcall %}
    {% endset %}
    {{ return(dict(requests, few_samples=trainset._run_query(sql)[0][0] == 0)) }}
{% endmacro %}


{#- Raises if a join would produce over a billion rows. Each side is (CTE, key column). -#}
{% macro _check_join_size(query, synthesis_context, collection, left, right, fix) %}
    {% set sizes = '(select {1} as _joined, count(*) as _n from {0} group by {1})' %}
    {% set sql %}
        {% call trainset._render_query(query.ctes) %}
            select coalesce(sum({{ trainset._sql('double', 'one._n') }} * other._n), 0) as pairs
            from {{ trainset._format(sizes, *left) }} as one
            inner join {{ trainset._format(sizes, *right) }} as other on other._joined = one._joined
        {% endcall %}
    {% endset %}
    {% set pairs = trainset._run_query(sql)[0][0] | int %}
    {% if pairs > 10 ** 9 %}
        {% do trainset._raise_error(
            synthesis_context.caller_name,
            'the features of ' ~ collection.name ~ ' need ' ~ trainset._format_count(pairs)
                ~ ' pairs of rows, and the limit is a billion. ' ~ fix
        ) %}
    {% endif %}
{% endmacro %}


{% macro _log_rows_never_known(synthesis_context) %}
    {% set query, counts = trainset._build_query(), [] %}
    {% set timed = synthesis_context.tables.entities.values() | selectattr('timed') | map(attribute='name') | list %}
    {% for name in timed %}
        {% set rows = trainset._add_entity_rows_cte(query, synthesis_context.tables, name) %}
        {% do counts.append('(select count(*) from ' ~ rows ~ ' where _known is null) as n_' ~ loop.index) %}
    {% endfor %}
    {% set sql %}{% call trainset._render_query(query.ctes) %}select {{ counts | join(', ') }}{% endcall %}{% endset %}
    {% set row_counts = trainset._run_query(sql)[0] if timed else [] %}
    {% for name in timed %}
        {% if row_counts[loop.index0] %}
            {% do log(
                'trainset.' ~ synthesis_context.caller_name ~ ': ' ~ trainset._format_count(row_counts[loop.index0])
                    ~ ' rows of ' ~ name
                    ~ ' are left out, as their time or that of a parent is missing.',
                info=true
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- An integer with thousands separators, for a message. -#}
{% macro _format_count(count) %}
    {% set count = count | int %}
    {{ return(count | string if count < 1000 else trainset._format_count(count // 1000) ~ ',' ~ (count | string)[-3:]) }}
{% endmacro %}
