- name: limits on numbers
  fields: [n integer, d decimal/10/2, f float]
  rows: [[-1, -0.01, -0.1], [0, 0, 0], [null, null, null], [10, 0.3, 0.1], [11, 0.31, 0.30000000000000004]]
  checks:
    - {check: {rule: positive, field: n}, want: fail 4/2, rows: [1, 2]}
    - {check: {rule: positive, field: id}, want: pass 5/0}
    - {check: {rule: not_negative, field: d}, want: fail 4/1, rows: [1]}
    - {check: {rule: not_negative, field: id}, want: pass 5/0}
    - {check: {rule: greater_than, field: n, value: 0}, want: fail 4/2, rows: [1, 2]}
    - {check: {rule: greater_than, field: n, value: -1, inclusive: true}, want: pass 4/0}
    - {check: {rule: greater_than, field: n, value: 10.4}, want: fail 4/3, rows: [1, 2, 4]}
    - {check: {rule: less_than, field: d, value: 0.3}, want: fail 4/2, rows: [4, 5]}
    - {check: {rule: less_than, field: d, value: 0.31, inclusive: true}, want: pass 4/0}
    - {check: {rule: less_than, field: d, value: 0.3001}, want: fail 4/1, rows: [5]}
    - {check: {rule: between, field: n, min: 0, max: 10}, want: fail 4/2, rows: [1, 5]}
    - {check: {rule: between, field: n, min: 0, max: 10, inclusive: false}, want: fail 4/4, rows: [1, 2, 4, 5]}
    - {check: {rule: between, field: f, min: -0.1, max: 0.3}, want: fail 4/1, rows: [5]}
    - {check: {rule: between, field: d, min: -0.01, max: 0.31}, want: pass 4/0}
    - {check: {rule: min_value, field: f, value: -0.1}, want: pass 4/0}
    - {check: {rule: min_value, field: n, value: -0.5}, want: fail 4/1, rows: [1]}
    - {check: {rule: max_value, field: f, value: 0.1}, want: fail 4/1, rows: [5]}
    - {check: {rule: max_value, field: n, value: 11}, want: pass 4/0}
    - {check: {rule: equal_to, field: f, value: 0.1}, want: fail 4/3, rows: [1, 2, 5]}
    - {check: {rule: equal_to, field: d, value: 0.15, tolerance: 0.15}, want: fail 4/2, rows: [1, 5]}
    - {check: {rule: equal_to, field: n, value: 5, tolerance: 6}, want: pass 4/0}
    - {check: {rule: expected_values, field: n, values: [0, 10, null]}, want: fail 4/2, rows: [1, 5]}
    - {check: {rule: expected_values, field: n, values: [0, 10.4, 11]}, want: fail 4/2, rows: [1, 4]}
    - {check: {rule: expected_values, field: d, values: [0, 0.3, "0.310", -0.01]}, want: pass 4/0}
    - {check: {rule: expected_values, field: f, values: [0, 0.1, 0.3]}, want: fail 4/2, rows: [1, 5]}

- name: fields against fields
  fields: [v decimal/10/2, low integer, high float]
  rows: [[1, 1, 1], [2.5, 2, 2.25], [0.99, 1, 3], [null, 1, 2], [1, null, 2], [2, 1, null]]
  checks:
    - {check: {rule: equal_to_field, field: v, other: low}, want: fail 4/3, rows: [2, 3, 6]}
    - {check: {rule: equal_to_field, field: v, other: low, inclusive: true}, want: fail 4/3, rows: [2, 3, 6]}
    - {check: {rule: equal_to_field, field: v, other: low, tolerance: 0.01}, want: fail 4/2, rows: [2, 6]}
    - {check: {rule: equal_to_field, field: v, other: low, tolerance: 1}, want: pass 4/0}
    - {check: {rule: greater_than_field, field: v, other: low}, want: fail 4/2, rows: [1, 3]}
    - {check: {rule: greater_than_field, field: v, other: low, inclusive: true}, want: fail 4/1, rows: [3]}
    - {check: {rule: greater_than_field, field: v, other: low, inclusive: true, tolerance: 0.01}, want: pass 4/0}
    - {check: {rule: less_than_field, field: v, other: high}, want: fail 4/2, rows: [1, 2]}
    - {check: {rule: less_than_field, field: low, other: high, inclusive: true}, want: pass 4/0}
    - {check: {rule: between_fields, field: v, min_field: low, max_field: high}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: between_fields, field: low, min_field: low, max_field: high}, want: pass 4/0}
    - {check: {rule: predicted_by, field: v, expression: "low * 1.25", tolerance: 0.25}, want: fail 4/2, rows: [3, 6]}
    - {check: {rule: predicted_by, field: v, expression: "low", tolerance: 1}, want: pass 4/0}
    - {check: {rule: satisfies_expression, expression: "v BETWEEN low AND high"}, want: fail 3/2, rows: [2, 3]}

