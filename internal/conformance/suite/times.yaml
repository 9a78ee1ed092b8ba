- name: limits on times
  fields: [day date, at timestamp, instant timestamptz]
  rows:
    - ["2026-03-14", "2026-03-15 12:00:00", "2026-03-15T12:00:00Z"]
    - ["2026-03-15", "2026-03-15 12:00:00.000001", "2026-03-15T12:00:00-01:00"]
    - ["2026-03-16", "2026-03-16 00:00:00", "2026-03-15T12:00:00+01:00"]
    - [null, null, null]
  checks:
    - {check: {rule: not_future, field: day}, want: fail 3/1, rows: [3]}
    - {check: {rule: not_future, field: at}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: not_future, field: instant}, want: fail 3/1, rows: [2]}
    - {check: {rule: after_date_time, field: day, value: "2026-03-14"}, want: fail 3/1, rows: [1]}
    - {check: {rule: after_date_time, field: day, value: "2026-03-13 23:59:59"}, want: pass 3/0}
    - {check: {rule: after_date_time, field: at, value: "2026-03-15T13:00:00+01:00"}, want: fail 3/1, rows: [1]}
    - {check: {rule: before_date_time, field: day, value: "2026-03-15 00:00:01"}, want: fail 3/1, rows: [3]}
    - {check: {rule: before_date_time, field: instant, value: "2026-03-15 12:00:00"}, want: fail 3/2, rows: [1, 2]}
    - {check: {rule: before_date_time, field: at, value: "2026-03-17"}, want: pass 3/0}
    - {check: {rule: between, field: at, min: "2026-03-15", max: "2026-03-15 12:00"}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: expected_values, field: day, values: ["2026-03-14", "2026-03-15 10:00"]}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: greater_than_field, field: at, other: day}, want: fail 3/1, rows: [3]}
    - {check: {rule: equal_to_field, field: at, other: instant}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: equal_to_field, field: at, other: instant, tolerance: 1h}, want: fail 3/1, rows: [3]}
    - {check: {rule: unique, field: at}, want: pass 3/0}

- name: freshness
  fields: [yesterday date, earlier date, at timestamp]
  rows: [["2026-03-14", "2026-03-13", "2026-03-15 10:00:00"], ["2020-01-01", "2027-01-01", "2027-01-01 00:00:00"], [null, null, null]]
  checks:
    - {check: {rule: freshness, field: yesterday, max_age: 1d}, want: pass}
    - {check: {rule: freshness, field: earlier, max_age: 1d}, want: fail}
    - {check: {rule: freshness, field: at, max_age: 2h}, want: pass}
    - {check: {rule: freshness, field: at, max_age: 119m}, want: fail}

- name: times without a zone are in the datastore's
  zone: Asia/Tokyo
  fields: [at timestamp, instant timestamptz]
  rows: [["2026-03-15 18:00:00", "2026-03-15T09:00:00Z"], ["2026-03-15 00:30:00", "2026-03-14T15:30:00Z"]]
  checks:
    - {check: {rule: freshness, field: at, max_age: 2h}, want: fail}
    - {check: {rule: freshness, field: at, max_age: 4h}, want: pass}
    - {check: {rule: not_future, field: at}, want: pass 2/0}
    - {check: {rule: equal_to_field, field: at, other: instant}, want: pass 2/0}
    - {check: {rule: after_date_time, field: instant, value: "2026-03-15"}, want: pass 2/0}
    - {check: {rule: time_distribution_size, field: instant, interval: 1d, max: 1}, want: fail, observed: 1}
  expressions:
    - {each: "CAST(instant AS date) = current_date", want: [true, true]}
    - {each: "hour(instant)", want: [18, 0]}
    - {each: "at > now() - INTERVAL '4 hours'", want: [true, false]}
    - {each: "CAST(at AS timestamptz)", want: ["2026-03-15 09:00:00Z", "2026-03-14 15:30:00Z"]}

- name: a day of 23 hours
  zone: America/New_York
  fields: [instant timestamptz]
  rows: [["2026-03-07T17:00:00Z"]]
  expressions:
    - {each: "instant + INTERVAL '1 day'", want: ["2026-03-08 16:00:00Z"]}
    - {each: "instant + INTERVAL '24 hours'", want: ["2026-03-08 17:00:00Z"]}

- name: buckets of time
  fields: [at timestamp]
  rows: [["2026-03-01 00:00:00"], ["2026-03-01 23:59:59.999999"], ["2026-03-02 00:00:00"], ["2026-03-04 08:00:00"], [null]]
  checks:
    - {check: {rule: time_distribution_size, field: at, interval: 1d, max: 2}, want: pass}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, max: 1}, want: fail}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1}, want: fail}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "id < 4"}, want: pass}
    - {check: {rule: time_distribution_size, field: at, interval: 1h, max: 1}, want: pass}

