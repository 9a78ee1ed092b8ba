models:
  - {name: stg_shops, config: {alias: shops}, columns: [{name: id, tests: [unique, not_null: {config: {severity: error}}]}]}
  - {name: stg_helper, columns: [{name: id, tests: [unique]}]}
