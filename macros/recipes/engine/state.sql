{#- Writes the state table. Users store it, so docs/recipes.md defines its format, and a change
    to that format needs a new version. -#}

{% macro _get_state_version() %}
    {{ return(2) }}
{% endmacro %}


{% macro _render_state(plan) %}
    {% set header = {'format_version': plan.state_format, 'engine': trainset._get_adapter_type(), 'training_rows': plan.row_counts[0]} %}
    {% do header.update({'weight_unit': plan.weight_unit}) if plan.weight_unit != 1 %}
    {% set records, lists, real_type = [], [], plan.dialect.real_type %}
    {% for _, filters in plan.filters | groupby('number') %}
        {% do records.append([filters[0].number, filters[0].step.name, none, 'rows_dropped', plan.row_counts[loop.index0] - plan.row_counts[loop.index]]) %}
    {% endfor %}
    {% set fitted = {'header': header, 'columns': {}, 'learnt': {}} %}
    {% for number, step_group in plan.bound_steps | groupby('number') %}
        {% set name, types = step_group[0].step.name, {} %}
        {% do fitted.columns.update({number: types}) %}
        {% for column in step_group | map(attribute='columns') | sum(start=[]) %}
            {% set type = trainset._get_stored_type(column) if column['type'] == real_type else column['kind'] %}
            {% do types.update({column['name']: type}) %}
            {% do records.append([number, name, column['name'], 'input_type', type, loop.index]) %}
        {% endfor %}
        {% for column in step_group[0].key_columns.values() %}
            {% do records.append([number, name, column.name, 'key_type', trainset._get_stored_type(column), loop.index]) %}
        {% endfor %}
        {% for bound_step in step_group %}
            {% do fitted.learnt.update({(number, bound_step.name): bound_step.context.learnt}) %}
            {% for statistic, value in bound_step.context.learnt.items() %}
                {% set is_long = value is sequence and value is not string and value | length > 10 and not value | select('string') | list %}
                {% do (lists if is_long else records).append([number, name, bound_step.name, statistic, bound_step.constants[statistic] if is_long else value]) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set header_records = [] %}
    {% for name, value in dict(header, recipe_hash=trainset._compute_recipe_hash(plan.recipe, fitted)).items() %}
        {% do header_records.append([0, 'recipe', none, name, value]) %}
    {% endfor %}

    {% set lookups = plan.bound_steps | map(attribute='lookups') | sum(start=[]) | list %}
    {% set ctes = trainset._render_stages(plan, bound_steps=plan.bound_steps | selectattr('lookups') | list).ctes if lookups else [] %}
    {% call trainset._add_cte(ctes, 'overall') %}
        -- The header of the state, and the statistics of all training rows.
        {{ trainset._render_state_records(plan, header_records + records) | indent(8) }}
        {% if lists %}
        union all
        select step_number, step, column_name, statistic, list_position, list_item, null
        from (
            {% set listed = '(\n    ' ~ trainset._render_state_lists(plan, lists) | indent(4) ~ '\n) as lists' %}
            {{ trainset._format(plan.dialect['items'], 'step_number, step, column_name, statistic', 'numbers', listed) | indent(12) }}
        ) as items
        {% endif %}
    {% endcall %}
    {% set text, integer = plan.base.text, plan.base.integer %}
    {% call trainset._render_query(ctes) %}
        select
            {{ integer.format('step_number') }} as step_number,
            step,
            {{ text.format('column_name') }} as column_name,
            statistic,
            {{ text.format('null') }} as keyed_by,
            {{ text.format('null') }} as category,
            {{ integer.format('null') }} as fold,
            {{ integer.format('position') }} as position,
            {{ plan.base.double.format('value') }} as value,
            {{ text.format('text_value') }} as text_value
        from overall
        {% if trainset._list_encoded_inputs(plan) %}
        union all
        select 0, 'recipe', null, 'training_checksum', null, null, null, null, null, checksum
        from ({{ trainset._render_training_checksum(plan) }}) as training
        {% endif %}
        {% for lookup in lookups %}
        {% for entry in lookup.entries %}
        union all
        {{ trainset._render_state_entry(plan, lookup, entry) | indent(8) }}
        {% endfor %}
        {% endfor %}
    {% endcall %}
{% endmacro %}


{#- A record is [step number, step, column, statistic, value] and perhaps a position. A list takes a row for each item.
    Engines parse constants slowly, so each step has one select for numbers and one for text, whose rows hold only what differs. -#}
{% macro _render_state_records(plan, records) %}
    {% set base, texts, blocks, selects = plan.base, [], {}, [] %}
    {% for record in records %}
        {% do texts.extend(record[1:4] + (record[4] if record[4] is sequence and record[4] is not string else [record[4]])) %}
    {% endfor %}
    {% set texts = texts | select('string') | unique(case_sensitive=true) | list %}
    {% set literals = dict(zip(texts, trainset._render_literals(texts))) %}
    {% for record in records %}
        {% set number, step, column, statistic, stored = record[:5] %}
        {% set is_list = stored is sequence and stored is not string %}
        {% set start = '(' ~ ('' if column is none else literals[column] ~ ', ') ~ literals[statistic] ~ ', ' %}
        {% for value in (stored or [none] if is_list else [stored]) %}
            {% set position = (loop.index if stored else 0) if is_list else record[5] or 'null' %}
            {% set kind = 'text' if value is string else 'null' if value is none else 'number' %}
            {% set sql = literals[value] if value is string else 'null' if value is none else base['double'] | replace('{0}', trainset._render_float(value)) %}
            {% do blocks.setdefault((number, step, column is none, kind), []).append(start ~ position ~ ', ' ~ sql ~ ')') %}
        {% endfor %}
    {% endfor %}
    {% for key, rows in blocks.items() %}
        {% set number, step, has_no_column, kind = key %}
        {% set names = ([] if has_no_column else ['column_name']) + ['statistic', 'item_position', 'item'] %}
        {% do selects.append('select ' ~ [
            number ~ ' as step_number', literals[step] ~ ' as step',
            base.text.format('null' if has_no_column else 'column_name') ~ ' as column_name', 'statistic',
            base.integer.format('item_position') ~ ' as position', base.double.format('item' if kind == 'number' else 'null') ~ ' as value',
            base.text.format('item' if kind == 'text' else 'null') ~ ' as text_value',
        ] | join(', ') ~ '\nfrom (\n    ' ~ trainset._render_sql_rows(names, rows) | indent(4) ~ '\n) as records') %}
    {% endfor %}
    {{ return(selects | join('\nunion all\n')) }}
{% endmacro %}


{#- Engines parse a long list far quicker than a row for each of its items. A record's value is the list's SQL. -#}
{% macro _render_state_lists(plan, records) %}
    {% set names, rows = ['step_number', 'step', 'column_name', 'statistic', 'numbers'], [] %}
    {% for number, step, column, statistic, numbers in records %}
        {% set values = [number, trainset._render_literal(step), plan.base.text.format(trainset._render_literal(column)),
            trainset._render_literal(statistic), numbers] %}
        {% do rows.append(
            '(' ~ values | join(', ') ~ ')' if plan.dialect.lists_in_rows
            else 'select ' ~ zip(values, names) | map('join', ' as ') | join(', ')
        ) %}
    {% endfor %}
    {{ return(trainset._render_sql_rows(names, rows) if plan.dialect.lists_in_rows else rows | join('\nunion all\n')) }}
{% endmacro %}


{% macro _render_state_entry(plan, lookup, entry) %}
    {% set bound_step = entry.bound_step %}
    {% set values = [bound_step.number] %}
    {% for text in [bound_step.step.name, bound_step.name, entry.statistic, lookup.keyed_by] %}
        {% do values.append(trainset._render_literal(text)) %}
    {% endfor %}
    {% set start = 'select ' ~ values | join(', ') ~ ', ' ~ plan.base.text.format('_key') ~ ', _fold, ' %}
    {% if entry.kind != 'list' %}
        {{ return(start ~ ('null, null, {0}' if entry.kind == 'text' else 'null, {0}, null').format(entry.alias)
            ~ '\nfrom ' ~ lookup.name) }}
    {% endif %}
    {#- A group's empty list keeps its row, or the group would pass for unseen. -#}
    {{ return(
        start ~ plan.base.integer.format('list_position') ~ ', list_item, null\n'
        ~ 'from (' ~ plan.dialect['items'].format('_key, _fold', entry.alias, lookup.name) ~ ') as items\n'
        ~ 'union all\n'
        ~ start ~ '0, null, null\nfrom ' ~ lookup.name ~ ' where ' ~ plan.dialect.length.format(entry.alias) ~ ' = 0'
    ) }}
{% endmacro %}
