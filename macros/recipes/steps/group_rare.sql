{% macro group_rare(columns, min_count=none, min_share=none, other='other', to=none, suffix=none) %}
    {% set options = {
        'min_count': trainset._check_number('group_rare', 'min_count', (1 if min_share is not none else 10)
        if min_count is none else min_count, least=1, whole=true),
        'min_share': trainset._check_number('group_rare', 'min_share', min_share or 0, least=0, most=1),
        'other': other | string,
    } %}
    {% set lookups = [trainset.lookup(trainset._render_frequent_categories, 'n')] %}
    {% if to %}
        {% do lookups.append(trainset.lookup(trainset._render_fallback_categories, {'rare_become': 'text'}, key=to)) %}
    {% endif %}
    {{ return(trainset.step(
        'group_rare', columns, version=1, suffix=suffix, reads='category', returns='text', options=options,
        lookups=lookups, expression=trainset._render_group_rare
    )) }}
{% endmacro %}


{% macro _render_frequent_categories(key, step) %}
    with counts as ({{ trainset._render_category_counts(key, step) }})
    select category, n
    from counts
    cross join (select sum(n) as all_n from counts) as total
    where n >= {{ step.min_count }} and {{ trainset._sql('double',
        'n') }} / all_n >= {{ trainset._render_literal(step.min_share) }}
{% endmacro %}


{#- The prefix keeps item 5 apart from the rare items of category 5. -#}
{% macro _render_fallback_categories(key, step) %}
    select category, {{ trainset._render_literal(step.other ~ ':') }} || {{ trainset._sql('text', 'category') }} as rare_become
    from ({{ trainset._render_frequent_categories(key, step) }}) as common
{% endmacro %}


{% macro _render_group_rare(column, stats, step) -%}
    case when {{ stats.n }} is not null then {{ column }} else coalesce({{ stats.rare_become
        or 'null' }}, {{ trainset._render_literal(step.other) }}) end
{%- endmacro %}
