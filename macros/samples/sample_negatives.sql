{% macro sample_negatives(data, user, item, time, negatives=4, strategy='uniform', keep=none, where=none, label='label', seed=0) %}
    {%- set name = 'sample_negatives' %}
    {%- do trainset._declare_whole_table(name) %}
    {%- do trainset._check_required(name, {'data': data, 'user': user, 'item': item, 'time': time, 'label': label}) %}
    {%- do trainset._check_number(name, 'negatives', negatives, least=1, most=1000, whole=true) %}
    {%- do trainset._check_number(name, 'seed', seed, whole=true) %}
    {%- do trainset._check_choice(name, 'strategy', strategy, ['uniform', 'popularity']) %}
    {%- for argument, column in {'user': user, 'item': item, 'time': time, 'label': label}.items() if column is not string %}
        {%- do trainset._raise_error(name, argument ~ ' is ' ~ trainset._format_value(column) ~ '. Write the name of one column.') %}
    {%- endfor %}
    {%- do trainset._declare_roles({user: 'id', item: 'id', 'group_id': 'id', label: 'label'}) %}
    {%- do trainset._declare_group('group_id') %}
    {%- set columns = trainset._fetch_required_columns(name, 'data', data) %}
    {%- if not columns %}
        {{- return(trainset._render_placeholder(data)) }}
    {%- endif %}
    {%- do trainset._check_condition(name, 'where', where, columns) if where %}
    {%- set plan = trainset._plan_negatives(data, columns, user, item, time, keep, label) %}
    {{- trainset._render_negatives(dict(plan, where=trainset._normalize_sql(where), negatives=negatives | int, strategy=strategy, seed=seed | int)) | trim }}
{% endmacro %}


