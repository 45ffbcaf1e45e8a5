{{ config(enabled=project_name == 'trainset') }}
{%- if project_name == 'trainset' %}

{{ trainset.describe_columns(
    ref('example_shop_training_set'), label='ordered_again', id=['customer_id', 'cutoff_at'],
    descriptions=dict(
        trainset.synthesis_descriptions(ref('example_shop_plan')),
        customer_id='The customer that the sample is about.',
        cutoff_at='The time of the sample. Its features use only what was known before it.',
        ordered_again='Whether the customer orders in the 30 days from the cutoff.'
    ),
    windows=dict(trainset.synthesis_windows(ref('example_shop_plan')), ordered_again='30d')
) }}
{%- endif %}
