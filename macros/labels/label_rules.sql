{#- Declares how the labels `measures` are computed, so that a deployment can pin them and compute them for the rows
    that it scored: see `window_score_labels`. `rule` has `as_of`, `event_time`, `by`, `horizon` and `gap`, as
    `window_labels` takes them. With `is_absence`, the label is 1 where the measure is 0.
    The end of the log may move every day, so it is declared apart. -#}
{% macro _declare_label_rules(rule, measures, observed_until, max_silence, is_absence=false) %}
    {% for name, measure in measures.items() if not execute %}
        {% do trainset._declare_meta('trainset_label_rule_', {name: tojson(dict(rule, measure=measure, is_absence=is_absence))}) %}
        {% do trainset._declare_meta('trainset_label_log_', {
            name: tojson({'observed_until': observed_until | string if observed_until else none, 'max_silence': max_silence}),
        }) %}
    {% endfor %}
{% endmacro %}
