{#- The names in the `_extra_columns` vars of `inputs`, such as ['searches']. They are known at parse time. -#}
{% macro _list_search_extra_names(inputs) %}
    {% set names = [] %}
    {% for input in inputs %}
        {% do names.extend(trainset._list_extra_column_names('trainset_' ~ input)) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{#- Whether searches or impressions have extra columns. -#}
{% macro _has_logged_columns() %}
    {{ return(trainset._list_search_extra_names(['searches', 'impressions']) | length > 0) }}
{% endmacro %}


{#- The feature name of the column `name` of `trainset_items`. It has a prefix if a logged column has the same name. -#}
{% macro _get_item_feature_name(name) %}
    {{ return('item_' ~ name if name in trainset._list_search_extra_names(['searches', 'impressions']) else name) }}
{% endmacro %}


{#- Declares each extra column a feature, which text is not by default. -#}
{% macro _declare_search_extra_features() %}
    {% for name in trainset._list_search_extra_names(['searches', 'impressions']) %}
        {% do trainset._declare_roles({trainset._shorten_name(name): 'feature'}) %}
    {% endfor %}
    {% for name in trainset._list_search_extra_names(['items']) %}
        {% do trainset._declare_roles({trainset._shorten_name(trainset._get_item_feature_name(name)): 'feature'}) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{#- A value of `kind` as a feature: {suffix, sql}, or none for a kind that cannot be one. `results` is the alias of the search. -#}
{% macro _plan_feature_value(sql, kind) %}
    {% if kind in ['date', 'timestamp'] %}
        {{ return({'suffix': '_days', 'sql': trainset._render_days_before_search(sql, '<=', kind)}) }}
    {% endif %}
    {% set value = {
        'text': sql,
        'integer': sql,
        'float': 'case when ' ~ trainset._sql('is_finite', trainset._sql('double', sql)) ~ ' then ' ~ sql ~ ' end',
        'boolean': 'case when ' ~ sql ~ ' then 1 when not ' ~ sql ~ ' then 0 end',
    }.get(kind) %}
    {{ return({'suffix': '', 'sql': value} if value else none) }}
{% endmacro %}


{#- `input_extra_columns` of `input` ('searches', 'impressions' or 'items'), each with `input`. -#}
{% macro _fetch_search_extra_columns(input, relation) %}
    {% set columns = [] %}
    {% for column in trainset.input_extra_columns('trainset_' ~ input, relation) %}
        {% if column.kind in ['list', 'other'] %}
            {% do trainset._raise_error(
                'search',
                'trainset_' ~ input ~ "_extra_columns has '" ~ column.name ~ "', of type " ~ column.type
                ~ ', which cannot be a feature. Map it to SQL that gives a number, text, a boolean or a time.'
            ) %}
        {% endif %}
        {% do columns.append(dict(column, input=input)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{#- The extra columns of the staged `searches` and `impressions`. -#}
{% macro _fetch_logged_columns(searches, impressions) %}
    {% set columns = trainset._fetch_search_extra_columns('searches', searches) + trainset._fetch_search_extra_columns('impressions', impressions) %}
    {% do trainset._check_search_feature_names(trainset._plan_logged_features(columns, 'search_id') | map(attribute='name') | list) %}
    {{ return(columns) }}
{% endmacro %}


{% macro _check_search_feature_names(names) %}
    {% set working_names = [
        'exclusion_reason', 'shown_at', 'counted_at', 'retracted_at', 'clicked_at', 'first_clicked_at', 'long_click_at',
        'first_shown_at', 'affects_from', 'title_id',
    ] %}
    {% set reserved = trainset._describe_fixed_search_columns() | list + trainset._get_bookkeeping_columns() | list + working_names %}
    {% do trainset._check_new_names('search', reserved + names, none, 'Give it another name in its _extra_columns var.') %}
{% endmacro %}


{#- [{name, sql}] for the logged `columns`, over the CTE `results` of `_render_logged_features`.
    `list_key` is the SQL of the columns that identify a result list. -#}
{% macro _plan_logged_features(columns, list_key) %}
    {% set features = [] %}
    {% for column in columns %}
        {% set value = trainset._plan_feature_value('results.' ~ trainset._quote_identifier(column.name), column.kind) %}
        {% set sql, index = value.sql, loop.index %}
        {% do features.append({'name': trainset._shorten_name(column.name ~ value.suffix), 'sql': sql}) %}
        {% if column.is_number and column.input == 'impressions' %}
            {% set is_middle = '2 * _order_' ~ index ~ ' between _count_' ~ index ~ ' and _count_' ~ index ~ ' + 2' %}
            {% set median = 'avg(case when ' ~ is_middle ~ ' then ' ~ trainset._sql('double', sql) ~ ' end) over (partition by ' ~ list_key ~ ')' %}
            {% do features.extend([
                {'name': trainset._shorten_name(column.name ~ '_rank'), 'sql': 'case when ' ~ sql ~ ' is not null then _rank_' ~ index ~ ' end'},
                {'name': trainset._shorten_name(column.name ~ '_to_median'), 'sql': trainset.ratio(sql, median)},
            ]) %}
        {% endif %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{#- Shared by training and scoring: the columns `keep` of each of `rows`, and the features of its logged `columns`. -#}
{% macro _render_logged_features(rows, keep, columns, list_key) %}
    {% set ctes = [] %}
    {% call trainset._add_cte(ctes, 'ordered_results') %}
        -- The order of each number within its result list. The median is the mean of the one or two middle values.
        select
            {% for column in columns %}
            {% if column.is_number and column.input == 'impressions' %}
            {% set sql = trainset._plan_feature_value('logged.' ~ trainset._quote_identifier(column.name), column.kind).sql %}
            rank() over (partition by {{ list_key }} order by {{ sql }} nulls last) as _rank_{{ loop.index }},
            row_number() over (partition by {{ list_key }} order by {{ sql }} nulls last) as _order_{{ loop.index }},
            count({{ sql }}) over (partition by {{ list_key }}) as _count_{{ loop.index }},
            {% endif %}
            {% endfor %}
            logged.*
        from {{ rows }} as logged
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select
            {{ keep | join(', ') }}{{ ',' if columns }}
            {% for feature in trainset._plan_logged_features(columns, list_key) %}
            {{ feature.sql }} as {{ trainset._quote_identifier(feature.name) }}{{ ',' if not loop.last }}
            {% endfor %}
        from ordered_results as results
    {% endcall %}
{% endmacro %}


{#- {name: kind for `read_input`} of the logged `columns` that `trainset_candidates_extra_columns` does not map. -#}
{% macro _plan_candidate_inputs(columns) %}
    {% set kinds, mapped_names = {}, trainset._list_search_extra_names(['candidates']) %}
    {% for column in columns if column.name not in mapped_names %}
        {% do kinds.update({column.name: {'float': 'number', 'date': 'timestamp'}.get(column.kind, column.kind)}) %}
    {% endfor %}
    {{ return(kinds) }}
{% endmacro %}


{#- SQL for the logged `column` in the staged candidates, where it has `kind`, in the type that training has.
    `kind` is none only if `trainset_candidates` is null. -#}
{% macro _render_candidate_value(column, kind) %}
    {% set sql = 'candidates.' ~ trainset._quote_identifier(column.name) %}
    {% set cast = {'text': 'text', 'float': 'double'}.get(column.kind) %}
    {% if kind is none %}
        {{ return('cast(null as ' ~ column.type ~ ')') }}
    {% elif kind == column.kind or [column.kind, kind] in [['integer', 'float'], ['timestamp', 'date']] %}
        {{ return(sql) }}
    {% elif cast and kind == 'integer' %}
        {{ return(trainset._sql(cast, sql)) }}
    {% endif %}
    {% do trainset._raise_error(
        'search_candidates',
        "the column '" ~ column.name ~ "' is " ~ column.kind ~ ' in trainset_' ~ column.input ~ ' and ' ~ kind
        ~ ' in trainset_candidates. Declare one kind for it in both _extra_columns vars.'
    ) %}
{% endmacro %}
