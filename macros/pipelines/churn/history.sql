{#- One row for each of `samples`, with the window features of `churn_features`. Three inputs supply them:
        events     the measures that cannot be merged from partial aggregates, such as distinct items in a bounded window
        new_items  distinct items over all time, as the running total of first occurrences
        days       every other measure, from the partial aggregates of `daily_tiles` -#}
{% macro _render_churn_history(plan, samples, events, new_items, days, event_types) %}
    {% set features = trainset.churn_features(plan, event_types) %}
    {% set bounded_windows = features.windows | reject('eq', 'all') | list %}
    {% set ctes, spines = [], [samples] %}
    {% set item_windows = bounded_windows if plan.counts_new_items else features.windows %}
    {% if 'item_id' in plan.columns %}
        {% do spines.append(trainset._add_churn_distinct_ctes(
            ctes, 'with_recent_items', plan, samples, spines[-1], events, item_windows, {'items': trainset.count_distinct('item_id')}
        )) %}
    {% endif %}
    {% for group in features.custom_groups %}
        {#- As strings, the inputs are not inspected: see `days` below. -#}
        {% set name, source = 'with_custom_measures_' ~ loop.index, (days if group.source == 'days' else events) | string %}
        {% if group.source == 'distinct' %}
            {% do spines.append(trainset._add_churn_distinct_ctes(ctes, name, plan, samples, spines[-1], source, group.windows, group.measures)) %}
        {% else %}
            {% do spines.append(trainset._add_churn_window_cte(ctes, name, plan, samples, spines[-1], source, group.windows, group.measures)) %}
        {% endif %}
    {% endfor %}
    {% if plan.counts_new_items %}
        {% do spines.append(trainset._add_churn_window_cte(
            ctes, 'with_all_items', dict(plan, available_at=none), samples, spines[-1], new_items, ['all'],
            {'items': trainset.sum('new_items')}, event_time='known_at'
        )) %}
    {% endif %}

    {#- The cadence aggregates all tiles before the cutoff, so it computes the window `all` too if that ends there. -#}
    {% set shares_cadence = 'all' in features.windows and plan.features_from == 'cutoff' %}
    {% set tile_windows = bounded_windows if shares_cadence else features.windows %}
    {#- As a string, `days` is not inspected: under `dbt compile` its columns may be those of earlier settings. -#}
    {% do spines.append(trainset._add_churn_window_cte(ctes, 'measured', plan, samples, spines[-1], days | string, tile_windows, features.measures)) %}
    {% do trainset._add_churn_cadence_ctes(ctes, plan, samples, days, features.daily | list if shares_cadence else []) %}
    {% call trainset._render_query(ctes) %}
        select
            user_id,
            cutoff_at,
            {{ features.columns | join(',\n') | indent(12) }}
        from {{ spines[-1] }} as _measured
        left join cadence using (user_id, cutoff_at)
    {% endcall %}
{% endmacro %}


{#- Adds the CTE `name`, which is `spine` with `measures` of `events` in each of `windows`, and returns its name. With no
    windows it returns `spine`. -#}
{% macro _add_churn_window_cte(ctes, name, plan, samples, spine, events, windows, measures, event_time='occurred_at') %}
    {% if not windows %}
        {{ return(spine) }}
    {% elif plan.arrives_per_sample %}
        {% call trainset._add_cte(ctes, name ~ '_arrived') %}
            -- Windows end at the last key event, but the cutoff decides which events are available.
            select events.*, samples.cutoff_at
            from {{ events }} as events
            inner join {{ samples }} as samples
                on events.user_id = samples.user_id and {{ trainset._render_is_known('events.available_at', 'samples.cutoff_at') }}
        {% endcall %}
    {% endif %}
    {% call trainset._add_cte(ctes, name) %}
        {{ trainset.window_features(
            spine=spine, as_of='cutoff_at' if plan.features_from == 'cutoff' else 'after_last_key_event_at',
            events=name ~ '_arrived' if plan.arrives_per_sample else events, event_time=event_time,
            by=['user_id', 'cutoff_at'] if plan.arrives_per_sample else 'user_id',
            windows=windows, measures=measures,
            available_at=none if plan.arrives_per_sample else plan.available_at, few_samples=plan.few_cutoffs
        ) | trim | indent(8) }}
    {% endcall %}
    {{ return(name) }}
{% endmacro %}
