{% macro smote(data, key, label, columns, neighbors=5, ratio=1.0, seed=0, exact_up_to=25000) %}
    {%- do trainset._declare_whole_table('smote') %}
    {%- do trainset._check_required('smote', {'columns': columns}) %}
    {%- set neighbors = trainset._check_number('smote', 'neighbors', neighbors, least=1, most=100, whole=true) %}
    {%- set exact_up_to = trainset._check_number('smote', 'exact_up_to', exact_up_to, least=0, most=1000000, whole=true) %}
    {%- set plan = trainset._plan_oversampling('smote', data, key, label, ratio, seed) %}
    {%- if not plan %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set fixed = (trainset._as_list(key) + [label, 'fold']) | map('lower') | list %}
    {%- set axes = {} %}
    {%- for name in trainset._as_list(columns) %}
        {%- set sql = trainset._render_column('smote', 'columns', name, plan.columns, ['integer', 'float']) %}
        {%- set column = trainset._find_column(plan.columns, name) %}
        {%- if not column or name | lower in fixed %}
            {%- do trainset._raise_error('smote', "columns has '" ~ name ~ "'. List feature columns only: no expression, key, label or fold.") %}
        {%- endif %}
        {%- do axes.update({column.name: trainset._sql('double', sql)}) %}
    {%- endfor %}
    {{- trainset._render_smote(plan, axes, neighbors, exact_up_to) }}
{% endmacro %}


{#- `axes` maps the name of each column to its value as a double. -#}
{% macro _render_smote(plan, axes, neighbors, exact_up_to) %}
    {% set ctes = [] %}
    {% do trainset._add_minority_copy_ctes(ctes, plan) %}
    {% set key = plan['keys'] | join(', ') %}
    {% set has_folds = trainset._find_column(plan.columns, 'fold') is not none %}
    {% call trainset._add_cte(ctes, 'checked_points') %}
        -- The coordinates of the minority rows, validated.
        select
            _hash,
            {{ 'dense_rank() over (order by fold nulls last)' if has_folds else 1 }} as _fold,
            {% for sql in axes.values() %}
            {{ sql }} as _x{{ loop.index }},
            {% endfor %}
            case
                when _rare = 1 then {{ trainset._render_error('smote', [
                    'the rarer class has ', '_rare', ' training row, and so no neighbour. Use trainset.upsample.'
                ]) }}
                {% if has_folds %}
                when _rare = (select count(distinct fold) from minority) then {{ trainset._render_error('smote', [
                    'each of the ', '_rare', ' training rows of the rarer class is in a fold of its own, and so has no neighbour. '
                    ~ 'Lower folds in trainset.split, or use trainset.upsample.'
                ]) }}
                {% endif %}
                when count(*) over (partition by {{ key }}) > 1 then {{ trainset._render_error('smote', [
                    'the key (' ~ key ~ ') repeats at ', plan['keys'][0], '. Pass a key that identifies a row.'
                ]) }}
                {% for name, sql in axes.items() %}
                when not coalesce({{ trainset._sql('is_finite', sql) }}, false) then {{ trainset._render_error('smote', [
                    "the column '" ~ name ~ "' is ", sql, ' on a training row. Impute it first.'
                ]) }}
                {% endfor %}
                else 0
            end as _is_invalid
        from minority
        cross join sizes
        where _missing > 0
    {% endcall %}
    {#- PostgreSQL estimates that an equality on a computed value keeps 1 row in 200, and would then choose nested loops. -#}
    {% call trainset._add_cte(ctes, 'points') %}
        select * from checked_points where _is_invalid <> 1
    {% endcall %}
    {% do trainset._add_nearest_neighbor_ctes(ctes, axes | length, neighbors, exact_up_to) %}

    {% set integers = [{'name': '_hash', 'kind': 'integer'}, {'name': '_copy', 'kind': 'integer'}] %}
    {% call trainset._add_cte(ctes, 'draws') %}
        -- A random number below 2^52 for each synthetic row.
        select
            copies.*,
            {{ trainset._render_hash(['_hash', '_copy'], plan.seed, 'smote step', integers) }} as _draw
        from copies
    {% endcall %}
    {% set new_values = {} %}
    {% call trainset._add_cte(ctes, 'pairs') %}
        -- The neighbour and the interpolation step of each synthetic row.
        select
            draws.*,
            {% for name, sql in axes.items() %}
            {% do new_values.update({name: sql ~ ' + _step * (_x' ~ loop.index ~ ' - ' ~ sql ~ ')'}) %}
            points._x{{ loop.index }},
            {% endfor %}
            {{ trainset._sql('double', '_draw') }} / {{ 2 ** 52 }} as _step
        from draws
        inner join neighbors on draws._hash = neighbors._hash and {{ trainset._sql('mod', '_draw', 'neighbors._choices') }} + 1 = neighbors._rank
        inner join points on neighbors._other = points._hash
    {% endcall %}
    {{ return(trainset._render_with_synthetic_rows(ctes, plan, 'pairs', axes, new_values)) }}
{% endmacro %}
