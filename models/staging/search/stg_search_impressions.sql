{{ config(enabled=trainset.input_is_set('trainset_searches')) }}

{{ trainset.read_input(
    'trainset_impressions',
    required={'search_id': 'id', 'item_id': 'id', 'position': 'integer'},
    optional={'loaded_at': 'timestamp'}
) }}
