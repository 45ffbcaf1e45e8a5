{% macro window_score_labels(scores, events, labels, label) %}
    {%- set name = 'window_score_labels' %}
    {%- do trainset._check_required(name, {'scores': scores, 'events': events, 'labels': labels, 'label': label}) %}
    {%- do trainset._declare_roles({label: 'label', 'return_events': 'other'}) %}
    {%- if not execute %}
        {{- return('') }}
    {%- endif %}
    {%- set node_id = trainset._find_node_id(labels) %}
    {%- set meta = trainset._get_meta(trainset._get_node(node_id)) if node_id else {} %}
    {%- if 'trainset_label_rule_' ~ label | lower not in meta %}
        {%- do trainset._raise_error(
            name, 'labels (' ~ labels ~ ") does not compute the label '" ~ label ~ "' with make_labels, window_labels or churn_by_window."
        ) %}
    {%- endif %}
    {%- set rule = fromjson(meta['trainset_label_rule_' ~ label | lower]) %}
    {%- set event_log = fromjson(meta['trainset_label_log_' ~ label | lower]) %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'outcomes') %}
        -- The scored rows whose label window is over, measured as in {{ labels.identifier }}.
        {{ trainset.window_labels(
            spine=scores, as_of=rule.as_of, events=events, event_time=rule.event_time, by=rule.by, horizon=rule.horizon,
            measures={'return_events' if rule.is_absence else label: rule.measure}, gap=rule.gap,
            observed_until=event_log.observed_until, max_silence=event_log.max_silence
        ) | trim | indent(8) }}
    {%- endcall %}
    {%- call trainset._render_query(ctes) %}
        select *{{ ', case when return_events = 0 then 1 else 0 end as ' ~ trainset._quote_identifier(label) if rule.is_absence }}
        from outcomes as _outcomes
    {%- endcall %}
{% endmacro %}
