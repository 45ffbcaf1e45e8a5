{#- A table whose rows are rewritten only from the earliest time that a change in its inputs affects.

    Inputs are fingerprinted after the pre-hooks and before they are read, so rows that arrive during a run count as new
    in the next. The fingerprint table is dropped before the table changes and is stored last: on an engine with no
    transactions, a run that is killed leaves none, and the next run rebuilds. -#}
{% materialization trainset_incremental, default %}
    {% set table = this.incorporate(type='table') %}
    {% set existing = load_relation(this) %}
    {% set declaration = trainset._parse_declaration(sql) %}

    {{ run_hooks(pre_hooks, inside_transaction=false) }}
    {#- Opens the transaction, which a run that writes nothing must also commit. -#}
    {% call statement('begin_transaction') %} select 1 {% endcall %}
    {{ run_hooks(pre_hooks, inside_transaction=true) }}

    {% set columns = trainset._fetch_query_columns(sql, config.get('sql_header')) %}
    {% set is_reusable = existing and existing.is_table and not should_full_refresh() %}
    {% set stored_state = trainset._fetch_stored_state(table) if is_reusable else none %}
    {#- As with dbt's own incremental models, --empty keeps stored rows, even without a valid state. A table that it does
        build gets a unique fingerprint, so that no input is scanned and the next run rebuilds it. -#}
    {% set is_kept = is_reusable and flags.EMPTY and trainset._has_rows(table) %}
    {% do trainset._check_kept_columns(table, columns) if is_kept %}
    {% set state = stored_state if is_kept else {
        'time_column': declaration.time,
        'build_id': invocation_id,
        'fingerprints': {trainset._get_time_bounds().min: local_md5(invocation_id)} if flags.EMPTY
            else trainset._fetch_fingerprints(sql, declaration, columns),
        'side_effects': trainset._get_side_effects(),
    } %}
    {% set refresh_from = trainset._find_first_change(stored_state.fingerprints, state.fingerprints) if stored_state else none %}
    {% set is_rebuild = not is_kept and (
        not stored_state
        or (refresh_from is not none and refresh_from <= trainset._get_time_bounds().min)
        or stored_state.side_effects | reject('in', state.side_effects) | list | length > 0
        or not trainset._has_column_names(table, columns)
    ) %}

    {% if is_rebuild %}
        {% do trainset._replace_table(table, existing, sql) %}
    {% elif refresh_from is none %}
        {% do store_raw_result('main', message='UNCHANGED', code='UNCHANGED', rows_affected=0) %}
    {% else %}
        {% do trainset._refresh_table(table, sql, columns, declaration.time, refresh_from) %}
    {% endif %}

    {{ run_hooks(post_hooks, inside_transaction=true) }}
    {% do apply_grants(table, config.get('grants'), should_revoke=should_revoke(existing, full_refresh_mode=is_rebuild)) %}
    {% do persist_docs(table, model) %}
    {% do state.update({'build_id': stored_state.build_id}) if stored_state and not is_rebuild %}
    {% do trainset._store_state(table, state) if is_rebuild or state != stored_state %}
    {#- Whoever defers to this table reads its fingerprints too. -#}
    {% do apply_grants(trainset._get_fingerprint_table(table), config.get('grants'), should_revoke=true) if state %}
    {% do adapter.commit() %}
    {{ run_hooks(post_hooks, inside_transaction=false) }}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}


{#- A hash for each hook, for the grants and for each description that a run applies. dbt does not undo one that is
    removed from the config, so a stored hash that is missing here forces a rebuild. -#}
{% macro _get_side_effects() %}
    {% set docs_config = config.get('persist_docs') or {} %}
    {% set names = [] %}
    {% for hook in pre_hooks + post_hooks %}
        {% do names.append('hook ' ~ hook.sql) %}
    {% endfor %}
    {% do names.append('grants') if config.get('grants') %}
    {% do names.append('description') if docs_config.get('relation') and model.description %}
    {% for name, column in model.columns.items() if docs_config.get('columns') and column.description %}
        {% do names.append('description of ' ~ name) %}
    {% endfor %}
    {% set hashes = [] %}
    {% for name in names %}
        {% do hashes.append(local_md5(name)) %}
    {% endfor %}
    {{ return(hashes | sort) }}
{% endmacro %}


{#- Order and types are not compared, since a contract may set them. -#}
{% macro _has_column_names(table, columns) %}
    {% set table_columns = trainset._fetch_query_columns('select * from ' ~ table) %}
    {{ return(table_columns | map(attribute='name') | map('lower') | sort == columns | map(attribute='name') | map('lower') | sort) }}
{% endmacro %}


{% macro _has_rows(table) %}
    {{ return(run_query('select 1 as has_rows from ' ~ table ~ ' limit 1').rows | length > 0) }}
{% endmacro %}


{#- Under --empty, downstream models read the kept `table`, so it must have each of the model's `columns`. -#}
{% macro _check_kept_columns(table, columns) %}
    {% set table_columns = trainset._fetch_query_columns('select * from ' ~ table) %}
    {% for column in columns if not trainset._find_column(table_columns, column.name) %}
        {% do trainset._raise_error(
            'incremental',
            '--empty keeps the rows of ' ~ table ~ ", which lacks the model's column '" ~ column.name
            ~ "'. Run without --empty, or add --full-refresh to replace it with an empty table."
        ) %}
    {% endfor %}
{% endmacro %}
