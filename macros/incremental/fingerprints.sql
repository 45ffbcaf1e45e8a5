{#- Input fingerprints: a hash of what the inputs hold, for each time from which a change in them affects the model.
    An incremental refresh starts at the earliest fingerprint that differs from the stored one. -#}

{#- The fingerprint at `min` covers what every row depends on. The one at `max` covers input rows with a null time. -#}
{% macro _get_time_bounds() %}
    {{ return({'min': -60000000000000000, 'max': 250000000000000000}) }}
{% endmacro %}


{% macro _get_day_micros() %}
    {{ return(24 * 60 * 60 * 1000000) }}
{% endmacro %}


{#- {microseconds: fingerprint} for the model `sql`, whose columns are `output_columns`. -#}
{% macro _fetch_fingerprints(sql, declaration, output_columns) %}
    {% set bounds = trainset._get_time_bounds() %}
    {% set plan = trainset._plan_inputs(sql, declaration) %}
    {% set with_clause = trainset._render_ephemeral_ctes(sql) %}
    {% set all_columns = [] + output_columns %}
    {% for input in plan.inputs %}
        {% set columns = output_columns if input.get('is_output')
            else trainset._fetch_query_columns(with_clause ~ 'select * from ' ~ input.relation ~ ' as _trainset_input') %}
        {% do input.update({'columns': columns, 'with_clause': with_clause}) %}
        {% do all_columns.extend(columns) %}
    {% endfor %}

    {#- A conversion to or from local time can date an output row up to a day before its input row. A plain
        `timestamp` that is zoned, as Spark's is, counts only where the session's time zone is not UTC. -#}
    {% set time_zone, zoned_types = trainset._fetch_time_zone(), [] %}
    {% for type in all_columns | map(attribute='type') | map('lower') | unique
        if trainset._is_zoned_type(type) and not (type == 'timestamp' and time_zone in ['UTC', 'Etc/UTC']) %}
        {% do zoned_types.append(type) %}
    {% endfor %}
    {% set time_zone_margin = trainset._get_day_micros() if zoned_types and not declaration.watches_output else 0 %}

    {% set parts_by_time = {} %}
    {% do parts_by_time.update({
        bounds.min: [sql, trainset._get_table_config(), time_zone, all_columns, plan.definitions]
    }) %}
    {% for input in plan.inputs %}
        {% set input_index = loop.index0 %}
        {% for time, fingerprint in trainset._fetch_input_fingerprints(input) %}
            {% set affected_from = time if time in [bounds.min, bounds.max] else time - input.get('ahead', 0) - time_zone_margin %}
            {% do parts_by_time.update({affected_from: parts_by_time.get(affected_from, []) + [input_index, fingerprint]}) %}
        {% endfor %}
    {% endfor %}

    {% set fingerprints = {} %}
    {% for time, parts in parts_by_time.items() %}
        {% do fingerprints.update({time: local_md5(tojson(parts, sort_keys=true))}) %}
    {% endfor %}
    {{ return(fingerprints) }}
{% endmacro %}


{#- [(microseconds, fingerprint)] of one input. An incremental table that is refreshed by the watched column is not
    scanned, since its stored fingerprints bound its changes, unless a post-hook may have updated it. -#}
{% macro _fetch_input_fingerprints(input) %}
    {% set node = input.get('node') %}
    {% if not node or node.config.get('materialized') != 'trainset_incremental' %}
        {{ return(trainset._fetch_daily_fingerprints(input)) }}
    {% endif %}
    {% set relation = trainset._load_node_relation(node) %}
    {% set has_post_hook = node.config.get('post-hook') or node.config.get('post_hook') %}
    {% set state = trainset._fetch_stored_state(relation) if relation and not has_post_hook else none %}
    {% if state and state.time_column == input.get('time') %}
        {{ return([(trainset._get_time_bounds().min, state.build_id)] + state.fingerprints.items() | list) }}
    {% endif %}
    {#- A refresh changes rows and keeps their loaded_at, so an incremental table is never append-only. -#}
    {{ return(trainset._fetch_daily_fingerprints(dict(input, loaded_at=none))) }}
{% endmacro %}


{#- For each UTC day of `input`: its row count, and a checksum of its values, or of loaded_at if it is append-only. -#}
{% macro _fetch_daily_fingerprints(input) %}
    {% set bounds = trainset._get_time_bounds() %}
    {% set time_from = input.get('time_from') %}
    {% set micros = '_trainset_micros' if time_from else input.get('micros') %}
    {% set query %}
        {{ config.get('sql_header') or '' if input.get('is_output') else input.with_clause }}
        select
            _day,
            count(*) as _row_count,
            {{ trainset._sql('text', 'sum(' ~ trainset._sql('mod', '_hash', 2147483647) ~ ')') }} as _checksum
        from (
            select
                {{ trainset._render_floor_to(micros, trainset._get_day_micros()) if micros else bounds.min }} as _day,
                {{ trainset._render_row_hash(input, '_trainset_input') }} as _hash
            from {{ input.relation }} as _trainset_input
            {% if time_from %}
            left join (
                select {{ time_from.key }} as _trainset_key, {{ input.micros }} as _trainset_micros from {{ time_from.relation }}
            ) as _trainset_times on _trainset_key = {{ time_from.input_key }}
            {% endif %}
        ) as hashed
        group by _day
        order by _day
    {% endset %}
    {% set fingerprints = [] %}
    {% for row in run_query(query).rows %}
        {% set time = bounds.max if row[0] is none else [[row[0] | int, bounds.min] | max, bounds.max] | min %}
        {% do fingerprints.append((time, (row[1] | int) ~ ':' ~ row[2])) %}
    {% endfor %}
    {{ return(fingerprints) }}
{% endmacro %}


{% macro _render_row_hash(input, alias) %}
    {% if input.get('loaded_at') %}
        {{ return(trainset._sql('incremental.hash', input.loaded_at)) }}
    {% endif %}
    {% set dialect = trainset._get_dialect('incremental') %}
    {% set operands = [] %}
    {% for column in input.columns %}
        {% set reference = alias ~ '.' ~ trainset._quote_identifier(column.name) %}
        {% set is_hashable = modules.re.match(dialect.hashable_types, column.type | lower) %}
        {% do operands.append(reference if is_hashable else trainset._sql('incremental.serialize', reference)) %}
    {% endfor %}
    {{ return(trainset._sql('incremental.row_hash', alias, operands | join(', '))) }}
{% endmacro %}


{#- A `with` clause for the ephemeral models that the current model reads, or ''. dbt v2 has no `extra_ctes`: it
    writes the clause before a marker in the compiled `sql`. -#}
{% macro _render_ephemeral_ctes(sql) %}
    {% set sections = sql.split('--EPHEMERAL-SELECT-WRAPPER-START') %}
    {% if sections | length > 1 %}
        {{ return(sections[0]) }}
    {% endif %}
    {% set ctes = model.get('extra_ctes', []) | map(attribute='sql') | list %}
    {{ return('with ' ~ ctes | join(', ') ~ '\n' if ctes else '') }}
{% endmacro %}


{#- The columns of `query` as [{name, type}], with precision and scale. No row is read. -#}
{% macro _fetch_query_columns(query, sql_header=none) %}
    {% set empty_query = 'select * from (\n' ~ query ~ '\n) as described where false limit 0' %}
    {% set columns = [] %}
    {% if trainset._get_dialect('incremental').describe %}
        {% for row in run_query((sql_header or '') ~ '\n' ~ trainset._sql('incremental.describe', empty_query)).rows %}
            {% do columns.append({'name': row[0], 'type': row[1]}) %}
        {% endfor %}
    {% else %}
        {% for column in adapter.get_column_schema_from_query((sql_header or '') ~ '\n' ~ empty_query) %}
            {% do columns.append({'name': column.name, 'type': column.data_type}) %}
        {% endfor %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}


{#- Casts between dates and zoned timestamps depend on the session's time zone. -#}
{% macro _fetch_time_zone() %}
    {% set expression = trainset._get_dialect('incremental').time_zone %}
    {{ return(run_query('select ' ~ expression ~ ' as time_zone').rows[0][0] if expression else none) }}
{% endmacro %}


{#- The config that only a rebuild applies, such as indexes, partitions and the contract. -#}
{% macro _get_table_config() %}
    {% set ignored_keys = [
        'pre-hook', 'post-hook', 'pre_hook', 'post_hook', 'grants', 'persist_docs', 'meta', 'tags', 'docs', 'group', 'access', 'full_refresh'
    ] %}
    {% set table_config = {'contract_checksum': model.get('contract', {}).get('checksum')} %}
    {% for key, value in model.config.items() if key not in ignored_keys %}
        {% do table_config.update({key: value | string}) %}
    {% endfor %}
    {{ return(table_config) }}
{% endmacro %}


{#- The earliest time at which two sets of fingerprints differ, or none if they are equal. -#}
{% macro _find_first_change(stored, current) %}
    {% set changed_times = [] %}
    {% for time in stored | list + current | list if stored.get(time) != current.get(time) %}
        {% do changed_times.append(time) %}
    {% endfor %}
    {{ return(changed_times | min if changed_times else none) }}
{% endmacro %}
