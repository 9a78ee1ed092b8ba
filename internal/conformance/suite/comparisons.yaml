- name: aggregates compared by group
  fields: [at timestamp, shop text, code integer, amount decimal/10/2]
  rows:
    - ["2026-03-01 09:00:00", a, 1, 60]
    - ["2026-03-01 23:59:59", a, 1, 40]
    - ["2026-03-02 00:00:00", A, 2, 200]
    - [null, null, null, 5]
    - ["2026-03-04 12:00:00", here, 4, 7]
  ref:
    fields: [day date, store text, code decimal/5/1, label text, total integer]
    rows: [["2026-03-01", a, 1, "1", 100], ["2026-03-02", A, 2, "2", 201], [null, null, null, null, 5], ["2026-03-05", there, 5, "5", 9]]
  checks:
    - check: {rule: aggregation_comparison, expression: "sum(amount)", comparison: eq, group_by: [shop], ref: {container: ref, expression: "sum(total)", group_by: [store]}}
      want: fail
      says: "fails for 3 of 5 groups, 1 only in the ref, 1 only here"
    - check: {rule: aggregation_comparison, expression: "sum(amount)", comparison: eq, tolerance: 10, group_by: [at], ref: {container: ref, expression: "sum(total)", group_by: [day]}}
      want: fail
      says: "fails for 2 of 5 groups"
    - check: {rule: aggregation_comparison, expression: "sum(amount)", comparison: eq, tolerance: 0.5%, group_by: [code, shop], filter: "id < 5", ref: {container: ref, expression: "sum(total)", group_by: [code, store], filter: "id < 4"}}
      want: pass
      says: "holds for 3 groups"
    - check: {rule: aggregation_comparison, expression: "avg(amount)", comparison: lte, group_by: [code], ref: {container: ref, expression: "max(total)", group_by: [label]}}
      want: fail
      says: "fails for 2 of 5 groups"
    - check: {rule: aggregation_comparison, expression: "count(*)", comparison: gte, group_by: [code], ref: {container: ref}}
      want: fail
      says: "fails for 1 of 5 groups, 1 only in the ref"

- name: distributions
  fields: [n integer, high float, kind text, upper nocase, at timestamp, flag boolean]
  rows: [
      [1, 30.5, b, A, "2026-01-01 10:00:00", false], [2, 31.5, a, A, "2026-01-02 10:00:00", true],
      [3, 32.5, b, A, "2026-01-03 10:00:00", false], [4, 33.5, a, A, "2026-01-04 10:00:00", true],
      [5, 34.5, b, A, "2026-01-05 10:00:00", false], [6, 35.5, a, A, "2026-01-06 10:00:00", true],
      [7, 36.5, b, A, "2026-01-07 10:00:00", false], [8, 37.5, a, A, "2026-01-08 10:00:00", true],
      [9, 38.5, b, A, "2026-01-09 10:00:00", false], [10, 39.5, a, A, "2026-01-10 10:00:00", true],
      [11, 40.5, b, A, "2026-01-11 10:00:00", false], [12, 41.5, a, A, "2026-01-12 10:00:00", true],
      [13, 42.5, b, A, "2026-01-13 10:00:00", false], [14, 43.5, a, A, "2026-01-14 10:00:00", true],
      [15, 44.5, b, A, "2026-01-15 10:00:00", false], [16, 45.5, a, A, "2026-01-16 10:00:00", true],
      [17, 46.5, b, A, "2026-01-17 10:00:00", false], [18, 47.5, a, A, "2026-01-18 10:00:00", true],
      [19, 48.5, b, A, "2026-01-19 10:00:00", false], [20, 49.5, a, null, "2026-01-20 10:00:00", true]]
  ref:
    fields: [n decimal/5/1, kind text, day date, at timestamp, flag boolean]
    rows: [
      [20, b, "2026-01-01", "2025-01-01 10:00:00", true], [19, a, "2026-01-02", "2025-01-02 10:00:00", true],
      [18, b, "2026-01-03", "2025-01-03 10:00:00", true], [17, a, "2026-01-04", "2025-01-04 10:00:00", true],
      [16, b, "2026-01-05", "2025-01-05 10:00:00", true], [15, a, "2026-01-06", "2025-01-06 10:00:00", true],
      [14, b, "2026-01-07", "2025-01-07 10:00:00", true], [13, a, "2026-01-08", "2025-01-08 10:00:00", true],
      [12, b, "2026-01-09", "2025-01-09 10:00:00", true], [11, a, "2026-01-10", "2025-01-10 10:00:00", true],
      [10, b, "2026-01-11", "2025-01-11 10:00:00", true], [9, a, "2026-01-12", "2025-01-12 10:00:00", true],
      [8, b, "2026-01-13", "2025-01-13 10:00:00", true], [7, a, "2026-01-14", "2025-01-14 10:00:00", true],
      [6, b, "2026-01-15", "2025-01-15 10:00:00", true], [5, a, "2026-01-16", "2025-01-16 10:00:00", true],
      [4, b, "2026-01-17", "2025-01-17 10:00:00", true], [3, a, "2026-01-18", "2025-01-18 10:00:00", true],
      [2, b, "2026-01-19", "2025-01-19 10:00:00", true], [1, a, "2026-01-20", "2025-01-20 10:00:00", true]]
  checks:
    - {check: {rule: distribution, field: n, ref: {container: ref}}, want: pass, observed: 0}
    - {check: {rule: distribution, field: high, ref: {container: ref, field: n}}, want: fail, says: "values above 20"}
    - {check: {rule: distribution, field: high, threshold: 50, warn: {threshold: 1}, ref: {container: ref, field: n}}, want: fail, says: (warn level)}
    - {check: {rule: distribution, field: kind, ref: {container: ref}}, want: pass, observed: 0}
    - {check: {rule: distribution, field: upper, ref: {container: ref, field: kind}}, want: fail, says: '"A" in 95% of the rows against 0%'}
    - {check: {rule: distribution, field: at, ref: {container: ref, field: day}}, want: pass, observed: 0}
    - {check: {rule: distribution, field: at, ref: {container: ref}}, want: fail, says: "values above 2025-01-20"}
    - {check: {rule: distribution, field: flag, ref: {container: ref}}, want: fail, says: '"false" in 50% of the rows against 0%'}
    - {check: {rule: distribution, field: n, filter: "n < 5", ref: {container: ref}}, want: skipped, says: too few rows}
    - {check: {rule: distribution, field: high}, want: skipped, says: too little history}
