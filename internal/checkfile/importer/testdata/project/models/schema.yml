models:
  - {name: old_items, columns: [{name: id, tests: [unique]}]}
  - {name: revived, columns: [{name: id, tests: [unique]}]}
  - {name: fct_shops, columns: [{name: id, tests: [unique]}]}
  - {name: inlined, config: {materialized: ephemeral}, columns: [{name: id, tests: [unique]}]}
  - name: orders
    columns:
      - {name: id, tests: [unique]}
      - {name: note, tests: [not_null]}
    versions:
      - v: 1
      - {v: 2, columns: [{include: all, exclude: [note]}, {name: total, tests: [not_null]}]}
  - name: items
    tests:
      - dbt_utils.expression_is_true: {expression: "hours = minutes / 60"}
      - dbt_utils.expression_is_true: {expression: "hours <= minutes / 60.0 and unit <> 'km/h'"}
      - dbt_utils.unique_combination_of_columns: {combination_of_columns: ['"name"', "`code`"]}
      - dbt_utils.unique_combination_of_columns: {combination_of_columns: [id, lower(code)]}
    columns:
      - name: code
        tests:
          - dbt_utils.expression_is_true: {expression: "not regexp '[0-9]'"}
          - accepted_values: {values: ["'AB'", "'o''clock'", "7"], quote: false}
          - accepted_values: {values: ["upper('ab')"], quote: false}
          - not_null: {config: {warn_if: ">5"}}
      - name: '"name"'
        tests:
          - not_null
          - dbt_utils.expression_is_true: {expression: "<> 'x'"}
          - dbt_utils.expression_is_true: {expression: "not regexp '[0-9]'"}
      - name: order_id
        tests:
          - relationships: {to: "ref('orders')", field: id}
          - relationships: {to: "ref('orders', v=1)", field: id}
          - relationships: {to: "ref('stg_helper')", field: id}
sources:
  - {name: legacy, tables: [{name: a, columns: [{name: id, tests: [unique]}]}]}
  - {name: paused, config: {enabled: false}, tables: [{name: a, columns: [{name: id, tests: [unique]}]}]}
  - name: raw
    schema: "{{ env_var('RAW') }}"
    tables:
      - {name: a, identifier: "{{ var('t', 'items') }}", columns: [{name: id, tests: [unique]}]}
      - {name: b, columns: [{name: id, tests: [unique]}]}
