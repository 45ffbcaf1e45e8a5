{#- A row is known no earlier than the rows above it in a chain of self-links. Not every engine has recursive CTEs,
    so times are passed down in a fixed number of joins, which a query on the data decides. -#}

{#- Sets `self_link_rounds` of each entity with a self-link, parents first. -#}
{% macro _plan_self_link_rounds(caller_name, tables) %}
    {% for ancestor_count in range(tables.entities | length) %}
        {% for name, entity in tables.entities.items() if entity.ancestors | length == ancestor_count %}
            {% set links = trainset._list_timed_links(tables, name) | selectattr('parent', 'eq', name) | list %}
            {% if links %}
                {% do trainset._check_unique_key(caller_name, entity) %}
                {% do trainset._set_self_link_rounds(caller_name, tables, entity, links) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}


{% macro _set_self_link_rounds(caller_name, tables, entity, links) %}
    {% for rounds in [4, 6, 8, 12, 16, 24, 32] %}
        {% do entity.update({'self_link_rounds': rounds}) %}
        {% if trainset._fetch_unconverged_row_count(tables, entity, links) == 0 %}
            {{ return(none) }}
        {% endif %}
    {% endfor %}
    {% do trainset._raise_error(
        caller_name,
        'the links ' ~ links | map(attribute='name') | join(' and ') ~ ' pass a time down more than 32 levels.'
            ~ ' Remove one of them, or give ' ~ entity.name ~ " a time that is never before that of a row's parents."
    ) %}
{% endmacro %}


{#- The number of rows that are known before a row that they link to. -#}
{% macro _fetch_unconverged_row_count(tables, entity, links) %}
    {% set query = trainset._build_query() %}
    {% set rows = trainset._add_entity_rows_cte(query, tables, entity.name) %}
    {% set sql %}
        {% call trainset._render_query(query.ctes) %}
            select count(*) as row_count
            from {{ rows }} as child
            {% for link in links %}
            left join {{ rows }} as parent_{{ loop.index }} on parent_{{ loop.index }}._key = child.{{ link.slot }}
            {% endfor %}
            where child._known is not null and (
                {% for link in links %}
                {% set parent = 'parent_' ~ loop.index %}
                {{ 'or ' if not loop.first }}({{ parent }}._key is not null and {{ parent }}._known is null)
                {% for column in trainset._get_visibility_columns(entity) %}
                or {{ parent }}.{{ column }} > child.{{ column }}
                {% endfor %}
                {% endfor %}
            )
        {% endcall %}
    {% endset %}
    {{ return(trainset._run_query(sql)[0][0] | int) }}
{% endmacro %}


{#- Adds `cte` from `<cte>_alone`. With one link, each round doubles the levels covered (pointer jumping).
    With several, a chain may alternate between them, so each round covers one more level. -#}
{% macro _add_self_link_ctes(query, cte, entity, links) %}
    {% set rounds = entity.self_link_rounds | default(4) %}
    {% set columns = trainset._get_visibility_columns(entity) %}
    {% set chain = cte ~ '_chain_' %}
    {% call trainset._add_cte(query.ctes, chain ~ 0) %}
        -- Each row's self-links and times.
        select _key, {{ links | map(attribute='slot') | join(', ') }}, {{ columns | join(', ') }} from {{ cte }}_alone
    {% endcall %}
    {% for round in range(rounds) %}
        {% set pointers = ['above_1.' ~ links[0].slot] if links | length == 1
            else trainset._qualify_slots('below', links) %}
        {% call trainset._add_cte(query.ctes, chain ~ (round + 1)) %}
            -- Round {{ round + 1 }} of passing times down the self-links.
            {{ trainset._render_self_link_round(chain ~ round, chain ~ round, pointers, columns,
                links) | trim | indent(12) }}
        {% endcall %}
    {% endfor %}
    {% set kept = trainset._qualify_slots('below', entity.fields.values()) + ['below._at'] %}
    {% call trainset._add_cte(query.ctes, cte) %}
        -- Each row, known no earlier than the rows above it.
        {{ trainset._render_self_link_round(cte ~ '_alone', chain ~ rounds, kept, columns, links) | trim | indent(8) }}
    {% endcall %}
{% endmacro %}


{#- Each row of `below` with the `kept` columns, and the latest of its own `columns` and those of its rows in `above`. -#}
{% macro _render_self_link_round(below, above, kept, columns, links) %}
    {% set aliases, conditions = ['below'], ['below._known is not null'] %}
    {% for link in links %}
        {% do aliases.append('above_' ~ loop.index) %}
        {% do conditions.append('(' ~ aliases[-1] ~ '._known is not null or ' ~ aliases[-1] ~ '._key is null)') %}
    {% endfor %}
    {% call trainset._render_query([]) %}
        select
            {% for column in kept %}
            {{ column }},
            {% endfor %}
            {% for column in columns %}
            {% set latest = trainset._sql('greatest', aliases | join('.' ~ column ~ ', ') ~ '.' ~ column) %}
            case when {{ conditions | join(' and ') }} then {{ latest }} end as {{ column }},
            {% endfor %}
            below._key
        from {{ below }} as below
        {% for link in links %}
        left join {{ above }} as above_{{ loop.index }} on above_{{ loop.index }}._key = below.{{ link.slot }}
        {% endfor %}
    {% endcall %}
{% endmacro %}


{% macro _qualify_slots(alias, fields) %}
    {% set columns = [] %}
    {% for field in fields %}
        {% do columns.append(alias ~ '.' ~ field.slot) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
