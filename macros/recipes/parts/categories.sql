{#- Parts that steps on categories share. `column` is {name, sql, kind, ...}. -#}

{% macro _render_is_missing_value(column) %}
    {{ return('(' ~ (trainset._render_as_number(column) if column.kind == 'float' and not column.guessed else column.sql)
        ~ ' is null)') }}
{% endmacro %}


{#- What to sort a column's values by, to the same order on every engine. -#}
{% macro _render_category_sort_key(column) %}
    {% if column.kind == 'text' and not column.guessed %}
        {{ return(trainset._sql('recipes.bytewise', trainset._render_as_category(column))) }}
    {% endif %}
    {{ return(column.sql) }}
{% endmacro %}


{#- The distinct values of the SQL text `value` in the training rows, sorted, with null last. More than `max_count` are rejected. -#}
{% macro _fetch_categories(value, step, max_count, subject, fix) %}
    {% set query = 'select distinct ' ~ value ~ ' as category from ' ~ step.rows ~ ' as training_rows limit '
        ~ (max_count + 1) %}
    {% set found = trainset.fetch(query) | map(attribute='category') | list %}
    {% if found | length > max_count %}
        {% do trainset._raise_error(step.name, subject ~ ' has more than ' ~ max_count
            ~ ' values, and each would become a column. ' ~ fix) %}
    {% endif %}
    {% set texts = found | reject('none') | sort(case_sensitive=true) %}
    {% set numbers = [] %}
    {% for text in texts if modules.re.match('[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$', text | trim) %}
        {% do numbers.append(text | trim | float) %}
    {% endfor %}
    {% if numbers | select('le', 1e308) | list | length == texts | length %}
        {% set texts = zip(numbers, texts) | sort(case_sensitive=true) | map(attribute=1) | list %}
    {% endif %}
    {{ return(texts + ([none] if none in found else [])) }}
{% endmacro %}


{#- A column name for each category: `<prefix>_<category>`, in lower case. Where several would be formatted alike, all but
    the one that is formatted so already get a hash of their text. -#}
{% macro _build_category_names(prefix, categories) %}
    {% set words, uses, names = [], {}, [] %}
    {% for category in categories %}
        {% do words.append('null' if category is none else modules.re.sub('\\W+', '_', category | lower) or 'empty') %}
        {% do uses.update({words[-1]: uses.get(words[-1], 0) + 1}) %}
    {% endfor %}
    {% for category, word in zip(categories, words) %}
        {% set is_clear = uses[word] == 1 or category is none
            or (category == word and not (word == 'null' and none in categories)) %}
        {% do names.append(prefix ~ '_' ~ word ~ ('' if is_clear else '_' ~ local_md5(category)[:8])) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{#- A lookup's query: `n`, the training rows in each category. -#}
{% macro _render_category_counts(key, step) %}
    select {{ key }} as category, count(*) as n
    from {{ step.rows }} as training_rows
    group by 1
{% endmacro %}


{#- A lookup's query: `code`, each category's index in sorted order, from 0, with null last. -#}
{% macro _render_category_codes(key, step) %}
    {% set order = trainset._render_category_sort_key(step.column) %}
    select category, row_number() over (order by sort_key nulls last) - 1 as code
    from (
        select distinct {{ key }} as category, case when not {{ trainset._render_is_missing_value(step.column) }} then {{ order }} end as sort_key
        from {{ step.rows }} as training_rows
    ) as categories
{% endmacro %}
