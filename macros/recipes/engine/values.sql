{#- How steps read a column. `column` is {sql, kind, ...}. A loop over many columns passes the base `dialect`. -#}

{#- A double. NaN and infinity count as missing, or one of them would spoil every statistic. -#}
{% macro _render_as_number(column, dialect=none) %}
    {% set sql = dialect or trainset._get_dialect() %}
    {% if column.kind == 'boolean' %}
        {{ return(sql.double.format(sql.integer.format(column.sql))) }}
    {% endif %}
    {% set number = sql.double | replace('{0}', column.sql) %}
    {% if column.kind == 'integer' and not column.guessed %}
        {{ return(number) }}
    {% endif %}
    {{ return('(case when ' ~ sql.is_finite | replace('{0}', number) ~ ' then ' ~ number ~ ' end)') }}
{% endmacro %}


{#- Text. The float 17850.0 is the same category as the integer 17850. -#}
{% macro _render_as_category(column, dialect=none) %}
    {% set sql = dialect or trainset._get_dialect() %}
    {% if column.kind != 'float' or column.guessed %}
        {{ return(column.sql if column.kind == 'text' and not column.type and not column.guessed
            else sql.text.format(column.sql)) }}
    {% endif %}
    {% set number = sql.double.format(column.sql) %}
    {{ return(
        '(case when abs(' ~ number ~ ') < 9e18 and ' ~ column.sql ~ ' = floor(' ~ column.sql ~ ') then '
        ~ sql.text.format(sql.bigint.format(column.sql))
        ~ ' when ' ~ sql.is_finite.format(number) ~ ' then ' ~ sql.text.format(number) ~ ' end)'
    ) }}
{% endmacro %}


{#- One text for several categories, such as `Lyon|shoes`. Null is `~null`, and a `~` or `|` in a value gets a `~`
    before it, so that no two combinations are formatted alike. -#}
{% macro _render_composite_key(texts) %}
    {% set parts = [] %}
    {% for text in texts %}
        {% do parts.append('coalesce(replace(replace(' ~ text ~ ", '~', '~~'), '|', '~|'), '~null')") %}
    {% endfor %}
    {{ return('(' ~ parts | join(" || '|' || ") ~ ')') }}
{% endmacro %}


{#- A fitted number, text or list of either, as SQL. -#}
{% macro _render_fitted_value(plan, value) %}
    {% if value is string %}
        {{ return(trainset._render_literal(value)) }}
    {% elif value is not sequence %}
        {{ return(plan.base.double | replace('{0}', 'null' if value is none else trainset._render_float(value))) }}
    {% endif %}
    {#- Jinja prints a whole list far faster than it tests or joins the items. Only text is printed with quotes. -#}
    {% set printed = value | list | string %}
    {% if "'" in printed or '"' in printed %}
        {{ return(plan.dialect.list | replace('{0}', trainset._render_literals(value) | join(', '))) }}
    {% endif %}
    {{ return(plan.dialect.numbers | replace('{0}', printed[1:-1] | lower | replace('none', 'null'))) }}
{% endmacro %}


{#- A number as Python prints it. dbt v2 prints an exponent only inside a list, and with no plus sign or padding. -#}
{% macro _format_float(number) %}
    {% set parts = ([number] | string)[1:-1].split('e') %}
    {% if parts | length == 1 %}
        {{ return(parts[0]) }}
    {% endif %}
    {% set exponent = parts[1] | int %}
    {{ return(parts[0] ~ ('e-' if exponent < 0 else 'e+') ~ ('0' if exponent | abs < 10 else '') ~ exponent | abs) }}
{% endmacro %}


{#- Parses the result of the dialect's `list_text`; null is the empty list. Snowflake writes a null item as `undefined`.
    dbt v2's `fromjson` would change the last bit of some floats. -#}
{% macro _parse_number_list(text, caller_name, description) %}
    {% set items = (text or '[]') | lower | replace(' ', '') | replace('"', '') | replace('undefined', 'null') %}
    {% set item = '(null|nan|-?inf(inity)?|-?[0-9]+([.][0-9]+)?(e[-+]?[0-9]+)?)' %}
    {#- The first pattern is many times faster, and covers lists of finite numbers. -#}
    {% if not modules.re.match('\\[[-+.,0-9e]*\\]$', items) and not modules.re.match('\\[(' ~ item ~ '(,' ~ item ~ ')*)?\\]$', items) %}
        {% do trainset._raise_parse_error(text, caller_name, description) %}
    {% elif 'null' not in items %}
        {{ return(items[1:-1].split(',') | map('float') | list if items != '[]' else []) }}
    {% endif %}
    {% set numbers = [] %}
    {% for number in items[1:-1].split(',') %}
        {% do numbers.append(none if number == 'null' else number | float) %}
    {% endfor %}
    {{ return(numbers) }}
{% endmacro %}


{#- None is the empty list. -#}
{% macro _parse_json_list(text, caller_name, description) %}
    {% set items = fromjson(text, 'invalid') if text is string else [] %}
    {% if items is not sequence or items is string or items is mapping %}
        {% do trainset._raise_parse_error(text, caller_name, description) %}
    {% endif %}
    {{ return(items) }}
{% endmacro %}


{% macro _raise_parse_error(text, caller_name, description) %}
    {% do trainset._raise_error(caller_name, description ~ ' cannot be parsed as a list: ' ~ trainset._format_value(text[:80])
        ~ '. Run the model of trainset.fit again, with --full-refresh if it is frozen.') %}
{% endmacro %}


{#- Python's `dict.fromkeys`, which dbt v2 lacks. -#}
{% macro _build_dict(keys, value=none) %}
    {{ return(dict(zip(keys, [value] * keys | length))) }}
{% endmacro %}


{#- SQL from a step's macro, ready to be embedded. Only SQL with a comment or a line break inside a string is tokenized. -#}
{% macro _normalize_step_sql(sql) %}
    {% set sql = sql | string | trim %}
    {{ return(trainset._normalize_sql(sql) if '--' in sql or '\n' in sql.split("'")[1::2] | join else sql) }}
{% endmacro %}
