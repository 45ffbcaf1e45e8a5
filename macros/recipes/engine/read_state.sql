{#- The part of a state that Jinja needs:

        header   {statistic: value}
        steps    {step number: name}
        columns  {step number: {column: type}}, and `key_types` the same for the columns that a step groups by
        learnt   {(step number, column): {statistic: value}}, for all training rows
        lookups  {(step number, column): [(statistic, keyed_by)]}, whose values stay in the warehouse

    Text is fetched as one row for each value, since some drivers return an array as text with no escaping. -#}
{% macro _read_state(state, state_columns) %}
    {% set names = state_columns | map(attribute='name') | map('lower') | list %}
    {% for name in ['step_number', 'step', 'column_name', 'statistic', 'keyed_by', 'position', 'value', 'text_value']
        if name not in names %}
        {% do trainset._raise_error('apply', 'state (' ~ state ~ ") has no column '" ~ name
            ~ "'. Pass the model that trainset.fit made, as in apply(recipe, data, state).") %}
    {% endfor %}
    {% set fitted = {
        'relation': state, 'name': state.identifier, 'header': {}, 'steps': {}, 'columns': {}, 'key_types': {}, 'learnt': {}, 'lookups': {},
    } %}
    {% set last_positions = trainset._read_numeric_lists(fitted) %}
    {% set query %}
        select step_number, step, column_name, statistic, position, value, text_value
        from {{ state }}
        where keyed_by is null and (position is null or value is null)
        order by step_number, position, statistic
    {% endset %}
    {% for row in run_query(query).rows %}
        {% set number, column, statistic, position = row[0] | int, row[2], row[3], row[4] %}
        {% set value = row[6] if row[5] is none else row[5] | float %}
        {% do fitted.steps.update({number: row[1]}) if number %}
        {% if number == 0 %}
            {% do fitted.header.update({statistic: value}) %}
        {% elif statistic == 'input_type' %}
            {% do fitted.columns.setdefault(number, {}).update({column: value}) %}
        {% elif statistic == 'key_type' %}
            {% do fitted.key_types.setdefault(number, {}).update({column: value}) %}
        {% elif position is not none %}
            {% set items = fitted.learnt.setdefault((number, column), {}).setdefault(statistic, []) %}
            {% set key = (number, column, statistic) %}
            {% do items.insert([position | int - 1, items | length] | min, value) if position %}
            {% do last_positions.update({key: [position | int, last_positions.get(key, 0)] | max}) %}
        {% elif statistic != 'rows_dropped' %}
            {% do fitted.learnt.setdefault((number, column), {}).update({statistic: value}) %}
        {% endif %}
    {% endfor %}
    {% for key, last_position in last_positions.items() %}
        {% set item_count = fitted.learnt[(key[0], key[1])][key[2]] | length %}
        {% if item_count != last_position %}
            {% do trainset._raise_error('apply', trainset._format_state_error(fitted.name, "is corrupt: the list '" ~ key[2] ~ "' of step "
                ~ key[0] ~ ' has ' ~ item_count ~ ' items, and its last position is ' ~ last_position ~ '.')) %}
        {% endif %}
    {% endfor %}
    {{ return(fitted) }}
{% endmacro %}


{#- Adds the lookups' names and the numbers of each list to `fitted`, and returns each list's last position.
    A list is fetched as one value, which is far faster than a row for each of thousands of quantiles. -#}
{% macro _read_numeric_lists(fitted) %}
    {% set last_positions = {} %}
    {% set query %}
        select
            step_number, column_name, statistic, keyed_by, max(position) as last_position,
            {{ trainset._sql('recipes.list_text', trainset._sql('recipes.ordered_list', 'value', 'position', 'keyed_by is null')) }} as numbers
        from {{ fitted.relation }}
        where keyed_by is not null or (position is not null and value is not null)
        group by 1, 2, 3, 4
        order by 1, 2, 3, 4
    {% endset %}
    {% for number, column, statistic, keyed_by, last_position, numbers in run_query(query).rows %}
        {% if keyed_by is none %}
            {% set items = trainset._parse_number_list(numbers, 'apply', "the statistic '" ~ statistic ~ "' of the state " ~ fitted.name) %}
            {% do fitted.learnt.setdefault((number | int, column), {}).update({statistic: items}) %}
            {% do last_positions.update({(number | int, column, statistic): last_position | int}) %}
        {% else %}
            {% do fitted.lookups.setdefault((number | int, column), []).append((statistic, keyed_by | lower)) %}
        {% endif %}
    {% endfor %}
    {{ return(last_positions) }}
{% endmacro %}