- name: a tolerance in percent is of the size of the reference
  fields: [v decimal/10/2, w integer, f float]
  rows: [[100.5, 100, 100], [100.51, 100, 100], [-99.5, -100, -100], [-100.51, -100, -100], [0, 0, 0], [0.01, 0, 0], [null, 1, 1]]
  checks:
    - {check: {rule: equal_to_field, field: v, other: w, tolerance: 0.5%}, want: fail 6/3, rows: [2, 4, 6]}
    - {check: {rule: equal_to_field, field: v, other: f, tolerance: 0.505%}, want: fail 6/3, rows: [2, 4, 6]}
    - {check: {rule: greater_than_field, field: v, other: w, inclusive: true, tolerance: 0.5%}, want: fail 6/1, rows: [4]}
    - {check: {rule: less_than_field, field: v, other: w, inclusive: true, tolerance: 0.5%}, want: fail 6/2, rows: [2, 6]}
    - {check: {rule: predicted_by, field: v, expression: "w * 3 / 3", tolerance: 0.5%}, want: fail 6/3, rows: [2, 4, 6]}
    - {check: {rule: equal_to, field: v, value: -100, tolerance: 0.5%, filter: "v < 0"}, want: fail 2/1, rows: [4]}
    - {check: {rule: sum, field: v, value: 1, tolerance: 1%}, want: pass, observed: 1.01}
    - {check: {rule: sum, field: v, value: 1, tolerance: 0.99%}, want: fail}

- name: warn levels and a number of failing rows
  fields: [n integer]
  rows: [[1], [5], [9], [null]]
  checks:
    - {check: {rule: max_value, field: n, value: 4, max_failing: 2}, want: pass 3/2}
    - {check: {rule: max_value, field: n, value: 4, max_failing: 1}, want: fail 3/2, rows: [2, 3], says: max_failing 1}
    - {check: {rule: max_value, field: n, value: 4, max_failing: 2, coverage: 0.5}, want: fail 3/2, rows: [2, 3], says: coverage 0.5}
    - {check: {rule: max_value, field: n, value: 10, warn: {value: 9}}, want: pass 3/0}
    - {check: {rule: max_value, field: n, value: 9, warn: {value: 4}}, want: fail 3/2, rows: [2, 3], says: (warn level)}
    - {check: {rule: max_value, field: n, value: 8, warn: {value: 4}}, want: fail 3/1, rows: [3]}
    - {check: {rule: not_null, field: n, coverage: 0.7, warn: {coverage: 0.8}}, want: fail 4/1, rows: [4], says: (warn level)}
    - {check: {rule: not_null, field: n, max_failing: 1, warn: {max_failing: 0}}, want: fail 4/1, rows: [4], says: (warn level)}
    - {check: {rule: sum, field: n, max: 15, warn: {max: 14}}, want: fail, observed: 15, says: (warn level)}
    - {check: {rule: sum, field: n, value: 16, tolerance: 10%, warn: {tolerance: 5%}}, want: fail, says: (warn level)}

- name: a quotient is exact
  fields: [total decimal/10/2, quantity integer, price decimal/10/2]
  rows: [[0.3, 3, 0.1], [2.01, 2, 1.01], [-4.35, -3, 1.45], [1, 3, 0.33]]
  checks:
    - {check: {rule: satisfies_expression, expression: "total / quantity = price"}, want: fail 4/2, rows: [2, 4]}
    - {check: {rule: satisfies_expression, expression: "round(total / quantity, 2) = price"}, want: pass 4/0}
    - {check: {rule: satisfies_expression, expression: "abs(total / quantity - price) <= 0.005"}, want: pass 4/0}
    - {check: {rule: satisfies_expression, expression: "total / 3 * 3 = total"}, want: pass 4/0}
    - {check: {rule: predicted_by, field: price, expression: "total / quantity"}, want: fail 4/2, rows: [2, 4]}
    - {check: {rule: predicted_by, field: price, expression: "total / quantity", tolerance: 0.005}, want: pass 4/0}

