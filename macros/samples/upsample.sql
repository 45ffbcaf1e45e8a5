{% macro upsample(data, key, label, ratio=1.0, seed=0) %}
    {%- do trainset._declare_whole_table('upsample') %}
    {%- set plan = trainset._plan_oversampling('upsample', data, key, label, ratio, seed) %}
    {%- if not plan %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set ctes = [] %}
    {%- do trainset._add_minority_copy_ctes(ctes, plan) %}
    {{- trainset._render_with_synthetic_rows(ctes, plan, 'copies') }}
{% endmacro %}


{#- The plan of `upsample` and `smote`, or none if `data` is not built. -#}
{% macro _plan_oversampling(caller_name, data, key, label, ratio, seed) %}
    {% do trainset._check_required(caller_name, {'data': data, 'key': key, 'label': label}) %}
    {% do trainset._check_number(caller_name, 'ratio', ratio, above=0, most=1) %}
    {% set seed = trainset._check_number(caller_name, 'seed', seed, whole=true) %}
    {% set columns = trainset._fetch_split_columns(caller_name, data) %}
    {% if not columns %}
        {{ return(none) }}
    {% endif %}
    {% do trainset._check_new_names(caller_name, ['is_synthetic'], columns, 'Add rows only once, to real rows.') %}
    {% do trainset._check_working_names(caller_name, ['_class', '_hash', '_copies', '_copy', '_draw', '_choices', '_step'], columns) %}
    {{ return({
        'name': caller_name,
        'data': data,
        'columns': columns,
        'label': trainset._render_training_label(caller_name, label, columns),
        'keys': trainset._render_columns(caller_name, 'key', key, columns),
        'ratio': ratio | float,
        'seed': seed,
    }) }}
{% endmacro %}


{#- Adds the CTEs `sizes` (one row), `minority` (the training rows of the rarer class, with `_hash`) and
    `copies` (a minority row and `_copy` for each row to add). Parents' numbers of copies differ by at most one. -#}
{% macro _add_minority_copy_ctes(ctes, plan) %}
    {% call trainset._add_cte(ctes, 'labels') %}
        -- The training rows of each class.
        select count(case when _label = 0 then 1 end) as _zeros, count(case when _label = 1 then 1 end) as _ones
        from (select {{ plan.label }} as _label from {{ plan.data }}) as labelled
    {% endcall %}
    {% set target_size = 'floor(greatest(_zeros, _ones) * ' ~ trainset._render_literal(plan.ratio) ~ ' + 1e-6)' %}
    {% call trainset._add_cte(ctes, 'sizes') %}
        -- The minority class, and the number of rows to add.
        select
            case
                when (_zeros = 0) <> (_ones = 0) then {{ trainset._render_error(plan.name, [
                    'all ', '_zeros + _ones', ' training rows have the same label. Pass data with both classes, split with stratify.'
                ]) }}
                when _ones <= _zeros then 1
                else 0
            end as _rare_label,
            least(_zeros, _ones) as _rare,
            greatest({{ trainset._sql('bigint', target_size) }} - least(_zeros, _ones), 0) as _missing
        from labels
    {% endcall %}
    {#- An inequality gives PostgreSQL a realistic row estimate, where an equality leads to nested loops. -#}
    {% call trainset._add_cte(ctes, 'minority') %}
        -- The training rows of the minority class.
        select *, 0 as _class, {{ trainset._render_hash(plan['keys'], plan.seed, plan.name, plan.columns) }} as _hash
        from {{ plan.data }}
        where {{ plan.label }} <> (select 1 - _rare_label from sizes)
    {% endcall %}
    {% call trainset._add_cte(ctes, 'shares') %}
        -- The share of minority rows that get one extra copy.
        select 1 as _cut, {{ trainset._sql('double', trainset._sql('mod', '_missing', 'nullif(_rare, 0)')) }} / nullif(_rare, 0) as _share
        from sizes
    {% endcall %}
    {% do trainset._add_hash_quantile_ctes(ctes, 'minority', 'shares', 1) %}
    {% call trainset._add_cte(ctes, 'parents') %}
        -- The number of copies of each minority row.
        select minority.*, {{ trainset._sql('divide', '_missing', 'nullif(_rare, 0)') }} + case when _hash < _cut_1 then 1 else 0 end as _copies
        from minority
        cross join sizes
        cross join cuts
    {% endcall %}
    {% call trainset._add_cte(ctes, 'copies') %}
        -- One row for each copy.
        {{ trainset._sql('samples.repeat', 'parents where _copies > 0', '_copies') }}
    {% endcall %}
{% endmacro %}


{#- The data, and then the rows of the CTE `source`. The dicts replace columns on either side. -#}
{% macro _render_with_synthetic_rows(ctes, plan, source, old_values={}, new_values={}) -%}
    {% set weight = trainset._render_current_weight(plan.columns) -%}
    {% call trainset._render_query(ctes) %}
        select
            {{ trainset._render_select_with_changes('samples', plan.columns, dict(old_values, sample_weight=weight, is_synthetic='false')) }}
        from {{ plan.data }} as samples
        union all
        select
            {{ trainset._render_select_with_changes(source, plan.columns, dict(new_values, sample_weight=weight, is_synthetic='true')) }}
        from {{ source }}
    {% endcall -%}
{% endmacro %}
