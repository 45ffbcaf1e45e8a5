{#- A user's template, with each placeholder replaced from `values`, which is {placeholder name: text}. A doubled brace
    is a literal one. Replacements are not scanned for placeholders. -#}
{% macro _fill_template(caller_name, template, values) -%}
    {% for token in modules.re.split('([{][{]|[}][}]|[{][^{},]*[}])', template) -%}
        {% if loop.index is odd %}{{ token }}
        {%- elif token[0] == token[-1] %}{{ token[0] }}
        {%- elif token[1:-1] in values %}{{ values[token[1:-1]] }}
        {%- else %}
            {%- do trainset._raise_error(
                caller_name,
                'the template ' ~ trainset._format_value(template) ~ ' has ' ~ token ~ ', but its placeholders are {'
                    ~ values | sort | join('}, {') ~ '}. Correct the name, or double each literal brace.'
            ) %}
        {%- endif %}
    {%- endfor %}
{%- endmacro %}


{% macro _list_placeholders(template) %}
    {{ return(modules.re.findall('[{]([^{}]+)[}]', template.replace('{' ~ '{', ' '))) }}
{% endmacro %}


{#- `text` as a template that `_fill_template` turns back into `text`. -#}
{% macro _escape_braces(text) %}
    {{ return(text.replace('{', '{' ~ '{').replace('}', '}' ~ '}')) }}
{% endmacro %}
