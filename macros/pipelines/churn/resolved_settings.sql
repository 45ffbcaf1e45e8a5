{#- The settings model (core/pins.sql) of the churn pipeline. Passed back as vars, its rows build the same sets from a longer log. -#}
{% macro _render_churn_resolved_settings(plan, cutoffs, event_types, customers) %}
    {% set times = trainset._fetch_cutoff_texts(cutoffs) or [none] %}
    {% set resolved = dict(
        trainset.settings('trainset_churn', trainset._get_churn_defaults()),
        cutoffs=times[:-1],
        observed_until=times[-1],
        event_types=trainset._fetch_event_types(event_types)
    ) %}
    {% for key in ['period', 'lookback', 'min_tenure'] if plan[key] != 'all' %}
        {% do resolved.update({key: trainset._format_duration(trainset._parse_duration('churn', key, plan[key], allow_zero=true))}) %}
    {% endfor %}

    {% set defining, other = {}, {} %}
    {% set defining_keys = ['key_event', 'period', 'lookback', 'min_tenure', 'min_activity', 'activity', 'features_from'] %}
    {#- Pinning the empty list of a log with no event_type would suppress the features of one that is mapped later. -#}
    {% do defining_keys.append('event_types') if 'event_type' in plan.columns %}
    {% for key, value in resolved.items() if execute and key != 'measures' %}
        {% do (defining if key in defining_keys else other).update({'trainset_churn.' ~ key: value}) %}
    {% endfor %}
    {% for measure in trainset._parse_custom_measures(plan) %}
        {% for key, value in measure.items() if key != 'name' %}
            {% do (other if key in ['windows', 'description'] else defining).update({'trainset_churn.measures.' ~ measure.name ~ '.' ~ key: value}) %}
        {% endfor %}
    {% endfor %}
    {% for input in ['trainset_activity', 'trainset_customers'] if execute %}
        {% for name, column in trainset._parse_extra_columns(input).items() %}
            {% do defining.update({input ~ '_extra_columns.' ~ name: {'column': column.text, 'kind': column.kind}}) %}
        {% endfor %}
    {% endfor %}
    {% for name, text in (trainset._resolve_customer_mapping(customers) if execute and customers else {}).items() %}
        {% do defining.update({'trainset_customers_columns.' ~ name: text}) %}
    {% endfor %}

    {#- A column that is mapped later adds features. Only available_at changes those that exist. -#}
    {% set mapping = trainset._get_input_mapping('trainset_activity', none) if execute else {} %}
    {% for name in ['user_id', 'occurred_at'] + trainset._get_activity_kinds() | list %}
        {% set text = (mapping.get(name) or name) if name in plan.columns else none %}
        {% set is_defining = name == 'available_at' or (text and name != 'loaded_at') %}
        {% do (defining if is_defining else other).update({'trainset_activity_columns.' ~ name: text}) %}
    {% endfor %}
    {{ return(trainset._render_feature_settings('churn', defining, other)) }}
{% endmacro %}


{#- `trainset_customers_columns`, with each unmapped column of the staged `customers` mapped to itself. A pin then
    detects a mapping that is added for it later. -#}
{% macro _resolve_customer_mapping(customers) %}
    {% set mapping = trainset._get_input_mapping('trainset_customers', none) %}
    {% set mapped_names = mapping | map('lower') | list + trainset._list_extra_column_names('trainset_customers') %}
    {% for column in trainset._fetch_columns(customers) or [] if trainset._is_column_name(column.name) and column.name | lower not in mapped_names %}
        {% do mapping.update({column.name: column.name}) %}
    {% endfor %}
    {{ return(mapping) }}
{% endmacro %}


{#- The times of `cutoffs` in ascending order, as text that the setting `cutoffs` accepts. -#}
{% macro _fetch_cutoff_texts(cutoffs) %}
    {% set texts = [] %}
    {#- dbt would parse the bare text as a time. -#}
    {% set query = "select '<' || " ~ trainset._sql('text', trainset._sql('without_zone', 'cutoff_at')) ~ ' as marked from ' ~ cutoffs ~ ' order by cutoff_at' %}
    {% for row in (run_query(query).rows if trainset._fetch_columns(cutoffs) else []) %}
        {% do texts.append(modules.re.findall('[0-9-]{10}[ T][0-9:]{8}(?:[.][0-9]{1,6})?', row[0])[0]) %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}
