{#- The rows of `search_funnel`, in order, as (log, rule, effect, description). The effect is 'read' for the raw log,
    'remove' for rows that are dropped or merged, and 'repair' for rows that are changed and kept. -#}
{% macro _list_search_rules() %}
    {% set settings = trainset.search_settings() %}
    {% set rate_limits = [] %}
    {% for rate_limit in settings.rate_limits %}
        {% do rate_limits.append(rate_limit.search_count ~ ' in ' ~ rate_limit.duration) %}
    {% endfor %}
    {% set max_clock_skew = 'max_clock_skew (' ~ settings.max_clock_skew ~ ')' %}
    {% set top_label = settings.dwell_seconds | length + 1 %}
    {% set rules = [
        ('searches', 'logged', 'read', 'All rows of the search log.'),
        ('searches', 'incomplete', 'remove', 'The search has no id or no time.'),
        ('searches', 'repeated', 'remove', 'The search was logged more than once. The earliest copy is kept.'),
        ('searches', 'placeholder_user', 'repair', 'The user id is a placeholder, such as undefined, so the search has no user.'),
        ('searches', 'next_page', 'remove', 'The search is a further page of an earlier search, and its results join that search.'),
        ('searches', 'bot', 'remove',
            'The user exceeded max_searches (' ~ (rate_limits | join(', ') or 'no limit') ~ ') with this search or in the day before it.'),
        ('searches', 'after_observed_until', 'remove',
            'The search is dated after the end of the log, as an outlier timestamp is. Its results count as unfinished.'),

        ('clicks', 'logged', 'read', 'All rows of the click log.'),
        ('clicks', 'incomplete', 'remove', 'The click has no search id, no item or no time.'),
        ('clicks', 'no_impression', 'remove',
            'The search or the result is not in the logs. If the search is, the click still ends the previous dwell.'),
        ('clicks', 'before_search', 'remove', 'The click is more than ' ~ max_clock_skew ~ ' before its search.'),
        ('clicks', 'retried', 'remove',
            'The click was sent again within retry_window (' ~ settings.retry_window ~ '). The copies are one click, with their measured dwell.'),
        ('clicks', 'late', 'remove',
            'The click is more than click_window (' ~ settings.click_window ~ ') after its search'
            ~ (', or after observed_until' if settings.observed_until_sql else '') ~ ', so it labels nothing.'),
        ('clicks', 'clock_skew', 'repair', 'The click is at most ' ~ max_clock_skew ~ ' before its search, and takes the time of the search.'),
        ('clicks', 'invalid_dwell', 'repair', 'The dwell is negative, not a number or implausibly long, so it counts as missing.'),
        ('clicks', 'tied_search', 'repair', 'The dwell is missing and the next search has the time of the click, so the dwell is 0.'),
        ('clicks', 'inferred_dwell', 'repair', "The click has no dwell time, so the time to its user's next search or click decides its label."),
        ('clicks', 'no_dwell', 'repair',
            'The click has no dwell time and is the last of its session, so it is assumed to be long and gets the label ' ~ top_label ~ '.'),
        ('clicks', 'repeated', 'remove', 'The result was clicked more than once. The longest dwell decides its label.'),

        ('impressions', 'logged', 'read', 'All rows of the impression log.'),
        ('impressions', 'incomplete', 'remove', 'The impression has no search id or no item, or its position is missing or negative.'),
        ('impressions', 'no_search', 'remove', 'The search is not in the search log.'),
        ('impressions', 'repeated', 'remove', 'The search showed the item more than once. The best position is kept.'),
        ('impressions', 'raised_label', 'repair', 'One of label_actions raised the label of the result.'),
        ('impressions', 'bot', 'remove', 'A bot made the search.'),
        ('impressions', 'unfinished', 'remove',
            'The log ends within session_gap (' ~ settings.session_gap ~ ') of the search, or before it, so clicks may still come.'),
        ('impressions', 'beyond_max_position', 'remove', 'The position is greater than max_position (' ~ settings.max_position ~ ').'),
        ('impressions', 'invalid_click_time', 'remove',
            'The result was clicked, but with no time or too long before its search, so its label is unknown.'),
        ('impressions', 'too_few_impressions', 'remove',
            'The search has fewer results left than min_impressions (' ~ settings.min_impressions ~ ').'),
        ('impressions', 'no_click', 'remove',
            'No result of the whole search has a label above 0. Unclicked results of all other searches stay, with the label 0.'),

        ('actions', 'logged', 'read', 'All rows of the action log.'),
        ('actions', 'incomplete', 'remove', 'The action has no item or no time.'),
        ('actions', 'bot', 'remove', 'The user searched as a bot within session_gap (' ~ settings.session_gap ~ ') before the action.'),
    ] %}
    {% set applied = [] %}
    {% for rule in rules if (rule[0] != 'actions' or trainset.input_is_set('trainset_actions')) and (rule[1] != 'raised_label' or settings.label_actions) %}
        {% do applied.append(rule) %}
    {% endfor %}
    {{ return(applied) }}
{% endmacro %}
