{#- The trees of rows that samples see, a level at a time, for models that read rows and not aggregates.

        {% set tables = trainset._inspect_entity_set('my_tool', shop) %}
        {% do trainset._check_entity_keys('my_tool', tables, 'customers') %}
        {% for path in [[]] + trainset._list_join_paths(tables, 'customers', 2) %}
            {{ trainset._render_path_rows('my_tool', tables, 'customers', ref('samples'), 'cutoff_at', path) }}
        {% endfor %}

    The query has a row for each distinct (key, as_of) of the spine, row of `path[:-1]` that it sees, and row that
    the last step leads to from there. The empty path gives the sample's own row. Times are microseconds.
        _sample_key, _as_of   the sample
        _parent_key           the key of the row one level nearer the sample; null for the empty path
        _key                  the row's key, or null if its entity has none
        _at, _known           see `_add_entity_rows_cte`; null if the entity has no time
        the entity's fields   under their own names (see `_inspect_entity_set`), and null until they are known
        each leaf's slot      1, or null until the leaf is known; see leaves.sql
    `latest` keeps that many rows under each parent, by time and then by key. It is one number, or one for each step.
    A path can be followed further only from an entity that has a key. -#}
{% macro _render_path_rows(caller_name, tables, target, spine, as_of, path, latest=none) %}
    {% set requests = trainset._plan_entity_samples(caller_name, tables, target, spine, as_of) %}
    {% do trainset._check_children_have_times(caller_name, tables, path) %}
    {% set query = trainset._build_query() %}
    {% set rows = trainset._add_entity_rows_cte(query, tables, target) %}
    {% call trainset._add_cte(query.ctes, 'level_0') %}
        -- Each sample's own row.
        select _sample_key, _as_of, null as _parent_key, reached.*
        from (
            select distinct {{ requests.key }} as _sample_key, {{ requests.as_of }} as _as_of from {{ spine }} as spine
        ) as samples
        inner join {{ rows }} as reached
            on reached._key = _sample_key and {{ trainset._render_is_row_visible(
                tables.entities[target], 'reached', '_as_of', own=true
            ) }}
    {% endcall %}

    {% for step in path %}
        {% set entity, start = tables.entities[step.entity], tables.entities[step.start] %}
        {% set rows = trainset._add_entity_rows_cte(query, tables, step.entity) %}
        {% set row_limit = latest if latest is none or latest is number else latest[loop.index0] %}
        {% set own = not path[:loop.index] | selectattr('down') | list %}
        {% call trainset._add_cte(query.ctes, 'level_' ~ loop.index) %}
            -- The rows of {{ step.name }} that each sample sees.
            select *
            from (
                select
                    _sample_key,
                    _as_of,
                    nearer._parent_key,
                    {% if row_limit %}
                    row_number() over (
                        partition by _sample_key, _as_of, nearer._parent_key
                        order by reached._at desc, {{ trainset._render_tie_order(entity, 'reached.', ' desc') }}
                    ) as _recency,
                    {% endif %}
                    reached.*
                from (
                    select distinct _sample_key, _as_of, {{ '_key' if start.key
                        else step.link.slot }} as _parent_key, {{ '_key' if step.down else step.link.slot }}
                    from level_{{ loop.index0 }}
                ) as nearer
                inner join {{ rows }} as reached
                    on {{ trainset._render_path_step_condition(step, 'nearer', 'reached') }}
                    and {{ trainset._render_is_row_visible(entity, 'reached', '_as_of', own) }}
            ) as seen
            {% if row_limit %}
            where _recency <= {{ row_limit }}
            {% endif %}
        {% endcall %}
    {% endfor %}

    {% set entity = tables.entities[path[-1].entity if path else target] %}
    {% call trainset._render_query(query.ctes) %}
        select
            _sample_key,
            _as_of,
            _parent_key,
            {{ '_key' if entity.key else 'null as _key' }},
            {% for field in entity.fields.values() if not field.ignored or field.kind == 'leaf' %}
            {{ trainset._render_null_until(field.slot, [entity.fields[field.until].slot] if field.until else [],
                '_as_of') }} as {{ field.slot if field.kind == 'leaf' else trainset._quote_identifier(field.name) }},
            {% endfor %}
            _at,
            _known
        from level_{{ path | length }}
    {% endcall %}
{% endmacro %}


{#- Checks the spine, and returns {relation, columns, key, as_of}: the last two as SQL over it. `columns` are the
    spine's, if the caller has fetched them. -#}
{% macro _plan_entity_samples(caller_name, tables, target, spine, as_of, columns=none) %}
    {% set entity = tables.entities[trainset._check_choice(caller_name, 'target', target, tables.entities)] %}
    {% if not entity.key %}
        {% do trainset._raise_error(caller_name, 'the target ' ~ target ~ ' has no key. Pass key= to that entity.') %}
    {% endif %}
    {% do trainset._check_entities_connected(caller_name, tables, target) %}
    {% set columns = columns or trainset._fetch_required_columns(caller_name, 'spine', spine) %}
    {% set parts = [] %}
    {% for name in entity.key_columns %}
        {% set column = trainset._get_entity_column(caller_name, 'the key of ' ~ target ~ ' (in the spine)', name, columns) %}
        {% do parts.append({'name': column.name, 'type': column.kind}) %}
    {% endfor %}
    {% do trainset._check_key_types(caller_name, 'the spine', parts, entity) %}
    {{ return({
        'relation': spine,
        'columns': columns,
        'key': trainset._render_key('spine', parts),
        'as_of': trainset._render_time_column(caller_name, 'as_of', as_of, columns),
    }) }}
{% endmacro %}


{#- Orders rows that share a time: by key, or else by every column that is known from the start. -#}
{% macro _render_tie_order(entity, prefix='', direction='') %}
    {% set terms = [] %}
    {% for field in (trainset._find_fields(entity.fields, entity.key_columns) or entity.fields.values() | rejectattr('until')) %}
        {% do terms.append(prefix ~ field.slot ~ direction ~ ' nulls last') %}
    {% endfor %}
    {{ return(terms | join(', ')) }}
{% endmacro %}