- name: numbers beyond a float
  fields: [n integer, d decimal/30/2]
  rows: [["9000000000000000000", "100000000000000000000.01"], ["9000000000000000001", "100000000000000000000.02"]]
  checks:
    - {check: {rule: sum, field: n, min: 0}, want: pass, observed: "18000000000000000001"}
    - {check: {rule: sum, field: d, value: "200000000000000000000.03"}, want: pass, observed: "200000000000000000000.03"}
    - {check: {rule: sum, field: d, value: "200000000000000000000.02"}, want: fail}
    - {check: {rule: max_value, field: n, value: "9000000000000000000"}, want: fail 2/1, rows: [2]}
    - {check: {rule: max_value, field: n, value: "1e30"}, want: pass 2/0}
    - {check: {rule: equal_to, field: d, value: "100000000000000000000.01"}, want: fail 2/1, rows: [2]}
    - {check: {rule: expected_values, field: n, values: ["9000000000000000001", 0.5]}, want: fail 2/1, rows: [1]}
    - {check: {rule: unique, field: n}, want: pass 2/0}
    - {check: {rule: unique, field: d}, want: pass 2/0}
    - {check: {rule: satisfies_expression, expression: "n + n > 18000000000000000000"}, want: fail 2/1, rows: [1]}

- name: NaN and infinity
  fields: [f float, g float]
  rows: [[1, 1], [NaN, NaN], [Infinity, 1], [-Infinity, NaN], [null, NaN]]
  checks:
    - {check: {rule: not_null, field: f}, want: fail 5/1, rows: [5]}
    - {check: {rule: min_value, field: f, value: 0}, want: fail 4/2, rows: [2, 4]}
    - {check: {rule: max_value, field: f, value: 1}, want: fail 4/2, rows: [2, 3]}
    - {check: {rule: positive, field: f}, want: fail 4/2, rows: [2, 4]}
    - {check: {rule: expected_values, field: f, values: [1]}, want: fail 4/3, rows: [2, 3, 4]}
    - {check: {rule: equal_to_field, field: f, other: g}, want: fail 4/3, rows: [2, 3, 4]}
    - {check: {rule: less_than_field, field: f, other: g, inclusive: true}, want: fail 4/3, rows: [2, 3, 4]}
    - {check: {rule: satisfies_expression, expression: "f <> 5"}, want: fail 4/1, rows: [2]}
    - {check: {rule: satisfies_expression, expression: "g >= f"}, want: fail 4/3, rows: [2, 3, 4]}
    - {check: {rule: sum, field: g, min: 0}, want: fail}
    - {check: {rule: metric, field: g, aggregate: min, min: 0}, want: fail}
  expressions:
    - {each: "is_nan(f)", want: [false, true, false, false, null]}
    - {each: "is_finite(f)", want: [true, false, false, false, null]}
    - {each: "CAST(f AS text)", want: ["1", NaN, Infinity, -Infinity, null]}
    - {each: "round(f, 1)", want: [1, NaN, Infinity, -Infinity, null]}

- name: values that are not of their field's type
  fields: [n integer, kind text]
  rows: [[1, a], ["n/k", a], ["1.5", b], [null, b], ["n/k", b]]
  checks:
    - {check: {rule: not_null, field: n}, want: fail 5/1, rows: [4]}
    - {check: {rule: is_type, field: n, type: integer}, want: fail 4/3, rows: [2, 3, 5]}
    - {check: {rule: positive, field: n}, want: fail 4/3, rows: [2, 3, 5]}
    - {check: {rule: max_length, field: n, value: 3}, want: pass 4/0}
    - {check: {rule: unique, field: n}, want: fail 4/2, rows: [2, 5]}
    - {check: {rule: satisfies_expression, expression: "coalesce(n, 0) >= 0"}, want: fail 5/3, rows: [2, 3, 5]}
    - {check: {rule: satisfies_expression, expression: "n IS NOT NULL"}, want: fail 5/1, rows: [4]}
    - {check: {rule: satisfies_expression, expression: "length(n) = 3"}, want: fail 4/1, rows: [1]}
    - {check: {rule: positive, field: n, filter: "n <> 'n/k'"}, want: fail 2/1, rows: [3]}
    - {check: {rule: positive, field: n, filter: "fits(n)"}, want: pass 1/0}
    - {check: {rule: not_null, field: kind, filter: "n > 0"}, want: fail 4/3, rows: [2, 3, 5]}
    - {check: {rule: sum, field: n, min: 0}, want: fail}

