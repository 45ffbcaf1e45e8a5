{% macro date_parts(columns, parts=['year', 'month', 'day', 'weekday', 'hour'], cyclic=false, suffix=none) %}
    {% do trainset._check_required('date_parts', {'parts': parts}) %}
    {% for part in trainset._as_list(parts) %}
        {% do trainset._check_choice('date_parts', 'parts', part, trainset._get_date_cycles()) %}
    {% endfor %}
    {{ return(trainset.step(
        'date_parts', columns, version=1, suffix=suffix, reads='time', returns='integer',
        options={'parts': trainset._as_list(parts), 'cyclic': cyclic},
        prepare=trainset._prepare_date_parts, expression=trainset._render_date_parts
    )) }}
{% endmacro %}


{#- For each part that goes round, its first value and its period. -#}
{% macro _get_date_cycles() %}
    {{ return({
        'year': none, 'quarter': (1, 4), 'month': (1, 12), 'week': (1, 53), 'day': (1, 31), 'day_of_year': (1, 366),
        'weekday': (0, 7), 'is_weekend': none, 'hour': (0, 24), 'minute': (0, 60),
    }) }}
{% endmacro %}


{% macro _prepare_date_parts(column, stats, step) %}
    {% set parts = {} %}
    {% for part in step.parts %}
        {% do parts.update({part: trainset._render_date_part(part, trainset._sql('micros', column))}) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}


{% macro _render_date_parts(column, stats, step) %}
    {% set outputs = {step.output: none} %}
    {% for part in step.parts %}
        {% set name, cycle = step.output ~ '_' ~ part, trainset._get_date_cycles()[part] %}
        {% for function in (['sin', 'cos'] if step.cyclic and cycle else []) %}
            {% set angle = trainset._sql('double', '6.283185307179586e0') ~ ' * (' ~ stats[part] ~ ' - ' ~ cycle[0] ~ ') / ' ~ cycle[1] %}
            {% do outputs.update({name ~ '_' ~ function: {'sql': function ~ '(' ~ angle ~ ')', 'kind': 'float'}}) %}
        {% else %}
            {% do outputs.update({name: stats[part]}) %}
        {% endfor %}
    {% endfor %}
    {{ return(outputs) }}
{% endmacro %}
