{#- Items and users with history are stored as a change log: a row for each key and `valid_from`, which lasts until the
    key's next row. A new version then changes no older row, so an incremental refresh starts at its `valid_from`. -#}

{#- The change log of the staged `versions`, with the columns `key`, `valid_from` and `names`. They are null where a version
    ends with no successor. `extra_times` is a query of more (key, time) pairs to add rows for. -#}
{% macro _render_change_log(versions, key, names, extra_times=none) %}
    {% set kinds, ctes = trainset.column_kinds(versions), [] %}
    {% set boundaries = ['valid_from', 'valid_to'] | select('in', kinds) | list %}
    {% call trainset._add_cte(ctes, 'distinct_versions') %}
        -- Identical rows are merged. A change on a date is known when that day ends.
        select distinct
            {% for name in names %}
            logged.{{ trainset._quote_identifier(name) }},
            {% endfor %}
            {% for name in boundaries %}
            {{ trainset._sql('timestamp', trainset._render_known_micros('logged.' ~ name, kinds[name])) }} as {{ name }},
            {% endfor %}
            logged.{{ key }}
        from {{ versions }} as logged
        where logged.{{ key }} is not null
    {% endcall %}
    {% call trainset._add_cte(ctes, 'change_times') %}
        -- The times at which a version starts or ends.
        select distinct {{ key }}, valid_from
        from (
            {% for name in boundaries %}
            {{ 'union all ' if not loop.first }}select {{ key }}, {{ name }} as valid_from from distinct_versions
            {% endfor %}
            {{ 'union all ' ~ extra_times if extra_times }}
        ) as boundaries
        where valid_from is not null
    {% endcall %}
    {% call trainset._add_cte(ctes, 'changes') %}
-- The version that is valid from each of those times.
{{ trainset.join_as_of(
    'change_times', 'valid_from', 'distinct_versions', by=key, columns=names, keep=[key, 'valid_from'],
    valid_from='valid_from', valid_to='valid_to' if 'valid_to' in kinds else none, strict=false
) if names else 'select * from change_times' }}
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select * from changes
    {% endcall %}
{% endmacro %}


{% macro _has_versions(relation) %}
    {{ return('valid_from' in trainset.column_kinds(relation)) }}
{% endmacro %}


{#- A left join of `relation` as `alias` to the alias `results`, by `key`. If `relation` is a change log, this appends CTEs
    that look up its columns `names` as of each search in `rows`. -#}
{% macro _add_version_join(ctes, rows, relation, alias, key, names) %}
    {% set condition = alias ~ '.' ~ key ~ ' = results.' ~ key %}
    {% if not names %}
        {{ return('') }}
    {% elif not trainset._has_versions(relation) %}
        {{ return('left join ' ~ relation ~ ' as ' ~ alias ~ ' on ' ~ condition) }}
    {% endif %}
    {% call trainset._add_cte(ctes, alias ~ '_to_look_up') %}
        -- One row per {{ key }} and time of search.
        select distinct {{ key }}, searched_at from {{ rows }}
    {% endcall %}
    {% call trainset._add_cte(ctes, alias ~ '_as_of') %}
-- The version that was valid just before the search.
{{ trainset.join_as_of(
    alias ~ '_to_look_up', 'searched_at', relation, by=key, columns=names, keep=[key, 'searched_at'], valid_from='valid_from', valid_to=none
) }}
    {% endcall %}
    {{ return('left join ' ~ alias ~ '_as_of as ' ~ alias ~ ' on ' ~ condition ~ ' and ' ~ alias ~ '.searched_at = results.searched_at') }}
{% endmacro %}


{#- `watch` for `int_search_items`. An item is first shown at most session_gap after the start of its search. -#}
{% macro _watch_search_items(items) %}
    {% set time = 'affects_from' if trainset._is_incremental_model() and trainset._has_versions(items) else 'first_shown_at' %}
    {{ return(trainset.watch(items, time, ahead=trainset.search_settings().session_gap)) }}
{% endmacro %}


{#- `watch` for `int_search_users`. A profile with no history affects all of its user's `requests`. -#}
{% macro _watch_search_users(users, requests) %}
    {% if trainset._is_incremental_model() and trainset._has_versions(users) %}
        {{ return(trainset.watch(users, 'valid_from')) }}
    {% endif %}
    {{ return(trainset.watch(users, 'searched_at', time_from=requests, on='user_id')) }}
{% endmacro %}
