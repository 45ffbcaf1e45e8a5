{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.window_features(
    spine=ref('demo_shop_samples'), as_of='cutoff_at',
    events=ref('example_purchases'), event_time='ordered_at',
    by='customer_id', windows=['all'], measures={'purchasing_power': trainset.mean('price_tier')}
) }}
{%- endif %}
