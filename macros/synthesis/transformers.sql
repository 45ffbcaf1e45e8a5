{% macro transformer(name, sql, of='number', returns='number', words=none) %}
    {% do trainset._check_required('transformer', {'name': name, 'sql': sql, 'of': of}) %}
    {{ return({
        'transformer': name,
        'name': trainset._build_unique_slug(name),
        'sql': trainset._normalize_sql(sql),
        'uses_age': 'age' in trainset._list_placeholders(sql),
        'of': trainset._check_value_kinds('transformer', 'of', of),
        'returns': trainset._check_choice('transformer', 'returns', returns, ['number', 'flag', 'category', 'calendar']),
        'words': words or 'the ' ~ name ~ ' of {0}',
    }) }}
{% endmacro %}


{#- The built-in transformers by name. -#}
{% macro _build_transformers_by_name() %}
    {% set named = {
        'age': trainset.transformer('age', '{age} / 86400 /* seconds per day */', 'time', words='the days since {0}'),
        'length': trainset.transformer('length', 'length({0})', 'text'),
    } %}
    {% for part in trainset._get_date_cycles() %}
        {% set words = 'the ' ~ part | replace('_', ' ') ~ ' of {0}' ~ (' (Monday is 0)' if part == 'weekday' else '') %}
        {% set returns, words = ('flag', 'whether {0} is at a weekend') if part == 'is_weekend' else ('calendar', words) %}
        {% do named.update({part: trainset.transformer(
            part, trainset._render_date_part(part, '{micros}'), 'time', returns, words
        )}) %}
    {% endfor %}
    {{ return(named) }}
{% endmacro %}
