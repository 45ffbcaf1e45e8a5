{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.bin_counts(
    spine=ref('example_count_samples'), as_of='cutoff_at',
    events=ref('demo_shop_orders'), event_time='ordered_at',
    bins=['customer_id'], targets={'web': "channel = 'web'"}, windows=['30d', 'all']
) }}
{%- endif %}
