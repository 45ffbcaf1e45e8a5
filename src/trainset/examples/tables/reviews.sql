select
    n as review_id,
    case mod(n, 4) when 0 then 'The shoes fit well' when 1 then 'Not the shoes I ordered!' when 2 then 'Great lamp, great price' end as body,
    {{ trainset._sql('timestamp', '1704067200000000 + n * 18000000000') }} as written_at,
    40 + n * 0.05 as latitude,
    n * 0.1 - 5 as longitude,
    case when n < 160 then 'train' else 'test' end as split
from {{ ref('numbers') }}
