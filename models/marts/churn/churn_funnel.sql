{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}
{#- By default the log's last day follows observed_until, and only outliers come after that day. #}
{%- set last_day_seconds = {none: 86400, 'end_of_last_day': 0}.get(plan.observed_until) %}
{%- set rules = [
    ('no_user', 'events', 'The event has no user_id.'),
    ('no_time', 'events', 'The event has no occurred_at.'),
    ('outlier_time', 'events', 'The event is one of a few that are dated long after the rest of the log.'),
    ('after_observed_until', 'events', 'The event is at or after the end of the complete log.'),
    ('never_available', 'events', 'The event has a null available_at, so only labels see it.'),
    ('no_usable_event', 'users', 'The rules on events leave out every event of the user.'),
    ('never_a_sample', 'users', 'The user meets lookback, min_tenure and min_activity at no cutoff.'),
    ('only_in_scoring_set', 'users', 'The user is a sample only at the end of the log, where no label is known yet.'),
    ('between_splits', 'samples', 'The label window runs into a later split, so split is null.'),
] %}

with schedule as (
    select
        max(cutoff_at) as observed_until,
        {{ trainset.add_seconds('max(cutoff_at)', last_day_seconds or 0) }} as outliers_from
    from {{ ref('churn_cutoffs') }}
),

-- Each event, user and sample gets the first rule that leaves it out, or null.
events as (
    select
        activity.user_id,
        case
            when activity.user_id is null then 'no_user'
            when activity.occurred_at is null then 'no_time'
            {%- if last_day_seconds is not none %}
                when not {{ trainset._render_is_known('activity.occurred_at', 'schedule.outliers_from') }}
                    then 'outlier_time'
            {%- endif %}
            when not {{ trainset._render_is_known('activity.occurred_at', 'schedule.observed_until') }}
                then 'after_observed_until'
            when activity.{{ plan.available_at or 'occurred_at' }} is null then 'never_available'
        end as reason
    from {{ ref('stg_churn_activity') }} as activity
    cross join schedule
),

event_counts as (
    select
        user_id,
        reason,
        count(*) as row_count
    from events
    group by user_id, reason
),

logged_users as (
    select
        user_id,
        count(*) > count(reason) as has_usable_event
    from event_counts
    where user_id is not null
    group by user_id
),

sampled_users as (
    select distinct user_id from {{ ref('int_churn_samples') }}
),

labelled_users as (
    select distinct user_id from {{ ref('int_churn_splits') }}
),

counts as (
    select
        'events' as unit,
        reason,
        row_count
    from event_counts
    union all
    select
        'users' as unit,
        case
            when not logged_users.has_usable_event then 'no_usable_event'
            when sampled_users.user_id is null then 'never_a_sample'
            when labelled_users.user_id is null then 'only_in_scoring_set'
        end as reason,
        1 as row_count
    from logged_users
    left join sampled_users on logged_users.user_id = sampled_users.user_id
    left join labelled_users on logged_users.user_id = labelled_users.user_id
    union all
    select
        'samples' as unit,
        case when split is null then 'between_splits' end as reason,
        1 as row_count
    from {{ ref('int_churn_splits') }}
),

totals as (
    select
        unit,
        reason,
        sum(row_count) as row_count
    from counts
    group by unit, reason
),

rules as (
    {%- for rule, unit, description in rules %}
        {{ 'union all ' if not loop.first }}select
            {{ loop.index }} as step,
            '{{ rule }}' as rule,
            '{{ unit }}' as unit,
            '{{ description }}' as description
    {%- endfor %}
),

-- A row reaches every rule up to the one that leaves it out.
steps as (
    select
        rules.step,
        rules.rule,
        rules.unit,
        rules.description,
        coalesce(sum(case when totals.reason = rules.rule then totals.row_count end), 0) as excluded_count,
        coalesce(sum(case when coalesce(applied.step >= rules.step, true) then totals.row_count end), 0) as input_count
    from rules
    left join totals on rules.unit = totals.unit
    left join rules as applied on totals.reason = applied.rule
    group by rules.step, rules.rule, rules.unit, rules.description
)

select
    step,
    rule,
    cast(excluded_count as bigint) as {{ adapter.quote('rows') }},
    unit,
    description,
    cast(input_count as bigint) as rows_before,
    cast(input_count - excluded_count as bigint) as rows_after
from steps
{%- endif %}
