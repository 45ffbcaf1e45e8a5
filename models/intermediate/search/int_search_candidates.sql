{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset.input_is_set('trainset_candidates')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set logged_columns = trainset._fetch_logged_columns(ref('stg_search_searches'), ref('stg_search_impressions'))
    if trainset._has_logged_columns() else [] %}

with requested_results as (
    {{ trainset.search_candidates(
        ref('stg_search_candidates'),
        requests=ref('int_search_requests'),
        log_end=ref('int_search_log_end'),
        actions=ref('int_search_item_actions') if trainset.input_is_set('trainset_actions') else none,
        logged_columns=logged_columns
    ) | indent(4) }}
),

with_attributes as (
    {{ trainset.search_attributes(
        'requested_results',
        items=ref('int_search_items'),
        users=ref('int_search_users') if trainset.input_is_set('trainset_users') else none
    ) | indent(4) }}
)

select * from with_attributes
{%- endif %}
