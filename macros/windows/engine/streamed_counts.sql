{#- Counts from one sorted stream of the CTE `panes`, as the CTE `name`. See counts.sql.

    A range frame searches its key's earlier panes once for each counter, and slows down when they span several pages. It
    is the faster lookup only for a single counter, in the first page of a key. Boundary merges do the rest. -#}
{% macro _add_streamed_count_ctes(ctes, plan, name, panes) %}
    {#- DuckDB allows 1,000 CTEs in one `with`, which many bins would exceed, so these stages have a nested one. -#}
    {% set stages = [] %}
    {% set results = trainset._add_boundary_lookup_ctes(stages, plan, panes) %}
    {% call trainset._add_cte(ctes, name) %}
        -- The counts at each query point, from running totals over the sorted panes.
        with {{ stages | join(',\n') | indent(8) }}
        select * from {{ results | join(' union all select * from ') }}
    {% endcall %}
{% endmacro %}


{#- Returns the names of the CTEs that hold the counts. -#}
{% macro _add_boundary_lookup_ctes(ctes, plan, panes) %}
    {% set columns = {'_ends_key': 'lead(_starts_key, 1, true) over ()'} %}
    {% for sum in plan.sums %}
        {% do columns.update({sum ~ '_before': sum ~ '_total - ' ~ sum}) %}
    {% endfor %}
    {% for counter in plan.counters %}
        {% do columns.update({
            counter.name ~ '_after': trainset._format('lead({0}_total - {0}) over ()', counter.name),
            counter.name ~ '_base': trainset._render_total_before_key(counter.name),
        }) %}
    {% endfor %}
    {% set indexed = trainset._add_indexed_ctes(ctes, plan, panes, columns, first_of_ties=true) %}
    {% if plan.counters | length > 1 or plan.offsets == [0] %}
        {{ return([trainset._add_merged_count_ctes(ctes, plan, indexed, 1)]) }}
    {% endif %}

    {% set page_rows = trainset._get_dialect().page_rows %}
    {% call trainset._add_cte(ctes, plan.name ~ '_first_panes') %}
        -- Each key's totals before its first {{ page_rows }} panes. At its very first, all counts are 0.
        select
            {{ plan.key_list }},
            _key_index,
            _at,
            {% for sum in plan.sums %}
            {{ sum }}_before - {{ plan.counters[0].name }}_base as {{ sum }},
            {% endfor %}
            case when _starts_key then 0 else _is_point end as _is_point
        from {{ indexed }}
        where _index - _key_index < {{ page_rows }} and not (_starts_key and _ends_key)
    {% endcall %}
    {% do trainset._add_frame_count_cte(ctes, plan, plan.name ~ '_by_frames', plan.name ~ '_first_panes', '_key_index') %}
    {{ return([plan.name ~ '_by_frames', trainset._add_merged_count_ctes(ctes, plan, indexed, page_rows)]) }}
{% endmacro %}


{#- Returns the name of a CTE of the counts at the query points that follow `skipped_panes` or more panes of their key. The
    totals run over all keys and never decrease, so a boundary that precedes every pane of its key reads the total before
    that key, `<counter>_base`. -#}
{% macro _add_merged_count_ctes(ctes, plan, indexed, skipped_panes) %}
    {% set events, points = plan.name ~ '_earlier_panes', plan.name ~ '_later_points' %}
    {% set totals, increases = [], [] %}
    {% for counter in plan.counters %}
        {% do totals.append(counter.name ~ '_after') %}
        {% do increases.append(counter.name ~ '_after > ' ~ counter.name ~ '_before') %}
    {% endfor %}
    {% call trainset._add_cte(ctes, points) %}
        -- The query points after the first {{ skipped_panes ~ ' panes' if skipped_panes > 1 else 'pane' }} of their key.
        select * from {{ indexed }} where _is_point = 1 and _index - _key_index >= {{ skipped_panes }}
    {% endcall %}
    {% if plan.offsets != [0] %}
        {% call trainset._add_cte(ctes, events) %}
            -- The panes that can add to a total before those points.
            select *
            from {{ indexed }}
            where not _ends_key and ({{ increases | join(' or ') }})
                {% if skipped_panes > 1 %}
                and _key_index in (select _key_index from {{ indexed }} where _index - _key_index = {{ skipped_panes }})
                {% endif %}
        {% endcall %}
    {% endif %}
    {% set boundaries = trainset._add_boundary_merge_ctes(ctes, plan, events, points, totals) %}

    {% call trainset._add_cte(ctes, plan.name ~ '_by_merges') %}
        -- The count in each window: the total before its end minus the total before its start.
        select
            {{ plan.key_list }},
            {% for counter in plan.counters %}
            {% set base, before = counter.name ~ '_base', {0: counter.known_name ~ '_before'} %}
            {% for offset, table in boundaries.tables.items() %}
            {% do before.update({offset: 'greatest(' ~ table ~ '.' ~ counter.name ~ '_after, ' ~ base ~ ')'}) %}
            {% endfor %}
            {% for window in plan.windows %}
            {{ before[window.shift] }} - {{ before[window.shift + window.length] if window.length else base }} as {{ counter.name }}_{{ loop.index }},
            {% endfor %}
            {% endfor %}
            _at as _as_of
        {{ boundaries.source | indent(8) }}
    {% endcall %}
    {{ return(plan.name ~ '_by_merges') }}
{% endmacro %}
