- name: keys
  fields: [a integer, b text]
  rows: [[1, x], [1, x], [1, y], [2, null], [2, null], [3, p], [3, q]]
  checks:
    - {check: {rule: unique, fields: [a, b]}, want: fail 5/2, rows: [1, 2]}
    - {check: {rule: unique, field: a}, want: fail 7/7, rows: [1, 2, 3, 4, 5, 6, 7]}
    - {check: {rule: unique, field: id}, want: pass 7/0}
    - {check: {rule: unique, field: b, filter: "id > 1"}, want: pass 4/0}
    - {check: {rule: unique, field: a, filter: "id IN (2, 3, 4)"}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: determined_by, field: b, by: [a]}, want: fail 5/1, rows: [3]}
    - {check: {rule: determined_by, field: a, by: [b]}, want: pass 5/0}

- name: references
  fields: [n integer, code text]
  rows: [[1, a], [2, A], [3, "a "], [null, null], [1, b]]
  ref: {fields: [n decimal/10/1, code text], rows: [[1, a], [1, a], [2, b], [3.5, null], [null, c]]}
  checks:
    - {check: {rule: exists_in, field: n, ref: {container: ref, field: n}}, want: fail 4/1, rows: [3]}
    - {check: {rule: exists_in, field: code, ref: {container: ref, field: code}}, want: fail 4/2, rows: [2, 3]}
    - {check: {rule: exists_in, fields: [n, code], ref: {container: ref, fields: [n, code]}}, want: fail 4/3, rows: [2, 3, 5]}
    - {check: {rule: exists_in, field: n, filter: "id < 3", ref: {container: ref, field: n}}, want: pass 2/0}
    - {check: {rule: exists_in, field: n, filter: "id < 3", ref: {container: ref, field: n, filter: "code = 'b'"}}, want: fail 2/1, rows: [1]}
    - {check: {rule: not_exists_in, field: code, ref: {container: ref, field: code}}, want: fail 4/2, rows: [1, 5]}
    - {check: {rule: not_exists_in, field: n, filter: "n > 2", ref: {container: ref, field: n}}, want: pass 1/0}
    - {check: {rule: aggregation_comparison, expression: "sum(n)", comparison: lt, ref: {container: ref, expression: "sum(n)"}}, want: pass}
    - {check: {rule: aggregation_comparison, expression: "sum(n)", comparison: eq, ref: {container: ref, expression: "sum(n) - 0.5"}}, want: pass}
    - {check: {rule: aggregation_comparison, expression: "count(*)", comparison: gt, ref: {container: ref, expression: "count(*)"}}, want: fail}

- name: references among integers
  fields: [n integer]
  rows: [[0], [63], [64], [65], [-1], [-64], [-65], [127], [9223372036854775807], [-9223372036854775807], [null], [200]]
  ref: {fields: [n integer], rows: [[0], [63], [63], [65], [-1], [-65], [128], [9223372036854775807], [-9223372036854775806], [null]]}
  checks:
    - {check: {rule: exists_in, field: n, ref: {container: ref}}, want: fail 11/5, rows: [3, 6, 8, 10, 12]}
    - {check: {rule: not_exists_in, field: n, ref: {container: ref}}, want: fail 11/6, rows: [1, 2, 4, 5, 7, 9]}
    - {check: {rule: exists_in, field: n, filter: "id < 3", ref: {container: ref, filter: "n > 0"}}, want: fail 2/1, rows: [1]}
    - {check: {rule: not_exists_in, field: n, ref: {container: ref, filter: "n = 1"}}, want: pass 11/0}

- name: equal containers
  fields: [key text, note text, f float, day date, d decimal/10/2, at timestamp]
  rows:
    - [a-1, null, 0.123456785, "2026-01-31", -0.25, "2026-01-31 10:00:00.5"]
    - [a1, x, 1, null, 0, null]
    - [A1, x, 1, null, 0, null]
    - [a_1, x, null, null, null, null]
  ref:
    fields: [key text, note text, f float, day date, d decimal/12/4, at timestamp]
    rows:
      - [a_1, x, null, null, null, null]
      - [A1, x, 1, null, 0, null]
      - [a1, x, 1, null, 0, null]
      - [a-1, null, 0.123456785, "2026-01-31", -0.25, "2026-01-31 10:00:00.5"]
  checks:
    - {check: {rule: unique, field: key}, want: pass 4/0}
    - {check: {rule: data_diff, key: [key], fields: [note, f, day, d, at], ref: {container: ref}}, want: pass}
    - {check: {rule: is_replica_of, fields: [key, note, f, day, d, at], ref: {container: ref}}, want: pass}
    - {check: {rule: is_replica_of, ref: {container: ref}}, want: fail}

