- name: presence
  fields: [a text, b integer]
  rows: [[x, 1], [null, 2], [" \t", null], [null, null], ["\u00a0\n", 0]]
  checks:
    - {check: {rule: not_null, field: id}, want: pass 5/0}
    - {check: {rule: not_null, field: a}, want: fail 5/2, rows: [2, 4]}
    - {check: {rule: not_null, fields: [a, b]}, want: fail 5/3, rows: [2, 3, 4]}
    - {check: {rule: not_null, field: a, coverage: 0.6}, want: pass 5/2}
    - {check: {rule: not_null, field: a, coverage: 0.6000001}, want: fail 5/2, rows: [2, 4]}
    - {check: {rule: any_not_null, fields: [a, b]}, want: fail 5/1, rows: [4]}
    - {check: {rule: any_not_null, fields: [a, id]}, want: pass 5/0}
    - {check: {rule: not_empty, field: a}, want: fail 3/2, rows: [3, 5]}
    - {check: {rule: not_empty, field: b}, want: pass 3/0}

- name: the empty text is a value
  fields: [a text]
  rows: [[""], [null], [" "], [x]]
  checks:
    - {check: {rule: not_null, field: a}, want: fail 4/1, rows: [2]}
    - {check: {rule: not_empty, field: a}, want: fail 3/2, rows: [1, 3]}
    - {check: {rule: min_length, field: a, value: 1}, want: fail 3/1, rows: [1]}
    - {check: {rule: unique, field: a}, want: pass 3/0}
    - {check: {rule: expected_values, field: a, values: ["", x]}, want: fail 3/1, rows: [3]}
    - {check: {rule: matches_pattern, field: a, pattern: "^$"}, want: fail 3/2, rows: [3, 4]}

- name: awkward names
  title: Line Items
  fields: [group text, unit price integer, ship.city text, Qty integer, "a`b'c]$1? integer"]
  rows: [[null, 1, x, 1, 1], [g, null, y, null, 2], [g, 3, null, 3, null]]
  checks:
    - {check: {rule: not_null, field: group}, want: fail 3/1, rows: [1]}
    - {check: {rule: not_null, field: unit price}, want: fail 3/1, rows: [2]}
    - {check: {rule: not_null, field: ship.city}, want: fail 3/1, rows: [3]}
    - {check: {rule: not_null, field: qty}, want: fail 3/1, rows: [2]}
    - {check: {rule: not_null, field: "a`b'c]$1?"}, want: fail 3/1, rows: [3]}
    - {check: {rule: unique, field: group}, want: fail 2/2, rows: [2, 3]}
    - {check: {rule: satisfies_expression, expression: '"unit price" = Qty AND ship.city = ''x'' AND group IS NULL'}, want: fail 3/2, rows: [2, 3]}

- name: filters
  fields: [zone text, v integer]
  rows: [[n, null], [s, 5], [w, null], [null, null], [N, 0]]
  vars: {wanted: "n' OR 'a' = 'a", least: "5"}
  checks:
    - {check: {rule: not_null, field: v, filter: "zone = 'n' OR zone = 's'"}, want: fail 2/1, rows: [1]}
    - {check: {rule: not_null, field: v, filter: "zone = 'n' OR zone = 's' -- a comment"}, want: fail 2/1, rows: [1]}
    - {check: {rule: not_null, field: v, filter: "zone <> 'n'"}, want: fail 3/1, rows: [3]}
    - {check: {rule: not_null, field: v, filter: "zone = 'none'"}, want: pass 0/0}
    - {check: {rule: not_null, field: v, filter: "zone = ${wanted}"}, want: pass 0/0}
    - {check: {rule: positive, field: v, filter: "v >= ${least}"}, want: pass 1/0}
    - {check: {rule: satisfies_expression, expression: "10 / v > 3", filter: "v <> 0"}, want: fail 1/1, rows: [2]}
    - {check: {rule: satisfies_expression, expression: "v = 0 OR 10 / v = 2"}, want: pass 2/0}
    - {check: {rule: satisfies_expression, expression: "1 = 1 OR 1 = 2", native: true, filter: "1 = 1 -- a comment"}, want: pass 5/0}
    - {check: {rule: not_null, field: v, native: true, filter: "1 = 2) OR (1 = 1"}, want: error}
    - {check: {rule: not_null, field: v, native: true, filter: "1 = 1; SELECT 1"}, want: error}

- name: a bad check costs only itself
  fields: [v integer, word text]
  rows: [[1, "7"], [0, seven]]
  checks:
    - {check: {rule: not_null, field: v}, want: pass 2/0}
    - {check: {rule: positive, field: v}, want: fail 2/1, rows: [2]}
    - {check: {rule: not_null, field: v, filter: "10 / v > 1"}, want: error}
    - {check: {rule: not_null, field: v, filter: "CAST(word AS integer) > 1"}, want: error}
    - {check: {rule: not_null, field: v, native: true, filter: "no_such_function(1) = 1"}, want: error}
    - {check: {rule: unique, field: dropped}, want: error, says: dropped}
    - {check: {rule: positive, field: word}, want: error, says: word}

