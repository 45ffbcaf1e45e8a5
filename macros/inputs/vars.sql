{#- Reading the var would run the source() or ref() in it, and every model that asks would depend on the raw input. -#}
{% macro input_is_set(name) %}
    {{ return(var.has_var(name) or trainset.input_is_demo(name)) }}
{% endmacro %}


{#- The inputs of one pipeline are all the user's or all the demo's. -#}
{% macro input_is_demo(name) %}
    {% set pipelines = [
        ['trainset_activity'],
        ['trainset_searches', 'trainset_impressions', 'trainset_clicks', 'trainset_items', 'trainset_users', 'trainset_actions', 'trainset_candidates'],
    ] %}
    {% for inputs in pipelines if project_name == 'trainset' and name in inputs %}
        {% for input in inputs if var.has_var(input) %}
            {{ return(false) }}
        {% endfor %}
        {{ return(true) }}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{% macro settings(name, defaults) %}
    {% set overrides = trainset._get_dict_var('settings', name, defaults) %}
    {% set merged = dict(defaults) %}
    {% for key in overrides if key in defaults %}
        {% do merged.update({key: overrides[key]}) %}
    {% endfor %}
    {{ return(merged) }}
{% endmacro %}


{#- A var that holds a dict. It is validated only at run time, since an error at parse time would fail the whole project. -#}
{% macro _get_dict_var(caller_name, name, keys=none) %}
    {% set value = var(name, none) or {} %}
    {% if value is not mapping %}
        {% if execute %}
            {% do trainset._raise_error(caller_name, 'the var ' ~ name ~ ' is ' ~ trainset._format_value(value) ~ '. Write a dict: {key: value}.') %}
        {% endif %}
        {{ return({}) }}
    {% endif %}
    {% for key in value if execute and keys is not none and key not in keys %}
        {% do trainset._raise_error(
            caller_name,
            'the var ' ~ name ~ ' has the unknown key ' ~ trainset._format_value(key) ~ '. Use one of: ' ~ keys | join(', ') ~ '.'
            ~ (' Further columns go in ' ~ name[:-8] ~ '_extra_columns.' if name.endswith('_columns') else '')
        ) %}
    {% endfor %}
    {{ return(value) }}
{% endmacro %}


{% macro materialization_for(name, otherwise='table') %}
    {% set value = var(name, none) %}
    {{ return('trainset_incremental' if value is mapping and value.get('incremental') is true else otherwise) }}
{% endmacro %}
