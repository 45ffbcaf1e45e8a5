{#- The estimator of `search_propensities`: intervention harvesting under the position-based model, in which a result is
    clicked with the probability propensity(position) x relevance(query, item). -#}

{#- A query with a row for each ordered pair of positions. Where one query showed one item at both, `weight` adds the clicks
    at `position` times the share of that item's impressions at `other_position`. Its expectation is propensity(position)
    times a factor that is the same for the reversed pair, so relevance cancels in their ratio (Mantel-Haenszel). -#}
{% macro _render_position_pairs(labels, requests, splits) %}
    {% set ctes = [] %}
    {% call trainset._add_cte(ctes, 'training_end') %}
        -- The time of the last training search.
        select max(requests.searched_at) as last_searched_at
        from {{ requests }} as requests
        inner join {{ splits }} as splits on splits.search_id = requests.search_id
        where splits.split = 'train'
    {% endcall %}
    {% call trainset._add_cte(ctes, 'cells') %}
        -- Training rows, and the searches with no click from their period: omitting those would flatten the estimate.
        select
            requests.query,
            labels.item_id,
            labels.position,
            count(*) as impression_count,
            count(case when labels.label > 0 then 1 end) as click_count
        from {{ labels }} as labels
        inner join {{ requests }} as requests on requests.search_id = labels.search_id
        left join {{ splits }} as splits on splits.search_id = labels.search_id
        cross join training_end
        where (labels.exclusion_reason is null and splits.split = 'train')
            or (labels.exclusion_reason = 'no_click' and labels.searched_at <= last_searched_at)
        group by requests.query, labels.item_id, labels.position
    {% endcall %}
    {% call trainset._add_cte(ctes, 'shares') %}
        -- The share of each position in the impressions of a query and item.
        select
            coalesce(query, '') as query,
            item_id,
            position,
            click_count,
            {{ trainset.ratio('impression_count', 'sum(impression_count) over (partition by query, item_id)') }} as impression_share
        from cells
    {% endcall %}
    {% call trainset._render_query(ctes) %}
        select clicked.position, other.position as other_position, sum(clicked.click_count * other.impression_share) as weight
        from shares as clicked
        inner join shares as other on other.query = clicked.query and other.item_id = clicked.item_id
        where clicked.click_count > 0 and other.position <> clicked.position
        group by clicked.position, other.position
    {% endcall %}
{% endmacro %}


{#- A row (position, propensity, evidence) for each position of the training set. Each propensity follows from those above it,
    a recurrence that portable SQL cannot express. One pseudo-click pulls it toward the previous position's.
    All are null if the evidence, in clicks, is below `min_evidence`. -#}
{% macro _render_propensities(pairs, labels) %}
    {% if not (trainset._fetch_columns(pairs) and trainset._fetch_columns(labels)) %}
        {{ return(trainset._render_placeholder(pairs)) }}
    {% endif %}
    {% set min_evidence, weights, estimates, rows = 30, {}, {}, [] %}
    {% for row in run_query('select position, other_position, weight from ' ~ pairs).rows %}
        {% do weights.update({(row[0] | int) ~ ':' ~ (row[1] | int): row[2] | float}) %}
    {% endfor %}
    {% set has_evidence = weights.values() | sum >= min_evidence %}
    {% for row in run_query('select distinct position from ' ~ labels ~ ' where exclusion_reason is null order by position').rows %}
        {% set position = row[0] | int %}
        {% set total = namespace(observed=(estimates.values() | list or [1.0])[-1], expected=1.0, evidence=0.0) %}
        {% for higher, estimate in estimates.items() %}
            {% set weight, reverse_weight = weights.get(position ~ ':' ~ higher, 0.0), weights.get(higher ~ ':' ~ position, 0.0) %}
            {% set total.observed = total.observed + weight * estimate %}
            {% set total.expected = total.expected + reverse_weight %}
            {% set total.evidence = total.evidence + weight + reverse_weight %}
        {% endfor %}
        {% do estimates.update({position: total.observed / total.expected}) %}
        {% set propensity = trainset._render_literal([estimates[position], 1.0] | min) if has_evidence else trainset._sql('double', 'null') %}
        {% do rows.append('(' ~ [position, propensity, trainset._render_literal(total.evidence)] | join(', ') ~ ')') %}
    {% endfor %}
    {% set empty_query = 'select position, weight as propensity, weight as evidence from ' ~ pairs ~ ' limit 0' %}
    {{ return(trainset._render_sql_rows(['position', 'propensity', 'evidence'], rows) if rows else empty_query) }}
{% endmacro %}
