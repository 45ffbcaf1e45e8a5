{% macro split(data, key, stratify=none, group=none, time=none, gap=none, fractions=none, folds=5, seed=0, leave_last=none, label=none) %}
    {%- do trainset._declare_whole_table('split') %}
    {{- return(trainset._render_split(trainset._plan_split(data, key, stratify, group, time, gap, fractions, folds, seed, leave_last, label))) }}
{% endmacro %}


{#- A pipeline may replace the plan's `fix` and `gap_fix`, the advice in its errors, to name its own settings. -#}
{% macro _render_split(plan) %}
    {%- if plan.held_out %}
        {{- return(trainset._render_leave_last_split(plan) | trim) }}
    {%- elif plan.time and plan.parts | length > 1 %}
        {{- return(trainset._render_time_split(plan) | trim) }}
    {%- endif %}
    {{- return((trainset._render_stratified_split(plan) if plan.stratify else trainset._render_hash_split(plan)) | trim) }}
{% endmacro %}


{% macro _plan_split(data, key, stratify, group, time, gap, fractions, folds, seed, leave_last=none, label=none) %}
    {% do trainset._check_required('split', {'data': data, 'key': key}) %}
    {% if time and stratify %}
        {% do trainset._raise_error('split', 'time alone decides the split, so it cannot be stratified too. Drop time or stratify.') %}
    {% elif gap is not none and not time %}
        {% do trainset._raise_error('split', 'gap is for a split by time. Pass time=... too, or drop gap.') %}
    {% elif label and (not time or leave_last is not none) %}
        {% do trainset._raise_error('split', 'label is for a split by time, whose boundaries it sets. Pass time=... without leave_last, or drop label.') %}
    {% elif leave_last is not none and (not time or not group or gap is not none or fractions is not none) %}
        {% do trainset._raise_error('split', 'leave_last holds out the latest rows of each group. Pass group and time, and neither fractions nor gap.') %}
    {% endif %}
    {% set columns = trainset._fetch_columns(data) %}
    {% do trainset._check_new_names('split', ['split', 'fold'], columns, 'Rename it or leave it out.') %}
    {% set keys = trainset._render_columns('split', 'key', key, columns) %}
    {% set groups = trainset._render_columns('split', 'group', group, columns) %}
    {{ return({
        'data': data,
        'columns': columns,
        'hash': trainset._render_hash(groups or keys, trainset._check_number('split', 'seed', seed, whole=true), 'split', columns),
        'groups': groups,
        'labels': trainset._list_split_labels(data, stratify),
        'fix': 'Add more ' ~ ('groups' if groups else 'rows') ~ ', lower folds, or change fractions or seed.',
        'gap_fix': 'Shorten gap, or change fractions.',
        'stratify': trainset._render_columns('split', 'stratify', stratify, columns),
        'time': trainset._render_time_column('split', 'time', time, columns) if time else none,
        'label': trainset._render_column('split', 'label', label, columns) if label else none,
        'gap': 0 if gap is none else trainset._parse_duration('split', 'gap', gap, allow_zero=true),
        'parts': trainset._plan_split_parts(fractions),
        'held_out': none if leave_last is none else trainset._plan_held_out_counts(leave_last),
        'folds': trainset._check_number('split', 'folds', folds, least=1, most=100, whole=true),
    }) }}
{% endmacro %}


{#- The columns of which at least one must vary: those to stratify by, or else the labels that upstream models declare. -#}
{% macro _list_split_labels(data, stratify=none) %}
    {% set labels = trainset._as_list(stratify) %}
    {% set declarations = {} if labels else trainset._fetch_column_declarations(data) %}
    {% for column in (trainset._fetch_columns(data) or []) if declarations %}
        {% set declaration = declarations.get(column.name | lower, {}) %}
        {% do labels.append(column.name) if declaration.get('role') == 'label' and not declaration.conflicts_with %}
    {% endfor %}
    {{ return(labels) }}
{% endmacro %}


{#- The `where` clause of a split: `guards`, and the guard of its labels. -#}
{% macro _render_split_where(plan, guards) %}
    {% set fix = 'Check the definition of the label, or drop stratify.' if plan.stratify else none %}
    {% set label_guards = [trainset._render_label_guard('split', plan.data, plan.labels, fix)] if plan.labels else [] %}
    {{ return('where ' ~ (label_guards + guards) | join(' and ') if label_guards + guards else '') }}
{% endmacro %}


{#- The splits that get rows, in order, each with the share of rows at which it starts and ends. -#}
{% macro _plan_split_parts(fractions) %}
    {% set defaults = {'train': 0.8, 'validation': 0.1, 'test': 0.1} %}
    {% set fractions = defaults if fractions is none else fractions %}
    {% set example = ' Write a dict such as ' ~ defaults ~ '.' %}
    {% if fractions is not mapping %}
        {% do trainset._raise_error('split', 'fractions is ' ~ trainset._format_value(fractions) ~ '.' ~ example) %}
    {% endif %}
    {% for name, share in fractions.items() %}
        {% do trainset._check_choice('split', 'fractions', name, defaults) %}
        {% do trainset._check_number('split', "fractions['" ~ name ~ "']", share, least=0, most=1) %}
    {% endfor %}
    {% if (fractions.values() | sum - 1) | abs > 1e-6 or not fractions.get('train') %}
        {% do trainset._raise_error('split', 'fractions is ' ~ fractions ~ ', but must add up to 1 and give train a share.' ~ example) %}
    {% endif %}
    {% set parts = [] %}
    {% for name in defaults if fractions.get(name) %}
        {% set start = parts[-1].end if parts else 0 %}
        {% do parts.append({'name': name, 'start': start, 'end': 1 if loop.last else (start + fractions[name]) | round(12)}) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{% macro _render_hash_split(plan) %}
    {% set ctes, shares = [], [plan.parts[0].end / plan.folds] %}
    {% set rows = trainset._add_working_columns('split', ctes, plan.data, plan.columns, {'hash': plan.hash}) %}
    {% for part in plan.parts %}
        {% do shares.append([part.end - part.start, 1e-9] | max) %}
    {% endfor %}
    {#- Where the smallest split or fold expects 40 groups, none is empty, so the guard hashes no more than that. -#}
    {% set row_limit = (40 / shares | min) | int %}
    {% call trainset._add_cte(ctes, 'assigned') %}
        -- The split and fold of a bounded sample of hashes, for the check below. Hashes are uniform below 2^52.
        select
            {{ trainset._render_hash_assignment(plan, '_hash') }}
        from {{ trainset._render_hash_sample(plan.data, plan.groups, plan.hash, row_limit) }}
    {% endcall %}
    {% set splits = plan.parts | map(attribute='name') | list %}
    {% call trainset._render_query(ctes) %}
        select
            {{ rows.own }},
            {{ trainset._render_hash_assignment(plan, rows.hash) }}
        from {{ rows.source }}
        {{ trainset._render_split_where(plan, [trainset._render_split_guard('split', 'assigned', splits, plan.folds, plan.fix, row_limit)]) }}
    {% endcall %}
{% endmacro %}


{% macro _render_hash_assignment(plan, hash) -%}
            case
                {% for part in plan.parts %}
                when {{ hash }} < {{ (part.end * 2 ** 52) | int }} then '{{ part.name }}'
                {% endfor %}
            end as split,
            case
                when {{ hash }} < {{ (plan.parts[0].end * 2 ** 52) | int }}
                then {{ trainset._render_hash_fold(hash, plan.folds) }}
            end as fold
{%- endmacro %}


{#- Each class is cut, in hash order, into the folds and then the other splits. -#}
{% macro _render_stratified_split(plan) %}
    {% set shares = [] %}
    {% for fold in range(1, plan.folds) %}
        {% do shares.append([fold, plan.parts[0].end * fold / plan.folds]) %}
    {% endfor %}
    {% for part in plan.parts %}
        {% do shares.append([shares | length + 1, part.end | float]) %}
    {% endfor %}

    {% set ctes = [] %}
    {% set class = trainset._render_key_text(plan.stratify, plan.columns) %}
    {% set rows = trainset._add_working_columns('split', ctes, plan.data, plan.columns, {'hash': plan.hash}) %}
    {% call trainset._add_cte(ctes, 'units') %}
        -- The class and hash of each group, or of each row if there are no groups.
        {% if plan.groups %}
        select _class, _hash
        from (
            select
                {{ class }} as _class,
                {{ rows.hash }} as _hash,
                row_number() over (
                    partition by {{ rows.hash }} order by {{ plan.stratify | join(' desc nulls last, ') }} desc nulls last
                ) as _position
            from {{ rows.source }}
        ) as labelled
        where _position = 1
        {% else %}
        select {{ class }} as _class, {{ rows.hash }} as _hash
        from {{ rows.source }}
        {% endif %}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'shares') %}{{ trainset._render_constant_rows(['_cut', '_share'], shares) }}{% endcall %}
    {% do trainset._add_hash_quantile_ctes(ctes, 'units', 'shares', shares | length) %}
    {% call trainset._add_cte(ctes, 'assigned') %}
        -- The split and fold of each unit, for the check below.
        select{{ trainset._sql('samples.broadcast', 'cuts') }}
            {{ trainset._render_class_assignment(plan, 'units._hash') }}
        from units
        left join cuts on units._class = cuts._cut_class
    {% endcall %}
    {% set splits = plan.parts | map(attribute='name') | list %}
    {% call trainset._render_query(ctes) %}
        select{{ trainset._sql('samples.broadcast', 'cuts') }}
            {{ rows.own }},
            {{ trainset._render_class_assignment(plan, rows.hash) }}
        from {{ rows.source }}
        {% if plan.groups %}
        inner join units on {{ rows.hash }} = units._hash
        {% endif %}
        left join cuts on {{ 'units._class' if plan.groups else class }} = cuts._cut_class
        {{ trainset._render_split_where(plan, [trainset._render_split_guard('split', 'assigned', splits, plan.folds, plan.fix)]) }}
    {% endcall %}
{% endmacro %}


{% macro _render_class_assignment(plan, hash) -%}
            case
                {% for part in plan.parts %}
                when {{ hash }} < coalesce(_cut_{{ plan.folds + loop.index0 }}, {{ 2 ** 52 }}) then '{{ part.name }}'
                {% endfor %}
            end as split,
            case
                {% for fold in range(plan.folds) %}
                when {{ hash }} < coalesce(_cut_{{ fold + 1 }}, {{ 2 ** 52 }}) then {{ fold }}
                {% endfor %}
            end as fold
{%- endmacro %}


{% macro _render_time_split(plan) %}
    {% set ctes = [] %}
    {% set rows = trainset._add_working_columns('split', ctes, plan.data, plan.columns, {'hash': plan.hash}) %}
    {% set counted_time = 'case when ' ~ plan.label ~ ' is not null then ' ~ plan.time ~ ' end' if plan.label else plan.time %}
    {% do trainset._add_distinct_times_cte(ctes, plan.data, counted_time) %}
    {% do trainset._add_time_quantile_ctes('split', ctes, plan.parts[1:] | map(attribute='start') | list) %}
    {% set gap = trainset._render_labelled_duration([plan.gap, 1] | max) %}
    {% call trainset._add_cte(ctes, 'assigned') %}
        -- The split of each distinct time, for the check below.
        select {{ trainset._render_time_assignment(plan.parts, '_time', gap) }} as split, 0 as fold
        from times
        cross join time_cuts
    {% endcall %}
    {% set is_training = plan.time ~ ' + ' ~ gap ~ ' <= _start_1' %}
    {% set training_rows = plan.data ~ ' cross join time_cuts where ' ~ is_training %}
    {% set splits = plan.parts | map(attribute='name') | list %}
    {% set guards = [trainset._render_split_guard('split', 'assigned', splits, 1, plan.gap_fix)] if plan.gap_fix else [] %}
    {% do guards.append(trainset._render_fold_guard('split', training_rows, plan.groups, plan.hash, plan.folds, plan.fix)) if plan.groups %}
    {% call trainset._render_query(ctes) %}
        select
            {{ rows.own }},
            {{ trainset._render_time_assignment(plan.parts, plan.time, gap) }} as split,
            case
                when {{ is_training }} then {{ trainset._render_hash_fold(rows.hash, plan.folds) }}
            end as fold
        from {{ rows.source }}
        cross join time_cuts
        {{ trainset._render_split_where(plan, guards) }}
    {% endcall %}
{% endmacro %}


{% macro _render_time_assignment(parts, time, gap) -%}
            case
                {% for part in parts %}
                {% set conditions = [] if loop.first else [time ~ ' >= _start_' ~ loop.index0] %}
                {% do conditions.append(time ~ ' + ' ~ gap ~ ' <= _start_' ~ loop.index) if not loop.last %}
                when {{ conditions | join(' and ') }} then '{{ part.name }}'
                {% endfor %}
            end
{%- endmacro %}


{#- The fold of a row by its hash. -#}
{% macro _render_hash_fold(hash, folds) %}
    {{ return(trainset._sql('integer', trainset._sql('mod', hash, folds))) }}
{% endmacro %}
