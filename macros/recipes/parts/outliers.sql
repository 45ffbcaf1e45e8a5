{#- The step behind clip, flag_outliers and drop_outliers. Its `stats` are `lower` and `upper`, null where there is no limit. -#}
{% macro _build_outlier_step(name, columns, quantiles, deviations, iqr, limits, by, parts) %}
    {% set rules = {'quantiles': quantiles, 'deviations': deviations, 'iqr': iqr, 'limits': limits} %}
    {% set given = rules.items() | rejectattr(1, 'none') | list or [('quantiles', [0.01, 0.99])] %}
    {% if given | length > 1 %}
        {% do trainset._raise_error(name, given | map(attribute=0) | join(' and ')
            ~ ' are each a way to set the limits. Pass one of them.') %}
    {% endif %}
    {% set rule, setting = given[0] %}
    {% if rule in ['deviations', 'iqr'] %}
        {% do trainset._check_number(name, rule, setting, least=0) %}
    {% else %}
        {% set setting = trainset._as_list(setting) %}
        {% for end in setting if end is not none %}
            {% do trainset._check_number(name, rule, end, **({'least': 0, 'most': 1} if rule == 'quantiles' else {})) %}
        {% endfor %}
        {% if setting | length != 2 or (none not in setting and setting[0] > setting[1]) %}
            {% do trainset._raise_error(name, rule ~ ' is ' ~ trainset._format_value(given[0][1])
                ~ '. Write the lower and then the upper one, '
                ~ 'as in [0.01, 0.99], with none for no limit.') %}
        {% endif %}
    {% endif %}
    {{ return(trainset._declare_column_statistics('quantile' if rule in ['quantiles', 'iqr'] else none, trainset.step(
        name, columns, version=1, by=by, reads='number', options={'rule': rule, 'setting': setting},
            statistics=trainset._build_outlier_limits, **parts
    ))) }}
{% endmacro %}


{% macro _build_outlier_limits(column, step) %}
    {% set limits = {} %}
    {% for name, sign, quartile in [('lower', ' - ', 0.25), ('upper', ' + ', 0.75)] %}
        {% if step.rule == 'deviations' %}
            {% set sql = trainset._render_mean(column, step.column) ~ sign ~ step.setting ~ ' * '
                ~ trainset._render_moment('stddev_pop', column, step.column) %}
        {% elif step.rule == 'iqr' %}
            {% set sql = trainset._render_quantile(column, quartile) ~ sign ~ step.setting ~ ' * '
                ~ trainset._render_interquartile_range(column) %}
        {% elif step.rule == 'quantiles' and step.setting[loop.index0] is not none %}
            {% set sql = trainset._render_quantile(column, step.setting[loop.index0]) %}
        {% else %}
            {% set sql = 'max(' ~ trainset._sql('double', trainset._render_literal(step.setting[loop.index0])) ~ ')' %}
        {% endif %}
        {% do limits.update({name: sql}) %}
    {% endfor %}
    {{ return(limits) }}
{% endmacro %}


{#- A value that is on a limit but for rounding is no outlier. -#}
{% macro _render_is_outlier(column, stats, step) %}
    {% set conditions = [] %}
    {% for operator, limit in [(' < ', stats.lower), (' > ', stats.upper)] %}
        {% do conditions.append(column ~ operator ~ limit ~ ('' if step.state_format == 1 or trainset._is_exact(step.column)
            else ' and not ' ~ trainset._render_is_close(column, limit, step.column))) %}
    {% endfor %}
    {{ return('coalesce(' ~ conditions | join('\nor ') ~ ', false)') }}
{% endmacro %}
