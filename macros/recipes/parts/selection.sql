{#- Parts that the steps which drop columns share. -#}

{#- With no `columns`, the step looks at every column of these `kinds`. `learn` reads rows as column_scans.sql
    describes, and returns `_build_selection_result`. -#}
{% macro _build_selection_step(name, columns, kinds, learn, options) %}
    {{ return(dict(trainset.step(
        name, trainset._build_selector(name, kinds, none, none) if columns is none else columns,
        version=1, together=true, optional=true, options=options, learn=learn, required_statistics='dropped',
        expression=trainset._render_dropped_columns, **kwargs
    ), plans_scans=true)) }}
{% endmacro %}


{% macro _render_dropped_columns(columns, stats, step) %}
    {{ return(trainset._build_dict(step.learnt.dropped or [])) }}
{% endmacro %}


{#- What the state shows: the `dropped` and `kept` columns, and at the same positions the scores that decided. -#}
{% macro _build_selection_result(step, measure, scores, dropped) %}
    {% set scored = zip(range(scores | length), step.columns | map(attribute='name'), scores) | list %}
    {% set dropped, learnt = trainset._build_dict(dropped), {} %}
    {% for side, items in [('dropped', scored | selectattr(0, 'in', dropped) | list), ('kept', scored | rejectattr(0, 'in', dropped) | list)] %}
        {% do learnt.update({side: items | map(attribute=1) | list, side ~ '_' ~ measure: items | map(attribute=2) | list}) %}
    {% endfor %}
    {{ return(learnt) }}
{% endmacro %}


{#- The positions of the scores that pass a Jinja test, such as 'gt'. -#}
{% macro _find_indexes(scores, test, value) %}
    {{ return(zip(range(scores | length), scores) | selectattr(1, test, value) | map(attribute=0) | list) }}
{% endmacro %}


{#- {name: summary} for the step's columns that are known to be numbers. -#}
{% macro _fetch_numeric_summaries(step) %}
    {% set columns = step.columns | selectattr('kind', 'in', ['integer', 'float', 'boolean']) | rejectattr('guessed') | list %}
    {{ return(dict(zip(columns | map(attribute='name'), trainset._fetch_summaries(step, columns)))) }}
{% endmacro %}


{#- For each summary, SQL that is proportional to the value's deviation from the mean, or none for a constant. A missing
    value counts as the mean. Deviations whose squares could overflow or underflow are divided by the range. -#}
{% macro _render_deviations(summaries) %}
    {% set deviations = [] %}
    {% for summary in summaries %}
        {% if summary['is_constant'] %}
            {% do deviations.append(none) %}
        {% else %}
            {% set half_range = summary['high'] / 2 - summary['low'] / 2 %}
            {% set sql = summary['number'] ~ ' - ' ~ trainset._render_float(summary['mean']) if half_range > 1e-30 and half_range < 1e30
                else '(' ~ summary.number ~ ' / 2 - ' ~ trainset._render_literal(summary.mean / 2) ~ ') / ' ~ trainset._render_literal(half_range) %}
            {% do deviations.append('(' ~ sql ~ ')' if summary['value_count'] == summary['row_count'] else 'coalesce(' ~ sql ~ ', 0)') %}
        {% endif %}
    {% endfor %}
    {{ return(deviations) }}
{% endmacro %}
