{% macro uncertain_rows(data, key, probabilities, count=100, strategy='margin', label=none, seed=0) %}
    {%- do trainset._declare_whole_table('uncertain_rows') %}
    {%- set name = 'uncertain_rows' %}
    {%- do trainset._check_required(name, {'data': data, 'key': key, 'probabilities': probabilities}) %}
    {%- do trainset._check_choice(name, 'strategy', strategy, ['least_confidence', 'margin', 'entropy']) %}
    {%- set count = trainset._check_number(name, 'count', count, least=1, whole=true) %}
    {%- set seed = trainset._check_number(name, 'seed', seed, whole=true) %}
    {%- do trainset._declare_outcomes(trainset._list_probabilities(probabilities) + ['uncertainty']) %}
    {%- set columns = trainset._fetch_required_columns(name, 'data', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- do trainset._check_new_names(name, ['uncertainty'], columns, 'Rename it or leave it out.') %}
    {%- set ctes = [] %}
    {%- set classes = trainset._add_confidence_cte(name, ctes, data, columns, probabilities) %}
    {%- call trainset._render_query(ctes) %}
        select
            {{ trainset._render_select_with_changes('marked', columns, {'uncertainty': trainset._render_uncertainty(strategy, classes.values())}) }}
        from marked
        where _confidence is not null
            {% if label %}
            and {{ trainset._render_column(name, 'label', label, columns) }} is null
            {% endif %}
            {% if trainset._find_column(columns, 'split') %}
            and coalesce({{ trainset._sql('text', 'split') }}, '') not in ('validation', 'test')
            {% endif %}
        order by uncertainty desc, {{ trainset._render_hash(trainset._render_columns(name, 'key', key, columns), seed, name, columns) }}
        limit {{ count }}
    {% endcall %}
{% endmacro %}


{% macro pseudo_labels(data, label, probabilities, threshold=0.95) %}
    {%- do trainset._declare_whole_table('pseudo_labels') %}
    {%- set name = 'pseudo_labels' %}
    {%- do trainset._check_required(name, {'data': data, 'label': label, 'probabilities': probabilities}) %}
    {%- do trainset._check_number(name, 'threshold', threshold, above=0.5, most=1) %}
    {%- do trainset._declare_outcomes(trainset._list_probabilities(probabilities)) %}
    {%- set columns = trainset._fetch_split_columns(name, data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- do trainset._check_new_names(name, ['is_pseudo_label'], columns, 'Start each round from the real labels.') %}
    {%- set known = trainset._render_column(name, 'label', label, columns, none if probabilities is mapping else ['integer', 'float', 'boolean']) %}
    {%- set column = trainset._find_column(columns, label) %}
    {%- if not column %}
        {%- do trainset._raise_error(name, "label is '" ~ label ~ "'. Write the name of the column to fill.") %}
    {%- endif %}
    {%- set ctes = [] %}
    {%- set choices, classes = [], [] %}
    {%- for class, probability in trainset._add_confidence_cte(name, ctes, data, columns, probabilities).items() %}
        {%- do classes.append(trainset._render_literal(class == 1 if column.kind == 'boolean' else class)) %}
        {%- do choices.append('when ' ~ probability ~ ' then ' ~ classes[-1]) %}
    {%- endfor %}
    {#- Classes that the user lists may omit one that only held-out rows have. #}
    {%- set is_unknown_class = known ~ ' not in (' ~ classes | join(', ') ~ ')' ~ (" and split = 'train'" if probabilities is mapping else '') %}
    {%- set failure = trainset._render_error(name, [
        "the label '" ~ label ~ "' has the class ", known, ', but probabilities stands for the classes ' ~ classes | join(', ')
        ~ ". Pass probabilities as a dict from each class to its column, such as {1: '1 - p', 2: 'p'}."
    ]) %}
    {#- In a double, 1 - 0.07 is a little under 0.93. #}
    {%- set is_filled = known ~ " is null and split = 'train' and _confidence >= " ~ trainset._render_literal(threshold | float) ~ ' - 1e-12' %}
    {%- call trainset._render_query(ctes) %}
        select
            {{ trainset._render_select_with_changes('marked', columns, {
                column.name: 'case when ' ~ is_filled ~ ' then case _confidence ' ~ choices | join(' ') ~ ' end else ' ~ known ~ ' end',
                'is_pseudo_label': 'coalesce(' ~ is_filled ~ ', false)',
            }) }}
        from marked
        where case when {{ is_unknown_class }} then {{ failure }} else 0 end = 0
    {% endcall %}
{% endmacro %}


{% macro _list_probabilities(probabilities) %}
    {{ return(probabilities.values() | list if probabilities is mapping else trainset._as_list(probabilities)) }}
{% endmacro %}


{#- Adds the CTE `marked`, with `_confidence`: the largest probability, or null if any is missing.
    Returns a dict from class to the SQL of its probability. -#}
{% macro _add_confidence_cte(caller_name, ctes, data, columns, probabilities) %}
    {% set names = trainset._list_probabilities(probabilities) %}
    {% set probability_sql = [] %}
    {% for sql in trainset._render_columns(caller_name, 'probabilities', names, columns, ['float', 'integer']) %}
        {% do probability_sql.append(trainset._sql('double', sql)) %}
    {% endfor %}
    {% if probability_sql | length == 1 %}
        {% if probabilities is mapping %}
            {% do trainset._raise_error(caller_name, 'probabilities has one class. Give a column for each class, or one name for a 0/1 label.') %}
        {% endif %}
        {% do probability_sql.insert(0, '(1 - ' ~ probability_sql[0] ~ ')') %}
    {% endif %}
    {% set total, least = probability_sql | join(' + '), 'least(' ~ probability_sql | join(', ') ~ ')' %}
    {% set failure = trainset._render_error(caller_name, [
        'the probabilities of a row (' ~ names | join(', ') ~ ') go down to ', least, ' and add up to ', total,
        '. Pass probabilities from 0 to 1 for all classes, not scores.'
    ]) %}
    {% do trainset._add_working_columns(caller_name, ctes, data, columns, {
        'confidence': 'case when ' ~ total ~ ' is null then null when ' ~ least ~ ' >= 0 and ' ~ total ~ ' between 0.98 and 1.02'
            ~ ' then greatest(' ~ probability_sql | join(', ') ~ ') else ' ~ failure ~ ' end'
    }) %}
    {{ return(dict(zip(probabilities if probabilities is mapping else range(probability_sql | length), probability_sql))) }}
{% endmacro %}


{% macro _render_uncertainty(strategy, probability_sql) %}
    {% set terms = {'entropy': [], 'others': [], 'leaders': []} %}
    {% for p in probability_sql %}
        {% do terms.entropy.append(trainset._format('case when {0} > 0 then -{0} * ln({0}) else 0 end', p)) %}
        {% do terms.others.append(trainset._format('case when {0} < _confidence then {0} else 0 end', p)) %}
        {% do terms.leaders.append(trainset._format('case when {0} < _confidence then 0 else 1 end', p)) %}
    {% endfor %}
    {{ return({
        'least_confidence': '1 - _confidence',
        'margin': 'case when ' ~ terms.leaders | join(' + ') ~ ' > 1 then 1 else 1 - _confidence + greatest(' ~ terms.others | join(', ') ~ ') end',
        'entropy': terms.entropy | join(' + '),
    }[strategy]) }}
{% endmacro %}
