{#- Text that changes with what decides the features of a plan, and not with the target's schema. A deployment compares
    it: see `_declare_fitted`. `options` are plain values, and `definitions` lists of aggregates and of transforms. -#}
{% macro _serialize_plan_arguments(entity_set, options, definitions) %}
    {% set values = options + [] %}
    {% for definition in definitions %}
        {% if definition is mapping %}
            {% do values.append([definition.get('name'), definition.get('sql'), definition.get('of'), definition.get('empty')]) %}
            {% for name, measure in definition.get('measures', {}) | dictsort %}
                {% do values.append([name, measure | dictsort]) %}
            {% endfor %}
        {% else %}
            {% do values.append(definition) %}
        {% endif %}
    {% endfor %}
    {% if entity_set is mapping and 'entities' in entity_set %}
        {% for name, entity in entity_set.entities | dictsort %}
            {% do values.append([
                name, entity.key_columns, entity.time, entity.static, entity.ignore + entity.images + entity.trajectories,
                entity.known_at | dictsort, entity.categories, entity.text,
            ]) %}
        {% endfor %}
        {% for link in entity_set.links %}
            {% do values.append([link.name, link.parent, link.optional]) %}
        {% endfor %}
    {% endif %}
    {{ return(trainset._serialize_option(values)) }}
{% endmacro %}