- name: where a time line ends
  fields: [at timestamp, shop text]
  rows:
    - ["2026-03-09 08:00:00", a]
    - ["2026-03-09 20:00:00", a]
    - ["2026-03-10 08:00:00", a]
    - ["2026-03-11 08:00:00", a]
    - ["2026-03-09 08:00:00", b]
  checks:
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1}, want: pass, says: "3 buckets; the last row is of 2026-03-11"}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, until: now}, want: fail, observed: 3}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "at >= current_date - 30 AND at < current_date"}, want: fail, says: "3 of 6 buckets"}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "at > now() - INTERVAL '3 days'"}, want: fail, observed: 2}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "date(at) = current_date - 1"}, want: fail, observed: 1}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "at < current_date - 3"}, want: pass}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "at < now()", until: last_row}, want: pass}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "shop = 'c'", until: now}, want: fail}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, group_by: [shop]}, want: fail, observed: 1, says: "2026-03-11"}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, group_by: [at], filter: "at < now()"}, want: pass}
    - {check: {rule: volumetric, min: 1, group_by: [shop], filter: "at > now() - INTERVAL '5 days'"}, want: fail, says: "1 of 2 groups"}
    - {check: {rule: volumetric, min: 1, group_by: [shop], filter: "at >= '2026-03-10' AND id > 0"}, want: fail, observed: 1}
    - {check: {rule: volumetric, min: 1, group_by: [shop], filter: "at > now() - INTERVAL '5 days' AND shop <> 'b'"}, want: pass}
    - {check: {rule: volumetric, min: 1, group_by: [at], filter: "at > now() - INTERVAL '5 days'"}, want: pass}
    - {check: {rule: freshness, field: at, max_age: 5d, group_by: [shop], filter: "at > now() - INTERVAL '5 days'"}, want: fail, observed: 1}
    - {check: {rule: sum, field: id, min: 1, group_by: [shop], filter: "at > now() - INTERVAL '5 days'"}, want: fail, observed: 1}
    - {check: {rule: sum, field: id, value: 4, group_by: [shop], filter: "at > now() - INTERVAL '5 days'"}, want: pass}

- name: buckets that are cut or not over
  fields: [at timestamp]
  rows: [["2026-03-13 08:00:00"], ["2026-03-13 20:00:00"], ["2026-03-14 08:00:00"], ["2026-03-14 20:00:00"], ["2026-03-15 08:00:00"]]
  checks:
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 2}, want: pass, says: "2 buckets"}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 2, filter: "at >= now() - INTERVAL '2 days'"}, want: pass, says: "1 bucket"}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, max: 0}, want: fail, observed: 3}
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 3, filter: "at BETWEEN '2026-03-13' AND '2026-03-13 23:59:59'"}, want: fail, observed: 1}
    - {check: {rule: time_distribution_size, field: at, interval: 1w, min: 9}, want: skipped}

- name: days that the filter rules out
  fields: [day date, at timestamp]
  rows: [["2026-03-05", "2026-03-05 10:00:00"], ["2026-03-06", "2026-03-06 10:00:00"], ["2026-03-09", "2026-03-09 10:00:00"], ["2026-03-11", "2026-03-11 10:00:00"]]
  checks:
    - {check: {rule: time_distribution_size, field: at, interval: 1d, min: 1, filter: "extract(isodow FROM at) < 6"}, want: fail, says: "1 of 5 buckets"}
    - {check: {rule: time_distribution_size, field: day, interval: 1d, min: 1, filter: "extract(isodow FROM day) < 6 AND day <> '2026-03-10'"}, want: pass}
    - {check: {rule: time_distribution_size, field: at, interval: 1h, min: 1, filter: "hour(at) = 10 AND id > 0"}, want: fail, observed: 3}
    - {check: {rule: time_distribution_size, field: day, interval: 1d, min: 1, filter: "day BETWEEN '2026-03-06' AND '2026-03-07'"}, want: fail, observed: 1}

- name: calendar months
  fields: [day date]
  rows: [["2025-10-01"], ["2025-11-30"], ["2025-12-01"], ["2025-12-31"], ["2026-02-01"]]
  checks:
    - {check: {rule: time_distribution_size, field: day, interval: 1mo, min: 1, max: 1}, want: fail, says: "2 of 5 buckets"}
    - {check: {rule: time_distribution_size, field: day, interval: 1M, min: 1, filter: "year(day) = 2025"}, want: pass, says: "3 buckets"}
    - {check: {rule: time_distribution_size, field: day, interval: 3 months, min: 4, max: 4}, want: pass}

- name: the hour that comes twice
  zone: Europe/Paris
  fields: [instant timestamptz, at timestamp]
  rows:
    - ["2025-10-25T23:30:00Z", "2025-10-26 01:30:00"]
    - ["2025-10-26T00:30:00Z", "2025-10-26 02:30:00"]
    - ["2025-10-26T01:30:00Z", "2025-10-26 02:30:00"]
    - ["2025-10-26T02:30:00Z", "2025-10-26 03:30:00"]
  checks:
    - {check: {rule: time_distribution_size, field: instant, interval: 1h, min: 1, max: 1}, want: pass, says: "4 buckets"}
    - {check: {rule: time_distribution_size, field: instant, interval: 1h, min: 1, filter: "id <> 3"}, want: fail, observed: 1}
    - {check: {rule: time_distribution_size, field: at, interval: 1h, min: 1, max: 1}, want: pass, says: "3 buckets"}

- name: the hour that does not come
  zone: Europe/Paris
  fields: [instant timestamptz, at timestamp]
  rows: [["2025-03-30T00:30:00Z", "2025-03-30 01:30:00"], ["2025-03-30T01:30:00Z", "2025-03-30 03:30:00"]]
  checks:
    - {check: {rule: time_distribution_size, field: instant, interval: 1h, min: 1, max: 1}, want: pass, says: "2 buckets"}
    - {check: {rule: time_distribution_size, field: at, interval: 1h, min: 1, max: 1}, want: pass, says: "2 buckets"}

- name: the zero date
  fields: [at timestamp]
  rows: [["2026-01-01 00:00:00"], ["0000-00-00 00:00:00"], [null]]
  checks:
    - {check: {rule: not_null, field: at}, want: fail 3/1, rows: [3]}
    - {check: {rule: not_future, field: at}, want: fail 2/1, rows: [2]}
    - {check: {rule: before_date_time, field: at, value: "2030-01-01"}, want: fail 2/1, rows: [2]}
    - {check: {rule: satisfies_expression, expression: "year(at) < 2030"}, want: fail 2/1, rows: [2]}
    - {check: {rule: volumetric, min: 3, max: 3}, want: pass}
