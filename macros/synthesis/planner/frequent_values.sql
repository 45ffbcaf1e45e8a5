{#- The frequent values of a collection: a category's `values`, its `pairs` in consecutive rows, and `words` or pairs
    of words in text. Only rows known before the last training sample are counted.

    Returns {kind: filters} for the requested `kinds`. A filter is {value, frequent_value, name, words, where}, with {input}
    in `where` for its value. The results are kept in `synthesis_context.frequent_values`,
    and `synthesis_plan` stores them as JSON
    with the keys survey (the id of the subject), texts, slug and common. -#}
{% macro _plan_frequent_value_filters(synthesis_context, collection, values, kinds) %}
    {% set candidates = values | selectattr('plain') | selectattr('kind', 'in', ['category', 'text']) | list
        if synthesis_context.top else [] %}
    {% set categories = candidates | selectattr('kind', 'eq', 'category') | list %}
    {% set subjects = [] %}
    {% for kind in ['values', 'pairs'] if kind in kinds or kind == 'values' and 'words' in kinds %}
        {% for value in categories %}
            {% do subjects.append({'kind': kind, 'value': value, 'id': collection.id ~ '.' ~ value.name ~ ' ' ~ kind}) %}
        {% endfor %}
    {% endfor %}
    {% do trainset._fetch_frequent_values(synthesis_context, collection, subjects) %}

    {#- A column whose common values cover few rows is free text, if it has spaces. -#}
    {% set texts = [] %}
    {% for value in candidates if 'words' in kinds %}
        {% set id = collection.id ~ '.' ~ value.name %}
        {% if value.kind == 'text' or synthesis_context.has_stored_plan
            or not synthesis_context.frequent_values[id ~ ' values'] | selectattr('common') | list %}
            {% do texts.extend([{'kind': 'words', 'value': value, 'id': id ~ ' words'}]) %}
        {% endif %}
    {% endfor %}
    {% do trainset._fetch_frequent_values(synthesis_context, collection, texts) %}

    {% set filters = {} %}
    {% for subject in subjects + texts %}
        {% for frequent_value in synthesis_context.frequent_values.get(subject.id, []) %}
            {% do filters.setdefault(subject.kind,
                []).append(trainset._build_frequent_value_filter(subject, frequent_value)) %}
        {% endfor %}
    {% endfor %}
    {{ return(filters) }}
{% endmacro %}


{% macro _build_frequent_value_filter(subject, frequent_value) %}
    {% set value, literals = subject.value, [] %}
    {% for text in ([' ' ~ frequent_value.texts | join(' ') ~ ' '] if subject.kind == 'words' else frequent_value.texts) %}
        {% do literals.append(trainset._escape_braces(trainset._render_literal(text))) %}
    {% endfor %}
    {% set verb, words, where = {
        'values': ('is', "is '" ~ frequent_value.texts[0] ~ "'", ['{input} = ', literals[0]]),
        'pairs': (
            'goes', "is '" ~ frequent_value.texts[-1] ~ "' right after '" ~ frequent_value.texts[0] ~ "'",
            ['{input} = ', literals[-1], ' and {previous} = ', literals[0]]
        ),
        'words': ('has', "has '" ~ frequent_value.texts | join(' ') ~ "'",
        [trainset._sql('text.holds', '{input}', literals[0])]),
    }[subject.kind] %}
    {{ return({
        'value': trainset._build_tokens_value(value) if subject.kind == 'words' else value,
        'frequent_value': frequent_value,
        'name': 'where_' ~ value.name ~ '_' ~ verb ~ '_' ~ frequent_value.slug,
        'words': 'where ' ~ value.words ~ ' ' ~ words,
        'where': where | join,
    }) }}
{% endmacro %}


{#- A text's tokens with a space on each side of each, so that a word is found as a substring. -#}
{% macro _build_tokens_value(value) %}
    {% if value.op == 'parent' %}
        {{ return(trainset._build_parent_value(value.step, trainset._build_tokens_value(value.of))) }}
    {% endif %}
    {% set tokens = trainset._escape_braces(
        trainset._sql('text.join', trainset._render_tokens('__text__'))).replace('__text__', '{0}'
    ) %}
    {{ return(trainset._build_transform_value(value, trainset.transformer(
        'words', "' ' || " ~ tokens ~ " || ' '", 'text', 'category'
    ))) }}
{% endmacro %}


{% macro _fetch_frequent_values(synthesis_context, collection, subjects) %}
    {% set new = [] if synthesis_context.has_stored_plan
        else subjects | rejectattr('id', 'in', synthesis_context.frequent_values) | list %}
    {% set rows = trainset._run_query(trainset._render_frequent_value_query(synthesis_context, collection, new)) if new else [] %}
    {% for subject in new %}
        {% set number, counted = loop.index, [] %}
        {% for row in rows if row[0] == number %}
            {% set texts, row_count = [row[1], row[2]] | reject('none') | list, row[3] | int %}
            {% do counted.append({
                'texts': texts, 'size': texts | length, 'rank': -row_count, 'common': row_count * 10 >= row[4] | int
            }) %}
        {% endfor %}
        {% set frequent_values = [] %}
        {% set ranked = counted | sort(attribute='texts') | sort(attribute='rank') %}
        {% for size in [1, 2] %}
            {% for row in (ranked | selectattr('size', 'eq',
                size) | list)[:synthesis_context.top] | sort(attribute='texts') %}
                {% do frequent_values.append({
                    'survey': subject.id,
                    'texts': row.texts,
                    'slug': trainset._build_unique_slug(
                        row.texts[0] ~ ' to ' ~ row.texts[1] if subject.kind == 'pairs' else row.texts | join(' '),
                        frequent_values | map(attribute='slug') | list
                    ),
                    'common': row.common,
                }) %}
            {% endfor %}
        {% endfor %}
        {% do synthesis_context.frequent_values.update({subject.id: frequent_values}) %}
    {% endfor %}
{% endmacro %}
