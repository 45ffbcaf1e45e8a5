{% macro recall_at_k(data, group, label, score, k=10, by=none) %}
    {%- set name = 'recall_at_k' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- do trainset._check_required(name, {'data': data, 'group': group, 'label': label, 'score': score, 'k': k}) %}
    {%- set columns, cutoffs = trainset._fetch_columns(data), [] %}
    {%- for cutoff in trainset._as_list(k) | unique %}
        {%- do cutoffs.append([trainset._check_number(name, 'k', cutoff, least=1, whole=true)]) %}
    {%- endfor %}
    {%- set by = trainset._render_columns(name, 'by', by, columns) %}
    {%- set group = trainset._render_key_text(by + trainset._render_columns(name, 'group', group, columns), columns) %}
    {%- set score = trainset._sql('double', trainset._render_column(name, 'score', score, columns, ['integer', 'float'])) %}
    {%- set is_relevant = trainset._render_column(name, 'label', label, columns, ['integer', 'float', 'boolean'])
        ~ ('' if trainset._get_column_kind(columns, label) == 'boolean' else ' > 0') %}
    {{- trainset._render_recall_at_k(data, group, is_relevant, score, cutoffs, by) | trim }}
{% endmacro %}


{% macro _render_recall_at_k(data, group, is_relevant, score, cutoffs, by) %}
    {% set ctes, by_prefix = [], by | join(', ') ~ ', ' if by else '' %}
    {% call trainset._add_cte(ctes, 'ties') %}
        -- The rows of each group with each score. NaN counts as null, and infinity does not.
        select {{ by_prefix }}_group, _score, count(*) as _row_count, sum(_is_relevant) as _relevant_count
        from (
            select
                {{ by_prefix }}{{ group }} as _group,
                case when {{ trainset._sql('is_finite', '1 / (1 + abs(' ~ score ~ '))') }} then {{ score }} end as _score,
                case when {{ is_relevant }} then 1 else 0 end as _is_relevant
            from {{ data }}
        ) as scored_rows
        group by {{ by_prefix }}_group, _score
    {% endcall %}
    {% call trainset._add_cte(ctes, 'ranked_ties') %}
        -- The rows that rank above each score. Rows with no score rank last.
        select
            *,
            sum(_row_count) over (partition by _group order by _score desc nulls last rows unbounded preceding) - _row_count as _rows_above,
            sum(_relevant_count) over (partition by _group) as _relevant_total
        from ties
    {% endcall %}
    {% call trainset._add_cte(ctes, 'cutoffs') %}{{ trainset._render_constant_rows(['_k'], cutoffs) }}{% endcall %}
    {% call trainset._render_query(ctes) %}
        -- Tied rows count by their share of the top k, which is the mean over all their orders.
        select
            {{ by_prefix }}_k as k,
            sum(
                {{ trainset._sql('double', '_relevant_count') }} / _relevant_total
                * least(greatest(_k - _rows_above, 0), _row_count) / _row_count
            ) / count(distinct _group) as recall,
            count(distinct _group) as group_count
        from ranked_ties
        cross join cutoffs
        where _relevant_count > 0
        group by {{ by_prefix }}_k
    {% endcall %}
{% endmacro %}
