{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.synthesis_plan(
    trainset.example_shop(), target='customers', spine=ref('example_shop_samples'), as_of='cutoff_at',
    windows='90d'
) }}
{%- endif %}
