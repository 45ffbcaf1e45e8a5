{{ config(
    enabled=trainset.input_is_set('trainset_searches'), materialized=trainset.materialization_for('trainset_search')
) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{{- trainset.incremental('clicked_at', inputs=[
    trainset.watch(ref('int_search_pages'), 'searched_at', ahead=settings.session_gap),
    trainset.watch(ref('int_search_clicks'), 'searched_at', ahead=settings.session_gap),
]) }}
{{- trainset._configure_planner() }}
{%- set longest = settings.dwell_seconds[-1] %}
{%- set next_acted_at = trainset.add_seconds('acted_at', 'pause_seconds') %}
{%- set next_logged_at = 'coalesce(skewed_times.next_logged_at, action_times.last_logged_at)' %}
{%- set actions = ref('int_search_actions') %}
{{- trainset._declare_roles({'grade': 'other', 'is_ended_by_tie': 'other'}) }}

-- One row per actor and time of action, with the actor's next such time.
with action_times as (
    select
        actor,
        acted_at,
        count(case when action_type <> 'click' then 1 end) > 0 as has_request,
        max(logged_at) as last_logged_at,
        lead(acted_at) over (partition by actor order by acted_at) as next_acted_at
    from {{ actions }}
    where {{ trainset.needs_repair('acted_at') }}
    group by actor, acted_at
),

-- Clicks that clock skew moved to the time of their page keep their logged intervals.
skewed_times as (
    select
        actor,
        acted_at,
        logged_at,
        lead(logged_at) over (partition by actor, acted_at order by logged_at) as next_logged_at
    from {{ actions }}
    where logged_at < acted_at and {{ trainset.needs_repair('acted_at') }}
    group by actor, acted_at, logged_at
),

-- Each click that labels a result, with the seconds until the actor's next action.
pauses as (
    select
        actions.*,
        {{ trainset.seconds_between('actions.acted_at', 'action_times.next_acted_at') }} as pause_seconds,
        case
            when actions.logged_at < action_times.last_logged_at
                then {{ trainset.seconds_between('actions.logged_at', next_logged_at) }}
        end as skewed_pause_seconds,
        -- A request at the time of a click on an earlier page follows that click.
        actions.acted_at > actions.shown_at and action_times.has_request as is_ended_by_tie
    from {{ actions }} as actions
    inner join action_times on actions.actor = action_times.actor and actions.acted_at = action_times.acted_at
    left join skewed_times
        on
            actions.actor = skewed_times.actor
            and actions.acted_at = skewed_times.acted_at
            and actions.logged_at = skewed_times.logged_at
    where actions.action_type = 'click' and actions.problem is null
),

-- The inferred dwell is null if the session has no later action.
clicks as (
    select
        *,
        case
            when is_ended_by_tie then 0
            when skewed_pause_seconds is not null then skewed_pause_seconds
            when {{ trainset._render_is_unobserved('searched_at', next_acted_at, settings) }} then null
            when pause_seconds <= {{ settings.gap_seconds }} then pause_seconds
        end as inferred_seconds
    from pauses
),

-- Until a dwell ends, the log has it as missing, and it is inferred. A long click that was inferred in that time
-- stays known from then on, or features would show which running dwells are going to be logged.
timed as (
    select
        *,
        case
            when
                coalesce(inferred_seconds >= {{ longest }}, true)
                and coalesce(dwell_seconds > coalesce(inferred_seconds, {{ settings.gap_seconds }}), true)
                then coalesce(inferred_seconds, {{ settings.gap_seconds }})
            when dwell_seconds >= {{ longest }} then dwell_seconds
        end as long_after_seconds
    from clicks
)

select
    search_id,
    item_id,
    searched_at,
    acted_at as clicked_at,
    disliked,
    is_ended_by_tie and dwell_seconds is null as is_ended_by_tie,
    case when dwell_seconds is not null then 'logged' when inferred_seconds is not null then 'inferred' else 'none' end
        as dwell_source,
    {{ trainset.click_label(
        'coalesce(dwell_seconds, inferred_seconds)', clicked='true', thresholds=settings.dwell_seconds
    ) }} as grade,
    {{ trainset.add_seconds('acted_at', 'long_after_seconds') }} as long_click_at
from timed
{%- endif %}
