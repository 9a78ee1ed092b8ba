name: shop
models:
  shop:
    retired:
      +enabled: false
      revived: {+enabled: true}
    staging: {+schema: staging}
    marts: {+schema: marts}
data_tests:
  shop:
    staging: {+severity: warn}
sources:
  shop:
    legacy: {+enabled: false}
