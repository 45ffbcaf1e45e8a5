{{ config(enabled=trainset.input_is_set('trainset_candidates')) }}
{%- if trainset.input_is_set('trainset_candidates') %}
{%- set logged_columns = trainset._fetch_logged_columns(ref('stg_search_searches'), ref('stg_search_impressions'))
    if trainset.input_is_set('trainset_searches') and trainset._has_logged_columns() else [] %}

{{ trainset.read_input(
    'trainset_candidates',
    required=dict(
        {'user_id': 'id', 'query': 'text', 'item_id': 'id'}, **trainset._plan_candidate_inputs(logged_columns)
    ),
    optional={'search_id': 'id', 'searched_at': 'timestamp', 'query_category': 'text'},
    allow_null=true
) }}
{%- endif %}
