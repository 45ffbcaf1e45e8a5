{#- The kinds of untyped columns, from their values. Only files have such columns, so these queries are DuckDB's. -#}

{#- {name: kind} with the first kind that all values of each column parse as, or else 'category'. The first rows rule out
    most kinds, and one scan checks the first that remains. Only where that fails are all kinds tried on all values. -#}
{% macro _fetch_text_kinds(input, names) %}
    {% set sample_size = 200 %}
    {% set sampled = trainset._fetch_parsed_counts(input, names, sample_size) %}
    {% set kinds, checks = {}, {} %}
    {% for name in names if name in sampled %}
        {% set kind = trainset._choose_text_kind(sampled[name]) %}
        {% do kinds.update({name: kind}) if kind == 'category' %}
        {% do checks.update({name: kind}) if kind != 'category' %}
    {% endfor %}
    {% do kinds.update(trainset._fetch_confirmed_kinds(input, checks)) %}

    {% set undecided = names | reject('in', kinds) | list %}
    {% set counted = trainset._fetch_parsed_counts(input, undecided) %}
    {% for name in undecided %}
        {% do kinds.update({name: trainset._choose_text_kind(counted[name]) if name in counted else 'integer'}) %}
    {% endfor %}
    {{ return(kinds) }}
{% endmacro %}


{#- The kind of most of a column's first values, so that an invalid value is reported as one wherever it occurs. -#}
{% macro _fetch_majority_kind(input, name) %}
    {% set counts = trainset._fetch_parsed_counts(input, [name], 2000, skips_missing_rows=true).get(name) %}
    {% set max_count = counts.parsed.values() | max if counts else 0 %}
    {% for kind in (counts.parsed if counts else []) if counts.parsed[kind] == max_count and 2 * max_count > counts.present %}
        {{ return('timestamp' if kind == 'date' else kind) }}
    {% endfor %}
    {{ return('text' if counts else 'integer') }}
{% endmacro %}


{% macro _choose_text_kind(counts) %}
    {% for kind in counts.parsed if counts.parsed[kind] == counts.present %}
        {{ return(kind) }}
    {% endfor %}
    {{ return('category') }}
{% endmacro %}


{#- {name: {present, parsed: {kind: count}}} for the columns that have a value, in the first `row_limit` rows or in all.
    Letters that would give one boolean in two ways, such as f and n, are codes. -#}
{% macro _fetch_parsed_counts(input, names, row_limit=none, skips_missing_rows=false) %}
    {% if not names %}
        {{ return({}) }}
    {% endif %}
    {% set kinds = ['integer', 'number', 'timestamp', 'boolean'] %}
    {% set query %}
        select
            column_index,
            cast(sum(row_count) as bigint) as present
            {% for kind in kinds %}
            , cast(coalesce(sum(case when {{ trainset._render_is_of_kind(kind, 'raw_value', input.format) }} then row_count end), 0) as bigint)
            {% endfor %}
            , count(distinct case lower(trim(raw_value)) when 't' then 1 when 'f' then 1 when 'y' then 2 when 'n' then 2 end) as alphabets
            , bool_and({{ trainset._render_is_bare_date('raw_value') }}) as has_no_time_of_day
        from (
            select column_index, raw_value, count(*) as row_count
            from (
                select unnest(range({{ names | length }})) as column_index, unnest(raw_values) as raw_value
                from (
                    select [*columns(*)] as raw_values from inspected
                    {{ 'where not (' ~ trainset._render_is_missing('value_0') ~ ')' if skips_missing_rows }}
                    {{ 'limit ' ~ row_limit if row_limit }}
                )
            )
            where not ({{ trainset._render_is_missing('raw_value') }})
            group by column_index, raw_value
        )
        group by column_index
    {% endset %}
    {% set counts = {} %}
    {% for row in trainset._fetch_result_rows(trainset._render_inspection(input, trainset._list_inspected_values(names), query)) %}
        {% set parsed = {
            'integer': row[2], 'number': row[3], 'date' if row[7] else 'timestamp': row[4], 'boolean': row[5] if row[6] < 2 else 0
        } %}
        {% do counts.update({names[row[0] | int]: {'present': row[1], 'parsed': parsed}}) %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}


{#- The entries of `kinds`, {name: kind}, whose kind holds for every value. -#}
{% macro _fetch_confirmed_kinds(input, kinds) %}
    {% if not kinds %}
        {{ return({}) }}
    {% endif %}
    {% set templates = {} %}
    {% for kind in kinds.values() | unique %}
        {% set is_valid = trainset._render_is_bare_date('_value') if kind == 'date' else 'true' %}
        {% set check = 'bool_and(case when ' ~ trainset._render_is_of_kind(kind, '_value', input.format) ~ ' then ' ~ is_valid
            ~ ' else ' ~ trainset._render_is_missing('_value') ~ ' end)' %}
        {% set has_two_alphabets = "bool_or(lower(trim(_value)) in ('t', 'f')) and bool_or(lower(trim(_value)) in ('y', 'n'))" %}
        {% do templates.update({kind: check ~ (' and not (' ~ has_two_alphabets ~ ')' if kind == 'boolean' else '')}) %}
    {% endfor %}
    {% set checks = [] %}
    {% for kind in kinds.values() %}
        {% do checks.append(templates[kind] | replace('_value', 'value_' ~ loop.index0) ~ ' as is_confirmed_' ~ loop.index0) %}
    {% endfor %}
    {% set query = 'select ' ~ checks | join(',\n') ~ ' from inspected' %}
    {% set row = trainset._fetch_result_rows(trainset._render_inspection(input, trainset._list_inspected_values(kinds | list), query))[0] %}
    {% set confirmed = {} %}
    {% for name, kind in kinds.items() %}
        {% do confirmed.update({name: kind}) if row[loop.index0] %}
    {% endfor %}
    {{ return(confirmed) }}
{% endmacro %}


{% macro _list_inspected_values(names) %}
    {% set values = [] %}
    {% for name in names %}
        {% do values.append('"' ~ name | replace('"', '""') ~ '" as value_' ~ loop.index0) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{#- Whether `text` parses as `kind`. Digits that a double would change, as in a postcode or a long id, are a code.
    The first condition keeps most values from the regular expression. -#}
{% macro _render_is_of_kind(kind, text, format) %}
    {% set may_be_code = 'strlen(' ~ text ~ ') > 15 or ' ~ text ~ " < '1' and " ~ text ~ " not like '0.%' and " ~ text ~ " <> '0'" %}
    {% set is_code = trainset._render_full_match(text, ' *(0[0-9]+|9[0-9]{15}|[0-9]{17,}) *') %}
    {{ return(
        'case when (' ~ trainset._render_text_value(kind, text, format) ~ ') is null then false when '
        ~ may_be_code ~ ' then not ' ~ is_code ~ ' else true end'
    ) }}
{% endmacro %}
