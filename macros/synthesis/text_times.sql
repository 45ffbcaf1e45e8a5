{#- A time that is stored as text is a category, but counting its values would reveal the future as a timestamp would. -#}

{#- The names of the text `fields` in which most of up to 100 values are ISO 8601 times. Values shorter than a date,
    such as 'N/A', are not sampled. -#}
{% macro _fetch_text_time_columns(relation, fields) %}
    {% set names = fields.values() | selectattr('type', 'eq', 'text') | selectattr('kind', 'eq', 'category')
        | rejectattr('ignored') | map(attribute='name') | list %}
    {% if not names %}
        {{ return([]) }}
    {% endif %}
    {% set sql %}
        select _column_index
        from (
            {% for name in names %}
            {% set text = trainset._sql('text', trainset._quote_identifier(name)) %}
            select {{ loop.index0 }} as _column_index, _text
            from (select {{ text }} as _text from {{ relation }} where length({{ text }}) >= 10 limit 100) as sampled
            {{ 'union all' if not loop.last }}
            {% endfor %}
        ) as texts
        group by _column_index
        having count({{ trainset._render_iso_time('_text') }}) * 2 > count(*)
    {% endset %}
    {% set time_names = [] %}
    {% for row in trainset._run_query(sql) %}
        {% do time_names.append(names[row[0] | int]) %}
    {% endfor %}
    {{ return(time_names) }}
{% endmacro %}


{#- The microseconds at which the time in the text `column` is known, or null if it is no time. -#}
{% macro _render_text_known_time(column) %}
    {% set text = trainset._sql('text', column) %}
    {{ return(
        trainset._sql('micros', trainset._render_iso_time(text)) ~ ' + case when ' ~ text ~ " like '%:%' then 0 else "
            ~ trainset._render_date_offset(none, 'date') ~ ' end'
    ) }}
{% endmacro %}


{#- Only text with the shape of a valid time is parsed, since PostgreSQL raises an error on a failed cast. -#}
{% macro _render_iso_time(text) %}
    {% set pattern = '[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])'
        ~ '([T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?)?' %}
    {{ return(
        'case when length(' ~ text ~ ') = 10 or ' ~ text ~ " like '____-__-_____:__%' then "
            ~ trainset._sql('inputs.to_timestamp', text, pattern, "'%Y %m %d'") ~ ' end'
    ) }}
{% endmacro %}
