{#- A part of the time `micros`, in UTC, as an integer. It goes by whole days and minutes since 1970, so the zone of
    the connection plays no part. Monday is weekday 0, and weeks are ISO's. -#}
{% macro _render_date_part(part, micros) %}
    {% set minute, hour, day = 60000000, 3600000000, 86400000000 %}
    {#- 1970 began on a Thursday. -#}
    {% set clock = {'minute': (0, hour, minute), 'hour': (0, day, hour), 'weekday': (3 * day, 7 * day, day)} %}
    {% if part == 'is_weekend' %}
        {{ return(trainset._sql('integer', trainset._sql('divide', trainset._render_date_part('weekday', micros), 5))) }}
    {% elif part in clock %}
        {% set shift, period, unit = clock[part] %}
        {% set within = trainset._sql('mod', trainset._sql('mod', micros, period) ~ ' + ' ~ (period + shift), period) %}
        {{ return(trainset._sql('integer', trainset._sql('divide', within, unit))) }}
    {% endif %}
    {% set days = trainset._sql('integer', trainset._sql('divide', trainset._render_floor_to(micros, day), day)) %}
    {% set field = trainset._get_dialect('recipes').date_fields.get(part, part) %}
    {{ return(trainset._sql('integer', 'extract(' ~ field ~ " from date '1970-01-01' + " ~ days ~ ')')) }}
{% endmacro %}
