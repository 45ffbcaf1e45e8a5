{% macro search_match_features(spine, items, title_terms, expected_clicks) %}
    {%- do return('') if not execute %}
    {%- set has_titles = 'title' in trainset.column_kinds(items) %}
    {%- set title_key = 'title_id' if has_titles and trainset._has_versions(items) else 'item_id' %}
    {%- set ctes = [] %}
    {%- call trainset._add_cte(ctes, 'distinct_results') %}
        -- The distinct results to compute features for.
        select distinct search_id, item_id, query, searched_at from {{ spine }} where {{ trainset.needs_repair('searched_at') }}
    {% endcall %}
    {%- do trainset._add_expected_click_ctes(ctes, expected_clicks) %}
    {%- if has_titles %}
        {%- do trainset._add_corpus_ctes(ctes, title_terms, title_key) %}
    {%- endif %}
    {%- set items_join = trainset._add_version_join(ctes, 'distinct_results', items, 'items', 'item_id', ['title', title_key] if has_titles else []) %}
    {%- do trainset._add_term_match_cte(ctes, title_terms, title_key, items_join) if has_titles %}
    {%- call trainset._render_query(ctes) %}
        select
            results.*,
            {% if has_titles %}
            coalesce(title_length, 0) as title_length,
            coalesce(matched_terms, 0) as matched_terms,
            query_coverage,
            title_coverage,
            case when items.title = results.query then 1 else 0 end as exact_match,
            case when left(items.title, length(results.query)) = results.query then 1 else 0 end as prefix_match,
            case
                when replace(' ' || items.title || ' ', ' ' || results.query || ' ', '') <> ' ' || items.title || ' ' then 1
                else 0
            end as phrase_match,
            coalesce(bm25, 0) as bm25,
            {% endif %}
            coalesce(by_item, 1) as item_id_clicks_over_expected,
            coalesce(case when results.query is not null then by_pair end, 1) as query_x_item_id_clicks_over_expected
        from {{ trainset.rows_to_repair(spine, 'searched_at') }} as results
        {% if has_titles %}
        {{ items_join }}
        left join titles on titles.{{ title_key }} = items.{{ title_key }}
        left join matches on matches.search_id = results.search_id and matches.item_id = results.item_id
        {% endif %}
        left join over_expected
            on over_expected.item_id = results.item_id
            and over_expected.query = coalesce(results.query, '')
            and over_expected.time_micros = {{ trainset._sql('micros', 'results.searched_at') }}
    {% endcall %}
{% endmacro %}


