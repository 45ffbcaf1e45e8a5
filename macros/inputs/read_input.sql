{% macro read_input(name, required, optional=none, others=false, allow_null=false) %}
    {#- Evaluating either one adds the input to dbt's graph. -#}
    {%- set location = ref(name | replace('trainset_', 'demo_')) if trainset.input_is_demo(name) else var(name, none) %}
    {%- if not execute %}
        {{- return('select 1') }}
    {%- elif allow_null and not location %}
        {{- return(trainset._render_empty_input(required)) }}
    {%- endif %}
    {{- trainset._render_input(trainset._plan_input(name, location, required, optional or {}, others)) | trim }}
{% endmacro %}


{% macro _render_empty_input(kinds) %}
    {% set templates = {'id': 'text', 'text': 'text', 'category': 'text', 'number': 'double', 'integer': 'bigint'} %}
    {% set values = [] %}
    {% for name, kind in kinds.items() %}
        {% set value = trainset._sql(templates[kind], 'null') if kind in templates else 'cast(null as ' ~ kind ~ ')' %}
        {% do values.append(value ~ ' as ' ~ trainset._quote_identifier(name)) %}
    {% endfor %}
    {{ return('-- The input var is null or empty.\nselect ' ~ values | join(', ') ~ ' limit 0') }}
{% endmacro %}


{% macro _render_input(input) %}
    {% set ctes = trainset._build_input_ctes(input) %}
    {% do trainset._add_conversion_ctes(ctes, 'staged', input.conversions, input.source_cte, trainset._as_list(input.file_column)) %}
    {% call trainset._render_query(ctes) %}
        select * from staged
    {% endcall %}
{% endmacro %}


{#- The CTEs up to `input.source_cte`, from which the mapped columns and expressions are selected. -#}
{% macro _build_input_ctes(input) %}
    {% set ctes = [] %}
    {% do trainset._add_select_cte(ctes, 'input_rows', 'The rows of the var ' ~ input.name ~ '.', input.rows) %}
    {% if input.operands %}
        {% do trainset._add_conversion_ctes(ctes, 'operands', input.operands, 'input_rows', ['*'], ['*']) %}
    {% endif %}
    {{ return(ctes) }}
{% endmacro %}


{#- Three CTEs, so that each expression is written and computed once: select the raw values, parse them, and raise
    on one that did not parse. `carried_columns` are available to error messages, and `kept_columns` are returned too.
    `_plan_conversion` describes a conversion. -#}
{% macro _add_conversion_ctes(ctes, name, conversions, source, carried_columns, kept_columns=none) %}
    {% set raw_values = [] + carried_columns %}
    {% set parsed_values = ['*'] %}
    {% set checked_values = [] + (kept_columns or []) %}
    {% for conversion in conversions %}
        {% do raw_values.append(conversion.sql ~ ' as ' ~ conversion.raw) %}
        {% do parsed_values.append(conversion.parse ~ ' as ' ~ conversion.parsed) %}
        {% do checked_values.append(trainset._render_checked_value(conversion) ~ ' as ' ~ trainset._quote_identifier(conversion.name)) %}
    {% endfor %}
    {% for cte, comment, values, previous in [
        (name ~ '_raw', 'Select the values to convert.', raw_values, source),
        (name ~ '_parsed', 'Parse each value. An invalid one becomes null.', parsed_values, name ~ '_raw'),
        (name, 'Raise an error for a value that is present and did not parse.', checked_values, name ~ '_parsed'),
    ] %}
        {% do trainset._add_select_cte(ctes, cte, comment, 'select\n    ' ~ values | join(',\n') | indent(4) ~ '\nfrom ' ~ previous) %}
    {% endfor %}
{% endmacro %}


{% macro _render_checked_value(conversion) %}
    {% if not conversion.message %}
        {{ return(conversion.parsed) }}
    {% endif %}
    {{ return([
        'case',
        '    when ' ~ conversion.parsed ~ ' is not null then ' ~ conversion.result,
        '    when ' ~ conversion.is_missing ~ ' then null',
        '    when ' ~ trainset._render_error('read_input', conversion.message) ~ ' = 0 then null',
        'end',
    ] | join('\n')) }}
{% endmacro %}


{% macro _add_select_cte(ctes, name, comment, sql) %}
    {% call trainset._add_cte(ctes, name) %}-- {{ comment }}
{{ sql }}{% endcall %}
{% endmacro %}
