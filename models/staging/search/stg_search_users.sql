{{ config(enabled=trainset.input_is_set('trainset_users')) }}
{%- if trainset.input_is_set('trainset_users') %}

{{ trainset.read_input(
    'trainset_users',
    required={'user_id': 'id'},
    optional={'valid_from': 'timestamp', 'valid_to': 'timestamp'},
    others=true,
    allow_null=true
) }}
{%- endif %}
