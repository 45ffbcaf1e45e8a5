{#- Small things that a model cannot spell the same way on every engine. -#}

{% macro seconds_between(start, end) %}
    {% set micros = trainset._sql('micros', end) ~ ' - ' ~ trainset._sql('micros', start) %}
    {{ return('(' ~ trainset._sql('double', micros) ~ ' / 1000000)') }}
{% endmacro %}


{% macro add_seconds(time, seconds) %}
    {% set micros = 'floor(' ~ trainset._sql('double', seconds) ~ ' * 1000000 + 0.5)' %}
    {{ return(trainset._sql('timestamp', trainset._sql('micros', time) ~ ' + ' ~ trainset._sql('bigint', micros))) }}
{% endmacro %}


{% macro next_time(time, by) %}
    {% set latest_first = 'partition by ' ~ trainset._as_list(by) | join(', ') ~ ' order by ' ~ trainset._sql('micros', time) ~ ' desc nulls last' %}
    {% set later = 'last_value(' ~ time ~ ') over (' ~ latest_first ~ ' ' ~ trainset._sql('earlier_rows') ~ ')' %}
    {{ return('case when ' ~ time ~ ' is not null then ' ~ later ~ ' end') }}
{% endmacro %}


{% macro ratio(part, whole) %}
    {{ return('(' ~ trainset._sql('double', part) ~ ' / nullif(' ~ whole ~ ', 0))') }}
{% endmacro %}


{% macro column_kinds(relation) %}
    {% set kinds = {} %}
    {% for column in trainset._fetch_columns(relation) or [] %}
        {% do kinds.update({column.name: column.kind}) %}
    {% endfor %}
    {{ return(kinds) }}
{% endmacro %}
