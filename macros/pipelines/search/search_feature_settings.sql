{#- The settings model (core/pins.sql) of the search pipeline. Passed back as vars, its rows build the same sets from a longer log.
    A bin or a column that is added later changes no existing feature, so each has a row of its own. -#}
{% macro _render_search_resolved_settings(log_end, clicks, actions) %}
    {% if not execute %}
        {{ return(trainset._render_feature_settings('search', {})) }}
    {% endif %}
    {% set resolved = dict(
        trainset.settings('trainset_search', trainset._get_search_defaults()),
        observed_until=trainset._fetch_search_log_end(log_end),
        action_types=trainset._fetch_action_types(actions) if actions else none
    ) %}
    {% set defining_keys = [
        'session_gap', 'click_window', 'retry_window', 'max_clock_skew', 'max_searches', 'anonymous_user_ids', 'real_user_ids',
        'dwell_seconds', 'label_actions',
    ] + (['action_types'] if actions else []) %}
    {% set defining, other = {}, {} %}
    {% for key, value in resolved.items() if key != 'bins' %}
        {% do (defining if key in defining_keys else other).update({'trainset_search.' ~ key: value}) %}
    {% endfor %}
    {% for name, sql in trainset._get_bin_expressions(resolved.bins).items() %}
        {% do defining.update({'trainset_search.bins.' ~ name: sql}) %}
    {% endfor %}

    {% for input, required_names in {
        'trainset_searches': ['search_id', 'user_id', 'searched_at', 'query'],
        'trainset_impressions': ['search_id', 'item_id', 'position'],
        'trainset_clicks': ['search_id', 'item_id', 'clicked_at'],
        'trainset_actions': ['user_id', 'item_id', 'acted_at', 'action'],
        'trainset_items': ['item_id'],
        'trainset_users': ['user_id'],
    }.items() if trainset.input_is_set(input) %}
        {% for name, text in dict(dict(zip(required_names, required_names)), **trainset._get_input_mapping(input, none)).items() %}
            {% do (other if name == 'loaded_at' else defining).update({input ~ '_columns.' ~ name: text}) %}
        {% endfor %}
        {% for name, column in trainset._parse_extra_columns(input).items() %}
            {% do defining.update({input ~ '_extra_columns.' ~ name: {'column': column.text, 'kind': column.kind}}) %}
        {% endfor %}
    {% endfor %}
    {#- These columns grade the clicks, so a pin must also detect one that is added later. -#}
    {% for name in ['dwell_seconds', 'disliked'] if 'trainset_clicks_columns.' ~ name not in defining %}
        {% do defining.update({'trainset_clicks_columns.' ~ name: name if trainset._find_column(trainset._fetch_columns(clicks), name) else none}) %}
    {% endfor %}
    {{ return(trainset._render_feature_settings('search', defining, other)) }}
{% endmacro %}


{#- `observed_until` of `log_end` as text that the setting accepts, or none. -#}
{% macro _fetch_search_log_end(log_end) %}
    {% set query = 'select ' ~ trainset._sql('micros', 'observed_until') ~ ' as micros from ' ~ log_end ~ ' where observed_until is not null' %}
    {% for row in (run_query(query).rows if trainset._fetch_columns(log_end) else []) %}
        {{ return((modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(microseconds=row[0] | int)) | string) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
