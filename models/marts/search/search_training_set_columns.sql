{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set actions = ref('int_search_item_actions') if trainset.input_is_set('trainset_actions') else none %}

-- depends_on: {{ ref('search_feature_settings') }}

{{ trainset.describe_columns(
    ref('search_training_set'),
    label='label',
    id=['search_id', 'item_id', 'user_id', 'searched_at'],
    other='effective_click',
    group='search_id',
    position='position',
    propensity='propensity' if trainset._has_search_setting('propensity_weights') else none,
    descriptions=trainset.search_descriptions(ref('int_search_samples'), actions),
    windows=trainset._get_search_windows(ref('int_search_samples'), actions)
) }}
{%- endif %}
