select * from {{ ref('items') }} where qty < 0
