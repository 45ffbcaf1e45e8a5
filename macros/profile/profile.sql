{% macro profile(data, columns=none, top=5) %}
    {%- do trainset._check_required('profile', {'data': data}) %}
    {%- set top = trainset._check_number('profile', 'top', top, least=0, most=100, whole=true) %}
    {%- set known = trainset._fetch_required_columns('profile', 'data', data) %}
    {%- if not known %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set chosen = [] if columns else known %}
    {%- for name in trainset._as_list(columns) %}
        {%- do trainset._render_column('profile', 'columns', name, known) %}
        {%- do chosen.append(trainset._find_column(known, name)
            or trainset._raise_error('profile', "columns has '" ~ name ~ "'. List columns, not expressions.")) %}
    {%- endfor %}
    {{- trainset._render_profile(data, chosen, top) | trim }}
{% endmacro %}


{#- All figures come from one count of each column's values. -#}
{% macro _render_profile(data, columns, top) %}
    {% set ctes, listed = [], [] %}
    {% set quantiles = {'p05': 0.05, 'p25': 0.25, 'median': 0.5, 'p75': 0.75, 'p95': 0.95} %}
    {% call trainset._add_cte(ctes, 'counts') %}
        -- The frequency of each value of each column.
        {% for column in columns %}
        {% do listed.append([column.name, loop.index, column.type, column.kind]) %}
        {% set name = 'profiled.' ~ trainset._quote_identifier(column.name) %}
        {#- A list is described by its length: a vector as text is thousands of characters, and BigQuery cannot group by one. #}
        {% set name = trainset._sql('recipes.length', name) if column.kind == 'list' else name %}
        {% set number = trainset._sql('double', name) %}
        {{ 'union all' if not loop.first }}
        select
            {{ loop.index }} as column_position,
            {% set value_text = trainset._sql('random.spelling' if column.kind in ['float', 'timestamp'] else 'text', name) %}
            {% if column.kind in ['integer', 'float', 'list'] %}
            {#- A number that occurs once is never shown, and formatting it is slow. #}
            case when count(*) = 1 and {{ trainset._sql('is_finite', number) }} then '' else {{ value_text }} end as value_text,
            case when {{ trainset._sql('is_finite', number) }} then {{ number }} end as amount,
            {% else %}
            {{ value_text }} as value_text,
            {{ trainset._sql('double', 'null') }} as amount,
            {% endif %}
            count(*) as n
        from {{ data }} as profiled
        group by {{ trainset._sql('text', name) if column.kind == 'other' else name }}
        {% endfor %}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'totals') %}
        -- Counts, mean and range of each column.
        select
            column_position,
            sum(n) as row_count,
            sum(case when value_text is null then n else 0 end) as null_count,
            count(value_text) as distinct_count,
            sum(case when amount is not null then n end) as numbers,
            sum(amount * n) / sum(case when amount is not null then n end) as mean,
            min(amount) as minimum,
            max(amount) as maximum
        from counts
        group by column_position
    {% endcall %}
    {% call trainset._add_cte(ctes, 'bucketed') %}
        -- Numbers in about 1,300 logarithmic buckets above the minimum, so that no single task sorts a column.
        select{{ trainset._sql('samples.broadcast', 'totals') }}
            counts.column_position,
            amount,
            n,
            numbers - 1 as last_index,
            n * (amount - mean) * (amount - mean) as squares,
            {{ trainset._sql('integer', 'floor(64 * ln(1 + 1e9 * coalesce((amount - minimum) / nullif(maximum - minimum, 0), 0)))') }} as bucket
        from counts
        inner join totals on counts.column_position = totals.column_position
        where amount is not null
    {% endcall %}
    {% call trainset._add_cte(ctes, 'buckets') %}
        -- The rows in and before each bucket.
        select
            column_position,
            bucket,
            sum(sum(n)) over (partition by column_position order by bucket rows unbounded preceding) - sum(n) as rows_before,
            sum(n) as bucket_rows,
            max(last_index) as last_index,
            sum(sum(squares)) over (partition by column_position) as squares
        from bucketed
        group by column_position, bucket
    {% endcall %}
    {% call trainset._add_cte(ctes, 'ranked') %}
        -- Only the buckets that hold a quantile are sorted.
        select
            bucketed.column_position,
            amount,
            quantile_buckets.last_index,
            quantile_buckets.squares,
            rows_before + sum(n) over (
                partition by bucketed.column_position, bucketed.bucket order by amount rows unbounded preceding
            ) as cumulative_rows
        from bucketed
        inner join (
            select *
            from buckets
            where
                {% for share in quantiles.values() %}
                {{ 'or ' if not loop.first }}last_index * {{ trainset._render_literal(share) }} between rows_before - 1 and rows_before + bucket_rows
                {% endfor %}
        ) as quantile_buckets on bucketed.column_position = quantile_buckets.column_position and bucketed.bucket = quantile_buckets.bucket
    {% endcall %}
    {% call trainset._add_cte(ctes, 'spreads') %}
        -- Interpolated quantiles and the sample standard deviation.
        select
            column_position,
            {% for name, share in quantiles.items() %}
            {% set ordinal = 'last_index * ' ~ trainset._render_literal(share) %}
            {% set below = 'min(case when cumulative_rows > floor(' ~ ordinal ~ ') then amount end)' %}
            {{ below }} + max({{ ordinal }} - floor({{ ordinal }}))
                * (min(case when cumulative_rows > ceil({{ ordinal }}) then amount end) - {{ below }}) as {{ name }},
            {% endfor %}
            sqrt(max(squares) / nullif(max(last_index), 0)) as stddev
        from ranked
        group by column_position
    {% endcall %}
    {% call trainset._add_cte(ctes, 'top_values') %}
        -- The most frequent values.
        select
            {% for ordinal in range(1, top + 1) %}
            max(case when ordinal = {{ ordinal }} then value_text end) as top_{{ ordinal }},
            max(case when ordinal = {{ ordinal }} then n end) as top_{{ ordinal }}_count,
            {% endfor %}
            column_position
        from (
            select *, row_number() over (partition by column_position order by n desc, amount nulls last, value_text) as ordinal
            from counts
            where value_text is not null and (n > 1 or amount is null)
        ) as by_frequency
        where ordinal <= {{ top }}
        group by column_position
    {% endcall %}
    {% call trainset._add_cte(ctes, 'listed') %}
        -- The names and types of the columns.
        {{ trainset._render_constant_rows(['column_name', 'column_position', 'data_type', 'kind'], listed) | indent(8) }}
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select
            listed.*,
            {% for name in ['row_count', 'null_count', 'distinct_count'] %}
            {{ trainset._sql('bigint', 'coalesce(totals.' ~ name ~ ', 0)') }} as {{ name }},
            {% endfor %}
            mean,
            stddev,
            minimum,
            {{ quantiles | join(', ') }},
            maximum
            {%- for ordinal in range(1, top + 1) %},
            top_{{ ordinal }},
            top_{{ ordinal }}_count
            {%- endfor %}
        from listed
        {% for part in ['totals', 'spreads', 'top_values'] %}
        left join {{ part }} on listed.column_position = {{ part }}.column_position
        {% endfor %}
    {% endcall %}
{% endmacro %}
