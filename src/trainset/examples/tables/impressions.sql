select
    order_id as impression_id,
    user_id,
    mod(order_id, 12) as item_id,
    category,
    ordered_at as shown_at,
    case when mod(order_id, 5) = 0 then 1 else 0 end as clicked,
    case when mod(order_id, 5) = 0 then loaded_at end as clicked_at
from {{ ref('orders') }}
