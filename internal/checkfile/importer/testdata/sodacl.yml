filter orders [recent]:
  where: day >= DATE '2026-01-01'
checks for orders:
  - row_count > 0
  - row_count between 10 and 1000)
  - row_count:
      warn: when < 100
      fail: when = 0
  - row_count same as stg_orders
  - missing_count(id) = 0:
      name: Every order has an id
  - missing_count(phone) < 5
  - missing_percent(email) <= 2.5%
  - missing_count(city) = 0:
      missing values: [N/A, none]
  - missing_count(zip) = 0:
      missing regex: ^0+$
  - duplicate_count(day, number) = 0
  - duplicate_count(email) < 10
  - invalid_percent(size) < 1 %:
      valid values: [S, M, L]
      filter: kind = 'shirt'
  - invalid_count(quantity) = 0:
      valid min: 1
      valid max: 6
  - invalid_count(phone) = 0:
      valid format: phone number
  - invalid_count(code) = 0:
      valid regex: ^(?!0)\d+$
  - freshness(loaded_at) < 1d6h
  - avg(total) between 20 and 80.5
  - max(total) < 5000
  - max_length(note) < 200
  - values in (customer_id) must exist in customers (id)
  - values in email must not exist in blocked address
  - failed rows:
      fail condition: net > total
  - failed rows:
      fail query: SELECT * FROM orders
  - schema:
      fail:
        when required column missing: [id, total]
      warn:
        when schema changes: any
  - anomaly detection for row_count
checks for orders [recent]:
  - missing_count(channel) = 0
checks for orders [undefined]:
  - missing_count(channel) = 0
for each dataset T:
  datasets: [dim_%, exclude dim_old]
  checks:
    - row_count >= 1
profile columns:
  columns: [orders.%]
checks for visits:
  - change for row_count between -20 and +50
  - change percent for row_count <= 50%
  - change avg last 7 for row_count < 50
  - failed rows: {fail condition: qty > 5, fail: when > 3, warn: when > 0}
  - values in (shop) must exist in shops (id): {fail: when > 3}
  - row_count > 0: {filter: minutes / 60 = 1}
  - row_count: {fail: when < 10, warn: when between 10 and 100}
  - missing_count(shop): {warn: when between 1 and 10, fail: when > 10}
  - missing_percent(day): {warn: when > 1%, fail: when > 5%}
  - missing_count(qty): {warn: when between 1 and 5, fail: when > 10}
  - freshness(at): {warn: when > 1d, fail: when > 2d}
  - failed rows:
      name: Visits to closed shops
      fail query: |
        SELECT v.id FROM visits v JOIN shops s ON s.id = v.shop
        WHERE s.closed AND v.day = '${ day }'
      warn: when > 0
      fail: when >= 10
  - failed rows: {fail condition: shop NOT IN (SELECT id FROM shops)}
  - failed rows: {fail query: "SELECT * FROM ${schema}.visits"}
  - failed rows: {fail query: "DELETE FROM visits"}
checks:
  - failed rows: {fail query: SELECT id FROM sales.refunds WHERE amount < 0}
  - row_count > 0
