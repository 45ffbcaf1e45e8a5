{#- The arguments of `synthesize` that need no warehouse, checked and parsed. -#}
{% macro _parse_synthesis_settings(caller_name, depth, windows, methods, aggregates, transforms, top, half_lives, window_ratios) %}
    {% set methods, window_specs = trainset._as_list(methods), [] %}
    {% for method in methods %}
        {% do trainset._check_choice(caller_name, 'methods', method, ['dfs', 'obm']) %}
    {% endfor %}
    {% for window in trainset._as_list(windows) | unique %}
        {% do window_specs.append(trainset._parse_window(caller_name, 'windows', window)) %}
    {% endfor %}
    {% if trainset._check_choice(caller_name, 'window_ratios', window_ratios, [true, false]) and window_specs | length < 2 %}
        {% do trainset._raise_error(caller_name, "window_ratios needs two windows or more, such as windows=['30d', 'all'].") %}
    {% endif %}
    {{ return({
        'depth': trainset._check_number(caller_name, 'depth', depth, least=0, most=10, whole=true),
        'top': trainset._check_number(caller_name, 'top', top, least=0, most=100, whole=true),
        'methods': methods,
        'window_specs': window_specs,
        'window_ratios': window_ratios,
        'aggregators': trainset._resolve_aggregators(caller_name, aggregates, methods, half_lives),
        'transformers': trainset._resolve_definitions(
            caller_name, 'transforms', transforms, 'transformer', trainset._build_transformers_by_name(),
            ['age', 'length', 'month', 'weekday', 'hour']
        ) if trainset._as_list(transforms) else [],
        'has_month_mode': 'month' in trainset._as_list(transforms),
    }) }}
{% endmacro %}


{#- A decayed aggregator is repeated for each half-life. -#}
{% macro _resolve_aggregators(caller_name, aggregates, methods, half_lives) %}
    {% set half_life_specs = [] %}
    {% for name in trainset._as_list(half_lives) | unique %}
        {% do half_life_specs.append({'name': name, 'length': trainset._parse_duration(caller_name, 'half_lives', name)}) %}
    {% endfor %}
    {% set built_in = trainset._build_aggregators_by_name() %}
    {% set default_names = built_in.values() | selectattr('method', 'in', methods + [none]) | map(attribute='aggregator') | list %}
    {% set decayed = {} %}
    {% for kind in ['count', 'sum', 'mean', 'share'] %}
        {% do decayed.update({'decayed_' ~ kind: {'decays': kind}}) %}
    {% endfor %}

    {% set aggregators = [] %}
    {% for definition in trainset._resolve_definitions(
        caller_name, 'aggregates', aggregates, 'aggregator', dict(built_in, **decayed), default_names + (decayed | list if half_lives else [])
    ) %}
        {% if 'decays' not in definition %}
            {% do aggregators.append(definition) %}
        {% elif not half_lives %}
            {% do trainset._raise_error(caller_name, "aggregates has 'decayed_" ~ definition.decays ~ "', which needs half_lives, such as '30d'.") %}
        {% else %}
            {% for half_life in half_life_specs %}
                {% do aggregators.append(trainset._build_decayed_aggregator(definition.decays, half_life)) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(aggregators) }}
{% endmacro %}


{#- A list of built-in names, 'default' and a user's own definitions, as definitions. -#}
{% macro _resolve_definitions(caller_name, argument, items, constructor, built_in, default_names) %}
    {% set definitions = {} %}
    {% for item in trainset._as_list(items) %}
        {% if item is mapping and constructor in item %}
            {% do definitions.update({item[constructor]: item}) %}
        {% else %}
            {% do trainset._check_choice(
                caller_name, argument, item, ['default'] + built_in | list + ['trainset.' ~ constructor ~ '(...)']
            ) %}
            {% for name in (default_names if item == 'default' else [item]) %}
                {% do definitions.setdefault(name, built_in[name]) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(definitions.values() | list) }}
{% endmacro %}
