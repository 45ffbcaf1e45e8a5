{#- Checks in `fit` for steps that would turn a label into a feature. -#}

{#- The bound step's inputs that an upstream model declares as a label or an outcome. -#}
{% macro _list_outcome_inputs(plan, bound_step) %}
    {% set names = [] %}
    {% for column in bound_step.inputs if plan.declarations.get(column.name | lower, {}).get('role') in ['label', 'other'] %}
        {% do names.append(column.name | lower) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{#- A role follows a column by name, so an output under another name would count as a feature. -#}
{% macro _check_output_role(plan, bound_step, output_name, input_name) %}
    {% if plan.declarations.get(output_name | lower, {}).get('role') not in ['label', 'other'] %}
        {% set declaration = plan.declarations[input_name] %}
        {% do trainset._raise_error(bound_step.step.name, "the column '" ~ output_name ~ "' would be a feature, and is computed from '" ~ input_name
            ~ "', which " ~ trainset._get_node(declaration.declared_by).name ~ ' declares with the role ' ~ declaration.role
            ~ ". Leave '" ~ input_name ~ "' out of the step, or transform it in place. If it is known when a row is scored, add "
            ~ 'meta: {trainset_role_' ~ input_name ~ ': feature} to ' ~ plan.data.identifier ~ '.') %}
    {% endif %}
{% endmacro %}


{#- The input columns behind the out-of-fold values that the bound step's outputs depend on. -#}
{% macro _list_encoded_sources(bound_step) %}
    {% set attribute = 'sources' if bound_step.step.lookups | selectattr('out_of_fold') | list else 'encoded_sources' %}
    {{ return(bound_step.inputs | selectattr(attribute, 'defined') | map(attribute=attribute) | sum(start=[]) | unique | list) }}
{% endmacro %}


{#- Within one category, out-of-fold values differ only by the labels that each fold leaves out. Scaling or binning
    within that category would turn the difference into the row's own label. -#}
{% macro _check_group_keys(bound_step) %}
    {% for name in bound_step.step.by if bound_step.step.expression and not bound_step.step.optional %}
        {% set key_sources = bound_step.key_columns[name | lower].sources %}
        {% for column in bound_step.columns if column.get('encoded_sources', []) | select('in', key_sources) | list %}
            {% do trainset._raise_error(bound_step.step.name, "by has '" ~ name ~ "', from which the column '" ~ column.name ~ "' was encoded "
                ~ "out of fold. Within such a group, the encoding reveals a row's own label. Remove by, or name another column.") %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
