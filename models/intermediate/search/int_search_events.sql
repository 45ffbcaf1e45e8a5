{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set users = ref('int_search_users') if trainset.input_is_set('trainset_users') else none %}
{%- set logged = ref('int_search_logged_features') if trainset._has_logged_columns() else none %}
{%- set logged_names = trainset.column_kinds(logged) | reject('in', ['search_id', 'item_id', 'searched_at']) | list
    if logged else [] %}
{{- trainset.incremental('searched_at', inputs=[
    trainset.watch(ref('search_labels'), 'searched_at'),
    trainset.watch(ref('int_search_pages'), 'searched_at'),
    trainset.watch(ref('int_search_dwells'), 'searched_at'),
    trainset._watch_search_items(ref('int_search_items')),
] + ([trainset._watch_search_users(users, ref('int_search_requests'))] if users else [])
  + ([trainset.watch(logged, 'searched_at')] if logged else [])
) }}

with shown as (
    select
        requests.*,
        labels.item_id,
        {%- for name in logged_names %}
            logged.{{ trainset._quote_identifier(name) }},
        {%- endfor %}
        {%- if trainset.input_is_set('trainset_actions') %}
            labels.shown_at,
            -- The user's own history has the time of the click, which counted_at does not delay.
            case when outcomes.clicked_at < labels.shown_at then labels.shown_at else outcomes.clicked_at end
                as first_clicked_at,
        {%- endif %}
        labels.position,
        labels.exclusion_reason,
        labels.counted_at,
        -- An outcome counts no earlier than its impression.
        {%- for name in ['clicked_at', 'long_click_at'] %}
            case when outcomes.{{ name }} < labels.counted_at then labels.counted_at else outcomes.{{ name }} end
                as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ trainset.rows_to_repair(ref('search_labels'), 'searched_at') }} as labels
    -- Every label has a request. After an inner join, DuckDB underestimates the rows and hashes the larger side.
    left join {{ trainset.rows_to_repair(ref('int_search_requests'), 'searched_at') }} as requests
        on labels.search_id = requests.search_id
    left join {{ trainset.rows_to_repair(ref('int_search_outcomes'), 'searched_at') }} as outcomes
        on labels.search_id = outcomes.search_id and labels.item_id = outcomes.item_id
    {%- if logged %}
        left join {{ trainset.rows_to_repair(logged, 'searched_at') }} as logged
            on labels.search_id = logged.search_id and labels.item_id = logged.item_id
    {%- endif %}
    where coalesce(labels.exclusion_reason, '') <> 'bot'
),

with_attributes as (
    {{ trainset.search_attributes(
        'shown', items=ref('int_search_items'), users=users, logged_names=logged_names
    ) | indent(4) }}
)

select * from with_attributes
{%- endif %}
