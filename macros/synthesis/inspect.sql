{#- An entity set checked against the warehouse, as {entities, links, unbuilt}.

    `unbuilt` is the first relation that does not exist yet; nothing else is then returned.
    An entity gains
        fields     {column name: {name, column, slot, kind, type, until}} for each column in use. `slot` is its name
                   in our CTEs, and `until` the name of the time field that hides it, or none. `kind` is number,
                   flag, category, text, time or key; known_time, for a field of `_add_known_time_fields`; or leaf,
                   for one of `_add_leaf_fields`.
        ancestors  the names of the entities that its links lead to, however far
        timed      whether it or an ancestor has a time. If not, its rows have always been known.
        has_dates  whether any of those times is a date
        date_offset       the microseconds from its `_at` (see `_add_entity_rows_cte`) to the time that windows use
        self_link_rounds  see `_add_self_link_ctes`
        key        the name of the field that holds its key, or none. See keys.sql
    and a link gains `column` and `slot`, those of the field that holds it. -#}
{% macro _inspect_entity_set(caller_name, entity_set) %}
    {% do trainset._check_entity_set(caller_name, entity_set) %}
    {% set entities, links = {}, [] %}
    {% for name, entity in entity_set.entities.items() %}
        {% set columns = trainset._fetch_required_columns(caller_name, 'the entity ' ~ name, entity.relation) %}
        {% if not columns %}
            {{ return({'unbuilt': entity.relation}) }}
        {% endif %}
        {% set own_links = entity_set.links | selectattr('child', 'eq', name) | list %}
        {% do entities.update({name: trainset._inspect_entity(caller_name, entity, columns, own_links)}) %}
    {% endfor %}

    {% for link in entity_set.links %}
        {% set fields = entities[link.child].fields %}
        {% set columns = trainset._find_fields(fields, link.columns) %}
        {% set field = fields[trainset._get_key_name(columns)] %}
        {% do trainset._check_key_types(caller_name, "the link '" ~ link.name ~ "'", columns, entities[link.parent]) %}
        {% if columns | selectattr('until') | list %}
            {% do trainset._raise_error(
                caller_name,
                "the link '" ~ link.name ~ "' is also in known_at."
                ~ " Move a link that is filled in later to an entity of its own, with that time."
            ) %}
        {% endif %}
        {% do links.append(dict(link, column=field.name, slot=field.slot)) %}
    {% endfor %}

    {% for name, entity in entities.items() %}
        {% set lineage = [name] %}
        {% for _ in entities %}
            {% for link in links %}
                {% if link.child in lineage and link.parent not in lineage %}
                    {% do lineage.append(link.parent) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
        {% set time_types = entities.values() | selectattr('name', 'in',
            lineage) | map(attribute='time_type') | select | list %}
        {% do entity.update({
            'ancestors': lineage[1:],
            'timed': time_types != [],
            'has_dates': 'date' in time_types,
            'date_offset': trainset._render_date_offset(none, 'date') | int
                if trainset._find_time_types(entities, links, name) | unique | list == ['date'] else 0,
        }) %}
    {% endfor %}
    {% set tables = {'entities': entities, 'links': links, 'unbuilt': none} %}
    {% do trainset._plan_self_link_rounds(caller_name, tables) %}
    {{ return(tables) }}
{% endmacro %}


{#- The type of an entity's own time, or else the types of the times that it inherits. -#}
{% macro _find_time_types(entities, links, name, visited=[]) %}
    {% if entities[name].time %}
        {{ return([entities[name].time_type]) }}
    {% endif %}
    {% set types = [] %}
    {% for link in links if link.child == name and link.parent not in visited + [name] %}
        {% do types.extend(trainset._find_time_types(entities, links, link.parent, visited + [name])) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{% macro _inspect_entity(caller_name, entity, columns, links) %}
    {% set times, named, link_columns = ['timestamp', 'date'], {}, [] %}
    {% for link in links %}
        {% do link_columns.extend(link.columns) %}
    {% endfor %}
    {% for argument, names, kinds in [
        ('key', entity.key_columns, none),
        ('time', trainset._as_list(entity.time), times),
        ('a link', link_columns, none),
        ('ignore', entity.ignore, none),
        ('categories', entity.categories, none),
        ('text', entity.text, ['text']),
        ('vectors', entity.vectors, ['list']),
        ('images', entity.images, ['text']),
        ('trajectories', entity.trajectories, ['list', 'text', 'other']),
        ('position', entity.position, ['integer', 'float']),
        ('known_at', entity.known_at, none),
        ('a time in known_at', entity.known_at.values() | reject('none'), times),
    ] %}
        {% do named.update({argument: []}) %}
        {% for name in names %}
            {% do named[argument].append(
                trainset._get_entity_column(caller_name, argument ~ ' of ' ~ entity.name, name, columns, kinds).name
            ) %}
        {% endfor %}
    {% endfor %}

    {% set leaves = named.vectors + named.images + named.trajectories %}
    {% set declared = leaves + named.position + named.ignore + named.categories + named.text %}
    {% for name in leaves + named.position if declared | select('eq', name) | list | length > 1 %}
        {% do trainset._raise_error(
            caller_name,
            'the column ' ~ entity.name ~ '.' ~ name ~ ' is declared twice. List it once, in only one of vectors, images,'
                ~ ' trajectories, position, categories, text and ignore.'
        ) %}
    {% endfor %}
    {% set ignored = named.ignore + leaves %}
    {% set later = named['a time in known_at'] %}
    {% set keys, composite_keys, single_keys = named.key + named['a link'], [], [] %}
    {% for names in [named.key] + links | map(attribute='columns') | list if names %}
        {% do composite_keys.append(names) if names | length > 1 else single_keys.append(trainset._find_column(columns, names[0]).name) %}
    {% endfor %}
    {% set kinds = {
        'integer': 'number', 'float': 'number', 'boolean': 'flag', 'text': 'category', 'date': 'time', 'timestamp': 'time'
    } %}
    {% set fields, slots = {}, [] %}
    {% for column in columns %}
        {% set name = column.name %}
        {% set is_id = column.kind in kinds and modules.re.search('(?i:(^|[_ ])id)$|[a-z]I[dD]$', name) %}
        {% set kind = 'key' if name in keys and (name not in named.time or name in single_keys)
            else 'category' if name in named.categories else 'text' if name in named.text
            else 'key' if is_id else kinds.get(column.kind) %}
        {% if kind and (name not in ignored or name in keys + named.time + later) %}
            {% do slots.append(trainset._build_unique_slug(name, slots)) %}
            {% do fields.update({name: {
                'name': name,
                'column': name,
                'slug': slots[-1],
                'slot': trainset._get_value_slot(slots[-1]),
                'kind': kind,
                'type': column.kind,
                'until': none,
                'ignored': name in ignored,
            }}) %}
        {% endif %}
    {% endfor %}
    {% set time = named.time | first | default(none) %}
    {% for names in composite_keys %}
        {% set field = trainset._build_composite_key_field(trainset._find_fields(fields, names)) %}
        {% do fields.update({field.name: field}) %}
    {% endfor %}
    {% set text_times = trainset._fetch_text_time_columns(entity.relation, fields) %}
    {% set known_at = trainset._add_leaf_fields(fields, entity, columns) %}
    {% do trainset._add_known_time_fields(fields, time, known_at, text_times) %}
    {% set key = trainset._get_key_name(trainset._find_fields(fields, named.key)) or none %}
    {{ return(dict(
        entity, key=key, key_columns=named.key, time=time, time_type=fields[time].type if time else none, fields=fields,
        position=named.position
    )) }}
{% endmacro %}


{#- Sets each field's `until`. A column in `known_at` is null until the time given there, and any other time column
    until its own value. A date hides a field until its day ends, so it gets a second field that holds that time.
    So does each of `text_times`, the names of the text columns that hold times. -#}
{% macro _add_known_time_fields(fields, row_time, known_at, text_times) %}
    {% set columns, hidden_by = fields.values() | list, {} %}
    {% for field in columns if field.name in text_times
        or field.type in ['date', 'timestamp'] and field.kind != 'key' and field.name != row_time %}
        {% do hidden_by.update({field.name: field}) %}
    {% endfor %}
    {% for name, time_name in known_at.items() if trainset._find_column(columns, name) %}
        {% do hidden_by.update({
            trainset._find_column(columns, name).name: none if time_name is none
                else trainset._find_column(columns, time_name)
        }) %}
    {% endfor %}

    {% for name, time in hidden_by.items() if time and time.name != row_time %}
        {% set until = time.name if (time.kind, time.type) == ('time', 'timestamp') else time.name ~ ' (known time)' %}
        {% if until not in fields %}
            {% set slug = trainset._build_unique_slug(until, fields.values() | map(attribute='slug') | list) %}
            {% do fields.update({until: dict(
                time, name=until, slug=slug, slot=trainset._get_value_slot(slug), kind='known_time', until=until,
                ignored=true
            )}) %}
        {% endif %}
        {% do fields[name].update({'until': until}) %}
    {% endfor %}
{% endmacro %}


{#- The column of that name. An expression is rejected. -#}
{% macro _get_entity_column(caller_name, argument, name, columns, kinds=none) %}
    {% do trainset._render_column(caller_name, argument, name, columns, kinds) %}
    {% set column = trainset._find_column(columns, name) %}
    {% if not column %}
        {% do trainset._raise_error(
            caller_name, argument ~ ' has ' ~ trainset._format_value(name) ~ ', which is not a column. Compute it in a model first.'
        ) %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}


{#- Any text as part of a plain column name. A hash tells it from the `used_slugs` ones. -#}
{% macro _build_unique_slug(text, used_slugs=()) %}
    {% set slug = modules.re.sub('[^a-z0-9]+', '_', text | lower).strip('_') %}
    {{ return(slug if slug and slug not in used_slugs else (slug ~ '_' ~ local_md5(text)[:6]).lstrip('_')) }}
{% endmacro %}


{#- Two underscores keep a user's column apart from ours, and from those of the spine. -#}
{% macro _get_value_slot(name) %}
    {{ return(trainset._shorten_name('__' ~ name)) }}
{% endmacro %}
