{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}
{{- trainset.incremental('occurred_at', inputs=[
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
]) }}
{%- set features = trainset.churn_features(plan, ref('int_churn_event_types')) %}
{#- As a string, the view is not inspected: under `dbt compile` it may lack the column of a new measure. #}
{%- set events = ref('int_churn_events') | string if features.custom_daily else ref('int_churn_events') %}

{{ trainset.daily_tiles(
    events, 'occurred_at', by='user_id',
    measures=dict(features.daily, **dict(features.custom_daily, **trainset._plan_churn_tile_times(plan))),
    available_at=plan.available_at, grain=plan.grain
) }}
{%- endif %}
