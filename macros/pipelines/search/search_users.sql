{#- SQL for `user_id`, which is null where the id is a placeholder that visitors share. -#}
{% macro _render_search_user_id(user_id, settings) %}
    {% set placeholders = [] %}
    {% for placeholder in settings.placeholder_user_ids %}
        {% do placeholders.append(trainset._render_literal(placeholder)) %}
    {% endfor %}
    {{ return('case when lower(trim(' ~ user_id ~ ')) not in (' ~ placeholders | join(', ') ~ ') then ' ~ user_id ~ ' end') }}
{% endmacro %}


{#- The ids that mean "no user", in lower case: the defaults and `anonymous_user_ids`, less `real_user_ids`. -#}
{% macro _list_placeholder_user_ids(anonymous_user_ids, real_user_ids) %}
    {% set defaults = [
        'undefined', 'null', 'none', 'nil', 'nan', 'n/a', 'na', '<na>', '\\n', 'unknown', 'anonymous', 'anon', 'guest',
        'anonymoususer', 'anonymous_user', 'unauthenticated', 'not_authenticated', 'logged_out', 'not_logged_in', '#n/a',
        '(not set)', '(null)', '(none)', '[object object]', '-', '-1', '00000000-0000-0000-0000-000000000000',
    ] %}
    {{ return([''] + (defaults + anonymous_user_ids) | reject('in', real_user_ids) | list) }}
{% endmacro %}


{#- A predicate that fails the query where the user id 0 in `searches` looks like a placeholder. It is accepted as a real id
    only among other numeric ids, and with at most 5 searches or 3 times the geometric mean of the other users.
    The test reads the whole log, so it raises an error and never changes a row. -#}
{% macro _render_zero_user_guard(searches, settings) %}
    {% set is_zero = trainset._sql('text.matches', 'user_id', trainset._render_literal('^0+$')) %}
    {% set is_numeric = trainset._sql('text.matches', 'user_id', trainset._render_literal('^[0-9]+$')) %}
    {% set declared = [] %}
    {% for user_id in settings.placeholder_user_ids + settings.real_user_ids %}
        {% do declared.append(trainset._render_literal(user_id)) %}
    {% endfor %}
    {% set failure = trainset._render_error('search', [
        "the user_id '", 'zero_id', "' has ", 'zero_count', ' searches and looks like a placeholder that visitors share. '
        ~ 'In trainset_search, list it in anonymous_user_ids if it is one, or in real_user_ids if it is one user.'
    ]) %}
    {% set guard %}
        0 = (
            -- The user id 0 is absent, declared, or as active as other users.
            select
                case
                    when zero_count > 1 and (numeric_id_count = 0 or zero_count > greatest(5, 3 * typical_count))
                        then {{ failure }}
                    else 0
                end
            from (
                select
                    min(case when {{ is_zero }} then user_id end) as zero_id,
                    max(case when {{ is_zero }} then search_count end) as zero_count,
                    count(case when {{ is_numeric }} and not {{ is_zero }} then 1 end) as numeric_id_count,
                    exp(avg(case when not {{ is_zero }} then ln(search_count) end)) as typical_count
                from (
                    select user_id, count(*) as search_count from {{ searches }} group by user_id
                ) as users
                where lower(trim(user_id)) not in ({{ declared | join(', ') }})
            ) as activity
        )
    {% endset %}
    {{ return(trainset._dedent(guard)) }}
{% endmacro %}
