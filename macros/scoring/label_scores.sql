{% macro label_scores(scores, labels, id, label, where=none) %}
    {%- set name = 'label_scores' %}
    {%- do trainset._check_required(name, {'scores': scores, 'labels': labels, 'id': id, 'label': label}) %}
    {%- set score_columns = trainset._fetch_required_columns(name, 'scores', scores) %}
    {%- set label_columns = trainset._fetch_required_columns(name, 'labels', labels) %}
    {%- if not score_columns or not label_columns %}
        {{- return(trainset._render_placeholder(labels if score_columns else scores)) }}
    {%- endif %}
    {%- set label_sql = trainset._render_column(name, 'label', label, label_columns) %}
    {%- do trainset._check_new_names(name, [label], score_columns, 'Rename the label.') %}
    {%- set is_float = trainset._get_column_kind(label_columns, label) == 'float' %}
    {%- set is_known = trainset._sql('is_finite', trainset._sql('double', label_sql)) if is_float else label_sql ~ ' is not null' %}

    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, '_labels') %}
        -- The distinct labels of each key. As text, null ids are equal.
        select distinct {{ trainset._render_id_text(name, id, label_columns) }} as _key, {{ label_sql }} as _label
        from {{ labels }} as _source
        where {{ is_known }}{{ ' and ' ~ trainset._render_expression(where, label_columns) if where }}
    {%- endcall %}

    {%- set conflict = trainset._render_error(name, [
        'labels has ', '_label_count', ' different values of ' ~ label ~ ' for one ' ~ trainset._as_list(id) | join(', ') ~ ' (', '_labelled._key',
        '). Pass the columns that identify a row in id.'
    ]) %}
    {%- call trainset._render_query(ctes) %}
        select _scores.*, _labelled._label as {{ label_sql }}
        from {{ scores }} as _scores
        inner join (select *, count(*) over (partition by _key) as _label_count from _labels) as _labelled
            on {{ trainset._render_id_text(name, id, score_columns) }} = _labelled._key
        where case when _label_count > 1 then {{ conflict }} else 0 end = 0
    {%- endcall %}
{% endmacro %}


{#- The ids as one text. A date equals the timestamp of its midnight. -#}
{% macro _render_id_text(caller_name, id, columns) %}
    {% set keys = [] %}
    {% for name in trainset._as_list(id) %}
        {% set sql = trainset._render_column(caller_name, 'id', name, columns) %}
        {% do keys.append(trainset._sql('micros', sql) if trainset._get_column_kind(columns, name) in ['date', 'timestamp'] else sql) %}
    {% endfor %}
    {{ return(trainset._render_key_text(keys, columns)) }}
{% endmacro %}
