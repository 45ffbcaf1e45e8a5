select
    n as user_id,
    case when mod(n, 2) = 0 then 'FR' else 'DE' end as country
from {{ ref('numbers') }}
where n < 40
