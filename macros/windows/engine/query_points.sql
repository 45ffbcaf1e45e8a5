{#- The query points of a window plan, and the conditions that match them to events and to the spine. -#}

{% macro _add_query_point_ctes(ctes, plan, distinct=true) %}
    {% call trainset._add_cte(ctes, plan.name ~ '_points') %}
        -- The query points: the keys and as_of of the spine. Times are microseconds since 1970.
        {% if plan.grain > 1 %}
        -- as_of is rounded down to a grain of {{ trainset._format_duration(plan.grain) }}.
        {% endif %}
        select{{ ' distinct' if distinct }}
            {% for key in plan.key_columns %}
            {{ key.spine }} as {{ key.name }},
            {% endfor %}
            {{ plan.as_of }} as _as_of
        from {{ plan.spine }} as spine
        {{ 'inner ' ~ plan.dictionary_joins.spine if plan.dictionary_joins }}
        where {{ plan.as_of }} is not null
            {% for key in plan.key_columns if not plan.is_global %}
            and {{ key.spine }} is not null
            {% endfor %}
    {% endcall %}
    {% call trainset._add_cte(ctes, plan.name ~ '_bounds') %}
        -- The range of as_of, to skip the events that no window can hold.
        select min(_as_of) as _first_as_of, max(_as_of) as _last_as_of
        from {{ plan.name }}_points
    {% endcall %}
{% endmacro %}


{#- Conditions over `<name>_bounds` that an event must meet to be in any window. -#}
{% macro _build_bounds_conditions(plan) %}
    {% set conditions = [plan.event_time ~ ' < _last_as_of'] %}
    {% if not plan.windows | rejectattr('length') | list %}
        {% set offset = trainset._get_boundary_offsets(plan.windows) | last %}
        {% do conditions.append(plan.event_time ~ ' >= ' ~ trainset._render_offset_time('_first_as_of', offset)) %}
    {% endif %}
    {{ return(conditions) }}
{% endmacro %}


{#- Whether an event has a time and keys. -#}
{% macro _render_is_valid_event(plan, time) %}
    {% set values = [time] + ([] if plan.is_global else plan.key_columns | map(attribute='events') | list) %}
    {{ return(values | join(' is not null and ') ~ ' is not null') }}
{% endmacro %}


{% macro _render_key_list(plan, table) %}
    {{ return(table ~ '.' ~ plan.key_names | join(', ' ~ table ~ '.')) }}
{% endmacro %}


{#- Whether `table` has the keys of `other_table`, by default the spine. -#}
{% macro _render_key_match(plan, table, other_table=none) %}
    {% set terms = [] %}
    {% for key in plan.key_columns %}
        {% do terms.append(table ~ '.' ~ key.name ~ ' = ' ~ (other_table ~ '.' ~ key.name if other_table else key.spine)) %}
    {% endfor %}
    {{ return(terms | join(' and ')) }}
{% endmacro %}


{#- Attaches a CTE with one row for each query point to the spine. -#}
{% macro _render_spine_join(plan, cte) %}
    {{ return('left join ' ~ cte ~ '\n    on ' ~ trainset._render_key_match(plan, cte) ~ '\n    and ' ~ cte ~ '._as_of = ' ~ plan.as_of) }}
{% endmacro %}


{#- The `from` clause of the query points of hot keys. -#}
{% macro _render_hot_points(plan) %}
    {{ return(
        'from ' ~ plan.name ~ '_points as points\ninner join ' ~ plan.name ~ '_keys as point_keys\n    on '
        ~ trainset._render_key_match(plan, 'point_keys', 'points') ~ ' and _is_hot'
    ) }}
{% endmacro %}


{#- A table of -1 and 1. As a union of constants, it would fail in Spark 4.3's code generator. -#}
{% macro _render_sign_table(column) %}
    {{ return('(' ~ trainset._render_constant_rows([column], [[-1], [1]]).split() | join(' ') ~ ') as signs') }}
{% endmacro %}
