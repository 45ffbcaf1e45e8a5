{% macro selection_steps(k, time=none, method='correlation', correlation=0.95, drift=0.25, candidates=none, exclude=none) %}
    {% do trainset._check_required('selection_steps', {'k': k}) %}
    {#- Every synthesized name has two underscores in a row, so the spine's own columns are left alone. -#}
    {% set numbers, texts, both = trainset.numeric_columns('*__*', exclude), trainset.text_columns('*__*', exclude),
        trainset.all_columns('*__*', exclude) %}
    {{ return(
        ([trainset.drop(texts)] if method != 'information_value' else [])
        + ([trainset.keep_top(both, candidates, method)] if candidates is not none else [])
        + [trainset.drop_constant(both)]
        + ([trainset.drop_drifting(both, time, drift)] if time else [])
        + [trainset.drop_correlated(numbers, correlation), trainset.keep_top(both, k, method)]
    ) }}
{% endmacro %}
