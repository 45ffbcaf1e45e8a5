{#- Declares that the rows of the macro `caller_name` depend on all rows of its input, so that an incremental refresh
    would give wrong rows. dbt records config at parse time, so call this before any early return. -#}
{% macro _declare_whole_table(caller_name) %}
    {% if not execute %}
        {% do config(meta={'trainset_whole_table': caller_name}) %}
    {% endif %}
{% endmacro %}


{#- Raises if the current model, which declares a refresh by `time`, calls a whole-table macro. `fit` overrides the
    model's materialization, so with it the declaration is rejected under any materialization. -#}
{% macro _check_partial_refresh(time) %}
    {% set macro_name = trainset._get_meta(model).get('trainset_whole_table') if execute else none %}
    {% if macro_name and (macro_name == 'fit' or trainset._is_incremental_model()) %}
        {% do trainset._raise_error(
            'incremental',
            'this model calls trainset.' ~ macro_name ~ ', whose rows depend on the whole table, but an incremental refresh by '
            ~ time ~ ' would rewrite only some of them. Call ' ~ macro_name ~ ' in a separate model, or declare trainset.incremental('
            ~ trainset._format_value(time) ~ ', inputs=[]) alone, which rebuilds the table whenever an input changes.'
        ) %}
    {% endif %}
{% endmacro %}
