{% macro _get_churn_defaults() %}
    {{ return({
        'key_event': none,
        'period': '28d',
        'lookback': '56d',
        'min_tenure': '0d',
        'min_activity': 0,
        'activity': none,
        'observed_until': none,
        'max_silence': none,
        'cutoffs': 6,
        'cycle': none,
        'windows': ['1d', '3d', '7d', '30d', 'all'],
        'half_lives': ['7d', '30d', '90d'],
        'measures': none,
        'immutable_times': none,
        'features_from': 'cutoff',
        'event_types': none,
        'split': 'stratified',
        'seed': 0,
        'incremental': false,
        'append_only': false,
        'period_method': 'auto',
        'period_quantile': 0.9,
        'period_level': 0.1,
        'candidate_periods': '90d',
        'follow_up': '28d',
    }) }}
{% endmacro %}


{% macro churn_settings() %}
    {% set defaults = trainset._get_churn_defaults() %}
    {% set settings = trainset.settings('trainset_churn', defaults) %}
    {% if not execute %}
        {#- An error at parse time would fail the user's other models. Only a valid period is read: it is
            declared as the label's window, and `auto` changes what depends on what. -#}
        {% set is_valid = modules.re.match('(?:auto|[1-9][0-9]{0,3}[smhdw])$', settings.period | string) %}
        {{ return(dict(defaults, period=settings.period if is_valid else defaults.period)) }}
    {% endif %}
    {% do trainset._check_churn_settings('churn', settings) %}
    {{ return(dict(settings, key_event=trainset._normalize_sql(settings.key_event))) }}
{% endmacro %}


{#- Every setting is checked before the first model, so that a mistake leaves all tables as they were. -#}
{% macro _check_churn_settings(name, settings) %}
    {% for key in ['period', 'follow_up'] if (key, settings[key]) != ('period', 'auto') %}
        {% do trainset._parse_duration(name, key, settings[key]) %}
    {% endfor %}
    {% for key in ['max_silence', 'cycle'] if settings[key] is not none %}
        {% do trainset._parse_duration(name, key, settings[key]) %}
    {% endfor %}
    {% do trainset._parse_duration(name, 'min_tenure', settings.min_tenure, allow_zero=true) %}
    {% do trainset._parse_window(name, 'lookback', settings.lookback) %}
    {% do trainset._check_required(name, {'windows': settings.windows}) %}
    {% for window in trainset._as_list(settings.windows) %}
        {% do trainset._parse_window(name, 'windows', window) %}
    {% endfor %}
    {% for half_life in trainset._as_list(settings.half_lives) %}
        {% do trainset._parse_duration(name, 'half_lives', half_life) %}
    {% endfor %}
    {% do trainset._parse_custom_measures(settings) %}
    {% do trainset._parse_candidate_days(name, 'candidate_periods', settings.candidate_periods) %}
    {% do trainset._plan_schedule(name, 0, settings.cutoffs, none) %}
    {% do trainset._parse_observed_until(name, settings.observed_until) %}

    {% do trainset._check_number(name, 'min_activity', settings.min_activity, least=0) %}
    {% do trainset._check_number(name, 'seed', settings.seed, whole=true) %}
    {% do trainset._check_number(name, 'period_quantile', settings.period_quantile, above=0, most=1) %}
    {% do trainset._check_number(name, 'period_level', settings.period_level, least=0, most=1) %}
    {% do trainset._check_choice(name, 'period_method', settings.period_method, ['auto', 'elbow', 'level', 'quantile']) %}
    {% do trainset._check_choice(name, 'features_from', settings.features_from, ['cutoff', 'last_key_event']) %}
    {% do trainset._check_choice(name, 'split', settings.split, ['stratified', 'time', 'hash']) %}
    {% do trainset._check_choice(name, 'incremental', settings.incremental, [true, false]) %}
    {% do trainset._check_choice(name, 'append_only', settings.append_only, [true, false]) %}
    {% for key in ['key_event', 'activity'] if settings[key] is not none and settings[key] is not string %}
        {% do trainset._raise_error(name, key ~ ' is ' ~ trainset._format_value(settings[key]) ~ '. Write SQL, in quotes.') %}
    {% endfor %}
    {% if settings.incremental and (settings.cutoffs is number or settings.period == 'auto') %}
        {% do trainset._raise_error(
            name,
            'incremental needs cutoffs that do not move. '
            ~ 'Set cutoffs to a list of dates or to {from: 2024-03-01}, and period to a duration.'
        ) %}
    {% endif %}
{% endmacro %}


{#- The optional columns of `trainset_activity`. -#}
{% macro _get_activity_kinds() %}
    {{ return({
        'event_type': 'text', 'item_id': 'id', 'category': 'text', 'amount': 'number', 'duration_seconds': 'number',
        'available_at': 'timestamp', 'loaded_at': 'timestamp',
    }) }}
{% endmacro %}


{% macro churn_activity() %}
    {% do trainset._check_pipeline_dry_run('churn') %}
    {% set settings = trainset.churn_settings() %}
    {% set input = trainset.read_input(
        'trainset_activity',
        required={'user_id': 'id', 'occurred_at': 'timestamp'},
        optional=trainset._get_activity_kinds()
    ) %}
    {% set is_key = 'coalesce(' ~ settings.key_event ~ ', false)' if settings.key_event else 'true' %}
    {% set sql = 'select *, ' ~ is_key ~ ' as is_key_event\nfrom (\n' ~ input | trim | indent(4, first=true) ~ '\n) as activity' %}
    {% if trainset._is_building() and not flags.EMPTY %}
        {% do trainset._check_activity(input, sql, settings) %}
    {% endif %}
    {{ return(sql) }}
{% endmacro %}


{#- Validates the input before the staging table is replaced. Each query reads at most one matching row. -#}
{% macro _check_activity(input, sql, settings) %}
    {% set columns = [] %}
    {% for name in trainset._run_query('select * from (' ~ input ~ ') as staged limit 0').column_names %}
        {% do columns.append({'name': name}) %}
    {% endfor %}
    {% do trainset._check_new_names('churn', ['is_key_event', 'cutoff_at', 'known_at'], columns, 'Rename it in trainset_activity_extra_columns.') %}
    {% set fix = 'It sees only the columns of trainset_activity_columns and trainset_activity_extra_columns, so add yours there. ' %}
    {% do trainset._check_condition('churn', 'key_event', settings.key_event, columns, fix) if settings.key_event %}
    {% do trainset._check_custom_measure_columns(settings, columns + [{'name': 'is_key_event'}], fix) %}

    {% set usable = 'select * from (' ~ sql ~ ') as staged where user_id is not null and occurred_at is not null' %}
    {% set found = trainset._run_query(usable ~ ' and is_key_event limit 1') %}
    {% if not found.rows and trainset._run_query(usable ~ ' limit 1').rows %}
        {% do trainset._raise_error('churn', 'no event meets key_event (' ~ settings.key_event ~ '). Check the values in the log.') %}
    {% elif not found.rows %}
        {% do trainset._raise_error(
            'churn',
            'the log is empty: trainset_activity has no row with both user_id and occurred_at. '
            ~ 'Check the input and trainset_activity_columns.'
        ) %}
    {% endif %}
    {% set activity = settings.activity if settings.activity and trainset._is_column_name(settings.activity) else none %}
    {% for key, column in {'incremental': 'loaded_at', 'event_types': 'event_type', 'activity': activity}.items()
        if settings[key] and column and not trainset._find_column(columns, column) %}
        {% do trainset._raise_error(
            'churn', key ~ ' needs the column ' ~ column ~ ', which the log lacks. Name it in trainset_activity_columns.'
        ) %}
    {% endfor %}
{% endmacro %}


{% macro churn_plan() %}
    {% set settings = trainset.churn_settings() %}
    {% set staged_columns = trainset._fetch_columns(ref('stg_churn_activity')) or [] %}
    {% set columns = staged_columns | map(attribute='name') | map('lower') | list %}
    {% do trainset._check_custom_measure_columns(settings, staged_columns, '') if staged_columns and trainset._is_building() %}
    {% set period = trainset._resolve_churn_period(settings) %}
    {% set length = trainset._parse_duration('churn', 'period', period) %}
    {% set grain = trainset._get_churn_grain(settings, period) %}
    {% set arrives_per_sample = 'available_at' in columns and settings.features_from != 'cutoff' %}
    {{ return(dict(
        settings,
        period=period,
        max_silence=settings.max_silence or [length // 2000000, 1] | max ~ 's',
        columns=columns,
        column_kinds=dict(zip(columns, staged_columns | map(attribute='kind') | list)),
        available_at='available_at' if 'available_at' in columns else none,
        arrives_per_sample=arrives_per_sample,
        counts_new_items='item_id' in columns and 'all' in trainset._as_list(settings.windows) and not arrives_per_sample,
        grain=grain,
        has_daily_tiles=grain == '86400s' and 'available_at' not in columns,
        label_closes_at=trainset._sql('timestamp', trainset._sql('micros', 'cutoff_at') ~ ' + ' ~ (length - 1))
    )) }}
{% endmacro %}


{#- The largest grain, up to a day, that divides every window boundary. None if that is under a second, or if the
    boundaries differ by user. -#}
{% macro _get_churn_grain(settings, period) %}
    {% set schedule = trainset._plan_schedule('churn', 0, settings.cutoffs, settings.cycle) %}
    {% set boundaries = schedule.get('times', []) + [schedule.get('start'), schedule.step] %}
    {% do boundaries.append(trainset._parse_observed_until('churn', settings.observed_until)) %}
    {% for window in trainset._as_list(settings.windows) + [period] %}
        {% do boundaries.append(trainset._parse_window('churn', 'windows', window).length) %}
    {% endfor %}
    {% set length = trainset._compute_gcd([86400000000] + boundaries | select | list) %}
    {{ return(length // 1000000 ~ 's' if length % 1000000 == 0 and settings.features_from == 'cutoff' else none) }}
{% endmacro %}


{% macro _resolve_churn_period(settings) %}
    {{ return(trainset._get_fixed_period(settings) or trainset._fetch_chosen_period(ref('churn_period_choice'))) }}
{% endmacro %}


{#- The period that is set or pinned, or none if the data decides it. -#}
{% macro _get_fixed_period(settings) %}
    {{ return(trainset._get_pinned_churn_setting('period') if settings.period == 'auto' else settings.period) }}
{% endmacro %}


{#- The value that a deployed model pins for `key` of `trainset_churn`, or none. -#}
{% macro _get_pinned_churn_setting(key) %}
    {{ return(trainset._get_pinned_settings('churn_feature_settings').get('trainset_churn.' ~ key)) }}
{% endmacro %}


{#- Returns the default period if `choice` is not built, and under `--empty`. -#}
{% macro _fetch_chosen_period(choice) %}
    {% if not execute or trainset._is_dry_run(choice) or not (trainset._is_building() or trainset._fetch_columns(choice)) %}
        {{ return('28d') }}
    {% endif %}
    {% set methods = trainset._run_query('select period_days, is_chosen, method, note from ' ~ choice ~ ' order by method').rows %}
    {% for days, is_chosen, method, note in methods if is_chosen %}
        {#- Every model of the pipeline calls this, and the first one logs the choice. -#}
        {% do log('trainset.churn: period is ' ~ days | int ~ 'd by the method ' ~ method ~ '. ' ~ note, info=true) if model.name == 'churn_cutoffs' %}
        {{ return(days | int ~ 'd') }}
    {% endfor %}
    {% set reasons = [] %}
    {% for _, _, method, note in methods %}
        {% do reasons.append(method ~ ': ' ~ note) %}
    {% endfor %}
    {% do trainset._raise_error('churn', "period is auto, but no period was found. Set one, such as '28d'.\n" ~ reasons | join('\n')) %}
{% endmacro %}
