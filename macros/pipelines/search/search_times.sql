{#- `watch` for impressions or clicks. They take their time from their page in `searches`, and the first page of their
    search is at most session_gap earlier. -#}
{% macro _watch_search_log(relation, searches) %}
    {{ return(trainset.watch(
        relation, 'searched_at', ahead=trainset.search_settings().session_gap, time_from=searches, on='search_id'
    )) }}
{% endmacro %}


{#- A query of one row: `observed_until`, from the setting or else from the newest of `actions` that is no outlier. -#}
{% macro _render_search_log_end(actions) %}
    {% set settings, day = trainset.search_settings(), 86400000000 %}
    {% if settings.observed_until_sql %}
        {{ return('select ' ~ settings.observed_until_sql ~ ' as observed_until') }}
    {% endif %}
    {% set end = trainset._render_floor_to('_newest', day) ~ ' + ' ~ day if settings.observed_until == 'end_of_last_day' else '_newest' %}
    {% set ctes = [] %}
    {% call trainset._add_cte(ctes, 'log_extent') %}
-- The time range of the searches and clicks, without outliers.
{{ trainset._render_log_extent(actions, trainset._sql('micros', 'acted_at')) | trim }}
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select {{ trainset._sql('timestamp', end) }} as observed_until from log_extent
    {% endcall %}
{% endmacro %}


{#- A predicate: the search at `searched_at` is finished by the setting observed_until, and `time` is after that setting.
    Labels read nothing at such a time, so they stay the same when the log grows. -#}
{% macro _render_is_unobserved(searched_at, time, settings) %}
    {% if not settings.observed_until_sql %}
        {{ return('false') }}
    {% endif %}
    {{ return(
        '(' ~ trainset.seconds_between(searched_at, settings.observed_until_sql) ~ ' > ' ~ settings.gap_seconds
        ~ ' and ' ~ trainset.seconds_between(settings.observed_until_sql, time) ~ ' > 0)'
    ) }}
{% endmacro %}


{#- `split` by time for `searches`, with errors that name the pipeline's settings. -#}
{% macro _render_search_split(searches, fractions) %}
    {% set settings = trainset.search_settings() %}
    {% set gap = (settings.gap_seconds + settings.grade_seconds) ~ 's' %}
    {% set plan = trainset._plan_split(
        searches, key='search_id', stratify=none, group=none, time='searched_at', gap=gap, fractions=fractions, folds=5, seed=0
    ) %}
    {{ return(trainset._render_split(dict(
        plan,
        gap_fix='Searches within session_gap of the next split are in no split. Use a longer log, or shorten session_gap in trainset_search.'
    ))) }}
{% endmacro %}


{#- A date has no time of day, so it supports neither rate limits nor a comparison with a timestamp. -#}
{% macro _check_search_time_kinds(searches, clicks) %}
    {% set search_kind = trainset.column_kinds(searches).get('searched_at') %}
    {% set click_kind = trainset.column_kinds(clicks).get('clicked_at') %}
    {% if [search_kind, click_kind] in [['date', 'timestamp'], ['timestamp', 'date']] %}
        {% do trainset._raise_error(
            'search',
            'searched_at is a ' ~ search_kind ~ ' and clicked_at is a ' ~ click_kind ~ ', so the delay of a click is unknown. '
            ~ 'Map both to timestamps, or both to dates, in trainset_searches_columns and trainset_clicks_columns.'
        ) %}
    {% elif search_kind == 'date' and trainset.search_settings().rate_limits | selectattr('seconds', 'lt', 86400) | list %}
        {% do trainset._raise_error(
            'search',
            'searched_at is a date, so max_searches cannot be applied to windows under a day. Map searched_at to a timestamp in '
            ~ 'trainset_searches_columns, or set max_searches: {} in trainset_search.'
        ) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}
