{#- A user's SQL condition or expression, in a form that can be bracketed and indented: without `--` comments, which
    would hide the closing bracket, and without line breaks inside strings, which indentation would change.
    Call it once on each argument that takes SQL. `none` is returned as it is. -#}
{% macro _normalize_sql(sql) %}
    {% if sql is not string or not modules.re.search('--|[^ -~]', sql)
        or not modules.re.search('--|' ~ trainset._get_line_break_pattern(), sql) %}
        {{ return(sql) }}
    {% endif %}
    {% set escaped_string = "'(?:[^'\\\\]|\\\\.|'')*'" %}
    {% set has_backslash_escapes = trainset._render_literal('\\') != "'\\'" %}
    {% set token_patterns = [
        '--[^\\n]*', '/[*].*?[*]/', '[$][$].*?[$][$]', '`[^`]*`', '"[^"]*"', '[Ee]' ~ escaped_string,
        escaped_string if has_backslash_escapes else "'(?:[^']|'')*'", '\\w+', '.',
    ] %}
    {% set tokens, line_break = [], trainset._get_line_break_pattern() %}
    {% for token in modules.re.findall('(?s)' ~ token_patterns | join('|'), sql) if not token.startswith('--') %}
        {% if not modules.re.search(line_break, token) %}
            {% do tokens.append(token) %}
        {% elif token.startswith('$$') %}
            {% do tokens.append(trainset._render_literal(token[2:-2])) %}
        {% elif token.startswith("'") or token[:2] | lower == "e'" or (has_backslash_escapes and token.startswith('"')) %}
            {% do tokens.append(trainset._replace_line_breaks(token, token[:2] if token[0] | lower == 'e' else token[0])) %}
        {% else %}
            {% do tokens.append(token) %}
        {% endif %}
    {% endfor %}
    {{ return(tokens | join | trim) }}
{% endmacro %}
