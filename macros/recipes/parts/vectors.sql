{#- Reads a column of vectors, and fetches the statistics of its training rows. -#}

{#- SQL for the list `column` as doubles. It is null if the list is empty or holds null, NaN or infinity, and an error
    that names the row if its length is not `length`. -#}
{% macro _render_checked_vector(column, length, step) %}
    {% set actual_length = trainset._sql('recipes.length', column) %}
    {% set finite_items = trainset._sql('words.filter', column, trainset._sql('is_finite', trainset._sql('double', '_item'))) %}
    {% set parts = ["the column '" ~ step.column.name ~ "' has a vector of length ", actual_length] %}
    {% for row_column in step.row_columns %}
        {% do parts.extend([(' in the row with ' if loop.first else ', ') ~ row_column.name ~ ' = ', row_column.sql]) %}
    {% endfor %}
    {% set failure = trainset._render_error(step.name, parts + [
        '; expected length ' ~ length ~ '. Compute every vector with the same encoder, or make this one null.'
    ]) %}
    {{ return(trainset._sql(
        'vectors.doubles',
        'case when (case when ' ~ actual_length ~ ' not in (0, ' ~ length ~ ') then ' ~ failure ~ '\n'
        ~ '    else ' ~ trainset._sql('recipes.length', finite_items) ~ ' end) = ' ~ length ~ '\n'
        ~ '    then ' ~ column ~ ' end'
    )) }}
{% endmacro %}


{#- The columns by which an error names a row: the recipe's `id`, or else the first three that could identify one. -#}
{% macro _list_row_columns(plan) %}
    {% set ids, others = [], [] %}
    {% for key, column in plan.columns.items() %}
        {% do ids.append(column) if key in plan.recipe.id | map('lower') | list %}
        {% do others.append(column) if not column.stage and key not in plan.roles
            and column.kind in ['integer', 'text', 'date', 'timestamp'] %}
    {% endfor %}
    {{ return(ids or others[:3]) }}
{% endmacro %}


{#- The most frequent length of the training vectors, or 0 if there are none. -#}
{% macro _fetch_vector_length(column, step) %}
    {% set length = trainset._sql('recipes.length', column) %}
    {% set query %}
        select {{ length }} as vector_length, count(*) as vector_count
        from {{ step.rows }} as training_rows
        where {{ length }} > 0
        group by 1
        order by 2 desc, 1
        limit 1
    {% endset %}
    {% set rows = trainset.fetch(query) %}
    {{ return(rows[0].vector_length | int if rows else 0) }}
{% endmacro %}


{#- A CTE named `vectors`, whose `_vector` is each training vector that is not missing. -#}
{% macro _render_training_vectors(column, length, step) %}
    vectors as (
        select _vector
        from (
            select {{ trainset._render_checked_vector(column, length, step) }} as _vector
            from {{ step.rows }} as training_rows
            {{ trainset._sql('recipes.fence') }}
        ) as checked
        where _vector is not null
    )
{% endmacro %}


{#- {count, means, scale}: the number of `vectors`, the mean at each position, and the largest absolute item or 1. -#}
{% macro _fetch_vector_summary(vectors) %}
    {% set item = trainset._sql('double', 'list_item') %}
    {% set query %}
        with {{ vectors }}
        select
            list_position,
            count(*) as vector_count,
            {#- The mean of a constant has rounding error. PostgreSQL's `avg` sums squares too, which can overflow. #}
            case when min({{ item }}) = max({{ item }}) then min({{ item }}) else sum({{ item }}) / count(*) end as mean,
            max(abs({{ item }})) as magnitude
        from ({{ trainset._sql('recipes.items', '0 as _unused', '_vector', 'vectors') }}) as vector_items
        group by list_position
        order by list_position
    {% endset %}
    {% set rows = trainset.fetch(query) %}
    {{ return({
        'count': rows[0].vector_count | int if rows else 0,
        'means': rows | map(attribute='mean') | map('float') | list,
        'scale': ((rows | map(attribute='magnitude') | list + [0]) | max | float) or 1.0,
    }) }}
{% endmacro %}


{#- The sums of the products of each two positions of `vectors`, after centring them and dividing by `summary.scale`.

    A join row for each vector and pair of positions would be slow, so 32 vectors are first pivoted into the columns
    of one block. An engine may evaluate `blocks` twice, so the vectors are numbered in an order of their own. -#}
{% macro _fetch_scatter_matrix(vectors, summary) %}
    {% set block_size, partition_size = 32, 20000 %}
    {% set scale = trainset._render_literal(summary.scale) %}
    {% set first_item = trainset._sql('double', trainset._sql('recipes.item', '_vector', 1)) %}
    {% set first_digits = trainset._sql('bigint', 'floor(abs(' ~ first_item ~ ') / ' ~ scale ~ ' * 1e9)') %}
    {% set mean = trainset._sql('recipes.item', trainset._sql('recipes.numbers', summary.means | join(', ')), 'list_position') %}
    {% set query %}
        with {{ vectors }},
        numbered as (
            select _vector, _partition, row_number() over (
                partition by _partition order by {{ trainset._sql('vectors.sort_key', '_vector') }}
            ) - 1 as _index
            from (
                select _vector, {{ trainset._sql('mod', first_digits, summary['count'] // partition_size + 1) }} as _partition
                from vectors
            ) as partitioned
        ),
        centred as (
            select
                _partition,
                {{ trainset._sql('divide', '_index', block_size) }} as _block,
                {{ trainset._sql('mod', '_index', block_size) }} as _slot,
                list_position,
                ({{ trainset._sql('double', 'list_item') }} - {{ trainset._sql('double', mean) }}) / {{ scale }} as _deviation
            from ({{ trainset._sql('recipes.items', '_partition, _index', '_vector', 'numbered') }}) as vector_items
        ),
        blocks as (
            select
                {% for slot in range(block_size) %}
                {#- PostgreSQL raises an error for a product that underflows. #}
                sum(case when _slot = {{ slot }} and abs(_deviation) > 1e-100 then _deviation else 0 end) as x{{ slot }},
                {% endfor %}
                _partition, _block, list_position
            from centred
            group by _partition, _block, list_position
        ),
        products as (
            select
                a.list_position as row_position,
                b.list_position as column_position,
                {% for slot in range(block_size) %}{{ ' + ' if slot }}a.x{{ slot }} * b.x{{ slot }}{% endfor %} as block_total
            from blocks as a
            inner join blocks as b on a._partition = b._partition and a._block = b._block and a.list_position <= b.list_position
            {#- PostgreSQL would otherwise sort the joined rows with all their columns, on disk. #}
            {{ trainset._sql('recipes.fence') }}
        ),
        pairs as (
            select row_position, column_position, sum(block_total) as total
            from products
            group by row_position, column_position
        )
        select
            row_position,
            {{ trainset._sql('recipes.list_text', trainset._sql('recipes.ordered_list', 'total', 'column_position', '1 = 1')) }} as totals
        from pairs
        group by row_position
        order by row_position
    {% endset %}
    {% set upper, matrix = [], [] %}
    {% for row in trainset.fetch(query) %}
        {% do upper.append([0.0] * loop.index0 + trainset._parse_number_list(row.totals, 'fit', 'a row of the covariance matrix')) %}
    {% endfor %}
    {% for lower_row in zip(*upper) %}
        {% do matrix.append((lower_row | list)[:loop.index0] + upper[loop.index0][loop.index0:]) %}
    {% endfor %}
    {{ return(matrix) }}
{% endmacro %}
