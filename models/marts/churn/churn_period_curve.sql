{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set settings = trainset.churn_settings() %}
{%- set is_auto = not trainset._get_fixed_period(settings) %}

{% if settings.period != 'auto' %}
-- With a fixed period the cutoffs have checked the log, and an earlier outage must not fail the run.
-- depends_on: {{ ref('churn_cutoffs') }}
{%- endif %}

{{ trainset.return_curve(
    events=ref('int_churn_events'), event_time='occurred_at', by='user_id', key_event='is_key_event',
    periods=settings.candidate_periods, follow_up=settings.follow_up, lookback=settings.lookback,
    observed_until=settings.observed_until, max_silence=settings.max_silence if is_auto else '365000d'
) }}
{%- endif %}
