{#- A state that a deployed model pins: see core/pins.sql. -#}

{#- The pinned copy of the calling model's state, or none if the state must be fitted, as after a change to `recipe`. -#}
{% macro _find_pinned_state(recipe) %}
    {% set copy = trainset._find_pinned_copy() %}
    {% set is_usable = copy and not trainset._find_recipe_mismatch(trainset._read_state(copy, trainset._fetch_columns(copy)), recipe) %}
    {{ return(copy if is_usable else none) }}
{% endmacro %}


{#- The rows that `apply` transforms. Out-of-fold values are valid only for the rows that were fitted, so while such a
    state is pinned, a copy of those rows stands in for the model that they came from. -#}
{% macro _resolve_pinned_data(data, state, scoring) %}
    {% do config(meta={'trainset_applies_for_scoring': true}) if scoring and not execute %}
    {% set state_id = trainset._find_node_id(state) if execute and not scoring and state is not string else none %}
    {% set pin = trainset._find_pin(state_id) if state_id else none %}
    {% if not pin or not pin.get('training_rows') or pin.training_rows != trainset._find_node_id(data) or trainset._is_dry_run(data) %}
        {{ return(data) }}
    {% endif %}
    {% set copy = trainset._get_copy_relation(state, 'rows', pin.checksum) %}
    {% if trainset._fetch_table_checksum(state) != pin.checksum or not trainset._fetch_columns(copy) %}
        {{ return(data) }}
    {% endif %}
    {% do log(
        'trainset.apply: ' ~ model.name ~ ' keeps the rows that ' ~ state.identifier ~ ' was fitted on, because ' ~ pin.pinned_by
        ~ ' pins its out-of-fold values.', info=true
    ) if trainset._is_building() %}
    {{ return(copy) }}
{% endmacro %}


{#- The unique id of the `data` of the state `node_id`, if that state has out-of-fold values. -#}
{% macro _find_out_of_fold_data(node_id) %}
    {% set state, parent_ids = trainset._get_node_relation(trainset._get_node(node_id)), trainset._list_parent_ids(node_id) %}
    {% set fitted = trainset._read_state(state, trainset._fetch_columns(state)) %}
    {#- A recipe's options may refer to other models, which have no training rows. -#}
    {% for parent_id in parent_ids if 'training_checksum' in fitted.header
        and (parent_ids | length == 1 or 'fold' in trainset._fetch_node_column_kinds(parent_id, {})) %}
        {{ return(parent_id) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