- name: booleans, UUIDs and bytes
  fields: [flag boolean, key uuid, bytes binary]
  rows:
    - [true, 123e4567-e89b-12d3-a456-426614174000, "0xFF00FE"]
    - [false, 123e4567-e89b-12d3-a456-426614174000, "0xFF00FE"]
    - [null, ffffffff-0000-0000-0000-000000000000, "0xFF00FF"]
  checks:
    - {check: {rule: not_null, field: flag}, want: fail 3/1, rows: [3]}
    - {check: {rule: equal_to, field: flag, value: true}, want: fail 2/1, rows: [2]}
    - {check: {rule: expected_values, field: flag, values: [false]}, want: fail 2/1, rows: [1]}
    - {check: {rule: not_null, field: id, filter: "NOT flag"}, want: pass 1/0}
    - {check: {rule: satisfies_expression, expression: "flag = (id = 2)"}, want: fail 2/2, rows: [1, 2]}
    - {check: {rule: distinct_count, field: flag, min: 2, max: 2}, want: pass}
    - {check: {rule: unique, field: key}, want: fail 3/2, rows: [1, 2]}
    - {check: {rule: equal_to, field: key, value: ffffffff-0000-0000-0000-000000000000}, want: fail 3/2, rows: [1, 2]}
    - {check: {rule: matches_pattern, field: key, pattern: "^123e"}, want: fail 3/1, rows: [3]}
    - {check: {rule: unique, field: bytes}, want: fail 3/2, rows: [1, 2]}
  expressions:
    - {each: "CAST(flag AS text)", want: ["true", "false", null]}
    - {each: "CAST(flag AS integer)", want: [1, 0, null]}
    - {each: "flag IS NOT TRUE", want: [false, true, true]}
    - {each: "flag OR id = 2", want: [true, true, null]}
    - {each: "CAST(bytes AS text)", want: ["0xFF00FE", "0xFF00FE", "0xFF00FF"]}
    - {over: "max(flag)", want: [true]}

- name: aggregates
  fields: [v integer, d decimal/10/2, region text]
  rows: [[10, 0.1, north], [20, 0.2, North], [90, 0.3, north], [null, null, null]]
  checks:
    - {check: {rule: metric, field: v, aggregate: min, min: 5}, want: pass, observed: 10}
    - {check: {rule: metric, field: v, aggregate: max, max: 50}, want: fail, observed: 90}
    - {check: {rule: max_value, field: v, value: 50, filter: "v < 30"}, want: pass 2/0}
    - {check: {rule: max_value, field: v, value: 50, filter: "v > 15"}, want: fail 2/1, rows: [3]}
    - {check: {rule: metric, field: d, aggregate: avg, min: 0.2, max: 0.2}, want: pass, observed: 0.2}
    - {check: {rule: metric, field: v, aggregate: median, min: 20, max: 20}, want: pass, observed: 20}
    - {check: {rule: metric, field: v, aggregate: p75, max: 54}, want: fail, observed: 55}
    - {check: {rule: metric, field: v, aggregate: stddev, max: 50}, want: pass, observed: 43.58898943540674}
    - {check: {rule: metric, field: v, aggregate: null_count, max: 0}, want: fail, observed: 1}
    - {check: {rule: sum, field: d, value: 0.6}, want: pass, observed: 0.6}
    - {check: {rule: sum, field: v, value: 121, tolerance: 1}, want: pass, observed: 120}
    - {check: {rule: sum, field: v, min: 101, filter: "region = 'north'"}, want: fail, observed: 100}
    - {check: {rule: distinct_count, field: region, min: 2, max: 2}, want: pass, observed: 2}
    - {check: {rule: distinct_count, field: v, max: 2}, want: fail, observed: 3}
    - {check: {rule: required_values, field: region, values: [north, North]}, want: pass}
    - {check: {rule: required_values, field: region, values: [north, NORTH]}, want: fail, says: NORTH}
    - {check: {rule: volumetric, min: 4, max: 4}, want: pass, observed: 4}
    - {check: {rule: volumetric, max: 3}, want: fail, observed: 4}
    - {check: {rule: field_count, value: 4}, want: pass}
    - {check: {rule: field_count, value: 3}, want: fail}
    - {check: {rule: expected_schema, fields: [id, {name: v, type: integer}, d, {name: region, type: text}]}, want: pass}
    - {check: {rule: expected_schema, fields: [id, v]}, want: fail, says: region}
    - {check: {rule: expected_schema, fields: [id, v], allow_other_fields: true}, want: pass}
    - {check: {rule: expected_schema, fields: [{name: region, type: integer}], allow_other_fields: true}, want: fail}
    - {check: {rule: min_partition_size, value: 4}, want: pass}
    - {check: {rule: min_partition_size, value: 5}, want: fail}
    - {check: {rule: max_partition_size, value: 4}, want: pass}
    - {check: {rule: max_partition_size, value: 3}, want: fail}
  expressions:
    - {over: "count(*) * 100 + count(v) * 10 + count(DISTINCT region)", want: [432]}
    - {over: "sum(v) FILTER (WHERE v > 1000)", want: [0]}
    - {over: "sum(100 / (v - 10)) FILTER (WHERE v > 10)", want: [11.25]}
    - {over: "count_if(v > 10) / count(*)", want: [0.5]}
    - {over: "avg(d) = 0.2", want: [true]}
    - {over: "avg(id * id) FILTER (WHERE id < 4)", want: [4.666666666666667]}
    - {over: "min(region) || max(region)", want: [Northnorth]}
    - {over: "quantile(v, 0.25)", want: [15]}
