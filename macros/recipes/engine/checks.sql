{#- What `apply` checks each time that it is read. Each check is a CTE of one row, whose `problem` is 0 or an error.
    The macros return the names of the CTEs that they add. -#}

{#- The columns of the data that out-of-fold values are keyed by. -#}
{% macro _list_encoded_inputs(plan) %}
    {% set lookups = plan.bound_steps | map(attribute='lookups') | sum(start=[]) %}
    {{ return(lookups | map(attribute='encoded_sources') | sum(start=[]) | unique | sort) }}
{% endmacro %}


{#- A digest of all that out-of-fold values rest on, for each real training row. -#}
{% macro _render_training_checksum(plan) %}
    {% set values = [plan.fold, plan.label if not plan.target else plan.target, plan.raw_weight] %}
    {% for name in trainset._list_encoded_inputs(plan) %}
        {% do values.append(plan.input[name].sql) %}
    {% endfor %}
    {{ return(
        'select count(*) as n, ' ~ plan.base.text.format('count(*)') ~ " || ':' || "
        ~ plan.base.text.format(plan.dialect.checksum.format(values | join(', '))) ~ ' as checksum from ' ~ plan.data
        ~ ' where ' ~ plan.is_training ~ ' and ' ~ plan.is_real
    ) }}
{% endmacro %}


{% macro _check_training_rows(plan, ctes) %}
    {% if plan.scoring or not trainset._list_encoded_inputs(plan) or not plan.fitted.header.training_rows %}
        {{ return([]) }}
    {% endif %}
    {% set fitted = plan.fitted.header.training_checksum %}
    {% call trainset._add_cte(ctes, 'same_training_rows') %}
        -- Raises an error if the training rows differ from those that were fitted.
        select
            case when n > 0 and checksum <> {{ trainset._render_literal(fitted) }} then {{ trainset._render_error('apply', [
                'these ', 'n', ' training rows, or their folds, labels or weights, are not the ' ~ fitted.split(':')[0]
                ~ ' that fit saw, so rows could get their own labels back. Fit again on this data, or for new rows pass scoring=true.'
            ]) }} else 0 end as problem
        from ({{ trainset._render_training_checksum(plan) }}) as training
    {% endcall %}
    {{ return(['same_training_rows']) }}
{% endmacro %}


{#- Fitted constants are written into the SQL, so a view that outlives a new fit would mix two states. -#}
{% macro _check_state_unchanged(plan, ctes, state) %}
    {% set checksum = plan.dialect.checksum.format('step_number, column_name, statistic, position, value, text_value') %}
    {% set query = 'select ' ~ plan.base.text.format(checksum) ~ ' as checksum from ' ~ state ~ ' where keyed_by is null' %}
    {% call trainset._add_cte(ctes, 'same_state') %}
        -- Raises an error if the state has changed since its constants were compiled into this query.
        select
            case when checksum <> {{ trainset._render_literal(trainset.fetch(query)[0].checksum) }} then {{ trainset._render_error('apply', [
                'the state ' ~ plan.fitted.name ~ ' was fitted again after this model was built. Run this model again. Checksum: ', 'checksum'
            ]) }} else 0 end as problem
        from ({{ query }}) as overall
    {% endcall %}
    {{ return(['same_state']) }}
{% endmacro %}
