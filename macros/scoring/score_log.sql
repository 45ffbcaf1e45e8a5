{% macro score_log(scores, id) %}
    {%- do trainset._check_required('score_log', {'scores': scores, 'id': id}) %}
    {#- With no unique_key, the default strategy of every adapter is one insert, which changes no stored row. -#}
    {%- do config(
        materialized='incremental', full_refresh=false, unique_key=none, incremental_strategy=none, on_schema_change='append_new_columns'
    ) %}
    {%- set columns = trainset._fetch_required_columns('score_log', 'scores', scores) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(scores)) }}
    {%- endif %}
    {%- set logged_columns = trainset._fetch_columns(this) if is_incremental() else none %}
    {%- set keys = trainset._render_columns('score_log', 'id', trainset._as_list(id) + ['model_version'], columns) %}

    {#- Another model version may have had other score columns, so the log has those of both tables. -#}
    {%- set fields = [] %}
    {%- for column in columns + (logged_columns or []) %}
        {%- set name = trainset._quote_identifier(column.name) %}
        {%- if column.name | lower not in ['scored_at'] + fields | map(attribute='key') | list %}
            {%- do fields.append({
                'key': column.name | lower,
                'name': name,
                'new': name if trainset._find_column(columns, column.name) else 'null',
                'logged': name if trainset._find_column(logged_columns, column.name) else 'null',
            }) %}
        {%- endif %}
    {%- endfor %}

    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, '_candidates') %}
        -- The current scores, and the logged rows of the same model version.
        select {% for field in fields %}{{ field.new }} as {{ field.name }}, {% endfor %}0 as _is_logged
        from {{ scores }} as _scores
        {% if invocation_args_dict.get('sample') %}
        -- Under --sample, the features were computed from a part of the data.
        where 1 = 0
        {% endif %}
        {% if logged_columns %}
        union all
        select {{ fields | map(attribute='logged') | join(', ') }}, 1
        from {{ this }} as _log
        where model_version in (select model_version from {{ scores }} as _scores)
        {% endif %}
    {%- endcall %}

    {%- set message = [] %}
    {%- for key in keys[:-1] %}
        {%- do message.extend([('scores has more than one row with ' if loop.first else ' and ') ~ key ~ ' = ', key]) %}
    {%- endfor %}
    {%- set repeated = trainset._render_error('score_log', message + ['. Give each row of the scoring set its own ids.']) %}
    {%- call trainset._render_query(ctes) %}
        -- The rows that are not logged yet. Unlike a join, grouping treats null ids as equal.
        select
            {% for field in fields %}
            {{ field.name if field.name in keys else 'max(' ~ field.name ~ ') as ' ~ field.name }},
            {% endfor %}
            {{ trainset._sql('timestamp', trainset._sql('micros', 'current_timestamp')) }} as scored_at
        from _candidates
        group by {{ keys | join(', ') }}
        having case when sum(1 - _is_logged) > 1 then {{ repeated }} else max(_is_logged) end = 0
    {%- endcall %}
{% endmacro %}
