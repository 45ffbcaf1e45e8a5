select
    sample_id,
    user_id,
    cutoff_at,
    mod(sample_id, 13) as visits,
    mod(sample_id, 17) * 10 as spend,
    churned,
    case when sample_id < 160 then 'train' when sample_id < 180 then 'validation' else 'test' end as split,
    case when sample_id < 160 then mod(user_id, 5) end as fold
from {{ ref('samples') }}
