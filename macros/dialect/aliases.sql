{#- On BigQuery, a table's name or alias hides a column of the same name: in `select events from log as events`, `events`
    is the whole row. A user's SQL expression cannot be qualified, so the table is renamed instead, in the whole query:

        select events from log as _events_table

    A query that has no such column is returned as it is. So is a fragment that starts at `from`, which is renamed with
    the query around it. An alias that starts with `_` is kept, since a macro may mean the whole row by it. -#}
{% macro _rename_hiding_aliases(sql) %}
    {% if sql.lstrip().startswith('from') %}
        {{ return(sql) }}
    {% endif %}
    {% set tokens = trainset._split_at_tables(sql) %}
    {% set code = tokens | selectattr('is_code') | map(attribute='text') | join | lower | replace('`', '') %}
    {% set hiding = [] %}
    {% for alias in tokens | map(attribute='alias') | select | unique if not alias.startswith('_') %}
        {#- A bare name, but for the definition of a CTE. -#}
        {% do hiding.append(alias) if modules.re.search('(?<![\\w.])' ~ alias ~ '(?![\\w.(]| as [(])', code) %}
    {% endfor %}
    {% if not hiding %}
        {{ return(sql) }}
    {% endif %}
    {% set qualifier, parts = '(?<![\\w.])(' ~ hiding | join('|') ~ ')(?=[.])', [] %}
    {% for token in tokens %}
        {% if token.alias in hiding %}
            {% do parts.append(token.table ~ ' as _' ~ token.alias ~ '_table') %}
        {% else %}
            {% for part in (modules.re.split(qualifier, token.text) if token.is_code else [token.text]) %}
                {% do parts.append('_' ~ part ~ '_table' if loop.index is even else part) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(parts | join) }}
{% endmacro %}


{#- BigQuery's `sql` as a list of {text, is_code, table, alias}. Strings, comments and tables are not code. For a table,
    or the closing bracket of a subquery that is one, `table` is the text before any `as`, and `alias` the name in scope. -#}
{% macro _split_at_tables(sql) %}
    {% set pattern = '(' ~ [
        "'(?:[^'\\\\]|\\\\.)*'", '"(?:[^"\\\\]|\\\\.)*"', '--[^\\n]*', '/[*].*?[*]/',
        '\\bextract[(]\\w+\\s+from\\b', '\\bdistinct\\s+from\\b',
        '\\b(?:from|join)\\s+(?:[(]|(?:(?:`[^`]+`|\\w+)[.])*(?:`[^`]+`|\\w+\\b)(?![(.])(?:\\s+as\\s+\\w+)?)',
        '`[^`]*`', '[(]', '[)](?:\\s+as\\s+\\w+)?',
    ] | join('|') ~ ')' %}
    {% set tokens, opens_table = [], [] %}
    {% for text in modules.re.split('(?is)' ~ pattern, sql) %}
        {% set start = text[:4] | lower if loop.index is even else '' %}
        {% set token = {'text': text, 'is_code': start[:1] not in ["'", '"', '-', '/'], 'alias': none} %}
        {% if start and token.is_code and (text.endswith('(') or start == 'extr') %}
            {% do opens_table.append(start in ['from', 'join']) %}
        {% elif start in ['from', 'join'] or (start[:1] == ')' and opens_table and opens_table.pop()) %}
            {% set table, alias = (modules.re.split('(?i)\\s+as\\s+', text) + [none])[:2] %}
            {% set name = alias or (modules.re.findall('\\w+', table) or [''])[-1] %}
            {% do token.update({'is_code': false, 'table': table, 'alias': name | lower}) %}
        {% endif %}
        {% do tokens.append(token) %}
    {% endfor %}
    {{ return(tokens) }}
{% endmacro %}
