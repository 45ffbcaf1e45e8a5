{#- The query of an out-of-fold lookup. `sums` maps names to SQL that is summed over rows, by weight. `values` maps the
    lookup's columns to SQL, which may use each sum `x` of the category, and `all_x` of all categories.

    A category gets one row from all training rows, and one for each fold that it is in, from the other folds. -#}
{% macro _render_out_of_fold_lookup(key, step, sums, values) %}
    with cells as (
        select
            {{ key }} as category,
            {{ step.fold }} as fold,
            {% for name, sql in sums.items() %}
            coalesce(sum({{ step.weight }}{{ ' * ' ~ sql if sql != 1 }}), 0) as {{ name }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ step.rows }} as training_rows
        group by 1, 2
    ),
    folds as (
        select
            fold,
            {% for name in sums %}
            sum(cells.{{ name }}) as {{ name }},
            {{ trainset._render_other_folds_sum('sum(cells.' ~ name ~ ')', 'order by fold') }} as other_{{ name }}{{ ',' if not loop.last }}
            {% endfor %}
        from cells
        group by fold
    ),
    totals as (
        select {% for name in sums %}sum({{ name }}) as all_{{ name }}{{ ', ' if not loop.last }}{% endfor %} from folds
    ),
    seen as (
        select
            category,
            {{ trainset._sql('integer', 'null') }} as fold,
            {% for name in sums %}
            sum({{ name }}) as {{ name }}, max(all_{{ name }}) as all_{{ name }}{{ ',' if not loop.last }}
            {% endfor %}
        from cells
        cross join totals
        group by category
        union all
        select
            cells.category,
            cells.fold,
            {% for name in sums %}
            {{ trainset._render_other_folds_sum('cells.' ~ name, 'partition by cells.category order by cells.fold') }},
            folds.other_{{ name }}{{ ',' if not loop.last }}
            {% endfor %}
        from cells
        inner join folds on cells.fold = folds.fold
    )
    select
        category,
        fold,
        {% for name, sql in values.items() %}
        {{ sql }} as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from seen
{% endmacro %}


{#- Subtracting a fold from the total would lose the other folds' digits beside one huge label or weight. -#}
{% macro _render_other_folds_sum(value, window) %}
    {{ return((
        'coalesce(sum({0}) over ({1} rows between unbounded preceding and 1 preceding), 0)'
        ~ ' + coalesce(sum({0}) over ({1} rows between 1 following and unbounded following), 0)'
    ).format(value, window)) }}
{% endmacro %}


{#- For encoders of a 0/1 target: a lookup's query, whose `encoding` is `formula(p, q, all_p, all_q)`. -#}
{% macro _render_binary_target_lookup(key, step, formula) %}
    {% set sums = {'p': step.target, 'q': '(1 - ' ~ step.target ~ ')'} %}
    {{ return(trainset._render_out_of_fold_lookup(key, step, sums, {'encoding': formula('p', 'q', 'all_p', 'all_q')})) }}
{% endmacro %}


{#- The `statistics` of those encoders, which also reject any other target. -#}
{% macro _build_class_totals(column, step) %}
    {% set failure = trainset._render_error(step.name, ['the target holds ', step.target,
        '. This step needs 0 or 1: for other numbers, use target_encode.']) %}
    {% set positive = 'case when ' ~ step.target ~ ' in (0, 1) then ' ~ step.target ~ ' else ' ~ failure ~ ' end' %}
    {{ return({
        'positives': 'sum(' ~ step.weight ~ ' * ' ~ positive ~ ')',
        'negatives': 'sum(' ~ step.weight ~ ' * (1 - ' ~ step.target ~ '))',
    }) }}
{% endmacro %}
