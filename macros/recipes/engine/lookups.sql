{#- What is fitted for each group or category stays in the warehouse, however many there are. It is a CTE with
    `_key`, `_fold` and a column for each entry, which `fit` computes and `apply` reads back from the state.

    An entry is {bound_step, statistic, sql, alias, kind}, and `kind` is number, text or list. -#}

{#- The bound steps with their `lookups`. The statistics by group of all of a step's columns are one lookup, which
    belongs to the first. Each of those has the range of their ids as `shared_ids`. -#}
{% macro _plan_stage_lookups(plan, stage_steps) %}
    {% set planned_steps = [] %}
    {% for _, group in stage_steps | groupby('number') %}
        {% set bound_steps = group | sort(attribute='id') %}
        {% set step = bound_steps[0].step %}
        {% set shared_entries = trainset._plan_group_entries(bound_steps) if step.by and step.statistics else [] %}
        {% set shared_ids = [bound_steps[0].id, bound_steps[-1].id + 1] if shared_entries else none %}
        {% for bound_step in bound_steps %}
            {% set lookups = [trainset._plan_lookup(plan, bound_steps, {'key': step.by}, shared_entries, 0)] if shared_entries and loop.first else [] %}
            {% for lookup in step.lookups %}
                {% set entries = [] %}
                {% for name, kind in trainset._get_lookup_columns(lookup, bound_step.context).items() %}
                    {% do entries.append({'bound_step': bound_step, 'statistic': name, 'sql': trainset._quote_identifier(name), 'kind': kind}) %}
                {% endfor %}
                {% do lookups.append(trainset._plan_lookup(plan, [bound_step], lookup, entries, loop.index)) if entries %}
            {% endfor %}
            {% do planned_steps.append(dict(bound_step, lookups=lookups, shared_ids=shared_ids)) %}
        {% endfor %}
    {% endfor %}
    {{ return(planned_steps) }}
{% endmacro %}


{% macro _plan_group_entries(bound_steps) %}
    {% set step, entries = bound_steps[0].step, [] %}
    {% for bound_step in bound_steps %}
        {#- A lookup on the same key computes its statistics for the groups itself. -#}
        {% set provided = [] %}
        {% for lookup in step.lookups if lookup.key == step.by %}
            {% do provided.extend(trainset._get_lookup_columns(lookup, bound_step.context) | list) %}
        {% endfor %}
        {% for name, statistic in step.statistics(bound_step.column, *bound_step.options).items() if name not in provided %}
            {% do entries.append({
                'bound_step': bound_step, 'statistic': name, 'sql': trainset._normalize_step_sql(statistic.list if statistic is mapping else statistic),
                'kind': 'list' if statistic is mapping else 'text' if bound_step.context.learnt.get(name) is string else 'number',
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{#- `definition` is as `lookup` returns it, and `index` is unique among the lookups of the first of `bound_steps`. -#}
{% macro _plan_lookup(plan, bound_steps, definition, entries, index) %}
    {% set bound_step = bound_steps[0] %}
    {% set key_names = definition.key or bound_step.columns | map(attribute='name') | list %}
    {% set columns, texts = [], [] %}
    {% for name in key_names %}
        {% do columns.append(bound_step.key_columns.get(name | lower) or trainset._find_column(bound_step.columns, name)
            or trainset._get_step_column(plan, bound_step.step, name)) %}
        {% do texts.append(trainset._render_as_category(columns[-1])) %}
        {% if name | lower in plan.roles %}
            {% do trainset._raise_error(bound_step.step.name, "groups by '" ~ name ~ "', the recipe's target, split, fold or weight. "
                ~ 'Rows to score do not have it: group by another column.') %}
        {% endif %}
    {% endfor %}
    {% set named_entries = [] %}
    {% for entry in entries %}
        {% do named_entries.append(dict(entry, alias=trainset._format_helper_name(entry.statistic, entry.bound_step.id ~ '_lookup' ~ index))) %}
    {% endfor %}
    {#- Joining on whole numbers spares every row a cast to text. -#}
    {% set is_integer_key = not definition.as_text and columns | length == 1 and columns[0].kind == 'integer' and not columns[0].guessed
        and modules.re.fullmatch('(tiny|small|big)?int(eger)?|long', columns[0].type or 'bigint') %}
    {% set name = 'lookup' ~ trainset._format_helper_name(bound_step.step.name, bound_step.id ~ '_' ~ index) %}
    {% set key = plan.base.bigint.format(columns[0].sql) if is_integer_key
        else texts[0] if texts | length == 1 else trainset._render_composite_key(texts) %}
    {% set by_fold = definition.out_of_fold and not plan.scoring %}
    {% set conditions = [plan.dialect.same.format(key, name ~ '._key')] %}
    {% if by_fold %}
        {% do conditions.append(plan.dialect.same.format('case when ' ~ plan.is_training ~ ' then ' ~ plan.fold ~ ' end',
            name ~ '._fold')) %}
    {% endif %}
    {% set lookup = {
        'name': name, 'bound_step': bound_step, 'entries': named_entries, 'query': definition.get('query'), 'key': key,
        'keyed_by': key_names | join('|'), 'is_integer_key': is_integer_key, 'by_fold': by_fold, 'conditions': conditions,
        'encoded_sources': (columns + bound_step.columns) | map(attribute='sources') | sum(start=[]) if definition.out_of_fold else [],
    } %}
    {% set ctes = [] %}
    {% call trainset._add_cte(ctes, name) %}
        -- Step {{ bound_step.number }} ({{ bound_step.step.name }}): fitted values for each key{{ ' and held-out fold' if by_fold }}.
        {{ (trainset._render_stored_lookup(plan, lookup) if plan.fitted
            else trainset._render_fitted_lookup(plan, lookup, trainset._get_stage_input(plan.stage, bound_steps))) | trim }}
    {% endcall %}
    {{ return(dict(lookup, cte=ctes[0])) }}
{% endmacro %}


{% macro _render_fitted_lookup(plan, lookup, input_rows) %}
    {#- Out of fold, rows with no label still need a value. Their weight is 0. -#}
    {% set is_filtered = lookup.bound_step.step.uses_target and not lookup.by_fold %}
    {% set rows = '(select * from ' ~ input_rows ~ ' where ' ~ plan.is_labelled ~ ')' if is_filtered else input_rows %}
        select
            {{ 'category' if lookup.query else lookup.key }} as _key,
            {{ plan.base.integer.format('fold' if lookup.by_fold else 'null') }} as _fold,
            {% for entry in lookup.entries %}
            {{ entry.sql if entry.kind == 'list' else trainset._format(plan.base['text' if entry.kind == 'text'
                else 'double'], entry.sql) }} as {{ entry.alias }}{{ ',' if not loop.last }}
            {% endfor %}
        {% if lookup.query %}
        from (
            {{ trainset._dedent(lookup.query(lookup.key, dict(lookup.bound_step.context, rows=rows))) | indent(12) }}
        ) as fitted
        {% else %}
        from {{ rows }} as training_rows
        group by 1
        {% endif %}
{% endmacro %}


{% macro _render_stored_lookup(plan, lookup) %}
    {% set key = plan.dialect.whole_number.format('category') if lookup.is_integer_key else 'category' %}
    {% set bound_step, statistics = lookup.bound_step, [] %}
        select
            {{ key }} as _key,
            fold as _fold,
            {% for entry in lookup.entries %}
            {% do statistics.append(trainset._render_literal(entry.statistic)) %}
            {% set is_entry = 'statistic = ' ~ statistics[-1]
                ~ (' and column_name = ' ~ trainset._render_literal(entry.bound_step.stored_name) if entry.bound_step.name
                and not lookup.query else '') %}
            {% if entry.kind == 'list' %}
            case when max(case when {{ is_entry }} then position end) = 0 then {{ trainset._format(plan.dialect.numbers, '') }}
            else {{ plan.dialect.ordered_list.format('value', 'position', is_entry) }} end as {{ entry.alias }}{{ ','
                if not loop.last }}
            {% else %}
            max(case when {{ is_entry }} then {{ 'text_value' if entry.kind == 'text'
                else 'value' }} end) as {{ entry.alias }}{{ ',' if not loop.last }}
            {% endif %}
            {% endfor %}
        from {{ plan.fitted.relation }}
        where step_number = {{ bound_step.number }} and keyed_by is not null and statistic in ({{ statistics | unique(case_sensitive=true) | join(', ') }})
            {% if lookup.query and bound_step.name %}
            and column_name = {{ trainset._render_literal(bound_step.stored_name) }}
            {% endif %}
            {% if not lookup.by_fold %}
            and fold is null
            {% endif %}
            {% if lookup.is_integer_key %}
            and (category is null or {{ key }} is not null)
            {% endif %}
        group by 1, 2
{% endmacro %}
