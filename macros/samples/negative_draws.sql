{#- The draws of `sample_negatives`, by rejection sampling. Each strategy reads `_positives` and `_user_items`, and adds
    `_negatives`, with `_row`, `_item_index` and `_weight`. -#}

{#- The share of draws that are rejected or repeated is known, so one round is enough: its margin leaves a positive short
    with a probability under 1e-6. Where that takes more draws than there are items, each item is tried once instead. -#}
{% macro _add_uniform_negative_ctes(ctes, plan) %}
    {% set count = plan.negatives %}
    {% set acceptance = trainset._sql('double', 'greatest(_eligible_count - ' ~ (count - 1) ~ ', 1)') ~ ' / _items_before' %}
    {% set draws = 'ceil((' ~ (count + 1) ~ ' + ' ~ (10 + 5 * count ** 0.5) | round | int ~ ' * sqrt(1 - ' ~ acceptance ~ ')) / (' ~ acceptance ~ '))' %}
    {% call trainset._add_cte(ctes, '_requests') %}
        -- Enough draws for {{ count }} distinct eligible items, with a margin of five standard deviations.
        select _row, _user, _time, _items_before, _eligible_count, {{ trainset._sql('bigint', 'least(_items_before, ' ~ draws ~ ')') }} as _draw_count
        from _positives
        where _eligible_count > 0
    {% endcall %}
    {% call trainset._add_cte(ctes, '_draws') %}
        -- Random items, or all items in a random order.
        select
            _row,
            _user,
            _time,
            _eligible_count,
            case when _draw_count = _items_before then _copy else {{ trainset._sql('mod', '_hash', '_items_before') }} end as _item_index,
            case when _draw_count = _items_before then _hash else _copy end as _draw
        from ({{ trainset._render_draw_hashes('_requests', '_draw_count', plan.seed) | indent(8) }}) as _hashed
    {% endcall %}
    {% do trainset._add_accepted_draws_cte(ctes, '_accepted', '_draws') %}
    {% call trainset._add_cte(ctes, '_negatives') %}
        -- Each negative stands for an equal share of the eligible items.
        select _row, _item_index, {{ trainset._sql('double', '_eligible_count') }} / least(_found_count, {{ count }}) as _weight
        from _accepted
        where _rank <= {{ count }}
    {% endcall %}
{% endmacro %}


{#- A draw is the item of a random earlier row. The share that is rejected is not known, so a positive that is short
    continues with 16 times as many draws, twice at most. -#}
{% macro _add_popular_negative_ctes(ctes, plan) %}
    {% set count, rounds = plan.negatives, [] %}
    {% set is_complete = '_found_count >= least(_eligible_count, ' ~ (count + 1) ~ ')' %}
    {% for factor in [1, 16, 256] %}
        {% set draw_count, round = (2 * count + 6) * factor, '_round_' ~ loop.index %}
        {% set previous, is_last = '_round_' ~ loop.index0, loop.last %}
        {% call trainset._add_cte(ctes, round ~ '_requests') %}
            -- The positives that lack {{ count }} eligible items and one more, which gives the weights.
            select _row, _user, _time, _rows_before, _eligible_count
            from {{ previous ~ '_requests' if rounds else '_positives' }} as _pending
            {% if rounds %}
            left join (select _row as _complete_row from {{ previous }} where _rank = 1 and {{ is_complete }}) as _complete on _row = _complete_row
            where _complete_row is null
            {% else %}
            where _eligible_count > 0
            {% endif %}
        {% endcall %}
        {% call trainset._add_cte(ctes, round ~ '_draws') %}
            -- The items of {{ draw_count }} random earlier rows.
            select _hashed._row, _hashed._user, _hashed._time, _eligible_count, _numbered._item_index, _copy as _draw
            from ({{ trainset._render_draw_hashes(round ~ '_requests', draw_count, plan.seed) | indent(12) }}) as _hashed
            inner join _numbered on {{ trainset._sql('mod', '_hashed._hash', '_hashed._rows_before') }} = _numbered._row
        {% endcall %}
        {% do trainset._add_accepted_draws_cte(ctes, round, round ~ '_draws') %}
        {% do rounds.append({'name': round, 'draw_count': draw_count, 'condition': '' if is_last else ' and ' ~ is_complete}) %}
    {% endfor %}
    {% call trainset._add_cte(ctes, '_chosen') %}
        -- Sampling stops at one item too many. An item had a chance at each draw until then, apart from its own repeats.
        {% for round in rounds %}
        {{ 'union all' if not loop.first }}
        select _stops._row, _stops._item_index, _stops._time, min(_stop) + 1 - count(*) as _chances
        from (
            select *, coalesce(max(case when _rank > {{ count }} then _draw end) over (partition by _row), {{ round.draw_count }}) as _stop
            from {{ round.name }}
            where _rank <= {{ count + 1 }}{{ round.condition }}
        ) as _stops
        inner join {{ round.name }}_draws as _drawn on _stops._row = _drawn._row and _stops._item_index = _drawn._item_index
        where _drawn._draw < _stop
        group by 1, 2, 3
        {% endfor %}
    {% endcall %}
    {% call trainset._add_cte(ctes, '_popularity') %}
        -- The rows of each drawn item before the positive's time. Draws sort before rows with the same time.
        select *, sum(_is_row) over (partition by _item_index order by _time, _is_row rows unbounded preceding) as _item_rows
        from (
            select _item_index, _time, 0 as _is_row, _row, _chances from _chosen
            union all
            select _item_index, _time, 1, null, null from _numbered
        ) as _timeline
    {% endcall %}
    {% set share = trainset._sql('double', '_item_rows') ~ ' / _rows_before' %}
    {% call trainset._add_cte(ctes, '_negatives') %}
        -- The weight is 1 / the probability that an item of this popularity is drawn in so many chances.
        select
            _popularity._row,
            _popularity._item_index,
            case
                when _eligible_count <= {{ count }} or {{ share }} * _chances > 40 then 1
                else 1 / (1 - power(1 - {{ share }}, _chances))
            end as _weight
        from _popularity
        inner join _positives on _popularity._row = _positives._row
    {% endcall %}
{% endmacro %}


{#- Each row of `requests`, `draw_count` times, with the index `_copy` and an independent `_hash`. -#}
{% macro _render_draw_hashes(requests, draw_count, seed) %}
    {% set columns = [{'name': '_row', 'kind': 'integer'}, {'name': '_copy', 'kind': 'integer'}] %}
    {{ return(
        '\n    select *, ' ~ trainset._render_hash(['_row', '_copy'], seed, 'sample_negatives', columns) ~ ' as _hash'
        ~ '\n    from (' ~ trainset._sql('samples.repeat', requests, draw_count) ~ ') as _copies\n'
    ) }}
{% endmacro %}


{% macro _add_accepted_draws_cte(ctes, name, draws) %}
    {% call trainset._add_cte(ctes, name) %}
        -- The distinct drawn items that the user has not had, ranked by their first draw.
        select
            *,
            row_number() over (partition by _row order by _draw) as _rank,
            count(*) over (partition by _row) as _found_count
        from (
            select _row, _time, _eligible_count, _drawn._item_index, min(_draw) as _draw
            from {{ draws }} as _drawn
            left join _user_items on _drawn._user = _user_items._user and _drawn._item_index = _user_items._item_index
            where _had_at is null or _had_at > _time
            group by 1, 2, 3, 4
        ) as _eligible
    {% endcall %}
{% endmacro %}
