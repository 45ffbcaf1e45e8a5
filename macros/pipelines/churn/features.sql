{#- Each feature is declared once, with its SQL and its meaning, so the two cannot drift apart. -#}
{% macro churn_features(plan, event_types) %}
    {% set measures = trainset._plan_churn_measures(plan, trainset._fetch_event_types(event_types)) %}
    {% set windows = trainset._as_list(plan.windows) | unique | list %}
    {% set suffix = ' up to the last key event.' if plan.features_from == 'last_key_event' else '.' %}

    {% set features = [] %}
    {% set feature_windows = {} %}
    {% for name, time, description in [
        ('days_since_last_event', 'last_event_at', 'latest event'),
        ('days_since_last_key_event', 'last_key_event_at', 'latest key event'),
        ('tenure_days', 'first_event_at', 'first event in the log'),
    ] if plan.key_event or time != 'last_key_event_at' %}
        {% set elapsed = trainset._sql('double', trainset._sql('micros', 'cutoff_at') ~ ' - ' ~ trainset._sql('micros', time)) %}
        {% do features.append((name, elapsed ~ ' / 86400000000 /* 1d */', "Days from the user's " ~ description ~ ' to the cutoff.')) %}
    {% endfor %}
    {% for name in measures.features %}
        {% set template, description = measures.features[name] %}
        {% for window in windows %}
            {% set column = name ~ '_' ~ window %}
            {% do feature_windows.update({column: window}) %}
            {% do features.append((column, trainset._format(template, column, window), description ~ ' ' ~ trainset._describe_window(window) ~ suffix)) %}
        {% endfor %}
    {% endfor %}
    {% for name, sql, description, window in trainset._plan_churn_trends(measures.daily, windows, suffix) %}
        {% do features.append((name, sql, description)) %}
        {% do feature_windows.update({name: window}) %}
    {% endfor %}

    {% set custom = trainset._plan_custom_measures(plan, suffix) %}
    {% for feature in trainset._plan_churn_cadence(plan).features + custom.features %}
        {% do features.append((feature.name, feature.sql, feature.description)) %}
        {% do feature_windows.update({feature.name: feature.window}) %}
    {% endfor %}
    {% do trainset._check_new_names('churn', features | map('first') | list, none, 'Rename the measure in trainset_churn.measures.') %}

    {% set day = trainset._render_floor_to(trainset._sql('micros', 'occurred_at'), 86400000000) %}
    {% set result = {
        'daily': measures.daily, 'windows': windows,
        'measures': {'active_days': trainset.count() if plan.has_daily_tiles else trainset.count_distinct(day)},
        'columns': [], 'descriptions': {}, 'feature_windows': feature_windows,
        'custom_groups': custom.groups, 'custom_daily': custom.daily,
    } %}
    {% for name in measures.daily %}
        {% do result.measures.update({name: trainset.sum(name)}) %}
    {% endfor %}
    {% for name, sql, description in features %}
        {% do result.columns.append(name if sql == name else sql ~ ' as ' ~ trainset._quote_identifier(name)) %}
        {% do result.descriptions.update({name: description}) %}
    {% endfor %}
    {{ return(result) }}
{% endmacro %}


{#- For the columns that the log has:
        daily      {name: measure} that a user's tiles hold, and that windows then add up
        features   {name: (SQL, description)}; in the SQL, {0} is the column of that name and {1} the window -#}
{% macro _plan_churn_measures(plan, event_types) %}
    {% set as_bigint = trainset._sql('bigint', '{0}') %}
    {% set daily, features = {'events': trainset.count()}, {'events': (as_bigint, 'Events')} %}
    {% if plan.key_event %}
        {% do daily.update(key_events=trainset.count(where='is_key_event')) %}
        {% do features.update(key_events=(as_bigint, 'Key events')) %}
    {% endif %}
    {% do features.update(active_days=('{0}', 'Calendar days (UTC) with an event')) %}
    {% if 'item_id' in plan.columns %}
        {% do features.update({'items': (as_bigint, 'Different items')}) %}
    {% endif %}
    {% for name, column, unit in [('amount', 'amount', ''), ('duration', 'duration_seconds', ', in seconds,')] if column in plan.columns %}
        {% do daily.update({name: trainset.sum(column), 'with_' ~ name: trainset.count(where=column ~ ' is not null')}) %}
        {% do features.update({
            name: ('{0}', 'Total ' ~ name ~ unit),
            'mean_' ~ name: (name ~ '_{1} / nullif(with_' ~ name ~ '_{1}, 0)', 'Mean ' ~ name ~ ' of an event' ~ unit),
        }) %}
    {% endfor %}

    {#- A name depends on its own type alone, so it stays the same when another type appears. -#}
    {% for type in event_types %}
        {% set slug = modules.re.sub('[^a-z0-9]+', '_', type | lower).strip('_')[:32] %}
        {% set name = 'type_' ~ slug ~ ('' if slug == type else '_' ~ local_md5(type)[:6]) %}
        {% do daily.update({name: trainset.count(where='event_type = ' ~ trainset._render_literal(type))}) %}
        {% do features.update({name: (as_bigint, 'Events of type "' ~ type ~ '"')}) %}
    {% endfor %}
    {{ return({'daily': daily, 'features': features}) }}
{% endmacro %}


{#- Each window's daily rate against the next longer one's. Sums are compared by their difference: they can
    cancel to nearly zero, which would make a ratio unstable. -#}
{% macro _plan_churn_trends(measures, windows, suffix) %}
    {% set specs = [] %}
    {% for spec in trainset._parse_windows('churn', windows) if spec.length %}
        {% do specs.append(spec) if spec.length not in specs | map(attribute='length') | list %}
    {% endfor %}
    {% set specs = specs | sort(attribute='length') %}
    {% set trends = [] %}
    {% for name in ['events', 'key_events', 'amount', 'duration'] if name in measures %}
        {% for short, long in zip(specs, specs[1:]) %}
            {% set recent = name ~ '_' ~ short.name ~ ' / ' ~ trainset._render_literal(short.length / 86400000000) %}
            {% set baseline = name ~ '_' ~ long.name ~ ' / ' ~ trainset._render_literal(long.length / 86400000000) %}
            {% set is_count = name.endswith('events') %}
            {% do trends.append((
                name ~ '_trend_' ~ short.name ~ '_vs_' ~ long.name,
                recent ~ (' / nullif(' ~ baseline ~ ', 0)' if is_count else ' - ' ~ baseline),
                name | replace('_', ' ') | capitalize ~ ' per day ' ~ trainset._describe_window(short.name)
                ~ (', divided by' if is_count else ', minus') ~ ' the same ' ~ trainset._describe_window(long.name) ~ suffix,
                long.name
            )) %}
        {% endfor %}
    {% endfor %}
    {{ return(trends) }}
{% endmacro %}


{% macro _fetch_event_types(relation) %}
    {% if not trainset._fetch_columns(relation) %}
        {{ return([]) }}
    {% endif %}
    {#- dbt reads text such as '' or 'null' back as a null, so each value is wrapped in delimiters. -#}
    {% set types = [] %}
    {% for row in run_query("select '<' || event_type || '>' as marked from " ~ relation).rows %}
        {% do types.append(row[0][1:-1]) %}
    {% endfor %}
    {{ return(types | sort(case_sensitive=true)) }}
{% endmacro %}


{#- Types are ranked by what came before the first cutoff, so no later event can displace one. -#}
{% macro churn_event_types(plan, events, cutoffs) %}
    {%- set fixed_types = trainset._get_pinned_churn_setting('event_types') if plan.event_types is none else plan.event_types %}
    {%- set listed = trainset._as_list(fixed_types) | map('string') | unique(case_sensitive=true) | list %}
    {%- if listed and 'event_type' in plan.columns %}
        {{- trainset._render_constant_rows(['event_type'], listed | batch(1)) }}
    {%- elif fixed_types is none and 'event_type' in plan.columns %}
        {%- call trainset._render_query([]) %}
        select event_type
        from {{ events }} as events
        cross join (
            select min(cutoff_at) as first_cutoff_at, max(cutoff_at) as observed_until from {{ cutoffs }} as cutoffs
        ) as schedule
        where event_type is not null and {{ trainset._render_is_known('occurred_at', 'observed_until') }}
        group by event_type
        order by count(case when {{ trainset._render_is_known('occurred_at', 'first_cutoff_at') }} then 1 end) desc, min(occurred_at), md5(event_type)
        limit 30
        {% endcall %}
    {%- else -%}
        select {{ trainset._sql('text', 'null') }} as event_type limit 0
    {%- endif %}
{%- endmacro %}
