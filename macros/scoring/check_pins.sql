{% macro check_pins(pins) %}
    {%- do config(meta={'trainset_pins': pins}) if not execute %}
    {#- Under `--empty` nothing is scored, and the settings that depend on rows are placeholders. -#}
    {%- if trainset._is_building() and not flags.EMPTY %}
        {%- set upstream_ids = trainset._list_upstream_ids(model.unique_id) %}
        {%- for node_id, pin in pins.items() if 'labels' in pin %}
            {%- do trainset._check_pinned_labels(node_id, pin.labels) %}
        {%- endfor %}
        {%- for node_id, pin in pins.items() if 'labels' not in pin %}
            {%- if node_id not in upstream_ids %}
                {%- do trainset._reject_changed_feature('the scoring set no longer depends on ' ~ node_id ~ '.') %}
            {%- endif %}
            {%- set node = trainset._get_node(node_id) %}
            {%- set relation = trainset._get_node_relation(trainset._resolve_location(node)) %}
            {%- if 'settings' in pin %}
                {%- do trainset._check_pinned_settings(pin.settings, trainset._fetch_feature_settings(relation)) %}
            {%- elif trainset._get_meta(node).get('trainset_fitted', {}).get('arguments') != pin.arguments %}
                {%- do trainset._reject_changed_feature('the arguments of ' ~ node.name ~ ' have changed since the model was trained.') %}
            {%- elif trainset._fetch_table_checksum(relation) != pin.checksum %}
                {%- do trainset._reject_changed_feature(
                    node.name ~ ' was fitted again, and differs from what the model was trained with.',
                    'Undo any change to it and run `dbt build --full-refresh`, which restores the pinned copy'
                ) %}
            {%- endif %}
        {%- endfor %}
    {%- endif %}
    {{- return('') }}
{% endmacro %}


{#- Both arguments are {setting: JSON}. A setting that is not pinned adds features that the model does not read. -#}
{% macro _check_pinned_settings(pinned, current) %}
    {% for name, json in pinned.items() if fromjson('[' ~ json ~ ']') != fromjson('[' ~ current.get(name, 'null') ~ ']') %}
        {% do trainset._reject_changed_feature(name ~ ' is ' ~ current.get(name, 'not set') ~ ', and the model was trained with ' ~ json ~ '.') %}
    {% endfor %}
{% endmacro %}


{#- `pinned` is {key of the model's `meta`: value} for the window and the rule of a label. A rule is JSON. -#}
{% macro _check_pinned_labels(node_id, pinned) %}
    {% set meta = trainset._get_meta(trainset._get_node(node_id) or {}) %}
    {% for key, value in pinned.items() %}
        {% set is_same = key in meta and (fromjson(meta[key]) == fromjson(value) if value.startswith('{') else meta[key] == value) %}
        {% do trainset._reject_changed_feature(
            'the label of ' ~ node_id ~ ' has changed: ' ~ key ~ ' is ' ~ meta.get(key, 'not set') ~ ', and the model was trained with ' ~ value ~ '.'
        ) if not is_same %}
    {% endfor %}
{% endmacro %}


{#- {setting: JSON} for the rows of a settings model that decide what a feature means. -#}
{% macro _fetch_feature_settings(relation) %}
    {% set settings = {} %}
    {#- dbt reads text such as 'null' back as a null, so each value is wrapped in delimiters. -#}
    {% set query = "select setting, '<' || setting_value || '>' as marked from " ~ relation ~ ' as _settings where defines_features order by setting' %}
    {% for row in run_query(query).rows %}
        {% do settings.update({row[0]: row[1][1:-1]}) %}
    {% endfor %}
    {{ return(settings) }}
{% endmacro %}


{#- Fails a build. `dbt compile` and `dbt docs generate` go on, since their tables may be out of date. -#}
{% macro _reject_changed_feature(problem, fix='Undo the change') %}
    {% if trainset._is_building() %}
        {% do trainset._raise_error(
            'deploy', problem ~ ' No score was written. ' ~ fix ~ ', or train a new model and run `trainset deploy` again.'
        ) %}
    {% endif %}
{% endmacro %}


{#- The pin of a model, or none if it has nothing to pin. Stores the copies that the pin refers to.
    With `keeps_training_rows`, those include the rows behind a state's out-of-fold values. -#}
{% macro _store_pin(node_id, keeps_training_rows) %}
    {% set node = trainset._get_node(node_id) %}
    {% set meta, relation = trainset._get_meta(node), trainset._get_node_relation(node) %}
    {% if meta.get('trainset_settings_of') %}
        {{ return({'settings': trainset._fetch_feature_settings(relation)}) }}
    {% elif not meta.get('trainset_fitted') %}
        {{ return(none) }}
    {% endif %}
    {% set pin = {'checksum': trainset._fetch_table_checksum(relation), 'arguments': meta.trainset_fitted.arguments} %}
    {% do trainset._store_copy(relation, trainset._get_copy_relation(relation, 'pinned', pin.checksum)) %}
    {% set data_id = trainset._find_out_of_fold_data(node_id) if keeps_training_rows and meta.trainset_fitted['macro'] == 'fit' else none %}
    {% if data_id %}
        {% do trainset._store_copy(trainset._get_node_relation(trainset._get_node(data_id)), trainset._get_copy_relation(relation, 'rows', pin.checksum)) %}
        {% do pin.update({'training_rows': data_id}) %}
    {% endif %}
    {{ return(pin) }}
{% endmacro %}
