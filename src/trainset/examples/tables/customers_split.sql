select
    n as customer_id,
    case when mod(n, 11) > 0 then 18 + mod(n * 7, 60) end as age,
    case when mod(n, 13) > 0 then mod(n * n, 997) * 1.5 end as spend,
    case mod(n, 3) when 0 then 'FR' when 1 then 'DE' else 'PL' end as country,
    case mod(n, 6) when 0 then 'Paris' when 3 then 'Lyon' when 1 then 'Berlin' when 4 then 'Bonn' else 'Lodz' end as city,
    case when mod(n, 7) < 2 then 1 else 0 end as churned,
    case when n < 160 then 'train' when n < 180 then 'validation' else 'test' end as split,
    case when n < 160 then mod(n, 5) end as fold
from {{ ref('numbers') }}
