{{ config(enabled=trainset.input_is_set('trainset_users')) }}
{%- if trainset.input_is_set('trainset_users') %}
{%- set staged = ref('stg_search_users') %}

{% if trainset._has_versions(staged) -%}
    {%- set snapshot_names = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_is_deleted'] %}
    {%- set names = trainset._plan_user_profile_columns(staged) | map(attribute='column') | list %}
    {{ trainset._render_change_log(staged, 'user_id', names | reject('in', ['valid_to'] + snapshot_names) | list) }}
{%- else -%}
    {{ trainset.deduplicate(
        staged,
        key='user_id',
        columns=trainset.column_kinds(staged) | reject('eq', 'loaded_at') | list,
        fix='Give trainset_users one row for each user, or map valid_from in trainset_users_columns.'
    ) }}
{%- endif %}
{%- endif %}
