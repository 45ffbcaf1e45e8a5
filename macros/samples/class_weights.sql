{% macro class_weights(data, label) %}
    {%- do trainset._declare_whole_table('class_weights') %}
    {%- do trainset._check_required('class_weights', {'data': data, 'label': label}) %}
    {%- set columns = trainset._fetch_split_columns('class_weights', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- set class = trainset._render_column('class_weights', 'label', label, columns) %}
    {%- set weight = trainset._render_current_weight(columns) %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'classes') %}
        -- The factor that gives each class the same total weight.
        select {{ class }} as _class, avg(sum({{ weight }})) over () / nullif(sum({{ weight }}), 0) as _factor
        from {{ data }}
        where split = 'train' and {{ class }} is not null
        group by 1
    {% endcall %}
    {%- call trainset._render_query(ctes) %}
        select
            {{ trainset._render_select_with_changes('samples', columns, {
                'sample_weight': weight ~ " * case when split = 'train' then coalesce(classes._factor, 1) else 1 end"
            }) }}
        from {{ data }} as samples
        left join classes on {{ class }} = classes._class
        where {{ trainset._render_training_label_guard('class_weights', data, label) }}
    {% endcall %}
{% endmacro %}
