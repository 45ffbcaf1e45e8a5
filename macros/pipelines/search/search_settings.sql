{% macro _get_search_defaults() %}
    {{ return({
        'session_gap': '30m',
        'click_window': '2h',
        'retry_window': '2s',
        'max_clock_skew': '1m',
        'max_searches': {'1m': 20, '10m': 60, '1h': 200},
        'anonymous_user_ids': [],
        'real_user_ids': [],
        'allow_position_ties': false,
        'dwell_seconds': [10, 30],
        'label_actions': {},
        'action_types': none,
        'max_position': 100,
        'min_impressions': 3,
        'windows': ['1d', '3d', '7d', '30d'],
        'observed_until': none,
        'bins': [],
        'crosses': [],
        'reweight': false,
        'propensity_weights': false,
        'max_propensity_weight': 10,
        'incremental': false,
        'append_only': false,
    }) }}
{% endmacro %}


{#- Whether `key` of `trainset_search` is set. Unlike `search_settings`, it reads the var at parse time too. -#}
{% macro _has_search_setting(key) %}
    {{ return(true if trainset._get_dict_var('search_settings', 'trainset_search').get(key) else false) }}
{% endmacro %}


{% macro search_settings() %}
    {% set name, defaults = 'search_settings', trainset._get_search_defaults() %}
    {#- An error at parse time would fail every model of the project, so parsing uses the defaults. -#}
    {% set settings = trainset.settings('trainset_search', defaults) if execute else defaults %}
    {% set query_dimensions = ['query_category', 'query_frequency', 'query_novelty'] %}

    {% for key in ['max_position', 'min_impressions'] %}
        {% do trainset._check_number(name, key, settings[key], least=1, whole=true) %}
    {% endfor %}
    {% do trainset._check_number(name, 'max_propensity_weight', settings.max_propensity_weight, least=1) %}
    {% do trainset._check_required(name, {'windows': settings.windows}) %}
    {% do trainset._parse_windows(name, settings.windows) %}
    {% for dimension in trainset._as_list(settings.reweight) if settings.reweight is not boolean %}
        {% do trainset._check_choice(name, 'reweight', dimension, ['label'] + query_dimensions) %}
    {% endfor %}
    {% for key in ['allow_position_ties', 'propensity_weights', 'incremental', 'append_only'] %}
        {% do trainset._check_choice(name, key, settings[key], [true, false]) %}
    {% endfor %}

    {% set gap_seconds = trainset._parse_duration(name, 'session_gap', settings.session_gap) // 1000000 %}
    {% set click_seconds = trainset._parse_duration(name, 'click_window', settings.click_window) // 1000000 %}
    {% set retry_seconds = trainset._parse_duration(name, 'retry_window', settings.retry_window, allow_zero=true) // 1000000 %}
    {% set dwell_seconds = trainset._parse_dwell_thresholds(name, 'dwell_seconds', settings.dwell_seconds) %}
    {#- The grade of a click depends on the log until its dwell reaches the last threshold. -#}
    {% set long_click_seconds = dwell_seconds[-1] %}
    {% set grade_seconds = [long_click_seconds | int + (1 if long_click_seconds > long_click_seconds | int else 0), retry_seconds] | max %}
    {% set rate_limits, bot_seconds = trainset._plan_rate_limits(settings.max_searches), 86400 %}
    {% set real_user_ids = trainset._as_list(settings.real_user_ids) | map('string') | map('lower') | list %}
    {% set anonymous_user_ids = trainset._as_list(settings.anonymous_user_ids) | map('string') | map('lower') | list %}
    {% set end = none if settings.observed_until == 'end_of_last_day' else settings.observed_until %}
    {{ return(dict(
        settings,
        dwell_seconds=dwell_seconds,
        label_actions=trainset._plan_label_actions(settings.label_actions or {}),
        gap_seconds=gap_seconds,
        click_seconds=click_seconds,
        grade_seconds=grade_seconds,
        retry_seconds=retry_seconds,
        skew_seconds=trainset._parse_duration(name, 'max_clock_skew', settings.max_clock_skew, allow_zero=true) // 1000000,
        rate_limits=rate_limits,
        bot_seconds=bot_seconds,
        bot_lookback=(bot_seconds + (rate_limits[-1].seconds if rate_limits else 0)) ~ 's',
        real_user_ids=real_user_ids,
        placeholder_user_ids=trainset._list_placeholder_user_ids(anonymous_user_ids, real_user_ids),
        observed_until_sql=trainset._sql('timestamp', trainset._parse_time_argument(name, 'observed_until', end)) if end is not none else none,
        query_dimensions=query_dimensions
    )) }}
{% endmacro %}


{#- The setting max_searches as a list of {duration, seconds, search_count}, shortest window first. -#}
{% macro _plan_rate_limits(max_searches) %}
    {% if max_searches is not mapping %}
        {% do trainset._raise_error(
            'search_settings',
            'max_searches is ' ~ trainset._format_value(max_searches) ~ '. Write a dict such as {1m: 20, 1h: 200}, or {} to keep bots.'
        ) %}
    {% endif %}
    {% set rate_limits = [] %}
    {% for duration, search_count in max_searches.items() %}
        {% do rate_limits.append({
            'duration': duration,
            'seconds': trainset._parse_duration('search_settings', 'max_searches', duration) // 1000000,
            'search_count': trainset._check_number('search_settings', 'max_searches for ' ~ duration, search_count, least=1, whole=true),
        }) %}
    {% endfor %}
    {{ return(rate_limits | sort(attribute='seconds') | list) }}
{% endmacro %}


{#- The setting label_actions as {action as text: label}. LightGBM's rankers accept labels up to 30. -#}
{% macro _plan_label_actions(label_actions) %}
    {% if label_actions is not mapping %}
        {% do trainset._raise_error(
            'search_settings', 'label_actions is ' ~ trainset._format_value(label_actions) ~ '. Write a dict from action to label, such as {booking: 4}.'
        ) %}
    {% elif label_actions and not trainset.input_is_set('trainset_actions') %}
        {% do trainset._raise_error('search_settings', 'label_actions is set, and trainset_actions is not. Name the action log in that var.') %}
    {% endif %}
    {% set labels = {} %}
    {% for action, label in label_actions.items() %}
        {% do labels.update({action | string: trainset._check_number('search_settings', 'label_actions for ' ~ action, label, least=1, most=30, whole=true)}) %}
    {% endfor %}
    {{ return(labels) }}
{% endmacro %}


{#- The bins to count, given the spine's columns. `search` bins are the same for all results of a search, so they are
    attached once a search; `result` bins and `crosses` differ by result. -#}
{% macro _plan_search_bins(columns, settings) %}
    {% set search = ['query', 'user_id'] %}
    {% set extra_names = trainset._list_search_extra_names(['searches', 'impressions', 'items']) %}
    {% for name, kind in columns.items() if name not in extra_names %}
        {% if name == 'query_category' or (name.startswith('user_') and name != 'user_id' and kind == 'text') %}
            {% do search.append(name) %}
        {% endif %}
    {% endfor %}
    {% set result, crosses = {'item_id': 'item_id'}, [['query', 'item_id']] %}
    {% if 'category' in columns %}
        {% do result.update({'category': 'category'}) %}
        {% do crosses.append(['user_id', 'category']) %}
    {% endif %}
    {% for name, sql in trainset._get_bin_expressions(settings.bins).items() if name not in search or sql != name %}
        {% do result.update({name: sql}) %}
    {% endfor %}
    {% for cross in trainset._as_list(settings.crosses) if columns and cross is sequence and cross is not string %}
        {% for name in cross if name not in result and name not in columns %}
            {% do trainset._raise_error(
                'search_settings',
                "trainset_search has '" ~ name ~ "' in crosses, which is no bin or column. A user_ column needs trainset_users. The bins are: "
                ~ (search + result | list) | join(', ') ~ '.'
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return({'search': search, 'result': result, 'crosses': crosses + trainset._as_list(settings.crosses)}) }}
{% endmacro %}
