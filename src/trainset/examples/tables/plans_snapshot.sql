select
    mod(n, 40) as user_id,
    case when n < 40 then 'free' else 'pro' end as plan,
    {{ trainset._sql('timestamp', 'case when n < 40 then 1704067200000000 else 1705276800000000 end') }} as dbt_valid_from,
    {{ trainset._sql('timestamp', 'case when n < 40 then 1705276800000000 end') }} as dbt_valid_to
from {{ ref('numbers') }}
where n < 80
