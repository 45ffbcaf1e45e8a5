{#- Queries that the planner runs on an input's values. -#}

{#- A select of `select_list` from the rows that mapped expressions see, and the `outer_select` over it. -#}
{% macro _render_inspection(input, select_list, outer_select) %}
    {% set ctes = trainset._build_input_ctes(input) %}
    {% set inspected = 'select ' ~ select_list | join(', ') ~ ' from ' ~ (input.source_cte or 'input_rows') %}
    {% do trainset._add_select_cte(ctes, 'inspected', 'The values to inspect.', inspected) %}
    {% set query %}{% call trainset._render_query(ctes) %}{{ outer_select }}{% endcall %}{% endset %}
    {{ return(query) }}
{% endmacro %}


{#- The types of mapped expressions, where the engine can describe a query. Elsewhere they are parsed from text. -#}
{% macro _fetch_expression_types(input, selections) %}
    {% if not selections or not input.columns or not trainset._get_dialect('inputs').files %}
        {{ return({}) }}
    {% endif %}
    {% set query = trainset._render_inspection(input, selections | map(attribute='sql'), 'select * from inspected') %}
    {% set types = {} %}
    {% for column in trainset._fetch_described_columns(query) %}
        {% do types.update({selections[loop.index0].name: column}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{#- Whether `sql` has values and all are bare dates. On timestamps, the query ends at the first row. -#}
{% macro _fetch_is_date_only(input, sql, source) %}
    {% if not input.columns or source.kind in ['date', 'timestamp'] %}
        {{ return(source.kind == 'date') }}
    {% endif %}
    {% set select_list = [trainset._sql('text', sql) ~ ' as raw_value'] %}
    {% set present = 'select 1 as found from inspected where not (' ~ trainset._render_is_missing('raw_value') ~ ')' %}
    {% set with_time = present ~ ' and not ' ~ trainset._render_is_bare_date('raw_value') %}
    {{ return(
        not trainset._run_query(trainset._render_inspection(input, select_list, with_time ~ ' limit 1')).rows
        and trainset._run_query(trainset._render_inspection(input, select_list, present ~ ' limit 1')).rows | length > 0
    ) }}
{% endmacro %}


{#- Spreadsheets that write 1.234 for a thousand also avoid the comma as a delimiter. In such a file, that value is
    ambiguous unless its column has one such as 1.5 or 0.125. With tabs or bars, which are common in any locale, it
    takes an integer such as 950 beside it. -#}
{% macro _check_decimal_mark(input, conversions) %}
    {% set numbers = conversions | selectattr('kind', 'in', ['number', 'integer']) | selectattr('source.kind', 'eq', 'text') | list %}
    {% set delimiters = {} %}
    {% for file in input.files or [] if file.delimiter and file.delimiter != ',' %}
        {% do delimiters.update({file.path: file.delimiter}) %}
    {% endfor %}
    {% if input.format.decimal_mark or not numbers or not delimiters %}
        {{ return(none) }}
    {% endif %}

    {% set select_list = [input.file_column] %}
    {% set aggregates = [] %}
    {% for number in numbers %}
        {% set value = 'value_' ~ loop.index %}
        {% set is_grouped = trainset._render_full_match(value, '[^0-9.,]*[1-9][0-9]{0,2}[.][0-9]{3}[^0-9.,]*') %}
        {% do select_list.append(number.sql ~ ' as ' ~ value) %}
        {% do aggregates.extend([
            'bool_and(case when ' ~ value ~ " like '%.%' then " ~ is_grouped ~ ' end)',
            'min(case when ' ~ value ~ " like '%.%' then " ~ value ~ ' end)',
            'bool_or(' ~ value ~ " not like '%.%' and not (" ~ trainset._render_is_missing(value) ~ '))',
        ]) %}
    {% endfor %}
    {% set query = 'select ' ~ ([input.file_column] + aggregates) | join(', ') ~ ' from inspected group by 1 order by 1' %}
    {% for row in trainset._fetch_result_rows(trainset._render_inspection(input, select_list, query)) if row[0] in delimiters %}
        {% for is_all_grouped, example, has_integer in row[1:] | batch(3) %}
            {% if is_all_grouped and (has_integer or delimiters[row[0]] == ';') %}
                {% do trainset._raise_error(
                    'read_input',
                    input.name ~ ': ' ~ numbers[loop.index0].source.name ~ " has '" ~ example ~ "' in " ~ row[0] ~ ', which is ambiguous. '
                    ~ 'If the point separates thousands, set the var ' ~ input.name ~ "_format: {decimal_mark: ','}; otherwise {decimal_mark: '.'}."
                ) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
