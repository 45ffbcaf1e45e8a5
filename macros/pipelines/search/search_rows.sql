{% macro search_log(name, required, optional=none, allow_null=false) %}
    {% do trainset._check_pipeline_dry_run('search') %}
    {% set columns = {'required': dict(required), 'optional': dict(optional or {})} %}
    {% do columns['required' if trainset.search_settings().incremental else 'optional'].update({'loaded_at': 'timestamp'}) %}
    {{ return(trainset.read_input(name, allow_null=allow_null, **columns)) }}
{% endmacro %}


{% macro search_attributes(rows, items, users=none, logged_names=none) %}
    {%- do return('') if not execute %}
    {%- set item_features, user_features = trainset._plan_item_columns(items), trainset._plan_user_profile_columns(users) %}
    {%- set names = (item_features + user_features) | map(attribute='name') | reject('in', ['item_age_days', 'days_since_first_shown']) | list %}
    {%- do trainset._check_search_feature_names((logged_names or []) + names) %}
    {%- set ctes = [] %}
    {%- set joins = [
        trainset._add_version_join(ctes, rows, items, 'items', 'item_id', item_features | map(attribute='column') | list),
        trainset._add_version_join(ctes, rows, users, 'users', 'user_id', user_features | map(attribute='column') | list),
    ] %}
    {%- call trainset._render_query(ctes) %}
        select
            results.*,
            {% for feature in item_features + user_features %}
            {{ feature.sql }} as {{ trainset._quote_identifier(feature.name) }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ rows }} as results
        {{ joins | join('\n        ') }}
    {% endcall %}
{% endmacro %}


