{% macro search_history_features(spine, actions, events) %}
    {%- do return('') if not execute %}
    {%- set columns, settings = trainset.column_kinds(spine), trainset.search_settings() %}
    {%- set plan = trainset._plan_history_features(columns, trainset._fetch_action_types(actions), settings) %}
    {%- do trainset._check_new_names('search', columns | list + plan.features | map(attribute='name') | list, none, 'Rename that column of your input.') %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'listed_results') %}
        -- The results to compute features for, excluded ones too, since features compare a result with its whole list.
        select * from {{ spine }} where {{ trainset.needs_repair('searched_at') }}
    {%- endcall %}
    {%- call trainset._add_cte(ctes, 'clicks') %}
        -- One row per clicked result, at the time of its first click.
        select
            {% for name in plan.numbers %}
            shown.{{ trainset._quote_identifier(name) }} as _number_{{ loop.index }},
            {% endfor %}
            user_id, item_id, first_clicked_at as clicked_at
        from {{ events }} as shown
        where first_clicked_at is not null
    {%- endcall %}
    {%- call trainset._add_cte(ctes, 'pair_points') %}
        -- One row per user, item and time of search. Most pairs have no action or click at all, and are skipped.
        select distinct results.user_id, results.item_id, results.searched_at
        from listed_results as results
        inner join (
            select distinct user_id, item_id
            from (select user_id, item_id from {{ actions }} union all select user_id, item_id from clicks) as interactions
        ) as active_pairs on active_pairs.user_id = results.user_id and active_pairs.item_id = results.item_id
    {%- endcall %}
    {%- for name, key in [('user_points', 'user_id'), ('item_points', 'item_id')] %}
        {%- call trainset._add_cte(ctes, name) %}
            -- One row per {{ key }} and time of search.
            select distinct {{ key }}, searched_at from listed_results
        {%- endcall %}
    {%- endfor %}
    {%- for stage in plan.stages %}
        {%- call trainset._add_cte(ctes, stage.name) %}
-- {{ stage.comment }}
{{ trainset.window_features(
    spine=stage.spine, as_of='searched_at', events='clicks' if stage.reads_clicks else actions,
    event_time='clicked_at' if stage.reads_clicks else 'acted_at', by=stage.by, windows=stage.windows, measures=stage.measures
) }}
        {%- endcall %}
    {%- endfor %}
    {%- call trainset._render_query(ctes) %}
        select
            results.*,
            {% for feature in plan.features %}
            {{ feature.sql }} as {{ trainset._quote_identifier(feature.name) }}{{ ',' if not loop.last }}
            {% endfor %}
        from listed_results as results
        left join by_pair
            on by_pair.user_id = results.user_id and by_pair.item_id = results.item_id and by_pair.searched_at = results.searched_at
        left join by_user on by_user.user_id = results.user_id and by_user.searched_at = results.searched_at
        left join by_item on by_item.item_id = results.item_id and by_item.searched_at = results.searched_at
    {% endcall %}
{% endmacro %}


