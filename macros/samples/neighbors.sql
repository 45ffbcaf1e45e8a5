{#- Adds the CTE `neighbors` (`_hash`, `_other`, `_rank` from 1 to `_choices`): the `count` nearest other rows in the same
    fold, for each row of `points`, which has `_hash`, `_fold` and the coordinates `_x1`, `_x2`, ...
    A row that is alone in its fold is its own neighbour.

    Up to `exact_up_to` points, all pairs are compared. Above that, each point belongs to the cell of the
    nearest of 1,024 sampled points, and looks in its 16 nearest cells, at no more than 500 points in each. -#}
{% macro _add_nearest_neighbor_ctes(ctes, dimensions, count, exact_up_to) %}
    {% set cells, probes, block = 1024, [16, count + 1] | max, 500 %}
    {% set axes = [] %}
    {% for axis in range(1, dimensions + 1) %}
        {% do axes.append('_x' ~ axis) %}
    {% endfor %}
    {% set coordinates = (['_fold'] + axes) | join(', ') %}

    {% call trainset._add_cte(ctes, 'exact_points') %}
        -- Up to exact_up_to points, all pairs are compared.
        select _hash, {{ coordinates }}, {{ trainset._render_tie_breaker('row_number() over (order by _hash)') }} as _tie_breaker
        from points
        where (select count(*) from points) <= {{ exact_up_to }}
    {% endcall %}
    {% do trainset._add_nearest_cte(ctes, 'exact_pairs', 'exact_points', 'exact_points', axes, count + 1) %}

    {% call trainset._add_cte(ctes, 'approximate_points') %}
        -- Above that, the search uses an inverted index.
        select _hash, {{ coordinates }}
        from points
        where (select count(*) from points) > {{ exact_up_to }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'centres') %}
        -- The centre of each cell of the index: a sampled point.
        select row_number() over (order by _least) as _hash, {{ coordinates }}, {{ trainset._render_tie_breaker('row_number() over (order by _least)') }} as _tie_breaker
        from (
            select {{ coordinates }}, min(_hash) as _least from approximate_points group by {{ coordinates }} order by _least limit {{ cells }}
        ) as sampled
    {% endcall %}
    {% do trainset._add_nearest_cte(ctes, 'near_cells', 'approximate_points', 'centres', axes, probes) %}
    {% call trainset._add_cte(ctes, 'members') %}
        -- The cell of each point.
        select
            _hash,
            _other as _cell,
            row_number() over (partition by _other order by _hash) as _position,
            {{ trainset._sql('divide', 'count(*) over (partition by _other) + ' ~ (block - 1), block) }} as _blocks
        from near_cells
        where _rank < 2
    {% endcall %}
    {% call trainset._add_cte(ctes, 'blocks') %}
        -- Large cells are divided into blocks.
        select
            members._hash,
            {{ coordinates }},
            {{ trainset._sql('mod', '_position', '_blocks') }} * {{ cells }} + _cell as _block,
            {{ trainset._render_tie_breaker(trainset._sql('divide', '_position', '_blocks') ~ ' * ' ~ cells ~ ' + _cell') }} as _tie_breaker
        from members
        inner join approximate_points on members._hash = approximate_points._hash
    {% endcall %}
    {% call trainset._add_cte(ctes, 'probes_by_block') %}
        -- The block that each point searches in each of its nearest cells.
        select near_cells._hash, {{ coordinates }}, {{ trainset._sql('mod', 'near_cells._hash', '_blocks') }} * {{ cells }} + _cell as _block
        from near_cells
        inner join (select distinct _cell, _blocks from members) as cells on near_cells._other = cells._cell
        inner join approximate_points on near_cells._hash = approximate_points._hash
    {% endcall %}
    {% do trainset._add_nearest_cte(ctes, 'block_pairs', 'probes_by_block', 'blocks', axes, count + 1, within='_block') %}

    {% call trainset._add_cte(ctes, 'fold_pairs') %}
        -- The pairs of distinct rows, and last in rank each row with itself.
        select _hash, _other, _rank
        from (select * from exact_pairs union all select * from block_pairs) as found
        where _hash <> _other
        union all
        select _hash, _hash, {{ count + 2 }} from points
    {% endcall %}
    {% call trainset._add_cte(ctes, 'neighbors') %}
        -- The neighbours of each point, by distance.
        select
            _hash,
            _other,
            row_number() over (partition by _hash order by _rank) as _rank,
            greatest(least(count(*) over (partition by _hash) - 1, {{ count }}), 1) as _choices
        from fold_pairs
    {% endcall %}
{% endmacro %}


{#- A top-k by one sort key is much faster than by two. So ties are broken inside
    the distance, by a factor that differs from 1 by about a billionth, and from candidate to candidate. -#}
{% macro _render_tie_breaker(number) %}
    {{ return('1 + ' ~ trainset._sql('double', number) ~ ' / ' ~ 2 ** 46) }}
{% endmacro %}


{#- Adds the CTE `name`: for each `_hash` of `queries`, the `count` nearest `candidates` of its fold, itself included.
    Other folds rank last in the distance too, because a dialect may cut the candidates off before the filter. -#}
{% macro _add_nearest_cte(ctes, name, queries, candidates, axes, count, within=none) %}
    {% set squares = [] %}
    {% for axis in axes %}
        {% do squares.append(trainset._format('(a.{0} - b.{0}) * (a.{0} - b.{0})', axis)) %}
    {% endfor %}
    {% set distance = 'case when a._fold = b._fold then ' ~ squares | join(' + ') ~ ' + 1e-290 else 1e300 end * b._tie_breaker' %}
    {% set join = trainset._format('inner join {0} as b on a.{1} = b.{1}', candidates, within) if within
        else 'cross join ' ~ trainset._sql('samples.candidates', candidates, distance, count) ~ ' as b' %}
    {% call trainset._add_cte(ctes, name) %}{{ trainset._sql('samples.nearest', queries ~ ' as a ' ~ join ~ ' where a._fold = b._fold', distance, count) }}{% endcall %}
{% endmacro %}
