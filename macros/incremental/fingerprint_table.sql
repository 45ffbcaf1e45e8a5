{#- Reads and writes `<name>__loads`, the state of the incremental table `<name>`. docs/incremental.md has its format.
    A state is a dict:
        time_column    the column by which the table is refreshed
        build_id       dbt's invocation_id at the table's last rebuild
        fingerprints   {microseconds: input fingerprint}
        side_effects   sorted hashes of the hooks, grants and descriptions that were applied to the table -#}

{% macro _get_fingerprint_table(relation) %}
    {{ return(relation.incorporate(path={'identifier': trainset._shorten_name(relation.identifier ~ '__loads')}, type='table')) }}
{% endmacro %}


{% macro _drop_fingerprint_table(relation) %}
    {% set fingerprint_table = load_relation(trainset._get_fingerprint_table(relation)) %}
    {% if fingerprint_table %}
        {% do adapter.drop_relation(fingerprint_table) %}
    {% endif %}
{% endmacro %}


{#- The state of `relation`, or none if it is missing, has another format, or does not match the table's row count. -#}
{% macro _fetch_stored_state(relation) %}
    {% set fingerprint_table = load_relation(trainset._get_fingerprint_table(relation)) %}
    {% set rows = run_query(
        'select * from ' ~ fingerprint_table ~ ' where format_version = 2 and table_rows = (select count(*) from ' ~ relation ~ ')'
        ~ ' order by matters_from, fingerprint'
    ).rows if fingerprint_table else [] %}
    {% if rows | length == 0 %}
        {{ return(none) }}
    {% endif %}
    {#- Columns are read by index, since Snowflake returns their names in upper case. -#}
    {% set state = {'time_column': rows[0][1], 'build_id': rows[0][3], 'fingerprints': {}, 'side_effects': []} %}
    {% for row in rows %}
        {% if row[4] is none %}
            {% do state.side_effects.append(row[5]) %}
        {% else %}
            {% do state.fingerprints.update({row[4] | int: row[5]}) %}
        {% endif %}
    {% endfor %}
    {{ return(state) }}
{% endmacro %}


{% macro _store_state(relation, state) %}
    {% set fingerprint_table = trainset._get_fingerprint_table(relation) %}
    {% set rows = [] %}
    {% for time, fingerprint in state.fingerprints.items() %}
        {% do rows.append('(' ~ time ~ ", '" ~ fingerprint ~ "')") %}
    {% endfor %}
    {% for side_effect in state.side_effects %}
        {% do rows.append('(' ~ trainset._sql('bigint', 'null') ~ ", '" ~ side_effect ~ "')") %}
    {% endfor %}
    {% do trainset._drop_fingerprint_table(relation) %}
    {% call statement('store_state') %}
        create table {{ fingerprint_table }} as
        select
            2 as format_version,
            {{ trainset._render_literal(state.time_column) }} as time_column,
            (select count(*) from {{ relation }}) as table_rows,
            {{ trainset._render_literal(state.build_id) }} as build_id,
            fingerprints.*
        from ({{ trainset._render_sql_rows(['matters_from', 'fingerprint'], rows) }}) as fingerprints
    {% endcall %}
    {% do adapter.cache_added(fingerprint_table) %}
{% endmacro %}
