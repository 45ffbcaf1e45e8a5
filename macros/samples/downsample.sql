{% macro downsample(data, key, label, rate, time=none, half_life=none, seed=0) %}
    {%- do trainset._declare_whole_table('downsample') %}
    {%- do trainset._check_required('downsample', {'data': data, 'key': key, 'label': label, 'rate': rate}) %}
    {%- set rate = trainset._render_sampling_rate('downsample', rate) %}
    {%- set seed = trainset._check_number('downsample', 'seed', seed, whole=true) %}
    {%- if half_life is not none and not time %}
        {%- do trainset._raise_error('downsample', 'half_life needs to know how old a row is. Pass time=... too.') %}
    {%- endif %}
    {%- set half_life = none if half_life is none else trainset._parse_duration('downsample', 'half_life', half_life) %}
    {%- set columns = trainset._fetch_split_columns('downsample', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set day = trainset._render_floor_to(trainset._render_time_column('downsample', 'time', time, columns), 86400000000) if time else 0 %}
    {%- set hash = trainset._render_hash(trainset._render_columns('downsample', 'key', key, columns), seed, 'downsample', columns) %}
    {%- set training_label = trainset._render_training_label('downsample', label, columns) %}
    {%- set guard = trainset._render_training_label_guard('downsample', data, label) %}
    {{- trainset._render_downsample(data, columns, training_label, guard, hash, day, rate, half_life) }}
{% endmacro %}


{% macro calibrate(probability, rate) %}
    {% do trainset._check_required('calibrate', {'probability': probability, 'rate': rate}) %}
    {% set p = trainset._sql('double', trainset._render_expression(probability)) %}
    {{ return('(' ~ p ~ ' / (' ~ p ~ ' + (1 - ' ~ p ~ ') / ' ~ trainset._render_sampling_rate('calibrate', rate) ~ '))') }}
{% endmacro %}


{% macro _render_sampling_rate(caller_name, rate) %}
    {{ return(trainset._render_literal(trainset._check_number(caller_name, 'rate', rate, above=0, most=1) | float)) }}
{% endmacro %}


{#- The training negatives of each day are a class, and those with no time the class -1, which no midnight equals. -#}
{% macro _render_downsample(data, columns, label, guard, hash, day, rate, half_life) -%}
    {% set ctes = [] -%}
    {% do trainset._add_working_columns('downsample', ctes, data, columns, {
        'class': 'case when ' ~ label ~ ' = 0 then coalesce(' ~ day ~ ', -1) end',
        'hash': "case when split = 'train' then " ~ hash ~ ' end',
    }) -%}
    {% call trainset._add_cte(ctes, 'days') %}
        -- The count of training negatives in each stratum: a day, or all rows.
        select _class, count(*) as _size
        from marked
        where _class is not null
        group by _class
    {% endcall -%}
    {% if half_life %}{% do trainset._add_decay_ctes(ctes, rate, half_life) %}{% endif -%}
    {% call trainset._add_cte(ctes, 'shares') %}
        -- The sampling rate of each stratum.
        select _class, 1 as _cut, {{ rate }} as _share
        from days
        {% if half_life %}
        where _class = -1
        union all
        select _class, 1, least(1, _decay * max(_scale) over ())
        from scales
        {% endif %}
    {% endcall -%}
    {% do trainset._add_hash_quantile_ctes(ctes, 'marked', 'shares', 1, by_class=true) -%}
    {% call trainset._render_query(ctes) %}
        select
            {{ trainset._render_select_with_changes('marked', columns, {
                'sample_weight': trainset._render_current_weight(columns) ~ ' / coalesce(shares._share, 1)'
            }) }}
        from marked
        left join shares on marked._class = shares._class
        left join cuts on marked._class = cuts._cut_class
        where (marked._hash < cuts._cut_1 or cuts._cut_1 is null) and {{ guard }}
    {% endcall -%}
{% endmacro %}


{#- A day keeps the share `scale * decay`, at most 1. Each row of `scales` has the scale that gives the right
    total if all later days are kept in full; the largest of them is the solution.
    The age is capped at 900 half-lives, where a double would soon underflow. -#}
{% macro _add_decay_ctes(ctes, rate, half_life) %}
    {% set age = trainset._sql('double', 'max(_class) over () - _class') ~ ' / ' ~ trainset._render_labelled_duration(half_life) %}
    {% call trainset._add_cte(ctes, 'decays') %}
        -- The relative sampling rate of each day, which halves with each half_life.
        select _class, _size, power({{ trainset._render_literal(0.5) }}, least({{ age }}, 900)) as _decay
        from days
        where _class <> -1
    {% endcall %}
    {% set running = 'over (order by _class rows unbounded preceding)' %}
    {% call trainset._add_cte(ctes, 'scales') %}
        -- The scale that keeps the overall rate, if all later days are kept in full.
        select
            _class,
            _decay,
            (sum(_size) {{ running }} - (1 - {{ rate }}) * sum(_size) over ()) / sum(_size * _decay) {{ running }} as _scale
        from decays
    {% endcall %}
{% endmacro %}
