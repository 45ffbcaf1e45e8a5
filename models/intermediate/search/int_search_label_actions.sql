{{ config(enabled=trainset.input_is_set('trainset_searches') and trainset._uses_label_actions()) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set actions = ref('int_search_item_actions') %}
{{- trainset._check_action_time_kind(actions) }}
{{- trainset._declare_roles({'action_label': 'other'}) }}

with graded_actions as (
    select
        user_id,
        item_id,
        acted_at,
        case
            {%- for action, label in settings.label_actions.items() %}
                when action = {{ trainset._render_literal(action) }} then {{ label }}
            {%- endfor %}
        end as action_label
    from {{ actions }}
    cross join {{ ref('int_search_log_end') }}
    where acted_at <= observed_until
),

-- The time of the last search or click of each session.
sessions as (
    select
        user_id,
        acted_at,
        max(acted_at) over (partition by user_id, session_started_at) as last_acted_at
    from {{ ref('int_search_session_states') }}
)

select
    pages.search_id,
    impressions.item_id,
    pages.searched_at,
    max(graded_actions.action_label) as action_label,
    max(graded_actions.acted_at) as acted_at
from {{ ref('stg_search_impressions') }} as impressions
inner join {{ ref('int_search_pages') }} as pages on impressions.search_id = pages.page_id
inner join graded_actions on pages.user_id = graded_actions.user_id and impressions.item_id = graded_actions.item_id
inner join sessions on pages.user_id = sessions.user_id and pages.searched_at = sessions.acted_at
where
    graded_actions.action_label is not null
    and impressions.position >= 0
    and {{ trainset.seconds_between('pages.shown_at', 'graded_actions.acted_at') }} >= 0
    and {{ trainset.seconds_between('sessions.last_acted_at', 'graded_actions.acted_at') }}
    <= {{ settings.gap_seconds }}
    and {{ trainset.seconds_between('pages.searched_at', 'graded_actions.acted_at') }} <= {{ settings.click_seconds }}
group by pages.search_id, impressions.item_id, pages.searched_at
{%- endif %}
