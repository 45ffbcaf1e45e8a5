{#- Generic dbt tests. Each selects what is wrong, so that `--store-failures` shows it. -#}

{% test one_row_per_sample(model, key) %}
    {%- do trainset._check_required('one_row_per_sample', {'key': key}) %}
    {%- set keys = trainset._render_columns('one_row_per_sample', 'key', key, trainset._fetch_columns(model)) %}
select {{ keys | join(', ') }}, count(*) as row_count
from {{ model }}
group by {{ keys | join(', ') }}
having count(*) > 1 or {{ keys | join(' is null or ') }} is null
{% endtest %}


{% test no_group_in_two_splits(model, group, split='split') %}
    {#- dbt v2 takes an argument named `group` for the test's config, which it provides only at run time. #}
    {%- if not execute and not group %}
        {{- return('') }}
    {%- endif %}
    {%- set group = group or config.get('group') %}
    {%- do trainset._check_required('no_group_in_two_splits', {'group': group}) %}
    {{- trainset._render_split_overlap('no_group_in_two_splits', model, 'group', group, split) }}
{% endtest %}


{% test no_row_in_two_splits(model, columns=none, ignore=none, split='split') %}
    {%- set name = 'no_row_in_two_splits' %}
    {%- set compared = trainset._as_list(columns) %}
    {%- if not compared %}
        {%- set known = trainset._fetch_required_columns(name, 'model', model) %}
        {%- if not known %}
            {{- return(trainset._render_placeholder(model)) }}
        {%- endif %}
        {%- do trainset._render_columns(name, 'ignore', ignore, known) %}
        {%- set skipped = (trainset._as_list(ignore) + [split] + trainset._get_bookkeeping_columns() | list) | map('lower') | list %}
        {%- for column in known if column.name | lower not in skipped %}
            {%- do compared.append(column.name) %}
        {%- endfor %}
    {%- endif %}
    {{- trainset._render_split_overlap(name, model, 'columns', compared, split) }}
{% endtest %}


{% macro _render_split_overlap(caller_name, data, name, shared, split) %}
    {%- set columns = trainset._fetch_columns(data) %}
    {%- set shared = trainset._render_columns(caller_name, name, shared, columns) | join(', ') %}
    {%- set split = trainset._render_column(caller_name, 'split', split, columns) %}
select {{ shared }}, min({{ split }}) as one_split, max({{ split }}) as another_split
from {{ data }}
group by {{ shared }}
having min({{ split }}) <> max({{ split }})
{% endmacro %}


{% test splits_ordered_in_time(model, time, gap='0s') %}
    {%- set name = 'splits_ordered_in_time' %}
    {%- do trainset._check_required(name, {'time': time}) %}
    {%- set micros = trainset._render_time_column(name, 'time', time, trainset._fetch_columns(model)) %}
    {%- set gap = trainset._parse_duration(name, 'gap', gap, allow_zero=true) %}
with time_ranges as (
    select
        split,
        case split when 'train' then 1 when 'validation' then 2 when 'test' then 3 end as split_order,
        min({{ micros }}) as first_time,
        max({{ micros }}) as last_time
    from {{ model }}
    group by split
)

select
    earlier.split as earlier_split,
    {{ trainset._sql('timestamp', 'earlier.last_time') }} as ends_at,
    later.split as later_split,
    {{ trainset._sql('timestamp', 'later.first_time') }} as starts_at
from time_ranges as earlier
inner join time_ranges as later on earlier.split_order < later.split_order
where earlier.last_time + {{ [gap, 1] | max }} > later.first_time
{% endtest %}


{% test enough_of_each_class(model, label, at_least=10, splits=none) %}
    {%- set name = 'enough_of_each_class' %}
    {%- do trainset._check_required(name, {'label': label}) %}
    {%- set label = trainset._render_column(name, 'label', label, trainset._fetch_columns(model)) %}
    {%- set expected_splits = trainset._as_list(splits) or ['train', 'validation', 'test'] %}
with counts as (
    select split, {{ label }} as label, count(*) as row_count
    from {{ model }}
    where {{ label }} is not null
    group by 1, 2
),

splits as (
    {{ trainset._render_constant_rows(['split'], expected_splits | batch(1)) | indent(4) }}
),

classes as (
    select distinct label from counts
)

select splits.split, classes.label, coalesce(counts.row_count, 0) as row_count
from splits
left join classes on 1 = 1
left join counts on splits.split = counts.split and classes.label = counts.label
{#- Under --empty no split has rows, which is no fault. #}
where {{ 'false and ' if flags.EMPTY }}(
    coalesce(counts.row_count, 0) < {{ trainset._check_number(name, 'at_least', at_least, least=1, whole=true) }}
    or (select count(*) from classes) < 2
)
{% endtest %}