{#- The features of `items` as [{name, column, sql}]. -#}
{% macro _plan_item_columns(items) %}
    {% set kinds, features = trainset.column_kinds(items), [] %}
    {% for name in ['category', 'quality', 'price'] if name in kinds %}
        {% do features.append({'name': trainset._get_item_feature_name(name), 'column': name, 'sql': 'items.' ~ name}) %}
    {% endfor %}
    {% if 'published_at' in kinds %}
        {% set sql = trainset._render_days_before_search('items.published_at', '<=', kinds.published_at) %}
        {% do features.append({'name': 'item_age_days', 'column': 'published_at', 'sql': sql}) %}
    {% endif %}
    {% set sql = trainset._render_days_before_search('items.first_shown_at', '<') %}
    {% do features.append({'name': 'days_since_first_shown', 'column': 'first_shown_at', 'sql': sql}) %}
    {% for column in trainset._fetch_search_extra_columns('items', items) %}
        {% set value = trainset._plan_feature_value('items.' ~ trainset._quote_identifier(column.name), column.kind) %}
        {% set name = trainset._shorten_name(trainset._get_item_feature_name(column.name) ~ value.suffix) %}
        {% do features.append({'name': name, 'column': column.name, 'sql': value.sql}) %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{#- A time after the search is the future, so it gives null and not a negative age. A date is known when its day ends. -#}
{% macro _render_days_before_search(time, comparison, kind='timestamp') %}
    {% set seconds = trainset.seconds_between(time, 'results.searched_at') %}
    {% set is_known = [trainset._render_known_micros(time, kind), comparison, trainset._sql('micros', 'results.searched_at')] %}
    {{ return('case when ' ~ is_known | join(' ') ~ ' then ' ~ seconds ~ ' / 86400 end') }}
{% endmacro %}


{#- The features of `users` as [{name, column, sql}]. Names are normalized to identifiers, so that settings can use them in expressions. -#}
{% macro _plan_user_profile_columns(users) %}
    {% set features = [] %}
    {% for column, kind in (trainset.column_kinds(users) if users else {}).items() if column not in ['user_id', 'loaded_at', 'valid_from'] %}
        {% set value = trainset._plan_feature_value('users.' ~ trainset._quote_identifier(column), kind) %}
        {% if value %}
            {% set identifier = modules.re.sub('^user_', '', modules.re.sub('\\W+', '_', column | lower)) %}
            {% do features.append({'name': trainset._shorten_name('user_' ~ identifier ~ value.suffix), 'column': column, 'sql': value.sql}) %}
        {% endif %}
    {% endfor %}
    {% do trainset._check_new_names('search_attributes', ['user_id'] + features | map(attribute='name') | list, none, 'Rename that column of trainset_users.') %}
    {{ return(features) }}
{% endmacro %}


{% macro search_candidates(candidates, requests, log_end, actions=none, logged_columns=none) %}
    {%- do return('') if not execute %}
    {%- set candidate_kinds = trainset.column_kinds(candidates) %}
    {%- set needs_category = 'query_category' in trainset.column_kinds(requests) %}
    {%- if candidate_kinds and needs_category and 'query_category' not in candidate_kinds %}
        {%- do trainset._raise_error(
            'search_candidates',
            'training uses query_category, and trainset_candidates has none. Map it in trainset_candidates_columns, '
            ~ "to 'null' if it is unknown when you score."
        ) %}
    {%- endif %}
    {%- set null_text = trainset._sql('text', 'null') %}
    {%- set ctes = [] %}
    {%- if actions %}
        {%- call trainset._add_cte(ctes, 'actions_end') %}
-- The newest action, which may follow the newest search and click.
{{ trainset._render_search_log_end(actions) }}
        {%- endcall %}
    {%- endif %}
    {#- A window excludes its end, so one microsecond is added to include the newest event. #}
    {%- set ends = ['log_end.observed_until'] + (['actions_end.observed_until'] if actions else []) %}
    {%- set default_time = trainset.add_seconds(trainset._render_extreme('greatest', ends), '0.000001') %}
    {%- set time = 'coalesce(searched_at, ' ~ default_time ~ ')' if 'searched_at' in candidate_kinds else default_time %}
    {%- set identity = ['user_id', 'query', trainset._sql('text', trainset._sql('micros', time))] %}
    {%- for column in logged_columns or [] if column.input == 'searches' and column.name in candidate_kinds %}
        {%- do identity.append(trainset._sql('text', 'candidates.' ~ trainset._quote_identifier(column.name))) %}
    {%- endfor %}
    {%- set parts = [] %}
    {%- for value in identity + ['query_category'] | select('in', candidate_kinds) | list %}
        {%- do parts.append('coalesce(' ~ trainset._sql('random.md5', value) ~ ", '-')") %}
    {%- endfor %}
    {%- set query %}{% call trainset._render_query(ctes) %}
        select
            coalesce({{ 'search_id' if 'search_id' in candidate_kinds else null_text }}, {{ trainset._sql('random.md5', parts | join(' || ')) }}) as search_id,
            {{ trainset._render_search_user_id('user_id', trainset.search_settings()) }} as user_id,
            {{ time }} as searched_at,
            {% if needs_category %}
            query_category,
            {% endif %}
            nullif({{ trainset.normalize_text('query', for_search=true) }}, '') as query,
            {% for column in logged_columns or [] %}
            {{ trainset._render_candidate_value(column, candidate_kinds.get(column.name)) }} as {{ trainset._quote_identifier(column.name) }},
            {% endfor %}
            item_id
        from {{ candidates }} as candidates
        cross join {{ log_end }} as log_end
        {{ 'cross join actions_end' if actions }}
    {% endcall %}{% endset %}
    {%- if not logged_columns %}
        {{- return(query) }}
    {%- endif %}

    {%- set keep = ['search_id', 'user_id', 'searched_at'] + (['query_category'] if needs_category else []) + ['query', 'item_id'] %}
    {%- set outer_ctes = [] %}
    {%- call trainset._add_cte(outer_ctes, 'requested') %}{{ query }}{% endcall %}
    {%- call trainset._add_cte(outer_ctes, 'features') %}{{ trainset._render_logged_features('requested', keep, logged_columns, 'search_id') }}{% endcall %}
    {%- call trainset._render_query(outer_ctes) %}
        select * from features
    {% endcall %}
{% endmacro %}
