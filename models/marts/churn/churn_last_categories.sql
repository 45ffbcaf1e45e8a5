{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set plan = trainset.churn_plan() %}
{%- set events = ref('int_churn_events') %}
{{- trainset.incremental('cutoff_at', inputs=[
    trainset.watch(ref('int_churn_samples'), 'cutoff_at'),
    trainset.watch(ref('stg_churn_activity'), 'occurred_at'),
]) }}
{% if 'category' in plan.columns %}
select
    samples.user_id,
    samples.cutoff_at,
    max(events.category) as last_category
from {{ trainset.rows_to_repair(ref('int_churn_samples'), 'cutoff_at') }} as samples
left join {{ events }} as events
    on
        samples.user_id = events.user_id and samples.categorized_at = events.occurred_at
        {%- if plan.available_at %}
            and {{ trainset._render_is_known('events.available_at', 'samples.cutoff_at') }}
        {%- endif %}
group by samples.user_id, samples.cutoff_at
{%- else %}
select
    user_id,
    cutoff_at,
    cast(null as {{ dbt.type_string() }}) as last_category
from {{ ref('int_churn_samples') }}
{%- endif %}
{%- endif %}
