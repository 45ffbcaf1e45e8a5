{#- `_add_churn_window_cte` for distinct counts. Where all users share a few window ends, events are joined to those rather
    than to the samples, which is three times as fast as `window_features` on a bounded window. -#}
{% macro _add_churn_distinct_ctes(ctes, name, plan, samples, spine, events, windows, measures) %}
    {% set shared_windows = windows | reject('eq', 'all') | list if plan.features_from == 'cutoff' and plan.few_cutoffs else [] %}
    {% set spines = [spine] %}
    {% for measure_name, measure in measures.items() if shared_windows %}
        {% set value = trainset._plan_measure({'caller_name': 'churn', 'event_columns': none}, measure_name, measure).inputs[0] %}
        {% do spines.append(trainset._add_recent_value_ctes(ctes, measure_name, plan, samples, spines[-1], events, shared_windows, value)) %}
    {% endfor %}
    {{ return(trainset._add_churn_window_cte(
        ctes, name, plan, samples, spines[-1], events, windows | reject('in', shared_windows) | list, measures
    )) }}
{% endmacro %}


{#- Adds a CTE that is `spine` with `<name>_<window>`, the distinct count of the SQL `value`, and returns its name. -#}
{% macro _add_recent_value_ctes(ctes, name, plan, samples, spine, events, windows, value) %}
    {% set specs = trainset._parse_windows('churn', windows) %}
    {% set longest = specs | map(attribute='length') | max %}
    {% set block_length, cutoff = trainset._render_labelled_duration(longest), trainset._sql('micros', 'cutoff_at') %}
    {% call trainset._add_cte(ctes, name ~ '_blocks') %}
        -- Time is divided into blocks as long as the longest window, so a cutoff's windows overlap at most two.
        select distinct _cutoff, {{ trainset._sql('divide', '_cutoff - _offset', block_length) }} as _block
        from (select distinct {{ cutoff }} as _cutoff from {{ samples }} as _samples) as _cutoffs
        cross join ({{ trainset._render_constant_rows(['_offset'], [[0], [longest]]).split() | join(' ') }}) as _offsets
    {% endcall %}

    {% call trainset._add_cte(ctes, name ~ '_counts') %}
        -- A value is in each window that holds its latest event before the cutoff.
        select
            user_id,
            {% for spec in specs %}
            count(case when _latest_at >= _cutoff - {{ trainset._render_labelled_duration(spec.length) }} then 1 end) as _count_{{ spec.name }},
            {% endfor %}
            _cutoff
        from (
            select user_id, _cutoff, max(_at) as _latest_at
            from (
                select
                    user_id,
                    {{ value }} as _value,
                    {% if plan.available_at %}
                    {{ trainset._render_known_micros('available_at', plan.column_kinds.available_at) }} as _available,
                    {% endif %}
                    {{ trainset._render_known_micros('occurred_at', plan.column_kinds.get('occurred_at')) }} as _at
                from {{ events }} as events
                where {{ trainset.needs_repair('occurred_at', back=(longest // 1000000) ~ 's') }}
            ) as _events
            inner join {{ name }}_blocks
                on {{ trainset._sql('divide', '_at', block_length) }} = _block and _at >= _cutoff - {{ block_length }} and _at < _cutoff
            where _value is not null{{ ' and _available < _cutoff' if plan.available_at }}
            group by user_id, _cutoff, _value
        ) as _values
        group by user_id, _cutoff
    {% endcall %}

    {% call trainset._add_cte(ctes, 'with_' ~ name) %}
        -- Each sample with those counts.
        select
            _samples.*,
            {% for spec in specs %}
            coalesce(_count_{{ spec.name }}, 0) as {{ name }}_{{ spec.name }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ spine }} as _samples
        left join {{ name }}_counts as _counts on _samples.user_id = _counts.user_id and {{ cutoff }} = _cutoff
    {% endcall %}
    {{ return('with_' ~ name) }}
{% endmacro %}