{#- Given the spine's `columns` and the action `types`:
        numbers    the numeric columns that are compared with their values on the items that the user acted on or clicked
        stages     the calls of `window_features`, in order
        features   [{name, sql, description, window}], over the aliases results, by_pair, by_user and by_item -#}
{% macro _plan_history_features(columns, types, settings) %}
    {% set list_key = 'results.search_id' ~ (', results.shown_at' if 'shown_at' in columns else '') %}
    {% set numbers = [trainset._get_item_feature_name('price')] | select('in', columns) | list %}
    {% for name in trainset._list_search_extra_names(['impressions']) if trainset._shorten_name(name ~ '_to_median') in columns %}
        {% do numbers.append(name) %}
    {% endfor %}
    {% set actions = trainset._plan_action_measures(types, settings) %}
    {% set user_click_measures = {'click_age': trainset.seconds_since_last()} %}
    {% for name in numbers %}
        {% do user_click_measures.update({'clicked_mean_' ~ loop.index: trainset.mean('_number_' ~ loop.index)}) %}
    {% endfor %}

    {% set pair, stages = ['user_id', 'item_id'], [] %}
    {% for name, spine, by, reads_clicks, windows, measures, comment in [
        ('pair_counts', 'pair_points', pair, false, settings.windows, actions.counts, "The number of the user's actions on the item."),
        ('pair_ages', 'pair_counts', pair, false, ['all'], actions.ages, "The seconds since the user's last action on the item."),
        ('by_pair', 'pair_ages', pair, true, ['all'], {'click_count': trainset.count(), 'click_age': trainset.seconds_since_last()},
            "The user's clicks on the item."),
        ('user_ages', 'user_points', 'user_id', false, ['all'], {'age_0': actions.ages.age_0}, "The seconds since the user's last action on any item."),
        ('by_user', 'user_ages', 'user_id', true, ['all'], user_click_measures, "The user's clicks on any item."),
        ('by_item', 'item_points', 'item_id', false, settings.windows, actions.counts, "The number of all users' actions on the item."),
    ] %}
        {% do stages.append({
            'name': name, 'spine': spine, 'by': by, 'reads_clicks': reads_clicks, 'windows': windows, 'measures': measures, 'comment': comment,
        }) %}
    {% endfor %}

    {% set features = [] %}
    {% for name, sql, description, window in actions.features + trainset._plan_recency_features(numbers, list_key) %}
        {% do features.append({'name': trainset._shorten_name(name), 'sql': sql, 'description': description, 'window': window}) %}
    {% endfor %}
    {{ return({'numbers': numbers, 'stages': stages, 'features': features}) }}
{% endmacro %}


{#- The measures `counts` and `ages` of all actions (index 0) and of each of `types`, and their `features` as (name, SQL, description, window). -#}
{% macro _plan_action_measures(types, settings) %}
    {% set counts, ages, features = {}, {}, [] %}
    {% for type in [none] + types %}
        {% set index = loop.index0 %}
        {% set condition = 'action = ' ~ trainset._render_literal(type) if index else none %}
        {% do counts.update({'count_' ~ index: trainset.count(where=condition)}) %}
        {% do ages.update({'age_' ~ index: trainset.seconds_since_last(where=condition)}) %}

        {#- A name depends on its own type alone, so it stays the same when another type appears. -#}
        {% set slug = modules.re.sub('[^a-z0-9]+', '_', type | lower).strip('_')[:32] %}
        {% set noun = (slug ~ ('' if slug == type else '_' ~ local_md5(type)[:6]) ~ '_' if index else '') ~ 'action' %}
        {% set qualifier = ' "' ~ type ~ '"' if index else '' %}
        {% for prefix, alias, owner in [('user_item', 'by_pair', "The user's"), ('item', 'by_item', "All users'")] %}
            {% for window in trainset._parse_windows('search_settings', settings.windows) %}
                {% do features.append((
                    prefix ~ '_' ~ noun ~ 's_' ~ window.name,
                    'coalesce(' ~ alias ~ '.count_' ~ index ~ '_' ~ window.name ~ ', 0)',
                    owner ~ qualifier ~ ' actions on the item' ~ (' at any time' if window.name == 'all' else ' in the ' ~ window.name) ~ ' before the search.',
                    window.name
                )) %}
            {% endfor %}
        {% endfor %}
        {% do features.append((
            'user_item_seconds_since_' ~ noun, 'by_pair.age_' ~ index ~ '_all', "Seconds since the user's last" ~ qualifier ~ ' action on the item.', none
        )) %}
    {% endfor %}
    {{ return({'counts': counts, 'ages': ages, 'features': features}) }}
{% endmacro %}


{#- The features that compare an item with the others that its user acted on or clicked, as (name, SQL, description, none). -#}
{% macro _plan_recency_features(numbers, list_key) %}
    {% set if_acted = 'case when by_pair.age_0_all is not null then ' %}
    {% set by_recency = 'partition by ' ~ list_key ~ ' order by by_pair.age_0_all nulls last' %}
    {% set features = [
        ('user_item_is_latest', 'case when by_pair.age_0_all = by_user.age_0_all then 1 else 0 end',
            "1 if the user's last action was on this item.", none),
        ('user_item_recency_rank', if_acted ~ 'rank() over (' ~ by_recency ~ ') end',
            'Among the results that the user has acted on, 1 for the most recent, 2 for the one before it, and so on.', none),
        ('user_seconds_since_action', 'by_user.age_0_all', "Seconds since the user's last action on any item.", none),
        ('user_item_clicks', 'coalesce(by_pair.click_count_all, 0)', 'Earlier searches in which the user clicked the item.', none),
        ('user_item_seconds_since_click', 'by_pair.click_age_all', 'Seconds since the user last clicked the item.', none),
        ('user_item_is_latest_click', 'case when by_pair.click_age_all = by_user.click_age_all then 1 else 0 end',
            '1 if this is the item that the user clicked last.', none),
    ] %}
    {% for name in numbers %}
        {% set value = 'results.' ~ trainset._quote_identifier(name) %}
        {% set acted_value = if_acted ~ trainset._sql('double', value) ~ ' end' %}
        {% set latest_value = 'first_value(' ~ acted_value ~ ') over (' ~ by_recency ~ ', ' ~ value ~ ' nulls last rows unbounded preceding)' %}
        {% do features.extend([
            (name ~ '_to_acted_mean', trainset.ratio(value, 'avg(' ~ acted_value ~ ') over (partition by ' ~ list_key ~ ')'),
                'The ratio of ' ~ name ~ ' to its mean over the results of this list that the user has acted on.', none),
            (name ~ '_to_latest_acted', trainset.ratio(value, latest_value),
                'The ratio of ' ~ name ~ ' to that of the result of this list that the user acted on last.', none),
            (name ~ '_to_clicked_mean', trainset.ratio(value, 'by_user.clicked_mean_' ~ loop.index ~ '_all'),
                'The ratio of ' ~ name ~ " to its mean over the user's earlier clicks.", none),
        ]) %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}
