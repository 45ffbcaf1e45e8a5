{% test stable_distribution(model, reference, dimensions=none, column_name=none, threshold=0.25, weight=none) %}
{%- do trainset._check_number('stable_distribution', 'threshold', threshold, least=0) %}
with compared as (
    {{ trainset.compare_distributions(model, reference, dimensions or column_name, weight) | indent(4) }}
)

select distinct dimension, stability_index
from compared
where stability_index > {{ threshold }}
{% endtest %}
