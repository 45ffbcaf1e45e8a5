{% macro compare_distributions(sample, reference, dimensions, weight=none) %}
    {%- do trainset._declare_whole_table('compare_distributions') %}
    {%- set plan = trainset._plan_strata('compare_distributions', sample, reference, dimensions) %}
    {%- set weight = trainset._render_column('compare_distributions', 'weight', weight, plan.sample_columns) if weight else '1' %}
    {{- trainset._render_distributions(plan, weight) | trim }}
{% endmacro %}


{% macro reweight(sample, reference, dimensions) %}
    {%- do trainset._declare_whole_table('reweight') %}
    {%- set plan = trainset._plan_strata('reweight', sample, reference, dimensions) %}
    {%- do trainset._check_new_names('reweight', ['sample_weight'], plan.sample_columns, 'Rename or drop it first.') %}
    {{- trainset._render_reweight(plan) | trim }}
{% endmacro %}


{#- Returns `strata`, {dimension: {sample, reference}} with its value as SQL text on each side, and
    `float_columns`, the float columns, which are cut at the reference's deciles. -#}
{% macro _plan_strata(caller_name, sample, reference, dimensions) %}
    {% do trainset._check_required(caller_name, {'sample': sample, 'reference': reference, 'dimensions': dimensions}) %}
    {% set columns = {'sample': trainset._fetch_columns(sample), 'reference': trainset._fetch_columns(reference)} %}
    {% set strata, float_columns = {}, [] %}
    {% for name, text in trainset._get_bin_expressions(dimensions).items() %}
        {% set is_float = (trainset._find_column(columns.reference, text) or {}).kind == 'float' %}
        {% set values = {} %}
        {% for side in columns %}
            {% set sql = trainset._render_column(caller_name, 'dimensions (in the ' ~ side ~ ')', text, columns[side]) %}
            {% if is_float and side == 'reference' %}
                {% do float_columns.append(sql) %}
            {% endif %}
            {% do values.update({side: sql}) %}
        {% endfor %}
        {% for side, sql in values.items() | list %}
            {% do values.update({side: trainset._render_decile(sql, float_columns | length) if is_float else trainset._sql('text', sql)}) %}
        {% endfor %}
        {% do strata.update({name: values}) %}
    {% endfor %}
    {{ return({'sample': sample, 'reference': reference, 'sample_columns': columns.sample, 'strata': strata, 'float_columns': float_columns}) }}
{% endmacro %}


{% macro _render_decile(sql, number) %}
    {% set branches = [] %}
    {% for tenth in range(1, 10) %}
        {% set edge = trainset._sql('recipes.item', '_edges_' ~ number, tenth) %}
        {% do branches.append('when ' ~ sql ~ ' <= ' ~ edge ~ " then 'decile 0" ~ tenth ~ "'") %}
    {% endfor %}
    {{ return('case ' ~ branches | join(' ') ~ ' when ' ~ sql ~ " is not null then 'decile 10' end") }}
{% endmacro %}


{#- Appends `strata`: each combination of values (_value_1, ...) with its size on both sides. -#}
{% macro _add_strata_ctes(ctes, plan, weight='1') %}
    {% if plan.float_columns %}
        {% call trainset._add_cte(ctes, 'deciles') %}
            -- The deciles of each float dimension in the reference.
            select *
            {% for sql in plan.float_columns %}
            {% set ranked = trainset._render_ranked_rows(sql, plan.reference) %}
            {% set sorting = trainset._get_sort_dialect('_ranked' if ranked else sql) %}
            {% set position = trainset._sql('divide', trainset._sql('bigint', sorting.sorted_size) ~ ' * i + 9', 10) %}
            {{ 'from' if loop.first else 'cross join' }} (
                select {{ trainset._format(sorting.from_sorted, sql, 9, trainset._format(sorting.sorted_item, position), 'i > 0', 10) }} as _edges_{{ loop.index }}
                from {{ ranked or plan.reference }} as reference
            ) as deciles_{{ loop.index }}
            {% endfor %}
        {% endcall %}
    {% endif %}
    {% set names = [] %}
    {% call trainset._add_cte(ctes, 'both_sides') %}
        -- The rows of the sample and of the reference, with their dimension values.
        {% for side, sizes in [('sample', [1, weight, 0]), ('reference', [0, 0, 1])] %}
        {{ 'union all' if not loop.first }}
        select
            {% for values in plan.strata.values() %}
            {% do names.append('_value_' ~ loop.index) if side == 'sample' %}
            {{ values[side] }} as _value_{{ loop.index }},
            {% endfor %}
            {{ sizes[0] }} as _sample_rows,
            {{ trainset._sql('double', sizes[1]) }} as _sample_size,
            {{ sizes[2] }} as _reference_rows
        from {{ plan[side] }}
        {{ 'cross join deciles' if plan.float_columns }}
        {% endfor %}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'strata') %}
        -- The size of each combination of values on both sides.
        select
            {{ names | join(', ') }},
            sum(_sample_rows) as _sample_rows,
            sum(_sample_size) as _sample_size,
            sum(_reference_rows) as _reference_rows
        from both_sides
        group by {{ names | join(', ') }}
    {% endcall %}
{% endmacro %}


