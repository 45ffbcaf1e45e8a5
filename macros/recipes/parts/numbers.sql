{#- Parts that steps on numbers share. -#}

{% macro _render_interquartile_range(column) %}
    {{ return('(' ~ trainset._render_quantile(column, 0.75) ~ ' - ' ~ trainset._render_quantile(column, 0.25) ~ ')') }}
{% endmacro %}


{#- `sql` where `column` is not negative. -#}
{% macro _render_non_negative_guard(column, step, sql, fix) %}
    {% set words = ["the column '" ~ step.column.name ~ "' holds ", column,
        ', and a negative number has no logarithm. ' ~ fix] %}
    {{ return('case when ' ~ column ~ ' < 0 then ' ~ trainset._render_error(step.name, words) ~ '\nelse ' ~ sql ~ ' end') }}
{% endmacro %}


{#- The `expression` of every step that learns `edges`, a sorted list of the lower edge of each bin but the first.
    The step must have `options`. -#}
{% macro _render_bin_by_edges(column, stats, step) %}
    {% set edges = step.learnt.edges or [] %}
    {% if step.by or edges | length > 30 %}
        {% set count = trainset._sql('recipes.at_or_below', stats.edges, column) %}
        {{ return('case when ' ~ column ~ ' is not null then ' ~ count ~ ' end') }}
    {% endif %}
    {{ return(trainset._render_bin_case(column, edges, range(edges | length + 1))) }}
{% endmacro %}


{#- `edges` are numbers or SQL. `bins` is the SQL value of each bin: one more than there are edges. -#}
{% macro _render_bin_case(column, edges, bins) %}
    {% set lines = ['case'] %}
    {% for edge in edges %}
        {% do lines.append('when ' ~ column ~ ' < ' ~ (edge if edge is string else trainset._render_float(edge)) ~ ' then ' ~ bins[loop.index0]) %}
    {% endfor %}
    {{ return((lines + ['when ' ~ column ~ ' is not null then ' ~ bins[-1], 'end']) | join('\n')) }}
{% endmacro %}


{#- Declares that the step's `statistics` read only their own column, and are the same SQL for all columns of one type.
    `sorts_with` is the dialect entry that they sort it with: `quantile`, `from_sorted` or none. -#}
{% macro _declare_column_statistics(sorts_with, step) %}
    {{ return(dict(step, is_stackable=true, sorts_with=sorts_with)) }}
{% endmacro %}
