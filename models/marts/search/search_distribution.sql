{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set settings = trainset.search_settings() %}
{%- set traffic = ref('int_search_traffic') %}

with compared as (
    {{ trainset.compare_distributions(
        sample=ref('int_search_kept_traffic'),
        reference=traffic,
        dimensions=['label'] + trainset.column_kinds(traffic) | select('in', settings.query_dimensions) | list,
        weight='sample_weight' if settings.reweight else none
    ) | indent(4) }}
)

select
    dimension,
    value,
    reference_rows as log_rows,
    sample_rows as training_rows,
    reference_share as log_share,
    sample_share as training_share,
    stability_index
from compared
{%- endif %}
