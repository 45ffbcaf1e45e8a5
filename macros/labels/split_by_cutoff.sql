{% macro split_by_cutoff(data, as_of, horizon, group, folds=5, seed=0) %}
    {%- set name = 'split_by_cutoff' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- do trainset._check_required(name, {'data': data, 'as_of': as_of, 'horizon': horizon, 'group': group}) %}
    {%- set columns = trainset._fetch_columns(data) %}
    {%- do trainset._check_new_names(name, ['split', 'fold'], columns, 'Rename it or leave it out.') %}
    {%- set cutoff = trainset._render_time_column(name, 'as_of', as_of, columns) %}
    {%- set length = trainset._render_labelled_duration(trainset._parse_duration(name, 'horizon', horizon)) %}
    {%- set closes = cutoff ~ ' + ' ~ length %}
    {%- set groups = trainset._render_columns(name, 'group', group, columns) %}
    {%- set hash = trainset._render_hash(groups, trainset._check_number(name, 'seed', seed, whole=true), 'split', columns) %}
    {%- set folds = trainset._check_number(name, 'folds', folds, least=1, most=100, whole=true) %}
    {%- set fold = trainset._render_hash_fold(hash, folds) %}
    {%- set training_rows = data ~ ' as samples cross join last_cutoffs where ' ~ closes ~ ' <= _validation' %}
    {%- set labels = trainset._list_split_labels(data) %}
    {%- set too_few = trainset._render_error(name, [
        'a split by time needs three cutoffs that are at least ' ~ horizon ~ ' apart, but the samples run from ',
        trainset._sql('timestamp', '_first'), ' to ', trainset._sql('timestamp', '_test'),
        '. Add earlier cutoffs, or split another way.'
    ]) %}

    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'last_cutoffs') %}
        -- The test cutoff is the latest. The validation cutoff is the latest whose label window ends by then.
        select
            min({{ cutoff }}) as _first,
            max(case when {{ closes }} <= _test then {{ cutoff }} end) as _validation,
            max(_test) as _test
        from {{ data }} as samples
        cross join (select max({{ cutoff }}) as _test from {{ data }} as samples) as latest
    {% endcall %}
    {%- call trainset._render_query(ctes) %}
        select
            samples.*,
            case
                when {{ cutoff }} = _test then 'test'
                when {{ cutoff }} = _validation then 'validation'
                when {{ closes }} <= _validation then 'train'
            end as split,
            case when {{ closes }} <= _validation then {{ fold }} end as fold
        from {{ data }} as samples
        cross join last_cutoffs
        where case when _first + {{ length }} > coalesce(_validation, _first) then {{ too_few }} else 0 end = 0
            and {{ trainset._render_fold_guard(name, training_rows, groups, hash, folds, 'Add more groups, lower folds, or change seed.') }}
            {% if labels %}
            and {{ trainset._render_label_guard(name, data, labels) }}
            {% endif %}
    {% endcall %}
{%- endmacro %}
