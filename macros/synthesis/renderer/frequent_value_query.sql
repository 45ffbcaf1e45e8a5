{#- Rows of (subject number, text, second text or null, count, total row count) for each value that occurs at least twice
    and in a hundredth of the rows. -#}
{% macro _render_frequent_value_query(synthesis_context, collection, subjects) %}
    {% set query = trainset._build_query() %}
    {% set rows = trainset._add_collection_ctes(
        query, synthesis_context, collection, subjects | map(attribute='value') | list
    ) %}
    {% set samples = synthesis_context.samples %}
    {% call trainset._add_cte(query.ctes, 'training') %}
        -- The time of the last training sample.
        select max({{ samples.as_of }}) as _as_of
        from {{ samples.relation }} as spine
        {% if trainset._find_column(samples.columns, 'split') %}
        where {{ trainset._sql('text', trainset._render_expression('split', samples.columns)) }} = 'train'
        {% endif %}
    {% endcall %}

    {% call trainset._add_cte(query.ctes, 'known_values') %}
        -- The values that were known at that time.
        select
            {% for subject in subjects %}
            {% set value = trainset._render_null_until(
                subject.value.slot, subject.value.until | map(attribute='slot') | list, '_as_of'
            ) %}
            {% if subject.kind == 'pairs' %}
            lag({{ value }}) over (partition by _owner order by {{ trainset._render_history_order(collection) }}) as _before_{{ loop.index }},
            {% endif %}
            {{ value }} as _text_{{ loop.index }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ rows }}
        cross join training
        where _known < _as_of and _owner is not null
    {% endcall %}

    {% for subject in subjects %}
        {% set text = '_text_' ~ loop.index %}
        {% if subject.kind == 'words' %}
            {% do trainset._add_token_count_ctes(query, 'counts_' ~ loop.index, text, subject.value.kind == 'text') %}
        {% else %}
            {% set texts = ['_before_' ~ loop.index, text] if subject.kind == 'pairs' else [text] %}
            {% call trainset._add_cte(query.ctes, 'counts_' ~ loop.index) %}
                select {{ texts[0] }} as _first, {{ texts[1] or trainset._sql('text', 'null') }} as _second, count(*) as _n
                from known_values
                where {{ texts | join(' is not null and ') }} is not null
                group by {{ texts | join(', ') }}
            {% endcall %}
        {% endif %}
    {% endfor %}

    {% call trainset._render_query(query.ctes) %}
        {% for subject in subjects %}
        select {{ loop.index }} as _subject, _first, _second, {{ trainset._sql('bigint', '_n') }} as _n, _total
        from counts_{{ loop.index }}
        cross join (select count(*) as _total from known_values) as totals
        where _n >= 2 and _n * 100 >= _total
        {{ 'union all' if not loop.last }}
        {% endfor %}
    {% endcall %}
{% endmacro %}


{#- Each different text is split once. Unless the column is `declared` as text, only values of three words or more are. -#}
{% macro _add_token_count_ctes(query, name, text, declared) %}
    {% call trainset._add_cte(query.ctes, name ~ '_texts') %}
        select {{ text }} as _text, count(*) as _n
        from known_values
        where {{ text }} {{ 'is not null' if declared else "like '% % %'" }}
        group by {{ text }}
    {% endcall %}
    {% call trainset._add_cte(query.ctes, name ~ '_tokens') %}
        select _n, token, lead(token) over (partition by _text order by token_position) as _next
        from (
            {{ trainset._render_token_rows(name ~ '_texts', '_text', ['_text', '_n']) | indent(12) }}
        ) as tokens
    {% endcall %}
    {% call trainset._add_cte(query.ctes, name) %}
        select token as _first, {{ trainset._sql('text',
            'null') }} as _second, sum(_n) as _n from {{ name }}_tokens group by token
        union all
        select token, _next, sum(_n) from {{ name }}_tokens where _next is not null group by token, _next
    {% endcall %}
{% endmacro %}
