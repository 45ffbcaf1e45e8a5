{#- Running totals of `plan.sums` over the CTE `source`, by key (and retraction partition), up to and including each
    row. `order` is a list of ascending sort keys. Returns
        source   what to select from
        totals   {name: SQL}
    If every window has a start, only differences are read, so a key's totals need not begin at zero. -#}
{% macro _add_running_total_ctes(ctes, plan, source, order, has_retractions=false) %}
    {% set partition = plan.key_names + (['_retraction'] if has_retractions else []) %}
    {% if trainset._get_dialect().streams_in_order %}
        {{ return(trainset._add_streamed_total_ctes(ctes, plan, source, partition, order)) }}
    {% elif plan.is_global %}
        {{ return(trainset._add_block_total_ctes(ctes, plan, source, partition | join(', '), order | join(', '))) }}
    {% endif %}
    {% set window = 'partition by ' ~ partition | join(', ') ~ ' order by ' ~ order | join(', ') ~ ' ' %}
    {{ return({'source': source ~ ' as panes', 'totals': trainset._build_running_sums(plan, window)}) }}
{% endmacro %}


{#- {name: running sum}. `window` is the partition and order. With `initial_suffix`, each sum begins at the value of
    the column that has its name and that suffix. -#}
{% macro _build_running_sums(plan, window='', initial_suffix=none) %}
    {% set totals = {} %}
    {% for name in plan.sums %}
        {% set total = 'sum(' ~ name ~ ') over (' ~ window ~ 'rows unbounded preceding)' %}
        {% do totals.update({name: trainset._sql('bigint', total ~ ('\n    + ' ~ name ~ initial_suffix if initial_suffix else ''))}) %}
    {% endfor %}
    {{ return(totals) }}
{% endmacro %}


{#- One sum over all the sorted rows, at a third of the cost of a sum for each key. A retraction partition sums to zero,
    so those sort first and each begins at zero. A counter and its `known_name` count the same events, so they are
    equal at the start of each key. -#}
{% macro _add_streamed_total_ctes(ctes, plan, source, partition, order) %}
    {% set sort_keys = (['-_retraction'] if '_retraction' in partition else []) + plan.key_names + order %}
    {% set sorted = trainset._add_sorted_cte(ctes, plan, source ~ '_sorted', source, sort_keys) %}
    {% if plan.is_global or not plan.windows | rejectattr('length') | list %}
        {{ return({'source': sorted ~ ' as panes', 'totals': trainset._build_running_sums(plan)}) }}
    {% endif %}

    {% set totals = {} %}
    {% for name in plan.sums %}
        {% do totals.update({name: name ~ '_total - ' ~ trainset._render_total_before_key(name)}) %}
    {% endfor %}
    {{ return({'source': trainset._add_key_start_cte(ctes, plan, sorted, partition) ~ ' as panes', 'totals': totals}) }}
{% endmacro %}


{#- Returns the name of a CTE that adds `<sum>_total` and `_starts_key` to the CTE `sorted`. -#}
{% macro _add_key_start_cte(ctes, plan, sorted, partition) %}
    {% call trainset._add_cte(ctes, sorted ~ '_totals') %}
        -- Totals over all keys, and the first row of each key, from which its own totals are measured.
        select
            *,
            {% for name, total in trainset._build_running_sums(plan).items() %}
            {{ total }} as {{ name }}_total,
            {% endfor %}
            {% for name in partition %}
            {{ '    or ' if not loop.first }}coalesce(lag({{ name }}) over () <> {{ name }}, true){{ ' as _starts_key' if loop.last }}
            {% endfor %}
        from {{ sorted }}
    {% endcall %}
    {{ return(sorted ~ '_totals') }}
{% endmacro %}


{#- The total of the column `name` over all earlier keys, as SQL over `_add_key_start_cte`. -#}
{% macro _render_total_before_key(name) %}
    {{ return('last_value(case when _starts_key then ' ~ name ~ '_total - ' ~ name ~ ' end ignore nulls)\n    over (rows unbounded preceding)') }}
{% endmacro %}


{#- DuckDB documents that filters and unordered windows keep the order of their input, but not that a subquery's
    `order by` reaches them. The rows are therefore checked as they stream, which needs no second sort.

    sqlfluff reads `rows` in `over (rows unbounded preceding)` as a window name, and rejects an empty named window.
    A constant partition or order would parse, but DuckDB then does not stream. sqlfluff applies a `noqa` in rendered
    SQL to the line of the model that calls the macro, so one is enough. -#}
{% macro _add_sorted_cte(ctes, plan, name, source, sort_keys) %}
    {% call trainset._add_cte(ctes, name) %}
        -- The next stage reads these rows in order, so a row that sorts before its predecessor is an error.
        select * -- noqa: PRS
        from (
            select
                *,
                case
                    {% for key in sort_keys %}
                    when {{ key }} <> lag({{ key }}) over () then {{ key }} < lag({{ key }}) over ()
                    {% endfor %}
                end as _is_out_of_order
            from (
                select * from {{ source | indent(16) }}
                order by {{ sort_keys | join(', ') }}
            ) as sorted
        ) as compared
        where case
            when _is_out_of_order
                then {{ trainset._render_order_error(plan) }}
            else 0
        end = 0
    {% endcall %}
    {{ return(name) }}
{% endmacro %}


{% macro _render_order_error(plan) %}
    {{ return(trainset._render_error(plan.caller_name, [
        'the engine returned a sorted subquery out of order. Set streams_in_order to false in the base dialect: see docs/engines.md.'
    ])) }}
{% endmacro %}


{#- Global counts have no key to distribute them over cores or machines. They are summed within blocks of `order`, and
    each block begins at the total of the blocks before it. -#}
{% macro _add_block_total_ctes(ctes, plan, source, partition, order) %}
    {% set block = trainset._sql('divide', order, trainset._render_labelled_duration(86400000000)) %}
    {% set panes = '(select *, ' ~ block ~ ' as _block from ' ~ source ~ ') as panes' %}
    {% call trainset._add_cte(ctes, source ~ '_blocks') %}
        -- The total before each block of time, so that blocks can be summed in parallel.
        select
            {% for name in plan.sums %}
            {% set total = 'sum(sum({0})) over (partition by {1} order by _block rows unbounded preceding) - sum({0})' %}
            {{ trainset._sql('bigint', trainset._format(total, name, partition)) }}
                as {{ name }}_before,
            {% endfor %}
            {{ partition }}, _block
        from {{ panes }}
        group by {{ partition }}, _block
    {% endcall %}
    {% call trainset._add_cte(ctes, source ~ '_in_blocks') %}
        -- Each row with the total before its block.
        select *
        from {{ panes }}
        inner join {{ source }}_blocks using ({{ partition }}, _block)
    {% endcall %}
    {% set window = 'partition by ' ~ partition ~ ', _block order by ' ~ order ~ ' ' %}
    {{ return({'source': source ~ '_in_blocks as panes', 'totals': trainset._build_running_sums(plan, window, '_before')}) }}
{% endmacro %}
