{#- The samples and their outcomes are computed from the tiles, which have fewer rows than the log. No cutoff and no end
    of a label window lies inside a tile: see `_get_churn_grain`. -#}

{#- The times that each tile holds besides its counts and sums, as measures of `daily_tiles`. -#}
{% macro _plan_churn_tile_times(plan) %}
    {% set measures = {'first_event_at': trainset.min('occurred_at'), 'last_event_at': trainset.max('occurred_at')} %}
    {% if plan.key_event %}
        {% do measures.update(last_key_event_at=trainset.max('occurred_at', where='is_key_event')) %}
    {% endif %}
    {% if plan.key_event or plan.available_at %}
        {% do measures.update(key_event_known_at=trainset.min(plan.available_at or 'occurred_at', where='is_key_event')) %}
    {% endif %}
    {% if 'category' in plan.columns %}
        {% do measures.update(categorized_at=trainset.max('occurred_at', where='category is not null')) %}
    {% endif %}
    {{ return(measures) }}
{% endmacro %}


{#- `active_samples`, and `categorized_at`, the time of the latest event with a category. With the setting `activity` it
    reads `events`: a tile's sums are doubles, which could round a sum of decimals to just under min_activity. -#}
{% macro _render_churn_samples(plan, cutoffs, events, days) %}
    {#- As a string, `days` is not inspected: under `dbt compile` its columns may be those of earlier settings. -#}
    {% set event_log = trainset._plan_log('churn', events if plan.activity else days | string, 'occurred_at', none) %}
    {% set samples = trainset._plan_samples(
        event_log, 'user_id', 'is_key_event', plan.lookback, plan.min_tenure, plan.min_activity, plan.activity, plan.available_at
    ) %}
    {% if not plan.activity %}
        {% set last_key_event_at = 'last_key_event_at' if plan.key_event else 'last_event_at' %}
        {% do samples.summaries.update({
            '_first_seen': ('min', trainset._sql('micros', 'first_event_at')),
            '_last_seen': ('max', trainset._sql('micros', 'last_event_at')),
            '_last_key': ('max', trainset._sql('micros', last_key_event_at)),
            '_after_last_key': ('max', trainset._render_known_micros(last_key_event_at, plan.column_kinds.get('occurred_at')) ~ ' + 1'),
        }) %}
        {% do samples.summaries.update({'_activity': ('sum', 'key_events' if plan.key_event else 'events')}) if plan.min_activity %}
    {% endif %}
    {% set categorized_at = 'case when category is not null then occurred_at end' if plan.activity else 'categorized_at' %}
    {% do samples.summaries.update({'_categorized_at': ('max', categorized_at)}) if 'category' in plan.columns %}
    {{ return(trainset._render_active_samples(
        trainset.rows_to_repair(cutoffs, 'cutoff_at'), event_log, samples, trainset._has_few_cutoffs(cutoffs),
        {'categorized_at': '_categorized_at'} if 'category' in plan.columns else none
    )) }}
{% endmacro %}


{#- Whether a join of each event to every cutoff is faster than a plan that sorts. The scoring cutoff is not counted. -#}
{% macro _has_few_cutoffs(cutoffs) %}
    {{ return(trainset._fetch_cutoff_texts(cutoffs) | length - 1 <= trainset._get_range_join_limit()) }}
{% endmacro %}
