{#- The leave-last-out plan of `split`. -#}

{#- {split: how many of each group's distinct times it gets}, the latest first. -#}
{% macro _plan_held_out_counts(leave_last) %}
    {% set requested, counts = leave_last if leave_last is mapping else {'test': leave_last, 'validation': leave_last}, {} %}
    {% for name, count in requested.items() %}
        {% do trainset._check_choice('split', 'leave_last', name, ['validation', 'test']) %}
        {% do trainset._check_number('split', 'leave_last', count, least=0, whole=true) %}
    {% endfor %}
    {% for name in ['test', 'validation'] if requested.get(name) %}
        {% do counts.update({name: requested[name] | int}) %}
    {% endfor %}
    {% if not counts %}
        {% do trainset._raise_error('split', 'leave_last is ' ~ trainset._format_value(leave_last) ~ ', which holds out no rows. Write 1 or more.') %}
    {% endif %}
    {{ return(counts) }}
{% endmacro %}


{% macro _render_leave_last_split(plan) %}
    {% set ctes = [] %}
    {% set rows = trainset._add_working_columns('split', ctes, plan.data, plan.columns, {'hash': plan.hash}) %}
    {% call trainset._add_cte(ctes, 'ranked_times') %}
        -- Each group's distinct times, ranked from the latest.
        select
            _group,
            _time,
            row_number() over (partition by _group order by _time desc) as _recency,
            count(*) over (partition by _group) as _time_count
        from (select distinct {{ rows.hash }} as _group, {{ plan.time }} as _time from {{ rows.source }}) as times
        where _time is not null
    {% endcall %}
    {% call trainset._add_cte(ctes, 'time_splits') %}
        -- The latest times are held out, but never a group's first.
        select
            _group,
            _time,
            case
                when _recency = _time_count then 'train'
                {% for name in plan.held_out %}
                when _recency <= {{ (plan.held_out.values() | list)[:loop.index] | sum }} then '{{ name }}'
                {% endfor %}
                else 'train'
            end as split
        from ranked_times
    {% endcall %}
    {% call trainset._add_cte(ctes, 'assigned') %}
        -- Folds go by group.
        select *, case when split = 'train' then {{ trainset._render_hash_fold('_group', plan.folds) }} end as fold
        from time_splits
    {% endcall %}
    {% set fix = "Add groups with more distinct times, or lower leave_last or folds. leave_last={'test': 1} needs only two times in a group." %}
    {% call trainset._render_query(ctes) %}
        select
            {{ rows.own }},
            assigned.split,
            assigned.fold
        from {{ rows.source }}
        left join assigned on {{ rows.hash }} = assigned._group and {{ plan.time }} = assigned._time
        {{ trainset._render_split_where(plan, [trainset._render_split_guard('split', 'assigned', plan.held_out | list, plan.folds, fix)]) }}
    {% endcall %}
{% endmacro %}
