{#- The two ways to write an incremental table: whole, or from a time onward. -#}

{#- Replaces `existing`, which may be none, with the rows of `query`. If `query` fails, `existing` is kept. -#}
{% macro _replace_table(table, existing, query) %}
    {% if trainset._get_dialect('incremental').can_replace %}
        {% do trainset._drop_fingerprint_table(table) %}
        {% do adapter.drop_relation(existing) if existing and not existing.is_table %}
        {% call statement('main') %} {{ get_create_table_as_sql(false, table, query) }} {% endcall %}
    {% else %}
        {% set replacement = make_intermediate_relation(table) %}
        {% do drop_relation_if_exists(load_relation(replacement)) %}
        {% call statement('main') %} {{ get_create_table_as_sql(false, replacement, query) }} {% endcall %}
        {% do trainset._drop_fingerprint_table(table) %}
        {% do drop_relation_if_exists(existing) %}
        {% do adapter.rename_relation(replacement, table) %}
    {% endif %}
    {% do create_indexes(table) %}
{% endmacro %}


{#- Rewrites the rows of `table` whose `time` is null, or at or after the microsecond `refresh_from`. -#}
{% macro _refresh_table(table, sql, columns, time, refresh_from) %}
    {% set names = [] %}
    {% for column in columns %}
        {% do names.append(adapter.quote(column.name)) %}
    {% endfor %}
    {% set is_refreshed = trainset._render_time_filter(trainset._render_expression(time), refresh_from) %}
    {% set refreshed_rows = 'select * from (\n' ~ trainset._bind_refresh_filters(sql, refresh_from) ~ '\n) as refreshed where ' ~ is_refreshed %}

    {% if trainset._get_dialect('incremental').can_delete %}
        {% call statement('delete_stale_rows') %} delete from {{ table }} where {{ is_refreshed }} {% endcall %}
        {% do trainset._drop_fingerprint_table(table) %}
        {% call statement('main') %}
            {{ config.get('sql_header') or '' }}
            insert into {{ table }} ({{ names | join(', ') }}) {{ refreshed_rows }}
        {% endcall %}
    {% else %}
        {% set kept_rows = 'select ' ~ names | join(', ') ~ ' from ' ~ table ~ ' where not ' ~ is_refreshed %}
        {% do trainset._replace_table(table, table, kept_rows ~ '\nunion all\n' ~ refreshed_rows) %}
    {% endif %}

    {% set start_time = modules.datetime.datetime(1970, 1, 1) + modules.datetime.timedelta(microseconds=refresh_from) %}
    {% set row_count = load_result('main').response.rows_affected %}
    {% do store_raw_result('main', message='REPAIRED from ' ~ start_time, code='REPAIRED', rows_affected=row_count) %}
{% endmacro %}


{#- `sql` with each `needs_repair` directive replaced by its filter. The filter keeps one more day, because the model's
    time may be a local date or time, which starts up to a day before the same value in UTC. -#}
{% macro _bind_refresh_filters(sql, refresh_from) %}
    {% set bound = namespace(sql=sql) %}
    {% for directive in trainset._parse_directives(sql, 'needs_repair') %}
        {% set condition = trainset._render_time_filter(directive.arguments.time, refresh_from - directive.arguments.back - trainset._get_day_micros()) %}
        {% set bound.sql = bound.sql.replace(directive.text ~ ' true', condition) %}
    {% endfor %}
    {{ return(bound.sql) }}
{% endmacro %}


{#- Whether `time` is null, or at or after the microsecond `start`. The comparison of the bare column lets an engine
    skip files; it starts a day earlier, since its result depends on the session's time zone. -#}
{% macro _render_time_filter(time, start) %}
    {{ return(
        '(' ~ time ~ ' is null or (' ~ trainset._sql('incremental.roughly_from', time, trainset._sql('timestamp', start - trainset._get_day_micros()))
        ~ ' and ' ~ trainset._sql('micros', time) ~ ' >= ' ~ start ~ '))'
    ) }}
{% endmacro %}
