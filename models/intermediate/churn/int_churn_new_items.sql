{{ config(
    enabled=trainset.input_is_set('trainset_activity'),
    materialized=trainset.materialization_for('trainset_churn', 'view')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}
{{- trainset.incremental('known_at', inputs=[
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
]) }}
{%- set available_at = plan.available_at or 'occurred_at' %}
{%- set known_at = trainset._sql('timestamp', 'greatest(' ~ trainset._render_known_micros('occurred_at')
    ~ ', ' ~ trainset._render_known_micros(available_at) ~ ')') %}

with first_occurrences as (
    select
        user_id,
        min({{ known_at }}) as known_at
    from {{ ref('int_churn_events') }}
{%- if plan.incremental and plan.counts_new_items %}
    -- A refresh needs the history of only those users and items that have a recent event together.
    inner join (
        select distinct
            user_id,
            item_id
        from {{ ref('int_churn_events') }}
        where {{ trainset.needs_repair(known_at if plan.available_at else 'occurred_at', back='1d') }}
    ) as recent_items using (user_id, item_id)
{%- endif %}
{%- if plan.counts_new_items %}
    where item_id is not null and {{ available_at }} is not null
    group by user_id, item_id
{%- else %}
    where false
    group by user_id
{%- endif %}
)

{{ trainset.daily_tiles(
    'first_occurrences', 'known_at', by='user_id', measures={'new_items': trainset.count()}, grain=plan.grain
) }}
{%- endif %}
