{% macro deduplicate(data, key, order_by=none, columns=none, fix='Pass order_by to say which to keep.') %}
    {%- do trainset._check_required('deduplicate', {'data': data, 'key': key}) %}
    {%- set data_columns = trainset._fetch_columns(data) if columns else trainset._fetch_required_columns('deduplicate', 'data', data) %}
    {%- if not data_columns and not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- do trainset._check_working_names('deduplicate', ['_copy', '_versions'], data_columns) %}
    {%- set keys, selected, tie_breakers = trainset._render_columns('deduplicate', 'key', key, data_columns), [], [] %}
    {%- for name in trainset._as_list(columns) or data_columns | map(attribute='name') %}
        {%- do selected.append(trainset._render_column('deduplicate', 'columns', name, data_columns)) %}
        {%- if (trainset._find_column(data_columns, name) or {}).get('kind') != 'other' %}
            {%- do tie_breakers.append(selected[-1] ~ ' nulls last') %}
        {%- endif %}
    {%- endfor %}
    {%- if order_by %}
        {%- set order = [] %}
        {%- for term in trainset._as_list(order_by) %}
            {%- do order.append(trainset._render_sort_key(term | string | trim, data_columns)) %}
        {%- endfor %}
        {{- return(trainset._render_first_row_by_key(data, keys, selected, order + tie_breakers) | trim) }}
    {%- endif %}
    {{- trainset._render_unique_row_by_key(data, keys, (selected + keys) | unique(case_sensitive=true) | list, fix) | trim }}
{% endmacro %}


{#- One term of `order_by`, with its column resolved in `columns`. Nulls are last unless the term orders them. -#}
{% macro _render_sort_key(term, columns) %}
    {% set null_order = modules.re.findall('(?i) nulls (?:first|last)$', term) | join %}
    {% set directed = term[:(term | length) - (null_order | length)] %}
    {% set direction = modules.re.findall('(?i) (?:asc|desc)$', directed) | join %}
    {% set column = trainset._render_column('deduplicate', 'order_by', directed[:(directed | length) - (direction | length)], columns) %}
    {{ return(column ~ direction ~ (null_order or ' nulls last')) }}
{% endmacro %}


{% macro _render_first_row_by_key(data, keys, selected, order) %}
    {% set ctes = [] %}
    {% call trainset._add_cte(ctes, 'numbered') %}
        -- The rank of each row within its key.
        select *, row_number() over (partition by {{ keys | join(', ') }} order by {{ order | join(', ') }}) as _copy
        from {{ data }}
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select {{ selected | join(', ') }}
        from numbered
        where _copy = 1 or {{ keys | join(' is null or ') }} is null
    {% endcall %}
{% endmacro %}


{% macro _render_unique_row_by_key(data, keys, selected, fix) %}
    {% set ctes, message = [], [] %}
    {% set has_key = keys | join(' is not null and ') ~ ' is not null' %}
    {% for key in keys %}
        {% do message.extend([('different rows share the ' if loop.first else ' and the ') ~ key ~ ' ', key]) %}
    {% endfor %}
    {% call trainset._add_cte(ctes, 'versions') %}
        -- Identical rows are merged. A key with several remaining rows is an error.
        select {{ selected | join(', ') }}, count(*) over (partition by {{ keys | join(', ') }}) as _versions
        from {{ data }}
        where {{ has_key }}
        group by {{ selected | join(', ') }}
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select {{ selected | join(', ') }}
        from versions
        where case when _versions > 1 then {{ trainset._render_error('deduplicate', message + ['. ' ~ fix]) }} else 0 end = 0
        union all
        select {{ selected | join(', ') }}
        from {{ data }}
        where not ({{ has_key }})
    {% endcall %}
{% endmacro %}
