{% macro map_values(columns, rules, default=none, suffix=none) %}
    {% do trainset._check_required('map_values', {'rules': rules}) %}
    {% set shared = {'suffix': suffix, 'reads': 'category', 'options': {'rules': rules, 'default': default}} %}
    {#- A relation passes for a mapping too. -#}
    {% if rules.render is defined %}
        {{ return(trainset.step(
            'map_values', columns, version=1, returns='text', learn=trainset._fit_mapping_table,
            required_statistics='rule_columns', expression=trainset._render_table_mapping,
            lookups=trainset.lookup(trainset._render_mapping_rules, {'becomes': 'text', 'has_rule': 'number'},
                as_text=true), **shared
        )) }}
    {% elif rules is not mapping %}
        {% do trainset._raise_error('map_values', 'rules is ' ~ trainset._format_value(rules)
            ~ ". Write a dict such as {'Lyon': 'south'}, "
            ~ 'or the ref() of a table of two columns.') %}
    {% endif %}
    {% set results = (dict(rules).values() | list + [default]) | reject('none') | list %}
    {% set returns = 'text' if results | reject('number') | list or results | select('boolean') | list
        else 'float' if results | select('float') | list else 'integer' %}
    {#- Sorted, so that the order of the rules does not change the recipe's hash. -#}
    {% set entries, sorted_rules = [], {} %}
    {% for value in rules %}
        {% do entries.append({'value': value, 'text': trainset._format_float(value) if value is float else value | string}) %}
    {% endfor %}
    {% for entry in entries | sort(attribute='text', case_sensitive=true) %}
        {% do sorted_rules.update({entry.value: rules[entry.value]}) %}
    {% endfor %}
    {% do shared.options.update({'rules': sorted_rules, 'returns': returns}) %}
    {{ return(trainset.step('map_values', columns, version=1, expression=trainset._render_dict_mapping, **shared)) }}
{% endmacro %}


{% macro _render_dict_mapping(column, stats, step) %}
    {% set is_number = step.column.kind in ['integer', 'float'] %}
    {% if not is_number and step.default is none and not dict(step.rules).values() | reject('none') | list %}
        {#- Rules that only make nulls leave the type as it is. -#}
        {% set step = dict(step, returns='text') %}
    {% endif %}
    {% set lines = ['case'] %}
    {% for value in step.rules %}
        {% set condition = column ~ ' is null' if value is none
            else step.column.sql ~ ' = ' ~ trainset._render_constant(value, step) if value is float and step.state_format != 1
                and trainset._is_single_precision(step.column)
            else column ~ ' = ' ~ trainset._render_literal(trainset._format_mapping_value(value)) %}
        {% do lines.append('when ' ~ condition ~ ' then ' ~ trainset._render_mapping_result(step.rules[value], step)) %}
    {% endfor %}
    {% if step.default is not none %}
        {% do lines.append('else ' ~ trainset._render_mapping_result(step.default, step)) %}
    {% elif step.returns == 'text' %}
        {% do lines.append('else ' ~ column) %}
    {% elif is_number %}
        {% do lines.append('else ' ~ step.column.sql) %}
    {% endif %}
    {% set kind = step.column.kind if step.returns == 'integer' and is_number and step.default is none else step.returns %}
    {{ return({step.output: {'sql': lines | join('\n') ~ '\nend', 'kind': kind}}) }}
{% endmacro %}


{#- A Jinja value, formatted as `_render_as_category` formats the same value in a column. -#}
{% macro _format_mapping_value(value) %}
    {{ return(value | lower if value is boolean else value | int | string if value is float and value == value | int
        else trainset._format_float(value) if value is float else value | string) }}
{% endmacro %}


{% macro _render_mapping_result(value, step) %}
    {{ return(trainset._render_literal(trainset._format_mapping_value(value) if step.returns == 'text' and value is not none
        else value)) }}
{% endmacro %}


{% macro _fit_mapping_table(column, step) %}
    {% set columns = trainset._fetch_required_columns('map_values', 'rules', step.rules) or [] %}
    {% if columns | length != 2 %}
        {% do trainset._raise_error('map_values', 'rules (' ~ step.rules ~ ') has ' ~ columns | length ~ ' columns. Pass a table '
            ~ 'that is built and has two: a value, and what it becomes.') %}
    {% endif %}
    {% set found = {'rule_columns': columns | map(attribute='name') | list,
        'rule_types': columns | map(attribute='kind') | list} %}
    {% set rules = trainset._render_mapping_rules(none, dict(step, learnt=found)) %}
    {% for row in trainset.fetch('select category from (' ~ rules
        ~ ') as rules group by category having count(*) > 1 limit 1') %}
        {% do trainset._raise_error('map_values', 'rules (' ~ step.rules ~ ') has several results for '
            ~ trainset._format_value(row.category) ~ '. Keep one.') %}
    {% endfor %}
    {#- The text '1.50', the double 1.5 and a real may format one fraction differently. -#}
    {% set rule_type, column_type = trainset._get_stored_type(columns[0]), trainset._get_stored_type(step.column) %}
    {% if rule_type != column_type and not step.column.guessed and not (rule_type == 'float' and column_type == 'integer') %}
        {% set is_fraction = trainset._sql('text.matches', 'category', trainset._render_literal('^-?[0-9]*[.][0-9]+$')) %}
        {% for row in trainset.fetch('select category from (' ~ rules ~ ') as rules where ' ~ is_fraction ~ ' limit 1') %}
            {% do trainset._raise_error('map_values', 'rules (' ~ step.rules ~ ') has the value ' ~ row.category ~ ' of type ' ~ rule_type
                ~ ", and the column '" ~ step.column.name ~ "' is of type " ~ column_type ~ '. Cast both to one type.') %}
        {% endfor %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{% macro _render_mapping_rules(key, step) %}
    {% set texts = [] %}
    {% for name, kind in zip(step.learnt.rule_columns, step.learnt.rule_types) %}
        {% do texts.append(trainset._render_as_category({'sql': trainset._quote_identifier(name), 'kind': kind, 'type': kind})) %}
    {% endfor %}
    select distinct {{ texts[0] }} as category, {{ texts[1] }} as becomes, 1 as has_rule
    from {{ step.rules }}
{% endmacro %}


{% macro _render_table_mapping(column, stats, step) -%}
    case when {{ stats.has_rule }} = 1 then {{ stats.becomes }} else {{
        column if step.default is none else trainset._render_literal(trainset._format_mapping_value(step.default))
    }} end
{%- endmacro %}
