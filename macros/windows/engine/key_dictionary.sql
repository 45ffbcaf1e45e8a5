{#- Dictionary encoding for counts. Their keys are grouped, sorted and joined several times, so text keys and composite
    keys are replaced by one integer first. The join that encodes the events also drops those of keys that the spine lacks. -#}

{% macro _should_encode_keys(plan) %}
    {% set has_wide_key = plan.key_columns | length > 1 or plan.key_columns[0].get('is_text') %}
    {{ return(has_wide_key and not plan.points_are_events and trainset._get_dialect().encode_keys) }}
{% endmacro %}


{#- Appends `<name>_dictionary`, and returns `plan` with its `_key_id` as the only key. `dictionary_joins` has the clauses,
    without a join type, that attach it to the spine and to the events. -#}
{% macro _add_key_dictionary_cte(ctes, plan) %}
    {% set dictionary = plan.name ~ '_dictionary' %}
    {% call trainset._add_cte(ctes, dictionary) %}
        -- An integer for each distinct key of the spine.
        select {{ plan.key_list }}, row_number() over (order by {{ plan.key_list }}) as _key_id
        from (
            select distinct
                {% for key in plan.key_columns %}
                {{ key.spine }} as {{ key.name }}{{ ',' if not loop.last }}
                {% endfor %}
            from {{ plan.spine }} as spine
        ) as spine_keys
    {% endcall %}

    {% set joins = {} %}
    {% for side in ['spine', 'events'] %}
        {% set conditions = [] %}
        {% for key in plan.key_columns %}
            {% do conditions.append(dictionary ~ '.' ~ key.name ~ ' = ' ~ key[side]) %}
        {% endfor %}
        {% do joins.update({side: 'join ' ~ dictionary ~ ' on ' ~ conditions | join(' and ')}) %}
    {% endfor %}
    {% set key_id = dictionary ~ '._key_id' %}
    {{ return(dict(
        plan,
        key_columns=[{'name': '_key_1', 'spine': key_id, 'events': key_id}],
        key_names=['_key_1'],
        key_list='_key_1',
        dictionary_joins=joins
    )) }}
{% endmacro %}
