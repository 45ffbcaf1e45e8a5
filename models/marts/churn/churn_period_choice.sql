{{ config(enabled=trainset.input_is_set('trainset_activity')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{%- set settings = trainset.churn_settings() %}
{%- set fixed_period = trainset._get_fixed_period(settings) %}
{%- set is_auto = not fixed_period %}

with suggestions as (
    {{ trainset.choose_period(
        curve=ref('churn_period_curve'),
        events=ref('int_churn_events'), event_time='occurred_at', by='user_id', key_event='is_key_event',
        quantile=settings.period_quantile, level=settings.period_level, method=settings.period_method,
        observed_until=settings.observed_until
    ) | trim | indent(4) }}
)

select
    suggestions.method,
    suggestions.period_days,
    {{ 'suggestions.is_chosen' if is_auto else 'false as is_chosen' }},
    suggestions.note,
    suggestions.is_chosen as is_suggested,
    suggestions.lost_users,
    suggestions.returned_users,
    suggestions.return_rate
from suggestions
{%- if not is_auto %}
{%- set days = trainset._parse_duration('churn', 'period', fixed_period) / 86400000000 %}
{%- set origin = 'a deployed model pins' if settings.period == 'auto' else 'is set in trainset_churn' %}
union all
select
    'setting' as method,
    {{ trainset._render_literal(days | int if days == days | int else days) }} as period_days,
    true as is_chosen,
    'The labels use the period that {{ origin }}.' as note,
    false as is_suggested,
    {{ trainset._sql('bigint', 'null') }} as lost_users,
    {{ trainset._sql('bigint', 'null') }} as returned_users,
    {{ trainset._sql('double', 'null') }} as return_rate
{%- endif %}
{%- endif %}
