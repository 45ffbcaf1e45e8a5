{#- bin_counts itself, on a spine of the bin's values, so serving cannot differ from training. -#}
{% macro serve_bin_counts(
    events, event_time, bins, targets=none, windows=none, crosses=none,
    statistics=none, smoothing=20, prior=none, available_at=none, grain=none, bin=none, as_of=none
) %}
    {%- set name = 'serve_bin_counts' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- set event_timeline = trainset._plan_timeline(name, events, event_time, events, event_time) %}
    {%- set plan = trainset._plan_bin_counts(event_timeline, bins, crosses, targets, windows, statistics, smoothing, prior) %}
    {%- if bin is none and plan.bins | length > 1 %}
        {%- do trainset._raise_error(name, 'a table serves one bin or cross. Pass bin= with one of: ' ~ plan.bins | join(', ') ~ '.') %}
    {%- endif %}
    {%- set bin = trainset._check_choice(name, 'bin', bin or plan.bins | first, plan.bins) %}

    {#- The spine has a column for each part of the bin, and of the coarser bin that gives its prior. -#}
    {%- set columns, groups = {}, {} %}
    {%- for group_name, group in plan.groups.items() if group_name in [bin, plan.priors[bin], ''] %}
        {%- set keys = [] %}
        {%- for part, key in zip(group.parts, group.key_columns) %}
            {%- do columns.update({trainset._quote_identifier(part): key.events}) %}
            {%- do keys.append({'spine': trainset._quote_identifier(part), 'events': key.events}) %}
        {%- endfor %}
        {%- do groups.update({group_name: dict(group, key_columns=keys)}) %}
    {%- endfor %}

    {%- set ctes = [] %}
    {%- set timeline = trainset._plan_timeline(name, 'bin_values', 'as_of', events, event_time, available_at, grain) %}
    {%- do trainset._add_bin_values_cte(ctes, events, columns, as_of) %}
    {{- trainset._render_bin_counts(ctes, timeline, dict(plan, bins=[bin], groups=groups)) }}
{% endmacro %}


{#- The row of nulls counts nothing and gets the prior, as a value never seen before does. -#}
{% macro _add_bin_values_cte(ctes, events, columns, as_of) %}
    {% set is_text = as_of is string and modules.re.match('[0-9]{4}-', as_of) %}
    {% set as_of_sql = trainset._sql('parse_timestamp', trainset._render_literal(as_of)) if is_text else trainset._normalize_sql(as_of) or 'current_timestamp' %}
    {% if is_text and not modules.re.fullmatch('[0-9-]{10}([ T][0-9:.]+)?', as_of) %}
        {% do trainset._raise_error('serve_bin_counts', 'as_of is ' ~ trainset._format_value(as_of) ~ ". Write it in UTC with no zone, such as '2024-03-01 12:00:00'.") %}
    {% endif %}
    {% if as_of is string and trainset._is_column_name(as_of) %}
        {% do trainset._raise_error('serve_bin_counts', "as_of names the column '" ~ as_of ~ "'. Write one time, such as '2024-03-01', or leave it out for the present.") %}
    {% endif %}
    {% call trainset._add_cte(ctes, 'bin_values') %}
        -- The spine: each value of the bin, and a row of nulls for values that the events do not hold.
        select distinct_values.*, {{ trainset._sql('timestamp', trainset._sql('micros', as_of_sql)) }} as as_of
        from (
            select
                {% for name, sql in columns.items() %}
                {{ sql }} as {{ name }}{{ ',' if not loop.last }}
                {% endfor %}
            from {{ events }} as events
            union distinct
            select null{{ ', null' * (columns | length - 1) }}
        ) as distinct_values
    {% endcall %}
{% endmacro %}


{#- For `load_transform`: a rate that is smoothed toward a coarser bin. The table holds it only for the pairs that occur in the events. -#}
{% macro _render_served_rate(call, name) %}
    {% set rate, names = trainset._quote_identifier(name), call.rates[name] %}
    {% set prior = '_prior.' ~ trainset._quote_identifier(names.prior) %}
    {% set bin_key = '_bin.' ~ trainset._quote_identifier(call['bin_keys'][0]) %}
    {% set smoothed = trainset._render_smoothed_rate(
        '_bin.' ~ trainset._quote_identifier(names.positives), '_bin.' ~ trainset._quote_identifier(names['count']), prior, call.smoothing
    ) if call.has_counts else 'case when ' ~ bin_key ~ ' is null then ' ~ prior ~ ' else ' ~ trainset._render_error('serve_bin_counts', [
        'the key ', bin_key, ' has no events with this ' ~ call['prior_keys'] | join(' and ') ~ ", so its rate must be computed. Add 'count' and 'positives' to statistics."
    ]) ~ ' end' %}
    {{ return('case when _pair is not null then _pair.' ~ rate ~ ' else ' ~ smoothed ~ ' end') }}
{% endmacro %}
