{% macro odds_ratio_encode(columns, suffix=none) %}
    {{ return(trainset.step(
        'odds_ratio_encode', columns, version=1, suffix=suffix, reads='category', returns='float', uses_target=true, options={},
        required_statistics='encoding',
        statistics=trainset._build_class_totals, lookups=trainset.lookup(trainset._render_odds_ratio_lookup, 'encoding',
        out_of_fold=true),
        expression=trainset._render_odds_ratio_encode
    )) }}
{% endmacro %}


{% macro _render_odds_ratio_lookup(key, step) %}
    {{ return(trainset._render_binary_target_lookup(key, step, trainset._render_odds_ratio)) }}
{% endmacro %}


{% macro _render_odds_ratio_encode(column, stats, step) -%}
    coalesce({{ stats.encoding }}, 1)
{%- endmacro %}
