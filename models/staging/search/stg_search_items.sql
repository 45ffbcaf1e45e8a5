{{ config(enabled=trainset.input_is_set('trainset_items')) }}
{%- if trainset.input_is_set('trainset_items') %}

{{ trainset.read_input(
    'trainset_items',
    required={'item_id': 'id'},
    optional={
        'title': 'text', 'category': 'text', 'published_at': 'timestamp', 'quality': 'number', 'price': 'number',
        'valid_from': 'timestamp', 'valid_to': 'timestamp',
    },
    allow_null=true
) }}
{%- endif %}
