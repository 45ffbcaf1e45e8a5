{#- Seeded randomness: a hash of a row's key, so that row order, threads and engine change nothing.

    `keys` is SQL, one expression or a list. `purpose` is a word that keeps two uses of one seed independent.
    `columns` (see `_fetch_columns`) only shortens the SQL. A hash costs as much as a sort: select it once in a CTE. -#}

{#- A whole number from 0 to 2^52 - 1. Its high and low digits serve as independent draws. -#}
{% macro _render_hash(keys, seed=0, purpose='', columns=none) %}
    {% set salt = trainset._render_literal(purpose ~ ':' ~ seed ~ ':') %}
    {{ return(trainset._sql('random.hash', salt ~ ' || ' ~ trainset._render_key_text(keys, columns))) }}
{% endmacro %}


{#- Text that is never null, and equal only for equal keys: each part but the last carries its length. -#}
{% macro _render_key_text(keys, columns=none) %}
    {% set parts, dialect = [], trainset._get_dialect() %}
    {% for key in trainset._as_list(keys) %}
        {% set column = trainset._find_column(columns, key.strip(dialect.quote_mark)) %}
        {% set plain = column and (
            column.kind in ['integer', 'text', 'date', 'boolean']
            or column.type in ['timestamp', 'timestamp without time zone'] and not trainset._is_zoned_type(column.type)
        ) %}
        {% set text = trainset._format(dialect.text, key) if plain else trainset._sql('random.spelling', key) %}
        {% set size = '' if loop.last else trainset._format(dialect.text, 'length(' ~ text ~ ')') ~ ' || ' %}
        {% do parts.append('coalesce(' ~ size ~ "'=' || " ~ text ~ ", '-')") %}
    {% endfor %}
    {{ return(parts | join(' || ')) }}
{% endmacro %}
