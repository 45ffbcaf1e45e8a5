select
    n as user_id,
    {{ trainset._sql('timestamp', '1698796800000000 + n * 86400000000') }} as started_at,
    {{ trainset._sql('timestamp', 'case when mod(n, 3) > 0 then 1704067200000000 + n * 259200000000 end') }} as ended_at
from {{ ref('numbers') }}
where n < 40
