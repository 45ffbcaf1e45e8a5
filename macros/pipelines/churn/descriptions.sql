{#- `describe_columns` for `training_set`. `customers` is the staged input, or none. -#}
{% macro _describe_churn_columns(plan, training_set, event_types, customers) %}
    {% set keys = {'label': 'churned', 'id': ['user_id', 'cutoff_at']} %}
    {% if not execute %}
        {#- At parse time the plan holds default settings, which downstream sets must not inherit. -#}
        {{ return(trainset.describe_columns(training_set, **keys)) }}
    {% endif %}

    {% set features = trainset.churn_features(plan, event_types) %}
    {% set descriptions = dict(
        features.descriptions,
        user_id='The user.',
        cutoff_at='The moment of prediction. Features see only what came before it.',
        churned='1 if the user had no key event in the ' ~ plan.period ~ ' from the cutoff, else 0.',
        last_category_churn_rate="Churn rate of the category of the user's latest event, over the samples whose "
            ~ 'label windows had closed by the cutoff, smoothed toward their overall rate.'
    ) %}
    {% for output in (trainset._plan_churn_profiles(plan, customers).outputs if customers else []) %}
        {% do descriptions.update({output.name: output.description}) %}
    {% endfor %}
    {% set columns = trainset._fetch_columns(training_set) or [] %}
    {% set reference = trainset._list_churn_reference_features(plan) | select('in', columns | map(attribute='name') | list) | list %}
    {% set text_features = columns | selectattr('kind', 'eq', 'text') | map(attribute='name') | reject('in', ['user_id', 'split']) | list %}
    {{ return(trainset.describe_columns(
        training_set, feature=text_features, reference=reference,
        descriptions=descriptions, windows=dict(features.feature_windows, churned=plan.period), **keys
    )) }}
{% endmacro %}


{#- Recency, frequency, amount and tenure, over the longest window. The log may lack some. -#}
{% macro _list_churn_reference_features(plan) %}
    {% set windows = trainset._parse_windows('churn', plan.windows) %}
    {% set longest = (windows | rejectattr('length') | list or windows | sort(attribute='length'))[-1].name %}
    {% set recency = 'days_since_last_key_event' if plan.key_event else 'days_since_last_event' %}
    {{ return([recency, 'active_days_' ~ longest, 'amount_' ~ longest, 'tenure_days']) }}
{% endmacro %}