- name: differing containers
  fields: [key text, note text, d decimal/10/2]
  rows: [[a1, x, 1], [A1, null, 1], [b, x, 1.01], [c, x, 1], [c, x, 1], [null, x, 1]]
  ref: {fields: [key text, note text, d decimal/10/2], rows: [[a1, x, 1], [A1, x, 1], [b, x, 1], [c, x, 1], [null, x, 1]]}
  checks:
    - {check: {rule: data_diff, key: [key], fields: [note, d], filter: "id = 1", ref: {container: ref, filter: "id = 1"}}, want: pass}
    - {check: {rule: data_diff, key: [key], fields: [note, d], filter: "id < 3", ref: {container: ref, filter: "id < 3"}}, want: fail, observed: 1}
    - {check: {rule: data_diff, key: [key], fields: [d], filter: "id < 4", ref: {container: ref, filter: "id < 4"}}, want: fail, observed: 1}
    - {check: {rule: data_diff, key: [key], fields: [d], tolerance: 0.01, filter: "id < 4", ref: {container: ref, filter: "id < 4"}}, want: pass}
    - {check: {rule: data_diff, key: [key], fields: [d], tolerance: 0.01, warn: {tolerance: 0}, filter: "id < 4", ref: {container: ref, filter: "id < 4"}}, want: fail, says: warn level}
    - {check: {rule: data_diff, key: [key], fields: [d], max_failing: 1, filter: "id < 4", ref: {container: ref, filter: "id < 4"}}, want: pass, observed: 1}
    - {check: {rule: data_diff, key: [key], fields: [d], filter: "id = 1", ref: {container: ref, filter: "id < 3"}}, want: fail, observed: 1}
    - {check: {rule: data_diff, key: [key], fields: [d], filter: "key = 'c'", ref: {container: ref, filter: "key = 'c'"}}, want: fail}
    - {check: {rule: data_diff, key: [key], fields: [d], filter: "key IS NULL", ref: {container: ref, filter: "key IS NULL"}}, want: fail}
    - {check: {rule: is_replica_of, fields: [key, d], filter: "key = 'c'", ref: {container: ref, filter: "key = 'c'"}}, want: fail}
    - {check: {rule: is_replica_of, fields: [key, d], filter: "id > 4", ref: {container: ref, filter: "id > 3"}}, want: pass}

- name: alike records
  fields: [first text, last text, street text]
  rows:
    - [Jonathan, Whitfield, 12 Orchard Lane]
    - [Jonathon, Whitfield, 12 Orchard Lane]
    - [Maria, Gonzales, 98 Harbour Road]
    - [Chen, Liang, 5 Station Square]
    - [Amara, Okafor, 431 Kingsway]
    - [Piotr, Nowak, 7 Mill Close]
    - [Ingrid, Berg, 260 Fjord View]
    - [null, null, null]
    - [null, null, null]
  checks:
    - {check: {rule: entity_resolution, field: id, match: [first, last, street]}, want: fail, rows: [1, 2]}
    - {check: {rule: entity_resolution, field: id, match: [first, last, street], max_failing: 1}, want: pass, observed: 1}
    - {check: {rule: entity_resolution, field: id, match: [first, last, street], max_failing: 1, warn: {max_failing: 0}}, want: fail, says: warn level}
    - {check: {rule: entity_resolution, field: id, match: [first, last, street], threshold: 1, warn: {threshold: 0.5}}, want: fail, says: warn level, rows: [1, 2]}
    - {check: {rule: entity_resolution, field: id, match: [first, last, street], filter: "id > 1"}, want: pass}

- name: quotients of aggregates
  fields: [n decimal/25/2, m decimal/10/2]
  rows: [["100000000000000000000.01", 101.1], [0, 0], [0, 0]]
  ref: {fields: [n decimal/25/2, m decimal/10/2], rows: [["100000000000000000000.02", 33.7], [0, 33.7], [0, null]]}
  checks:
    - {check: {rule: aggregation_comparison, expression: "avg(n)", comparison: eq, ref: {container: ref}}, want: fail}
    - {check: {rule: aggregation_comparison, expression: "avg(n)", comparison: lt, ref: {container: ref}}, want: pass}
    - {check: {rule: aggregation_comparison, expression: "avg(n)", comparison: eq, tolerance: 0.004, ref: {container: ref}}, want: pass}
    - {check: {rule: aggregation_comparison, expression: "sum(m) / count(*)", comparison: eq, ref: {container: ref, expression: "max(m)"}}, want: pass, observed: 33.7}
    - {check: {rule: aggregation_comparison, expression: "sum(m) / 3", comparison: eq, ref: {container: ref, expression: "avg(m)"}}, want: pass}
    - {check: {rule: max_value, field: m, value: "1_000"}, want: pass 3/0}
    - {check: {rule: expected_schema, fields: {id: int, n: numeric, m: number}}, want: pass}
    - {check: {rule: expected_schema, fields: {id: integr, n: decimal, m: decimal}}, want: fail, says: 'did you mean "integer"'}
    - {check: {rule: max_value, field: id, value: "1e40"}, want: pass 3/0}
    - {check: {rule: satisfies_expression, expression: "id / m > 0"}, want: error}
    - {check: {rule: satisfies_expression, expression: "CAST(m AS integer) > 0"}, want: error}
