version: 1
containers:
  orders:
    key: [id]
    tags: [billing]
    fields:
      buyer: {masked: true, description: Who paid}
    checks:
      - {name: amount_positive, rule: positive, field: amount}
      - {name: has_buyer, rule: not_null, field: buyer, severity: warn}
      - {name: enough_rows, rule: volumetric, min: 100}
templates:
  - name: ids
    containers: [visits]
    fields: [id]
    checks:
      - {rule: not_null}