{#- A union of `keys`, `changed_at` (microseconds), `weight` and `clicks`, whose running sums are the totals of `events`.
    An impression adds `weight` at counted_at and its click at clicked_at. Both are subtracted at retracted_at. -#}
{% macro _render_click_changes(events, keys, weight) %}
    {% set counted_at, clicked_at = trainset._sql('micros', 'counted_at'), trainset._sql('micros', 'clicked_at') %}
    {% set retracted_at = trainset._sql('micros', 'retracted_at') %}
    {% set changes %}
        select {{ keys }}, {{ counted_at }} as changed_at, {{ weight }} as weight, 0 as clicks
        from {{ events }}
        where counted_at is not null
        union all
        select {{ keys }}, {{ clicked_at }}, 0, 1
        from {{ events }}
        where counted_at is not null and clicked_at is not null
        union all
        -- The user is identified as a bot at retracted_at.
        select {{ keys }}, greatest({{ counted_at }}, {{ retracted_at }}), -{{ weight }}, 0
        from {{ events }}
        where counted_at is not null and retracted_at is not null
        union all
        select {{ keys }}, greatest({{ clicked_at }}, {{ retracted_at }}), 0, -1
        from {{ events }}
        where counted_at is not null and retracted_at is not null and clicked_at is not null
    {% endset %}
    {{ return(trainset._dedent(changes)) }}
{% endmacro %}


{#- Appends `over_expected`, by item, query and time. Changes before the first spine row are aggregated into one
    timestamp, so a short spine sorts few rows. -#}
{% macro _add_expected_click_ctes(ctes, expected_clicks) %}
    {% set searched_at = trainset._sql('micros', 'searched_at') %}
    {% call trainset._add_cte(ctes, 'history') %}
        -- Changes to the click totals, and a zero change at the time of each result.
        {{ trainset._render_click_changes(expected_clicks, 'item_id, query', 'expected_clicks') | indent(8) }}
        union all
        select item_id, query, {{ searched_at }}, 0, 0
        from distinct_results
    {% endcall %}
    {% call trainset._add_cte(ctes, 'changes_by_time') %}
        -- One row per item, query and time. Changes before the first result are aggregated into one row.
        select item_id, query, time_micros, sum(expected) as expected, {{ trainset._sql('double', 'sum(clicks)') }} as clicks
        from (
            select item_id, coalesce(query, '') as query, greatest(changed_at, first_at - 1) as time_micros, weight as expected, clicks
            from history
            cross join (select min({{ searched_at }}) as first_at from distinct_results) as bounds
            where item_id in (select item_id from distinct_results)
        ) as compacted
        group by item_id, query, time_micros
    {% endcall %}
    {% call trainset._add_cte(ctes, 'over_expected') %}
        -- (clicks + 1) / (expected clicks + 1) over strictly earlier times, by item and by query and item.
        select
            {% for name, keys, frame in [
                ('by_item', 'item_id', trainset._sql('earlier_rows')),
                ('by_pair', 'item_id, query', 'rows between unbounded preceding and 1 preceding'),
            ] %}
            {% set before = 'over (partition by ' ~ keys ~ ' order by time_micros ' ~ frame ~ ')' %}
            (sum(clicks) {{ before }} + 1)
                / (sum(expected) {{ before }} + 1) as {{ name }},
            {% endfor %}
            item_id,
            query,
            time_micros
        from changes_by_time
    {% endcall %}
{% endmacro %}


{#- Appends `titles` and `query_terms`, with what BM25 needs of the corpus. The corpus is the titles that had been
    shown by the start of the search's hour: a catalogue need not have a history. `title_key` identifies a title. -#}
{% macro _add_corpus_ctes(ctes, title_terms, title_key) %}
    {% call trainset._add_cte(ctes, 'titles') %}
        -- The token count of each title. The constant corpus is the join key for corpus-wide totals.
        select {{ title_key }}, first_shown_at, 0 as corpus, {{ trainset._sql('bigint', 'sum(occurrences)') }} as title_length
        from {{ title_terms }}
        group by {{ title_key }}, first_shown_at
    {% endcall %}
    {% call trainset._add_cte(ctes, 'searches') %}
        -- One row per search.
        select distinct search_id, searched_at, query, 0 as corpus from distinct_results
    {% endcall %}
    {% call trainset._add_cte(ctes, 'corpus_sizes') %}
-- The number of titles, and of their tokens, shown before the hour of the search.
{{ trainset.window_features(
    spine='searches', as_of='searched_at', events='titles', event_time='first_shown_at', by='corpus',
    windows=['all'], grain='1h', measures={'title_count': trainset.count(), 'token_count': trainset.sum('title_length')}
) }}
    {% endcall %}
    {% do trainset._add_query_token_ctes(ctes, 'searches') %}
    {% call trainset._add_cte(ctes, 'search_tokens') %}
        -- One row per search and distinct query token.
        select search_id, searched_at, title_count_all, token_count_all, token
        from corpus_sizes
        inner join query_tokens on query_tokens.query = corpus_sizes.query
    {% endcall %}
    {% call trainset._add_cte(ctes, 'frequencies') %}
-- The number of titles in the corpus that contain the token.
{{ trainset.window_features(
    spine='search_tokens', as_of='searched_at', events=title_terms, event_time='first_shown_at', by='token',
    windows=['all'], grain='1h', measures={'document_frequency': trainset.count()}
) }}
    {% endcall %}
    {% call trainset._add_cte(ctes, 'query_terms') %}
        -- The inverse document frequency of each query token, and the mean title length.
        select
            search_id,
            token,
            ln({{ trainset.ratio('title_count_all + 1', 'document_frequency_all + 0.5') }}) as idf,
            {{ trainset.ratio('token_count_all', 'title_count_all') }} as mean_length
        from frequencies
    {% endcall %}
{% endmacro %}


{#- Appends `matches`. The outer joins keep the query planner from pairing every query with every title that shares
    a token with it. -#}
{% macro _add_term_match_cte(ctes, title_terms, title_key, items_join) %}
    {% set result_key = 'items.title_id' if title_key == 'title_id' else 'results.item_id' %}
    {% call trainset._add_cte(ctes, 'matches') %}
        -- The query's tokens matched against each result's title.
        select
            results.search_id,
            results.item_id,
            count(occurrences) as matched_terms,
            {{ trainset.ratio('count(occurrences)', 'count(*)') }} as query_coverage,
            {{ trainset.ratio('coalesce(sum(occurrences), 0)', 'max(title_length)') }} as title_coverage,
            -- BM25 with k1 = 1.2 and b = 0.75: 2.2 is k1 + 1, 0.3 is k1 (1 - b), and 0.9 is k1 b.
            sum(idf * occurrences * 2.2 / (occurrences + 0.3 + 0.9 * coalesce(title_length / mean_length, 1))) as bm25
        from distinct_results as results
        {{ items_join if title_key == 'title_id' }}
        left join titles on titles.{{ title_key }} = {{ result_key }}
        inner join query_terms on query_terms.search_id = results.search_id
        left join {{ title_terms }} as terms on terms.{{ title_key }} = {{ result_key }} and terms.token = query_terms.token
        group by results.search_id, results.item_id
    {% endcall %}
{% endmacro %}