{% macro _render_distributions(plan, weight) %}
    {% set ctes = [] %}
    {% do trainset._add_strata_ctes(ctes, plan, weight) %}
    {% call trainset._add_cte(ctes, 'totals') %}
        select sum(_sample_size) as _all_sample, sum(_reference_rows) as _all_reference from strata
    {% endcall %}
    {% call trainset._add_cte(ctes, 'shares') %}
        -- The share of each value of each dimension on both sides.
        {% for name in plan.strata %}
        {{ 'union all' if not loop.first }}
        select
            {{ trainset._sql('text', trainset._render_literal(name)) }} as dimension,
            _value_{{ loop.index }} as value,
            {{ trainset._sql('bigint', 'sum(_reference_rows)') }} as reference_rows,
            {{ trainset._sql('bigint', 'sum(_sample_rows)') }} as sample_rows,
            coalesce({{ trainset.ratio('sum(_reference_rows)', 'max(_all_reference)') }}, 0) as reference_share,
            coalesce({{ trainset.ratio('sum(_sample_size)', 'max(_all_sample)') }}, 0) as sample_share
        from strata
        cross join totals
        group by _value_{{ loop.index }}
        {% endfor %}
    {% endcall %}
    {#- A value that one side lacks would make the index infinite. -#}
    {% set sample_share, reference_share = 'greatest(sample_share, 0.0001)', 'greatest(reference_share, 0.0001)' %}
    {% call trainset._render_query(ctes) %}
        select
            *,
            sum((sample_share - reference_share) * ln({{ sample_share }} / {{ reference_share }})) over (partition by dimension) as stability_index
        from shares
    {% endcall %}
{% endmacro %}


{% macro _render_reweight(plan) %}
    {% set ctes = [] %}
    {% do trainset._add_strata_ctes(ctes, plan) %}
    {% call trainset._add_cte(ctes, 'totals') %}
        select sum(_sample_rows) as _all_sample, sum(_reference_rows) as _all_reference from strata where _sample_rows > 0
    {% endcall %}
    {% set no_overlap = trainset._render_error('reweight', [
        'none of the ', '_all_sample', ' rows of the sample has values that the reference has. Use fewer or coarser dimensions.'
    ]) %}
    {% call trainset._render_query(ctes) %}
        select
            sampled.*,
            case
                when _all_reference = 0 then {{ no_overlap }}
                else {{ trainset.ratio('_reference_rows', '_all_reference') }} / {{ trainset.ratio('_sample_rows', '_all_sample') }}
            end as sample_weight
        from {{ plan.sample }} as sampled
        {{ 'cross join deciles' if plan.float_columns }}
        inner join strata
            {% for values in plan.strata.values() %}
            {{ 'on' if loop.first else 'and' }} coalesce('=' || _value_{{ loop.index }}, '') = coalesce('=' || {{ values.sample }}, '')
            {% endfor %}
        cross join totals
    {% endcall %}
{% endmacro %}