{#- `names` are the user, item, time and copied columns. Any other column may describe the positive's item, and is left out. -#}
{% macro _plan_negatives(data, columns, user, item, time, keep, label) %}
    {% set name, selected, keys = 'sample_negatives', [], {} %}
    {% for column_name in [user, item, time] + trainset._as_list(keep) %}
        {% if not trainset._find_column(columns, column_name) %}
            {% do trainset._raise_error(name, 'data has no column ' ~ trainset._format_value(column_name) ~ '. ' ~ trainset._format_column_choices(columns)) %}
        {% endif %}
        {% do selected.append(trainset._find_column(columns, column_name)) %}
    {% endfor %}
    {% for column in columns if column.name | lower in ['split', 'fold'] and column not in selected %}
        {% do selected.append(column) %}
    {% endfor %}
    {% do trainset._check_new_names(name, selected | map(attribute='name') | list + ['group_id', label, 'sample_weight'], none,
        'Name each column once, or pass another label.') %}
    {% do trainset._check_working_names(name, '_user _item _time _hash _weight _is_selected _item_index _item_value _first_time _rows_before _items_before _row _is_first _eligible_count'.split(), selected) %}
    {% set names = [] %}
    {% for column in selected %}
        {% do names.append(trainset._quote_identifier(column.name)) %}
    {% endfor %}
    {#- Not every engine can partition by a float. -#}
    {% for key, column, sql in zip(['user_key', 'item_key'], selected, names) %}
        {% do keys.update({key: trainset._render_key_text(sql, columns) if column.kind == 'float' else sql}) %}
    {% endfor %}
    {% set tie_breakers = [] %}
    {% for column, sql in zip(selected[3:], names[3:]) if column.kind not in ['list', 'other'] %}
        {% do tie_breakers.append(sql) %}
    {% endfor %}
    {{ return(dict(
        keys, data=data, columns=columns, names=names, tie_breakers=tie_breakers, label=trainset._quote_identifier(label),
        time=trainset._render_time_column(name, 'time', time, columns), weight=trainset._render_current_weight(columns)
    )) }}
{% endmacro %}


{% macro _render_negatives(plan) %}
    {% set ctes, item = [], plan.names[1] %}
    {% do trainset._add_positive_ctes(ctes, plan) %}
    {% do (trainset._add_uniform_negative_ctes if plan.strategy == 'uniform' else trainset._add_popular_negative_ctes)(ctes, plan) %}
    {% call trainset._render_query(ctes) %}
        -- Each positive, and then its negatives.
        select {{ plan.names | join(', ') }}, _row as group_id, 1 as {{ plan.label }}, _weight as sample_weight
        from _positives
        union all
        select
            {% for name in plan.names %}
            {{ '_items._item_value' if name == item else '_positives.' ~ name }},
            {% endfor %}
            _positives._row,
            0,
            _positives._weight * _negatives._weight
        from _negatives
        inner join _positives on _negatives._row = _positives._row
        inner join _items on _negatives._item_index = _items._item_index
    {% endcall %}
{% endmacro %}


{#- Numbers the rows and the items in the order of time, from 0. What existed before a time is then a range of numbers, and a
    draw is a hash modulo its length. Each row of `_positives` has the ranges `_rows_before` and `_items_before`. -#}
{% macro _add_positive_ctes(ctes, plan) %}
    {% set user, item, time = plan.names[:3] %}
    {% set null_error = trainset._render_error('sample_negatives', [
        'a row has ' ~ user ~ ' = ', user, ', ' ~ item ~ ' = ', item, ' and ' ~ time ~ ' = ', time, '. Leave out the rows in which one of them is null.'
    ]) %}
    {% call trainset._add_cte(ctes, '_interactions') %}
        -- The log. A hash orders the rows of one time alike on every engine.
        select
            {{ plan.names | join(', ') }},
            {{ plan.user_key }} as _user,
            {{ plan.item_key }} as _item,
            case
                when {{ user }} is null or {{ item }} is null or {{ time }} is null then {{ null_error }}
                else {{ plan.time }}
            end as _time,
            {{ trainset._render_hash([user, item] + plan.tie_breakers, 0, 'sample_negatives_order', plan.columns) }} as _hash,
            {{ plan.weight }} as _weight,
            {{ 'case when ' ~ plan.where ~ ' then 1 else 0 end' if plan.where else 1 }} as _is_selected
        from {{ plan.data }}
    {% endcall %}
    {% call trainset._add_cte(ctes, '_first_times') %}
        -- An item exists after its first row.
        select _item, {{ item }} as _item_value, min(_time) as _first_time
        from _interactions
        group by 1, 2
    {% endcall %}
    {% call trainset._add_cte(ctes, '_times') %}
        -- The rows and the new items of each time.
        select _time, {{ trainset._sql('divide', '_time', 3600000000) }} as _hour, sum(_is_row) as _row_count, sum(1 - _is_row) as _item_count
        from (select _time, 1 as _is_row from _interactions union all select _first_time, 0 from _first_times) as _arrivals
        group by _time
    {% endcall %}
    {% call trainset._add_cte(ctes, '_hours') %}
        -- Both before each hour, so that the one unpartitioned window reads a row for each hour.
        select
            _hour,
            sum(sum(_row_count)) over (order by _hour rows unbounded preceding) - sum(_row_count) as _row_offset,
            sum(sum(_item_count)) over (order by _hour rows unbounded preceding) - sum(_item_count) as _item_offset
        from _times
        group by _hour
    {% endcall %}
    {% set running = 'over (partition by _times._hour order by _time rows unbounded preceding)' %}
    {% call trainset._add_cte(ctes, '_totals') %}
        -- Both before each time.
        select
            _time,
            {{ trainset._sql('bigint', '_row_offset + sum(_row_count) ' ~ running ~ ' - _row_count') }} as _rows_before,
            {{ trainset._sql('bigint', '_item_offset + sum(_item_count) ' ~ running ~ ' - _item_count') }} as _items_before
        from _times
        inner join _hours on _times._hour = _hours._hour
    {% endcall %}
    {% set item_hash = trainset._render_hash('_item_value', 0, 'sample_negatives_order') %}
    {% call trainset._add_cte(ctes, '_items') %}
        -- The items, numbered in the order of their first times.
        select _item, _item_value, _first_time, _items_before + row_number() over (partition by _first_time order by {{ item_hash }}) - 1 as _item_index
        from _first_times
        inner join _totals on _first_time = _totals._time
    {% endcall %}
    {% call trainset._add_cte(ctes, '_numbered') %}
        -- The rows, numbered in the order of their times.
        select
            _interactions.*,
            _item_index,
            _first_time,
            _rows_before,
            _items_before,
            _rows_before + row_number() over (partition by _interactions._time order by _hash, _weight, _is_selected) - 1 as _row,
            case when row_number() over (partition by _user, _item_index order by _interactions._time) = 1 then 1 else 0 end as _is_first
        from _interactions
        inner join _items on _interactions._item = _items._item
        inner join _totals on _interactions._time = _totals._time
    {% endcall %}
    {% call trainset._add_cte(ctes, '_counted') %}
        -- An item is eligible if it existed before the row's time, and the user has no row of it at or before that time.
        select
            *,
            {{ trainset._sql('bigint', '_items_before
                - sum(_is_first) over (partition by _user order by _time)
                + sum(case when _time = _first_time then _is_first else 0 end) over (partition by _user, _time)') }} as _eligible_count
        from _numbered
    {% endcall %}
    {% call trainset._add_cte(ctes, '_positives') %}
        -- The rows to draw for. The others are only history.
        select * from _counted where _is_selected = 1
    {% endcall %}
    {% call trainset._add_cte(ctes, '_user_items') %}
        -- When each user first had each item.
        select _user, _item_index, _time as _had_at from _numbered where _is_first = 1
    {% endcall %}
{% endmacro %}
