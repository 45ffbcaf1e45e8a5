select
    n as order_id,
    mod(n, 7) as user_id,
    {{ trainset._sql('timestamp', '1704067200000000 + n * 21600000000') }} as ordered_at,
    {{ trainset._sql('timestamp', '1704070800000000 + n * 21600000000') }} as loaded_at,
    {{ trainset._sql('double', 'mod(n, 11) * 10 - 10') }} as amount,
    case when mod(n, 3) = 0 then 'books' else 'toys' end as category
from {{ ref('numbers') }}
