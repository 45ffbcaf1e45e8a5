{% macro search_descriptions(spine, actions=none) %}
    {% set settings = trainset.search_settings() %}
    {% set descriptions = {} %}
    {% for name in trainset.column_kinds(spine) if name.startswith('user_') %}
        {% set unit = ' A time is given as the days from it to the search.' if name.endswith('_days') else '' %}
        {% do descriptions.update({name: "From the user's profile: " ~ name[5:] | replace('_', ' ') ~ '.' ~ unit}) %}
    {% endfor %}
    {% do descriptions.update(trainset._describe_input_columns()) %}
    {% do descriptions.update(trainset._describe_fixed_search_columns()) %}
    {% set raised = [] %}
    {% for action, label in settings.label_actions.items() %}
        {% do raised.append(' At least ' ~ label ~ ' after the action "' ~ action ~ '".') %}
    {% endfor %}
    {% do descriptions.update({
        'label': '0 if only shown or disliked, 1 for a quick bounce, and higher for a dwell of at least '
            ~ settings.dwell_seconds | join(' and ') ~ ' seconds.' ~ raised | join,
    }) %}
    {% for name, feature in trainset._describe_search_counts(spine, actions).items() %}
        {% do descriptions.update({name: feature.description}) %}
    {% endfor %}
    {{ return(descriptions) }}
{% endmacro %}


{#- {feature: its window}, for `describe_columns`. -#}
{% macro _get_search_windows(spine, actions) %}
    {% set windows = {} %}
    {% for name, feature in trainset._describe_search_counts(spine, actions).items() if feature.window %}
        {% do windows.update({name: feature.window}) %}
    {% endfor %}
    {{ return(windows) }}
{% endmacro %}


{#- The columns whose names no input decides, with their descriptions. -#}
{% macro _describe_fixed_search_columns() %}
    {{ return({
        'search_id': 'The search, by the id of its first page. Its rows are one ranking group.',
        'item_id': 'The result.',
        'user_id': 'Who searched. Null for an anonymous visitor.',
        'searched_at': 'When. Every feature is as of this time.',
        'query': 'The query, as lower-cased tokens.',
        'query_category': "The query's category.",
        'position': 'Where the result was shown. For position-bias correction, not a feature.',
        'label': 'The grade of the result.',
        'propensity': 'The probability that the user examined the result. Not a feature.',
        'effective_click': '1 if the label is 2 or more. A second label, not a feature.',
        'item_age_days': "Days from the item's publication to the search.",
        'days_since_first_shown': 'Days since the item was first shown in any search. Null the first time.',
        'title_length': 'Tokens in the title.',
        'matched_terms': 'Different query terms that the title holds.',
        'query_coverage': "The share of the query's terms that the title holds.",
        'title_coverage': "The share of the title's tokens that are query terms.",
        'exact_match': '1 if the title is the query, but for case, character width and punctuation.',
        'prefix_match': '1 if the title starts with the query.',
        'phrase_match': "1 if the title holds the query's tokens side by side, in order.",
        'bm25': 'BM25 of the query against the title, among the titles shown before the hour of the search.',
        'item_id_clicks_over_expected':
            "The item's earlier clicks over those that its positions would give an average item. 1 is average.",
        'query_x_item_id_clicks_over_expected':
            "The item's earlier clicks for this query over those that its positions would give an average item.",
        'query_terms': 'Different terms in the query.',
        'session_searches': 'Earlier searches in this session.',
        'session_clicks': 'Earlier clicks in this session.',
        'session_seconds': 'Seconds since the session began.',
        'seconds_since_last_search': "Seconds since the session's previous search.",
        'query_repeated': "1 if the query is the session's previous one again.",
        'query_terms_kept': "Terms kept from the session's previous query.",
        'query_terms_added': "Terms added since the session's previous query.",
        'query_terms_removed': "Terms dropped from the session's previous query.",
    }) }}
{% endmacro %}


{#- The descriptions of the features that an item's column or an extra column can give, whatever its kind. -#}
{% macro _describe_input_columns() %}
    {% set descriptions = {} %}
    {% for name, meaning in {'category': 'category', 'quality': 'quality score', 'price': 'price'}.items() %}
        {% do descriptions.update({trainset._get_item_feature_name(name): "The item's " ~ meaning ~ '.'}) %}
    {% endfor %}
    {% for input, owner in {'items': 'item', 'searches': 'search', 'impressions': 'impression'}.items() %}
        {% for column in trainset._list_search_extra_names([input]) %}
            {% set name = trainset._get_item_feature_name(column) if input == 'items' else column %}
            {% set subject = owner ~ "'s " ~ column %}
            {% do descriptions.update(dict({
                name ~ '_days': 'Days from the ' ~ subject ~ ' to the search.',
                name ~ '_rank': 'The rank of the ' ~ subject ~ ' in its result list. The lowest value has the rank 1.',
                name ~ '_to_median': 'The ratio of the ' ~ subject ~ ' to the median of its result list.',
            }, **descriptions)) %}
            {% do descriptions.update({name: 'The ' ~ subject ~ '.'}) %}
        {% endfor %}
    {% endfor %}
    {{ return(descriptions) }}
{% endmacro %}


{#- {feature: {description, window}} for the features that aggregate clicks or `actions`. -#}
{% macro _describe_search_counts(spine, actions) %}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set settings, columns = trainset.search_settings(), trainset.column_kinds(spine) %}
    {% set bins = trainset._plan_search_bins(columns, settings) %}
    {% set features = trainset._describe_click_counts(bins.search + bins.result | list, bins.crosses, settings) %}
    {% for feature in (trainset._plan_history_features(columns, trainset._fetch_action_types(actions), settings).features if actions else []) %}
        {% do features.update({feature.name: feature}) %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{#- {click count feature: {description, window}} for the named `bins` and `crosses`, in the column order of `bin_counts`. -#}
{% macro _describe_click_counts(bins, crosses, settings) %}
    {% set features, windows = {}, trainset._parse_windows('search_settings', settings.windows) %}
    {% set templates = {'count': 'The number of {0}.'} %}
    {% for target, outcome in {'click': 'a click', 'long_click': 'a long click'}.items() %}
        {% do templates.update({
            target ~ '_positives': 'Of the {0}, how many had got ' ~ outcome ~ '.',
            target ~ '_rate': 'Of the {0}, the share that had got ' ~ outcome ~ ', smoothed toward the overall rate.',
        }) %}
    {% endfor %}
    {% for name, parts in trainset._plan_crossed_bins('search_settings', bins, crosses).items() %}
        {% for statistic, template in templates.items() %}
            {% for window in windows %}
                {% set shown = 'results shown with the same ' ~ parts | join(' and ') | replace('_id', '') | replace('_', ' ')
                    ~ (' at any time' if window.name == 'all' else ' in the ' ~ window.name) ~ ' before the search' %}
                {% do features.update({
                    trainset._shorten_name([name, statistic, window.name] | join('_')): {'description': template | replace('{0}', shown), 'window': window.name}
                }) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}
