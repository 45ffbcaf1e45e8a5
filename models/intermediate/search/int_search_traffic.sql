{{ config(enabled=trainset.input_is_set('trainset_searches')) }}
{%- if trainset.input_is_set('trainset_searches') %}
{%- set observed_until = trainset.search_settings().observed_until_sql %}
{%- set staged = trainset.column_kinds(ref('int_search_pages')) %}

with requests as (
    select * from {{ ref('int_search_pages') }}
    where
        page_id = search_id and not is_bot
        {%- if observed_until %}
            and {{ trainset.seconds_between('searched_at', observed_until) }} >= 0
        {%- endif %}
),

queries as (
    select
        query,
        count(*) as searches,
        min(searched_at) as first_searched_at
    from requests
    where query is not null
    group by query
),

-- Equally frequent queries share a tier. There are few distinct frequencies, even in a huge log.
frequencies as (
    select
        searches,
        sum(sum(searches)) over (order by searches desc) - sum(searches) as more_frequent_traffic,
        sum(sum(searches)) over () as all_traffic
    from queries
    group by searches
),

tiers as (
    select
        queries.query,
        queries.first_searched_at,
        case
            when queries.searches = 1 then 'tail'
            when frequencies.more_frequent_traffic * 3 >= frequencies.all_traffic * 2 then 'tail'
            when frequencies.more_frequent_traffic * 3 >= frequencies.all_traffic then 'torso'
            else 'head'
        end as query_frequency
    from queries
    inner join frequencies on queries.searches = frequencies.searches
)

select
    labels.search_id,
    labels.item_id,
    labels.exclusion_reason,
    labels.label,
    {%- if 'query_category' in staged %}
        requests.query_category,
    {%- endif %}
    tiers.query_frequency,
    case
        when tiers.first_searched_at < requests.searched_at then 'known'
        when tiers.first_searched_at = requests.searched_at then 'new'
    end as query_novelty
from {{ ref('search_labels') }} as labels
inner join requests on labels.search_id = requests.search_id
left join tiers on requests.query = tiers.query
{%- endif %}
