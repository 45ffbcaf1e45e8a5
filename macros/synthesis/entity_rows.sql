{#- A query under construction: its `ctes` for `_add_cte`, and the names of those that `_add_entity_rows_cte` has added. -#}
{% macro _build_query() %}
    {{ return({'ctes': [], 'row_ctes': []}) }}
{% endmacro %}


{#- When a row becomes known. Adds, once, the CTE of an entity's rows and returns its name. It holds each
    field under its slot, with times in microseconds, and
        _key     the key
        _at      the time that ages count from: the row's own, or else the latest of its parents'
        _known   the latest of its own time and its parents' `_known`. Null means never, if the entity is timed.
                 A date counts as the end of its day.
        _exists  only if the entity `has_dates`: the same, with a date as the start of its day

    A row with no time of its own needs every timed parent. One with a time needs only those that exist.
    `visited` holds the entities whose CTEs depend on this one, so that links in a cycle are followed once. -#}
{% macro _add_entity_rows_cte(query, tables, name, visited=[]) %}
    {% set entity = tables.entities[name] %}
    {% set dependents = visited | select('in', entity.ancestors) | list %}
    {% set cte = trainset._shorten_name('rows_of_' ~ trainset._build_unique_slug(([name] + dependents) | join(' before '))) %}
    {% if cte in query.row_ctes %}
        {{ return(cte) }}
    {% endif %}
    {% do query.row_ctes.append(cte) %}

    {% set parents, self_links = [], [] %}
    {% for link in trainset._list_timed_links(tables, name) if link.parent not in dependents %}
        {% if link.parent == name %}
            {% do self_links.append(link) %}
        {% elif trainset._has_time(tables, link.parent, dependents + [name]) %}
            {% do parents.append(dict(
                link,
                rows=trainset._add_entity_rows_cte(query, tables, link.parent, dependents + [name]),
                alias='parent_' ~ (parents | length + 1),
                exists_column='_exists' if tables.entities[link.parent].has_dates else '_known'
            )) %}
        {% endif %}
    {% endfor %}

    {% do trainset._add_source_rows_cte(query, cte ~ '_alone' if self_links else cte, entity, parents) %}
    {% if self_links %}
        {% do trainset._add_self_link_ctes(query, cte, entity, self_links) %}
    {% endif %}
    {{ return(cte) }}
{% endmacro %}


{% macro _list_timed_links(tables, name) %}
    {% set timed = tables.entities.values() | selectattr('timed') | map(attribute='name') | list %}
    {{ return(tables.links | selectattr('child', 'eq', name) | selectattr('parent', 'in', timed) | list) }}
{% endmacro %}


{#- Whether an entity gets a time without passing through those in `visited`. -#}
{% macro _has_time(tables, name, visited) %}
    {% for link in tables.links if link.child == name and link.parent not in visited + [name] %}
        {% if trainset._has_time(tables, link.parent, visited + [name]) %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(tables.entities[name].time is not none) }}
{% endmacro %}


{% macro _add_source_rows_cte(query, cte, entity, parents) %}
    {% set time = 'source.' ~ trainset._quote_identifier(entity.time) if entity.time else none %}
    {% set own = [trainset._sql('micros', time)] if time else [] %}
    {% set times, conditions = [], [own[0] ~ ' is not null'] if own else [] %}
    {% set terms = {'_known': [trainset._render_known_micros(time, entity.time_type)] if time
        else [], '_exists': own + []} %}
    {% for parent in parents %}
        {% do times.append(parent.alias ~ '._at') %}
        {% do terms['_known'].append(parent.alias ~ '._known') %}
        {% do terms['_exists'].append(parent.alias ~ '.' ~ parent.exists_column) %}
        {% set present = parent.alias ~ '._known is not null' %}
        {% do conditions.append(
            '(' ~ present ~ ' or ' ~ parent.alias ~ '._key is null)' if own or parent.optional else present
        ) %}
    {% endfor %}

    {% call trainset._add_cte(query.ctes, cte) %}
        -- The rows of {{ trainset._build_unique_slug(entity.name) }}, each with the time at which it became known, in microseconds.
        select
            {% if entity.key %}
            {{ trainset._render_field_as_key(entity.fields[entity.key]) }} as _key,
            {% endif %}
            {% for field in entity.fields.values() %}
            {{ trainset._render_field(field) }} as {{ field.slot }},
            {% endfor %}
            {% for column in trainset._get_visibility_columns(entity) %}
            {% if terms[column] | length > 1 %}
            case when {{ conditions | join(' and ') }} then {{ trainset._render_latest_time(terms[column]) }} end as {{ column }},
            {% else %}
            {{ trainset._render_latest_time(terms[column]) }} as {{ column }},
            {% endif %}
            {% endfor %}
            {{ trainset._render_latest_time(own or times) }} as _at
        from {{ entity.relation }} as source
        {% for parent in parents %}
        left join {{ parent.rows }} as {{ parent.alias }} on {{ parent.alias }}._key = {{ trainset._render_field_as_key(entity.fields[parent.column]) }}
        {% endfor %}
    {% endcall %}
{% endmacro %}


{% macro _get_visibility_columns(entity) %}
    {{ return(['_known', '_exists'] if entity.has_dates else ['_known']) }}
{% endmacro %}


{#- NaN and infinity count as missing. -#}
{% macro _render_field(field) %}
    {% if field.kind == 'key' %}
        {{ return(trainset._render_field_as_key(field)) }}
    {% elif field.kind == 'leaf' %}
        {{ return('1') }}
    {% endif %}
    {% set column = 'source.' ~ trainset._quote_identifier(field.column) %}
    {% if field.kind == 'known_time' and field.type == 'text' %}
        {{ return(trainset._render_text_known_time(column)) }}
    {% elif field.kind == 'known_time' %}
        {{ return(trainset._render_known_micros(column, field.type)) }}
    {% elif field.kind == 'number' %}
        {% set number = trainset._sql('double', column) %}
        {{ return(
            'case when ' ~ trainset._sql('is_finite', number) ~ ' then ' ~ number ~ ' end' if field.type == 'float'
            else number
        ) }}
    {% elif field.kind == 'flag' %}
        {{ return(trainset._sql('integer', column)) }}
    {% endif %}
    {{ return(trainset._sql('micros' if field.kind == 'time' else 'text', column)) }}
{% endmacro %}


{% macro _render_field_as_key(field) %}
    {{ return(trainset._render_key('source', field.get('parts', [field]))) }}
{% endmacro %}


{% macro _render_latest_time(times) %}
    {% if times | length > 1 %}
        {{ return(trainset._sql('greatest', times | join(', '))) }}
    {% endif %}
    {{ return(times[0] if times else trainset._sql('bigint', 'null')) }}
{% endmacro %}


{#- SQL for whether a sample sees a row of `_add_entity_rows_cte`. Its own row and that row's parents are seen at
    `as_of` itself, and all through the day of a date; any other row, only after it became known. -#}
{% macro _render_is_row_visible(entity, row, as_of, own=false) %}
    {% set comparison = '_known < ' if not own else '_exists <= ' if entity.has_dates else '_known <= ' %}
    {{ return(row ~ '.' ~ comparison ~ as_of if entity.timed else as_of ~ ' is not null') }}
{% endmacro %}


{#- `sql`, or null until each of `times` has passed. -#}
{% macro _render_null_until(sql, times, as_of) %}
    {{ return(
        'case when ' ~ times | join(' < ' ~ as_of ~ ' and ') ~ ' < ' ~ as_of ~ ' then ' ~ sql ~ ' end' if times else sql
    ) }}
{% endmacro %}
