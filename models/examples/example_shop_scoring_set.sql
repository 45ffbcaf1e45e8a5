{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.synthesize(
    trainset.example_shop(), target='customers', spine=ref('example_shop_customers_to_score'), as_of='cutoff_at',
    windows='90d', plan=ref('example_shop_plan'), only=ref('example_shop_training_set')
) }}
{%- endif %}
