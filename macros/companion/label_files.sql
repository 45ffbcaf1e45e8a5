{% macro companion_render_requested_rows(data, key, label, directory, fingerprint) %}
    {%- set plan = trainset._plan_label_rounds(data, trainset._fetch_columns(data), key, label, directory, fingerprint) %}
    {%- if not plan.rounds %}
        {{- return(none) }}
    {%- endif %}
    {%- set ctes = [] %}
    {%- do trainset._add_label_row_ctes(ctes, plan) %}
    {%- call trainset._render_query(ctes) %}
        select {{ plan.key_columns | join(', ', attribute='sql') }}, _label is not null as _is_filled
        from {{ data }}
        inner join matched_rows on {{ plan.row_key }} = matched_rows._row_key
        inner join cells on cells._round = matched_rows._round and cells._row = matched_rows._row
    {%- endcall %}
{% endmacro %}
