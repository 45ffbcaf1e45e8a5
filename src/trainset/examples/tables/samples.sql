select
    n as sample_id,
    mod(n, 40) as user_id,
    {{ trainset._sql('timestamp', '1704672000000000 + (n - mod(n, 40)) * 15120000000') }} as cutoff_at,
    case when mod(n, 7) < 2 then 1 else 0 end as churned
from {{ ref('numbers') }}
