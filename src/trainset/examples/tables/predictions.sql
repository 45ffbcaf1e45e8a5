select
    sample_id,
    split,
    case when mod(sample_id, 4) = 0 then churned end as churned,
    {{ trainset._sql('double', 'mod(sample_id, 51)') }} / 50 as p_churn
from {{ ref('samples_split') }}
