{% macro k_fold(data, fold=none) %}
    {%- do trainset._declare_whole_table('k_fold') %}
    {%- do trainset._check_required('k_fold', {'data': data}) %}
    {%- set fold = none if fold is none else trainset._check_number('k_fold', 'fold', fold, least=0, whole=true) %}
    {%- set columns = trainset._fetch_split_columns('k_fold', data, 'fold') %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set changes = {
        'split': "case when fold = _trial then 'validation' else 'train' end",
        'fold': 'nullif(fold, _trial)',
    } %}
    {%- if fold is none %}
        {%- do trainset._check_new_names('k_fold', ['split_trial'], columns, 'Pass one trial, without it.') %}
        {%- do changes.update({'split_trial': '_trial'}) %}
    {%- endif %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'trials') %}
        -- The fold that each trial validates on.
        {% if fold is none %}
        select distinct fold as _trial
        {% else %}
        select case when count(*) > 0 and count(case when fold = {{ fold }} then 1 end) = 0 then {{ trainset._render_error('k_fold', [
            'no training row is in fold ' ~ fold ~ '. Use a fold from 0 to ', 'max(fold)', '.'
        ]) }} else {{ fold }} end as _trial
        {% endif %}
        from {{ data }}
        where split = 'train' and fold is not null
    {% endcall %}
    {%- call trainset._render_query(ctes) %}
        select
            {{ trainset._render_select_with_changes('samples', columns, changes) }}
        from {{ data }} as samples
        cross join trials
        where split = 'train'
            {% for flag in ['is_synthetic', 'is_pseudo_label'] if trainset._find_column(columns, flag) %}
            and not ({{ flag }} and fold = _trial)
            {% endfor %}
    {% endcall %}
{% endmacro %}
