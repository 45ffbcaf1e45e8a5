{#- The macros with which a model declares its time column and its inputs. They write directives (directives.sql). -#}

{% macro incremental(time, inputs=none, loaded_at=none, settings=none, append_only=false) %}
    {%- do trainset._check_required('incremental', {'time': time}) %}
    {%- if (inputs is none) == (loaded_at is none) %}
        {%- do trainset._raise_error('incremental', 'pass either inputs=[trainset.watch(...)], or loaded_at= where each row comes from one input row.') %}
    {%- endif %}
    {%- do trainset._check_append_only('incremental', append_only, loaded_at) %}
    {%- set watched_inputs = trainset._as_list(inputs) %}
    {%- for input in watched_inputs if input is not mapping or 'ahead' not in input %}
        {%- do trainset._raise_error('incremental', 'inputs has ' ~ input ~ ". Write trainset.watch(ref('orders'), 'ordered_at').") %}
    {%- endfor %}
    {%- if loaded_at or watched_inputs %}
        {%- do trainset._check_partial_refresh(time) %}
    {%- endif %}
    {%- if not trainset._is_incremental_model() %}
        {#- Another materialization is about to replace the table, which invalidates its stored fingerprints. -#}
        {%- do trainset._drop_fingerprint_table(this) if trainset._is_building() %}
        {{- return('') }}
    {%- endif %}
    {{- trainset._render_directive('incremental', {
        'time': time,
        'inputs': watched_inputs,
        'watches_output': loaded_at is not none,
        'loaded_at': loaded_at if append_only else none,
        'settings': local_md5(settings | string) if settings else none,
    }) ~ '\n' }}
{%- endmacro %}


{% macro watch(relation, time, loaded_at=none, ahead='0d', time_from=none, on=none, append_only=false) %}
    {% do trainset._check_required('watch', {'relation': relation, 'time': time}) %}
    {% do trainset._check_required('watch', {'on': on}) if time_from %}
    {% do trainset._check_append_only('watch', append_only, loaded_at) %}
    {% set lookahead = trainset._parse_duration('watch', 'ahead', ahead, allow_zero=true) %}
    {% if not trainset._is_incremental_model() %}
        {{ return({'ahead': lookahead}) }}
    {% endif %}

    {% set relation_name = trainset._get_watched_name('relation', relation) %}
    {% set columns = trainset._fetch_columns(relation) %}
    {% set time_columns = trainset._fetch_columns(time_from) if time_from else columns %}
    {% set times = [] %}
    {% for column in trainset._as_list(time) %}
        {% do times.append(trainset._render_time_column('watch', 'time', column, time_columns)) %}
    {% endfor %}
    {% set loaded_at_micros = trainset._render_time_column('watch', 'loaded_at', loaded_at, columns) if loaded_at else none %}
    {{ return({
        'relation': relation_name,
        'time': none if time_from else trainset._as_list(time) | first,
        'micros': trainset._render_extreme('greatest', times),
        'time_from': {
            'relation': trainset._get_watched_name('time_from', time_from),
            'key': trainset._render_column('watch', 'on', on, time_columns),
            'input_key': trainset._render_column('watch', 'on', on, columns),
        } if time_from else none,
        'loaded_at': loaded_at_micros if append_only else none,
        'ahead': lookahead,
    }) }}
{% endmacro %}


{#- Adds the rows of `query` to the model's inputs, for a macro whose rows depend on a value that it derives from a whole
    table, such as the end of a log. `micros` is SQL for their time, and `ahead` is in microseconds. -#}
{% macro _watch_query(query, micros, ahead) %}
    {% if not execute or config.get('materialized') != 'trainset_incremental' %}
        {{ return('') }}
    {% endif %}
    {{ return(trainset._render_directive('input', {'relation': '(\n' ~ query | trim ~ '\n)', 'micros': micros, 'ahead': ahead}) ~ '\n') }}
{% endmacro %}


{% macro needs_repair(time, back='0d') %}
    {% do trainset._check_required('needs_repair', {'time': time}) %}
    {% set lookback = trainset._parse_duration('needs_repair', 'back', back, allow_zero=true) %}
    {% if not trainset._is_incremental_model() %}
        {{ return('true') }}
    {% endif %}
    {{ return(trainset._render_directive('needs_repair', {'time': trainset._render_expression(time), 'back': lookback}) ~ ' true') }}
{% endmacro %}


{% macro rows_to_repair(relation, time, back='0d', by=none) %}
    {% set from_clause = ' from ' ~ relation ~ ' where ' ~ trainset.needs_repair(time, back) %}
    {% if not trainset._is_incremental_model() %}
        {{ return(relation) }}
    {% elif not by %}
        {{ return('(select *' ~ from_clause ~ ')') }}
    {% endif %}
    {% set key = trainset._render_expression(by) %}
    {% set select_by_key = 'select * from ' ~ relation ~ ' where ' ~ key %}
    {{ return('(' ~ select_by_key ~ ' in (select ' ~ key ~ from_clause ~ ') union all ' ~ select_by_key ~ ' is null)') }}
{% endmacro %}


{% macro _is_incremental_model() %}
    {% set materialization = config.get('materialized') if execute else none %}
    {% if materialization == 'incremental' %}
        {% do trainset._raise_error('incremental', "dbt's own incremental materialization would repeat rows. Set materialized='trainset_incremental'.") %}
    {% endif %}
    {{ return(materialization == 'trainset_incremental') }}
{% endmacro %}


{% macro _check_append_only(caller_name, append_only, loaded_at) %}
    {% do trainset._check_choice(caller_name, 'append_only', append_only, [true, false]) %}
    {% if append_only and not loaded_at %}
        {% do trainset._raise_error(
            caller_name,
            'append_only=true needs loaded_at, the column that holds the load time of each row, in the same call. '
            ~ "For example: trainset.watch(ref('orders'), 'ordered_at', loaded_at='loaded_at', append_only=true)."
        ) %}
    {% endif %}
{% endmacro %}


{#- The name of `relation`, without the subquery that --empty and --sample put around it. -#}
{% macro _get_watched_name(parameter, relation) %}
    {% if relation is string %}
        {% do trainset._raise_error(
            'watch', parameter ~ ' (' ~ relation ~ ') is plain text, so it cannot be fingerprinted. Pass a ref() or source().'
        ) %}
    {% endif %}
    {{ return(relation.render()) }}
{% endmacro %}


{#- The `incremental` and `input` directives of the compiled `sql`, merged into one declaration. -#}
{% macro _parse_declaration(sql) %}
    {% set calls = trainset._parse_directives(sql, 'incremental') | map(attribute='arguments') | list %}
    {% if calls | map(attribute='time') | unique | list | length != 1 %}
        {% do trainset._raise_error(
            'incremental',
            'a trainset_incremental model must declare exactly one time column. Pass loaded_at= to bin_counts or '
            ~ 'window_features, or start the model with trainset.incremental(...).'
        ) %}
    {% endif %}
    {% set inputs = trainset._parse_directives(sql, 'input') | map(attribute='arguments') | list %}
    {% for call in calls %}
        {% do inputs.extend(call.inputs) %}
    {% endfor %}
    {{ return(dict(calls[0], inputs=inputs)) }}
{% endmacro %}
