select customer_id + 1000 as customer_id, age, spend, country, city
from {{ ref('customers_split') }}
where split = 'test'
