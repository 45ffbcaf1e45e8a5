{#- The only directory that knows which engine runs. Its entries are grouped in topics, each a dict of SQL templates, with {0},
    {1}, ... for their arguments, and of facts that planners go by. `default__trainset_<topic>` explains the entries
    and gives the usual template, or '?' where engines share none. `<adapter>__trainset_<topic>` states what differs.
    dbt gives Databricks the macros of Spark where it has none of its own. -#}

{#- The entries of one topic. A dispatch is slow, so fetch them once before a loop over many columns. -#}
{% macro _get_dialect(topic='base') %}
    {#- dbt 1 fails to parse `adapter.dispatch` with a name that is not a literal, and does not inspect an alias. -#}
    {% set dispatcher = adapter %}
    {% set entries = dispatcher.dispatch('trainset_' ~ topic, 'trainset')() %}
    {% do trainset._reject_adapter() if '?' in entries.values() %}
    {{ return(entries) }}
{% endmacro %}


{#- One expression in the engine's dialect: `_sql('micros', 'ordered_at')`, or outside the base topic
    `_sql('text.words', 'title')`. -#}
{% macro _sql(entry) %}
    {% set topic, _, name = entry.rpartition('.') %}
    {{ return(trainset._format(trainset._get_dialect(topic or 'base')[name], *varargs)) }}
{% endmacro %}


{#- `template` with each of {0}, {1}, ... replaced by that argument. Other braces are kept. Use it instead of
    `str.format`, which in dbt v2 also replaces placeholders inside the arguments, such as the {2} of a user's regex. -#}
{% macro _format(template) -%}
    {% for part in modules.re.split('[{]([0-9]+)[}]', template) %}{{ varargs[part | int] if loop.index is even else part }}{% endfor %}
{%- endmacro %}


{% macro _get_adapter_type() %}
    {{ return(adapter.type()) }}
{% endmacro %}


{% macro _reject_adapter() %}
    {% set dispatcher, signatures = adapter, [] %}
    {% for topic in trainset._get_dialect_defaults() %}
        {% set missing = dispatcher.dispatch('trainset_' ~ topic, 'trainset')().items() | selectattr(1, 'eq', '?') | list %}
        {% if missing %}
            {% do signatures.append(adapter.type() ~ '__trainset_' ~ topic ~ '(): ' ~ missing | map('first') | join(', ')) %}
        {% endif %}
    {% endfor %}
    {% do exceptions.raise_compiler_error(
        "trainset.dialect: the adapter '" ~ adapter.type() ~ "' is not supported. Add these macros to your project, with at least the "
        ~ "entries listed, as \"Adding an engine\" in trainset's docs/engines.md shows.\n" ~ signatures | join('\n')
    ) %}
{% endmacro %}


{#- Each is called by name: while dbt parses a generic test, it hides the macros that it sees no call of. -#}
{% macro _get_dialect_defaults() %}
    {{ return({
        'attributes': trainset.default__trainset_attributes(),
        'base': trainset.default__trainset_base(),
        'incremental': trainset.default__trainset_incremental(),
        'inputs': trainset.default__trainset_inputs(),
        'limits': trainset.default__trainset_limits(),
        'random': trainset.default__trainset_random(),
        'recipes': trainset.default__trainset_recipes(),
        'samples': trainset.default__trainset_samples(),
        'scoring': trainset.default__trainset_scoring(),
        'synthesis': trainset.default__trainset_synthesis(),
        'text': trainset.default__trainset_text(),
        'times': trainset.default__trainset_times(),
        'transfer': trainset.default__trainset_transfer(),
        'vectors': trainset.default__trainset_vectors(),
        'words': trainset.default__trainset_words(),
    }) }}
{% endmacro %}