- name: no rows
  fields: [a text, n integer, m integer, at timestamp]
  ref: {fields: [a text, n integer], rows: []}
  checks:
    - {check: {rule: not_null, field: a, coverage: 0.9}, want: pass 0/0}
    - {check: {rule: distribution, field: n, ref: {container: ref}}, want: skipped}
    - {check: {rule: distribution, field: a}, want: skipped}
    - {check: {rule: aggregation_comparison, expression: "sum(n)", comparison: eq, group_by: [a], ref: {container: ref}}, want: skipped}
    - {check: {rule: any_not_null, fields: [a, n]}, want: pass 0/0}
    - {check: {rule: not_suspect, field: a, suspects: [x]}, want: pass 0/0}
    - {check: {rule: no_null_markers, fields: [a, n], values: [N/A]}, want: pass}
    - {check: {rule: not_empty, field: a}, want: pass 0/0}
    - {check: {rule: expected_values, field: a, values: [x]}, want: pass 0/0}
    - {check: {rule: equal_to, field: n, value: 1}, want: pass 0/0}
    - {check: {rule: greater_than, field: n, value: 1}, want: pass 0/0}
    - {check: {rule: less_than, field: n, value: 1}, want: pass 0/0}
    - {check: {rule: between, field: n, min: 1, max: 2}, want: pass 0/0}
    - {check: {rule: min_value, field: n, value: 1}, want: pass 0/0}
    - {check: {rule: max_value, field: n, value: 1}, want: pass 0/0}
    - {check: {rule: positive, field: n}, want: pass 0/0}
    - {check: {rule: not_negative, field: n}, want: pass 0/0}
    - {check: {rule: equal_to_field, field: n, other: m}, want: pass 0/0}
    - {check: {rule: greater_than_field, field: n, other: m}, want: pass 0/0}
    - {check: {rule: less_than_field, field: n, other: m}, want: pass 0/0}
    - {check: {rule: between_fields, field: id, min_field: n, max_field: m}, want: pass 0/0}
    - {check: {rule: min_length, field: a, value: 1}, want: pass 0/0}
    - {check: {rule: max_length, field: a, value: 1}, want: pass 0/0}
    - {check: {rule: matches_pattern, field: a, pattern: x}, want: pass 0/0}
    - {check: {rule: contains_email, field: a}, want: pass 0/0}
    - {check: {rule: contains_url, field: a}, want: pass 0/0}
    - {check: {rule: contains_ssn, field: a}, want: pass 0/0}
    - {check: {rule: contains_credit_card, field: a}, want: pass 0/0}
    - {check: {rule: is_credit_card, field: a}, want: pass 0/0}
    - {check: {rule: is_type, field: a, type: json}, want: pass 0/0}
    - {check: {rule: is_address, field: a}, want: pass 0/0}
    - {check: {rule: after_date_time, field: at, value: "2020-01-01"}, want: pass 0/0}
    - {check: {rule: before_date_time, field: at, value: "2020-01-01"}, want: pass 0/0}
    - {check: {rule: not_future, field: at}, want: pass 0/0}
    - {check: {rule: satisfies_expression, expression: "n + m > 1 AND at < now()"}, want: pass 0/0}
    - {check: {rule: predicted_by, field: n, expression: "m * 2", tolerance: 1}, want: pass 0/0}
    - {check: {rule: exists_in, field: a, ref: {container: ref, field: a}}, want: pass 0/0}
    - {check: {rule: not_exists_in, field: n, ref: {container: ref, field: n}}, want: pass 0/0}
    - {check: {rule: unique, fields: [a, n]}, want: pass 0/0}
    - {check: {rule: determined_by, field: a, by: [n]}, want: pass 0/0}
    - {check: {rule: required_values, field: a, values: [x]}, want: fail}
    - {check: {rule: distinct_count, field: a, max: 0}, want: pass, observed: 0}
    - {check: {rule: sum, field: n, value: 0}, want: pass, observed: 0}
    - {check: {rule: metric, field: n, aggregate: avg, min: 1}, want: skipped}
    - {check: {rule: metric, field: n, aggregate: count, min: 1}, want: fail, observed: 0}
    - {check: {rule: aggregation_comparison, expression: "sum(n)", comparison: eq, ref: {container: ref, expression: "count(*)"}}, want: pass}
    - {check: {rule: aggregation_comparison, expression: "max(n)", comparison: eq, ref: {container: ref, expression: "count(*)"}}, want: skipped}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1}, want: skipped}
    - {check: {rule: expected_schema, fields: [id, a, n, m, at]}, want: pass}
    - {check: {rule: field_count, value: 5}, want: pass}
    - {check: {rule: min_partition_size, value: 1}, want: fail}
    - {check: {rule: max_partition_size, value: 1}, want: pass}
    - {check: {rule: is_replica_of, fields: [a, n], ref: {container: ref}}, want: pass}
    - {check: {rule: data_diff, key: [n], fields: [a], ref: {container: ref}}, want: pass}
    - {check: {rule: entity_resolution, field: n, match: [a]}, want: pass}
    - {check: {rule: volumetric, min: 1}, want: fail, observed: 0}
    - {check: {rule: freshness, field: at, max_age: 1d}, want: fail}

- name: nothing but NULL
  fields: [a text, n integer, at timestamp]
  rows: [[null, null, null], [null, null, null]]
  checks:
    - {check: {rule: not_null, field: n}, want: fail 2/2, rows: [1, 2]}
    - {check: {rule: between, field: n, min: 1, max: 2}, want: pass 0/0}
    - {check: {rule: unique, field: a}, want: pass 0/0}
    - {check: {rule: satisfies_expression, expression: "n > 1"}, want: pass 0/0}
    - {check: {rule: satisfies_expression, expression: "coalesce(n, 0) > 1"}, want: fail 2/2, rows: [1, 2]}
    - {check: {rule: required_values, field: a, values: [x]}, want: fail}
    - {check: {rule: distinct_count, field: a, min: 1}, want: fail, observed: 0}
    - {check: {rule: sum, field: n, min: 1}, want: fail, observed: 0}
    - {check: {rule: metric, field: n, aggregate: max, max: 1}, want: skipped}
    - {check: {rule: metric, field: n, aggregate: null_percent, max: 99}, want: fail, observed: 100}
    - {check: {rule: freshness, field: at, max_age: 1d}, want: fail}
