{#- Checks the arguments of `synthesize` and plans it. Returns {unbuilt} while an input is missing, or else
    the context, whose `features` are the values to compute (see values.sql). -#}
{% macro _plan_synthesis(
    caller_name, entity_set, target, spine, as_of, depth, windows, methods, aggregates, transforms, top, plan, only,
    half_lives, window_ratios
) %}
    {% do trainset._check_required(caller_name, {
        'target': target, 'spine': spine, 'as_of': as_of, 'windows': windows, 'methods': methods
    }) %}
    {% set settings = trainset._parse_synthesis_settings(
        caller_name, depth, windows, methods, aggregates, transforms, top, half_lives, window_ratios
    ) %}
    {% set tables = trainset._inspect_entity_set(caller_name, entity_set) %}
    {% if tables.unbuilt %}
        {{ return(tables) }}
    {% endif %}
    {% set listed = only is string or only is sequence and only is not mapping %}
    {% set columns = {} %}
    {% for name, relation in {'spine': spine, 'plan': plan, 'only': none if listed else only}.items()
        if relation is not none %}
        {% do columns.update({name: trainset._fetch_required_columns(caller_name, name, relation)}) %}
        {% if not columns[name] %}
            {{ return({'unbuilt': relation}) }}
        {% endif %}
    {% endfor %}
    {% if only is not none and not listed and plan is none %}
        {% do trainset._raise_error(
            caller_name, 'only is a table, but plan is missing. Pass plan=, the synthesis_plan that the table was built from.'
        ) %}
    {% endif %}

    {% set samples = trainset._plan_entity_samples(caller_name, tables, target, spine, as_of, columns.spine) %}
    {% do trainset._check_entity_keys(caller_name, tables, target) %}
    {% set stored = trainset._fetch_stored_plan(caller_name, plan, columns.plan) if plan is not none
        else {'names': none, 'frequent_values': {}} %}
    {% set synthesis_context = dict(
        settings, caller_name=caller_name, target=target, tables=tables, samples=samples, has_stored_plan=plan is not none,
        frequent_values=stored.frequent_values, has_month_mode=settings.has_month_mode or plan is not none or only is not none
    ) %}

    {% set features = trainset._plan_sample_features(synthesis_context) %}
    {% if plan is not none %}
        {% set features = trainset._select_features_by_name(
            synthesis_context, 'plan', stored.names, features, 'Pass the arguments that the plan was made with.'
        ) %}
    {% endif %}
    {% if only is not none %}
        {% set names = trainset._as_list(only) if listed
            else columns.only | map(attribute='name') | select('in', stored.names) | list %}
        {% set features = trainset._select_features_by_name(
            synthesis_context, 'only', names, features, 'See synthesis_plan for the names.'
        ) %}
    {% endif %}
    {% if not features %}
        {% do trainset._raise_error(
            caller_name, 'there is no feature to make for ' ~ target ~ '. Check links, depth, aggregates and only.'
        ) %}
    {% endif %}
    {{ return(dict(synthesis_context, features=features, unbuilt=none)) }}
{% endmacro %}


{#- The values of the sample's own row that a model can use, each with its `column` in the result. -#}
{% macro _plan_sample_features(synthesis_context) %}
    {% set features = [] %}
    {% set values = trainset._plan_row_values(synthesis_context, []) %}
    {% set ratios = trainset._plan_window_ratios(values, synthesis_context.window_specs) if synthesis_context.window_ratios else [] %}
    {% do trainset._check_plan_size(synthesis_context, values + ratios) %}
    {% for value in values + ratios if value.kind not in ['key', 'time', 'text'] %}
        {#- A column that the spine has too may well be the label. -#}
        {% if synthesis_context.has_stored_plan
            or not (value.field and trainset._find_column(synthesis_context.samples.columns, value.field.name))
            or value.field.kind == 'time' %}
            {% set name = trainset._build_unique_slug(synthesis_context.target) ~ '__' ~ value.name if value.field
                else value.name %}
            {% do features.append(dict(value, column=trainset._shorten_name(name))) %}
        {% endif %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{% macro _select_features_by_name(synthesis_context, argument, names, features, fix) %}
    {% set by_name = dict(zip(features | map(attribute='column'), features) | list) %}
    {% set requested = dict(zip(names, names) | list) %}
    {% for name in requested | sort if name not in by_name %}
        {% do trainset._raise_error(
            synthesis_context.caller_name, argument ~ " has the feature '" ~ name ~ "', which this call does not make. "
                ~ fix
        ) %}
    {% endfor %}
    {{ return(features | selectattr('column', 'in', requested) | list) }}
{% endmacro %}


{#- A table of `synthesis_plan`, as {names, frequent_values}. Its frequent values are reused, not queried again. -#}
{% macro _fetch_stored_plan(caller_name, plan, columns) %}
    {% set names, frequent_values = [], {} %}
    {% for name in ['name', 'learned'] %}
        {% do trainset._get_entity_column(caller_name, 'plan', name, columns) %}
    {% endfor %}
    {% set table = plan.replace(limit=none) if trainset._is_dry_run(plan) else plan %}
    {% for row in run_query('select name, learned from ' ~ table ~ ' order by feature_position') %}
        {% do names.append(row[0]) %}
        {% for frequent_value in fromjson(row[1]) %}
            {% if frequent_value not in frequent_values.setdefault(frequent_value.survey, []) %}
                {% do frequent_values[frequent_value.survey].append(frequent_value) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return({'names': names, 'frequent_values': frequent_values}) }}
{% endmacro %}
