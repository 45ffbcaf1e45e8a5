{#- The CTEs that lead from the data to `columns`, and to the inputs and lookups of `bound_steps`. Only their
    dependencies are rendered: `fit` may query once for each column, and a wide recipe would else take quadratic time.

    Returns {ctes, rows}. With `bound_steps`, `rows` names the input of their last stage; else it names the result. -#}
{% macro _render_stages(plan, columns=[], bound_steps=[]) %}
    {% set last = bound_steps | map(attribute='stage') | max if bound_steps else plan.stage %}
    {% set dependencies = trainset._find_stage_dependencies(plan, columns, bound_steps, last) %}
    {% set ctes = [] %}
    {% call trainset._add_cte(ctes, 'stage_0', plan.dialect.inlined) %}
        -- The {{ 'training' if plan.caller == 'fit' else 'input' }} rows, before any step.
        select * from {{ plan.data }}
        {% if plan.caller == 'fit' and plan.recipe.split %}
        where {{ plan.is_training }}
        {% endif %}
    {% endcall %}
    {% for stage in range(1, last + 1 if bound_steps else last) %}
        {% set stage_steps = dependencies.bound_steps | selectattr('stage', 'eq', stage) | list %}
        {% set conversions = stage_steps | map(attribute='conversions') | select | list %}
        {% set input_rows = trainset._get_stage_input(stage, stage_steps) %}
        {% do trainset._add_helper_cte(plan, ctes, input_rows, 'stage_' ~ (stage - 1), ['*'], conversions) if conversions %}
        {% set lookups = stage_steps | map(attribute='lookups') | sum(start=[]) | list %}
        {% do ctes.extend(lookups | map(attribute='cte') | select) if not plan.dialect.lookups_are_functions %}
        {% if stage < last %}
            {% set read, passed = [], [] %}
            {% for column, until in dependencies.columns if column.stage <= stage and stage <= until %}
                {% do read.append(column.sql) if column.stage < stage %}
                {% do passed.append(column) if stage < until %}
            {% endfor %}
            {% set rows = trainset._add_lookup_join_cte(plan, ctes, stage, input_rows, lookups) if lookups else input_rows %}
            {% set rows = trainset._add_prepared_ctes(plan, ctes, stage, stage_steps, rows, read) %}
            {% do trainset._add_output_cte(plan, ctes, stage, stage_steps, rows, passed, stage + 1 < last or plan.caller == 'fit') %}
        {% endif %}
    {% endfor %}
    {{ return({'ctes': ctes, 'rows': trainset._get_stage_input(last, bound_steps | selectattr('stage', 'eq', last) | list)}) }}
{% endmacro %}


{#- The CTE that holds what `bound_steps` read. -#}
{% macro _get_stage_input(stage, bound_steps) %}
    {{ return('stage_' ~ stage ~ '_input' if bound_steps | selectattr('conversions') | list else 'stage_' ~ (stage - 1)) }}
{% endmacro %}


{#- {bound_steps, columns}: the transitive dependencies of `columns` and `bound_steps`. Each column comes with the last stage that reads it. -#}
{% macro _find_stage_dependencies(plan, columns, bound_steps, last) %}
    {% set steps_by_stage, required_steps, required_columns = {}, [], {} %}
    {% for bound_step in bound_steps + plan.filters %}
        {% do steps_by_stage.setdefault(bound_step.stage, {}).update({bound_step.id: bound_step}) %}
    {% endfor %}
    {% for stage in range(last, 0, -1) %}
        {% set read = columns + plan.role_columns if stage == last else [] %}
        {% for _, step_group in steps_by_stage.get(stage, {}).values() | sort(attribute='id') | groupby('number') %}
            {% set shared_ids = step_group[0].shared_ids %}
            {% for bound_step in (plan.bound_steps[shared_ids[0]:shared_ids[1]] if shared_ids else step_group) %}
                {% do required_steps.append(bound_step) %}
                {% do read.extend(bound_step.inputs + bound_step.context.row_columns) %}
            {% endfor %}
        {% endfor %}
        {% for column in read %}
            {% do required_columns.setdefault((column.name, column.stage), (column, stage)) %}
            {% do steps_by_stage.setdefault(column.stage, {}).update({column.bound_step: plan.bound_steps[column.bound_step]}) if column.stage %}
        {% endfor %}
    {% endfor %}
    {{ return({'bound_steps': required_steps, 'columns': required_columns.values() | list}) }}
{% endmacro %}


{#- This macro and the next return the name of the CTE that then holds the rows. -#}
{% macro _add_lookup_join_cte(plan, ctes, stage, rows, lookups) %}
    {% set name = 'stage_' ~ stage ~ '_joined' %}
    {% call trainset._add_cte(ctes, name, plan.dialect.inlined) %}
        -- Each row with the fitted values of its group or category.
        {% if plan.dialect.lookups_are_functions %}
        select *{% for lookup in lookups %}, unnest({{ lookup.name }}({{ lookup.key }})){% endfor %}
        from {{ rows }}
        {% else %}
        select
            {{ rows }}.*,
            {{ lookups | map(attribute='entries') | sum(start=[]) | map(attribute='alias') | join(', ') }}
        from {{ rows }}
        {% for lookup in lookups %}
        left join {{ lookup.name }}
            on {{ lookup.conditions | join('\nand ') | indent(12) }}
        {% endfor %}
        {% endif %}
    {% endcall %}
    {{ return(name) }}
{% endmacro %}


{#- A helper column is passed on only while it is bound in its bound step's `stats`, as engines limit a select's columns. -#}
{% macro _add_prepared_ctes(plan, ctes, stage, bound_steps, rows, columns) %}
    {% set names = [rows] %}
    {% for depth in range(bound_steps | map(attribute='prepared') | map('length') | max | default(0)) %}
        {% set passed, helpers = [], [] %}
        {% for bound_step in bound_steps %}
            {% set level = bound_step.prepared[depth] if depth < bound_step.prepared | length else none %}
            {% do passed.extend(bound_step.conversions | list + (level.retained if level else bound_step.helpers)) %}
            {% do helpers.append(level.added) if level %}
        {% endfor %}
        {% do names.append('stage_' ~ stage ~ '_prepared_' ~ loop.index) %}
        {% do trainset._add_helper_cte(plan, ctes, names[-1], names[-2], [(columns + passed) | join(', ')], helpers,
            plan.dialect.fence) %}
    {% endfor %}
    {{ return(names[-1]) }}
{% endmacro %}


{% macro _add_output_cte(plan, ctes, stage, bound_steps, rows, columns, is_read_again) %}
    {% set is_deep = bound_steps | map(attribute='prepared') | map('length') | select('gt', 3) | list %}
    {% set conditions = bound_steps | map(attribute='condition') | select | list %}
    {% call trainset._add_cte(ctes, 'stage_' ~ stage, plan.dialect.deep if is_deep and is_read_again else plan.dialect.inlined) %}
        -- Stage {{ stage }}: {{ bound_steps | map(attribute='step.name') | unique | join(', ') or 'no required step' }}.
        select
            {% for column in columns %}
            {{ column.expression | indent(16) ~ ' as ' if column.stage == stage }}{{ column.sql }}{{ ',' if not loop.last }}
            {% endfor %}
        from {{ rows }}
        {% if conditions %}
        where case when {{ plan.is_training }} then {{ conditions | join(' and ') }} else true end
        {% endif %}
        {{ plan.dialect.deep_fence if is_deep else plan.dialect.fence if is_read_again }}
    {% endcall %}
{% endmacro %}


{#- `helpers` is a list of dicts from name to SQL. -#}
{% macro _add_helper_cte(plan, ctes, name, rows, passed, helpers, ending='') %}
    {% for group in helpers %}
        {% for alias, sql in group.items() %}
            {% do passed.append(sql ~ ' as ' ~ alias) %}
        {% endfor %}
    {% endfor %}
    {% call trainset._add_cte(ctes, name, plan.dialect.inlined) %}
        -- Intermediate values, computed once for each row.
        select
            {{ passed | join(',\n') | indent(12) }}
        from {{ rows }}
        {{ ending }}
    {% endcall %}
{% endmacro %}
