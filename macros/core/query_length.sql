{#- Raises an error if `sql` is longer than the dialect's `limits` allow. `fix` is a sentence that says how to
    shorten it. `_render_query` calls this on every query that it lays out. -#}
{% macro _check_query_length(caller_name, sql, limits, fix) %}
    {% set is_view = limits.max_view_length and config is defined and config.get('materialized') == 'view' %}
    {% set max_length = limits.max_view_length if is_view else limits.max_query_length %}
    {#- dbt surrounds a model with its `create` statement and a query comment. -#}
    {% set reserved_length = 2000 %}
    {% if max_length and sql | length + reserved_length > max_length %}
        {% do trainset._raise_error(
            caller_name,
            'the SQL has ' ~ sql | length ~ ' characters, and ' ~ trainset._get_adapter_type() ~ ' accepts ' ~ max_length ~ ' in a '
            ~ ('view' if is_view else 'query') ~ ', of which ' ~ reserved_length ~ ' are reserved for dbt. '
            ~ ("Set materialized='table'." if is_view else fix or 'Divide its columns, windows or steps between several models.')
        ) %}
    {% endif %}
{% endmacro %}
