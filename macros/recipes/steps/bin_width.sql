{% macro bin_width(columns, bins=10, by=none, suffix=none) %}
    {{ return(trainset._declare_column_statistics(none, trainset.step(
        'bin_width', columns, version=1, by=by, suffix=suffix, reads='number', returns='integer',
        options={'bins': trainset._check_number('bin_width', 'bins', bins, least=2, most=1000, whole=true)},
        statistics=trainset._build_bin_width_statistics, expression=trainset._render_bin_width
    ))) }}
{% endmacro %}


{% macro _build_bin_width_statistics(column, step) %}
    {% set low, high = 'min(' ~ column ~ ')', 'max(' ~ column ~ ')' %}
    {% set width = '({1} / 2 - {0} / 2) / {2} * 2'.format(low, high, step.bins) %}
    {{ return({'minimum': low, 'width': 'case when ' ~ trainset._render_is_close(low, high, step.column) ~ ' then 0 else ' ~ width ~ ' end'}) }}
{% endmacro %}


{% macro _render_bin_width(column, stats, step) %}
    {% set render = trainset._render_format_1_bin_width if step.state_format == 1 else trainset._render_bin_index %}
    {{ return('case when ' ~ column ~ ' is null then null\nwhen ' ~ stats.width ~ ' > 0 then ' ~ render(column, stats, step) ~ '\nelse 0 end') }}
{% endmacro %}


{#- A value that is on an edge but for rounding belongs to the bin above. The tolerance is in bins, and grows with the
    magnitude of the values, unless they are exact. -#}
{% macro _render_bin_index(column, stats, step) %}
    {% set sql, width = trainset._get_dialect(), 'nullif(' ~ stats.width ~ ', 0)' %}
    {% set tolerance = step.bins ~ 'e-15' if trainset._is_exact(step.column) else sql.least.format(
        '1e-3, (abs(' ~ stats.minimum ~ ') / ' ~ width ~ ' + ' ~ step.bins ~ ') * ' ~ trainset._render_float(trainset._get_relative_tolerance(step.column))
    ) %}
    {% set position = trainset._render_scaled(column, stats.minimum, width, step) ~ ' + ' ~ tolerance %}
    {{ return(sql.integer.format('floor(' ~ sql.greatest.format('0, ' ~ sql.least.format((step.bins - 1) ~ ', ' ~ position)) ~ ')')) }}
{% endmacro %}
