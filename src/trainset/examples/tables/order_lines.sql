select
    n as line_id,
    mod(n, 90) as order_id,
    mod(n, 4) + 1 as quantity
from {{ ref('numbers') }}
