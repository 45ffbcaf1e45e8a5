{% macro _uses_label_actions() %}
    {{ return(trainset.input_is_set('trainset_actions') and trainset._has_search_setting('label_actions')) }}
{% endmacro %}


{% macro _check_action_time_kind(actions) %}
    {% if trainset.column_kinds(actions).get('acted_at') == 'date' %}
        {% do trainset._raise_error(
            'search',
            'acted_at is a date, so label_actions cannot find the session of an action. Map acted_at to a timestamp in trainset_actions_columns.'
        ) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{#- The actions that get features of their own: the setting action_types, else those that a deployment pinned, else all in `actions`. -#}
{% macro _fetch_action_types(actions) %}
    {% set listed, max_type_count = trainset.search_settings().action_types, 30 %}
    {% set listed = trainset._get_pinned_settings('search_feature_settings').get('trainset_search.action_types') if listed is none else listed %}
    {% if listed is not none or not trainset._fetch_columns(actions) %}
        {{ return(trainset._as_list(listed) | map('string') | unique(case_sensitive=true) | list) }}
    {% endif %}
    {#- dbt reads text such as 'null' or '1' back as another type, so each value is wrapped in delimiters. -#}
    {% set query = "select distinct '<' || action || '>' as marked from " ~ actions ~ ' where action is not null limit ' ~ (max_type_count + 1) %}
    {% set types = [] %}
    {% for row in run_query(query).rows %}
        {% do types.append(row[0][1:-1]) %}
    {% endfor %}
    {% if types | length > max_type_count %}
        {% do trainset._raise_error(
            'search',
            'trainset_actions has more than ' ~ max_type_count ~ ' values of action, such as ' ~ trainset._format_value(types[0])
            ~ '. List those that need features of their own in action_types of trainset_search.'
        ) %}
    {% endif %}
    {{ return(types | sort(case_sensitive=true)) }}
{% endmacro %}


{#- A predicate that fails the query if label_actions names an action that a non-empty log `actions` lacks. -#}
{% macro _render_label_actions_guard(actions) %}
    {% set guard %}
        select
            case
                {% for action in trainset.search_settings().label_actions %}
                when count(*) > 0 and count(case when action = {{ trainset._render_literal(action) }} then 1 end) = 0
                    then {{ trainset._render_error('search', [
                        "label_actions has '" ~ action ~ "', which no row of trainset_actions has. Use a value of action, such as '", 'min(action)', "'."
                    ]) }}
                {% endfor %}
                else 0
            end
        from {{ actions }}
    {% endset %}
    {{ return(trainset._render_guard_predicate('Each of label_actions occurs in the log.', guard)) }}
{% endmacro %}
