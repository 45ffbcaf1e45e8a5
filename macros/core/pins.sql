{#- What a deployed model was trained with. Its scores model declares the pins in its `meta` (see `check_pins`), as
    {unique id of an upstream model: pin}, and the upstream models read them from the graph. A pin is one of:

        {'settings': {name: JSON text}}        the rows of a pipeline's settings model
        {'labels': {meta key: value}}          the window and the rule that a model declares for the label
        {'checksum': text, 'arguments': text}  the rows of a fitted table: a recipe state or a synthesis plan

    The pin of a state may also have 'training_rows', the unique id of the model whose rows were copied with it. -#}

{#- The pin of the model `node_id` with the name of the model that declares it, or none. -#}
{% macro _find_pin(node_id) %}
    {% for node in (graph.get('nodes', {}).values() if execute else []) | selectattr('resource_type', 'eq', 'model')
        | selectattr('config.meta') | selectattr('config.meta.trainset_pins', 'defined') | sort(attribute='name') %}
        {% if node_id in node.config.meta.trainset_pins %}
            {{ return(dict(node.config.meta.trainset_pins[node_id], pinned_by=node.name)) }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{#- The SQL of a settings model: a row (setting, setting_value, defines_features) for each of `settings` and
    `other_settings`. `setting` is a path from a var, such as `trainset_churn.period`, and the value is JSON.
    `settings` holds all that decides what a pipeline's features and label mean, with automatic choices resolved.
    Only those are pinned. `other_settings` holds the rest of what a rebuild of the same set needs. -#}
{% macro _render_feature_settings(pipeline, settings, other_settings=none) %}
    {% do config(meta={'trainset_settings_of': pipeline}) if not execute %}
    {% set rows = [] %}
    {% for name, value in dict(settings, **(other_settings or {})) | dictsort %}
        {#- Each Jinja engine spaces JSON in its own way, so readers compare the parsed values. -#}
        {% do rows.append([name, tojson([value], sort_keys=true)[1:-1], name in settings]) %}
    {% endfor %}
    {{ return(trainset._render_constant_rows(['setting', 'setting_value', 'defines_features'], rows) if rows else 'select 1 as setting') }}
{% endmacro %}


{#- The values that a deployment pinned from the package's settings model `model_name`, or {}. -#}
{% macro _get_pinned_settings(model_name) %}
    {% set settings = {} %}
    {% for name, json in ((trainset._find_pin('model.trainset.' ~ model_name) or {}).get('settings') or {}).items() %}
        {% do settings.update({name: fromjson('[' ~ json ~ ']')[0]}) %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{#- Declares that the calling model holds fitted values, which a deployment pins. `arguments` is text that changes with
    the macro's arguments, where the table does not record them. dbt records config at parse time. -#}
{% macro _declare_fitted(caller_name, arguments='') %}
    {% do config(meta={'trainset_fitted': {'macro': caller_name, 'arguments': local_md5(arguments)[:12]}}) if not execute %}
{% endmacro %}


{#- The stored copy that the calling model must select instead of fitting, or none if it must fit: when it is not
    pinned, when its arguments changed, and from a `--full-refresh` whose `--select` names it. It then keeps fitting
    until a new deployment, or until any other `--full-refresh` restores the copy. -#}
{% macro _find_pinned_copy() %}
    {% set pin = trainset._find_pin(model.unique_id) if execute else none %}
    {% if not pin or pin.arguments != trainset._get_meta(model).trainset_fitted.arguments %}
        {{ return(none) }}
    {% endif %}
    {% set copy, checksum = trainset._get_copy_relation(this, 'pinned', pin.checksum), trainset._fetch_table_checksum(this) %}
    {#- A warehouse other than the one that was deployed from has no copy yet. -#}
    {% do trainset._store_copy(this, copy) if checksum == pin.checksum and trainset._is_building() %}
    {% if flags.FULL_REFRESH %}
        {% set selection = trainset._as_list(invocation_args_dict.get('select')) | join(' ') %}
        {% set is_kept = model.name not in modules.re.findall('\\w+', selection) %}
    {% else %}
        {% set is_kept = checksum in [pin.checksum, none] %}
    {% endif %}
    {{ return(copy if is_kept and trainset._fetch_columns(copy) else none) }}
{% endmacro %}


{% macro _render_pinned_query(copy) %}
    {{ return('-- Pinned by a deployed model. To fit again: dbt build --full-refresh --select ' ~ model.name ~ '+\nselect * from ' ~ copy) }}
{% endmacro %}


{#- A table beside `relation`. Its name holds the checksum, so a new deployment never changes an earlier one's copy. -#}
{% macro _get_copy_relation(relation, suffix, checksum) %}
    {{ return(api.Relation.create(
        relation.database, relation.schema, trainset._shorten_name(relation.identifier ~ '_' ~ suffix ~ '_' ~ checksum)
    )) }}
{% endmacro %}


{% macro _store_copy(source, copy) %}
    {% if not trainset._fetch_columns(copy) %}
        {% call statement('store_pinned_copy') %} create table {{ copy }} as select * from {{ source }} {% endcall %}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}


{#- Text that depends on the rows of `relation` but not on their order, or none if it is not built. -#}
{% macro _fetch_table_checksum(relation) %}
    {% set columns, names = trainset._fetch_columns(relation), [] %}
    {% if not columns %}
        {{ return(none) }}
    {% endif %}
    {% for column in columns %}
        {% do names.append(trainset._quote_identifier(column.name)) %}
    {% endfor %}
    {% set total = 'coalesce(sum(' ~ trainset._sql('mod', trainset._render_hash(names, 0, 'pin', columns), 2147483647) ~ '), 0)' %}
    {% set query = "select 'sum ' || " ~ trainset._sql('text', total) ~ ' as checksum from ' ~ relation ~ ' as _rows' %}
    {{ return(local_md5(run_query(query).rows[0][0])[:12]) }}
{% endmacro %}
