{{ config(enabled=trainset.input_is_set('trainset_activity') and trainset.input_is_set('trainset_customers')) }}
{%- if trainset.input_is_set('trainset_activity') %}

{{ trainset.read_input(
    'trainset_customers',
    required={'user_id': 'id'},
    optional={'valid_from': 'timestamp', 'valid_to': 'timestamp'},
    others=true,
    allow_null=true
) }}
{%- endif %}
