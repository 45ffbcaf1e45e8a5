{#- Ratios between windows. A ratio is a value (see planner/values.sql) whose `op` is 'ratio', with a `numerator`
    and a `denominator`: one aggregate over a window and over the next longer one. -#}

{% macro _plan_window_ratios(values, window_specs) %}
    {% set windows = (window_specs | selectattr('length') | sort(attribute='length') + window_specs | rejectattr('length') | list)
        | map(attribute='name') | list %}
    {% set by_series, ratios = {}, [] %}
    {% for value in values if value.series %}
        {% do by_series.setdefault(value.series, {}).update({value.window: value}) %}
    {% endfor %}
    {% for by_window in by_series.values() %}
        {% for shorter, longer in zip(windows[:-1], windows[1:]) %}
            {% set numerator = by_window[shorter] %}
            {% do ratios.append(trainset._build_row_value(
                'ratio', numerator.name ~ '_over_' ~ longer,
                numerator.words ~ ', divided by the same ' ~ trainset._describe_window(longer), 'number',
                numerator=numerator, denominator=by_window[longer], window=longer
            )) %}
        {% endfor %}
    {% endfor %}
    {{ return(ratios) }}
{% endmacro %}


{#- `features`, with each ratio replaced by its operands. -#}
{% macro _list_computed_values(features) %}
    {% set values = {} %}
    {% for feature in features %}
        {% for value in ([feature.numerator, feature.denominator] if feature.op == 'ratio' else [feature]) %}
            {% do values.setdefault(value.name, value) %}
        {% endfor %}
    {% endfor %}
    {{ return(values.values() | list) }}
{% endmacro %}


{% macro _render_window_ratio(ratio, expressions) %}
    {{ return(trainset._sql('double', expressions[ratio.numerator.slot]) ~ ' / nullif(' ~ expressions[ratio.denominator.slot] ~ ', 0)') }}
{% endmacro %}
