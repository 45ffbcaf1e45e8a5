{{ config(
    enabled=trainset.input_is_set('trainset_activity'), materialized=trainset.materialization_for('trainset_churn')
) }}
{%- if trainset.input_is_set('trainset_activity') %}

{#- churn_plan would make the staged log an input, and every new event would then rebuild this table. #}
{%- set settings = trainset.churn_settings() %}
{%- set period = trainset._resolve_churn_period(settings) %}
{#- A new label can move any user to another split, so every change in the labels rebuilds this table. #}
{{- trainset.incremental('cutoff_at', inputs=[]) }}

{% if settings.split == 'time' %}
{{ trainset.split_by_cutoff(ref('churn_labels'), as_of='cutoff_at', horizon=period, group='user_id', seed=settings.seed) }}
{% else %}
{%- set split_plan = trainset._plan_split(
    ref('churn_labels'), key=['user_id', 'cutoff_at'], group='user_id',
    stratify='churned' if settings.split == 'stratified' else none,
    time=none, gap=none, fractions=none, folds=5, seed=settings.seed
) %}
{%- do trainset._declare_whole_table('split') %}
{{ trainset._render_split(dict(
    split_plan, fix='Use a log with more users, or change seed, cutoffs or lookback in trainset_churn.'
)) }}
{% endif %}
{%- endif %}
