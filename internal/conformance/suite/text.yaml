- name: quotes and backslashes in values
  fields: [v text]
  rows: [["L'Aquila"], ['a\b'], [Rome], ['\'' OR 1=1 -- '], ["$1 ? %s {x}"]]
  checks:
    - {check: {rule: expected_values, field: v, values: ["L'Aquila", 'a\b']}, want: fail 5/3, rows: [3, 4, 5]}
    - {check: {rule: expected_values, field: v, values: ['\'' OR 1=1 -- ', "$1 ? %s {x}", "\0", 'x\']}, want: fail 5/3, rows: [1, 2, 3]}
    - {check: {rule: equal_to, field: v, value: 'a\b'}, want: fail 5/4, rows: [1, 3, 4, 5]}
    - {check: {rule: matches_pattern, field: v, pattern: '\\|\$1 \?'}, want: fail 5/2, rows: [1, 3]}
    - {check: {rule: required_values, field: v, values: ["L'Aquila", 'a\b']}, want: pass}

- name: suspects and markers
  fields: [v text, n integer, code text]
  rows: [[Lodnon, 1, a], [Paris, 2, null], [Paris, 3, b], [N/A, 3, b], [null, 5, ":"], [Paris, null, b]]
  checks:
    - {check: {rule: not_suspect, field: v, suspects: [Lodnon, lodnon]}, want: fail 5/1, rows: [1]}
    - {check: {rule: not_suspect, field: v, by: [n], suspects: [{value: Paris, with: [3]}, Lodnon]}, want: fail 5/2, rows: [1, 3]}
    - {check: {rule: not_suspect, field: v, by: [n, code], suspects: [{value: Paris, with: [2, null]}]}, want: fail 5/1, rows: [2]}
    - {check: {rule: not_suspect, field: n, by: [v], suspects: [{value: 3, with: [N/A], suggestion: 4}]}, want: fail 5/1, rows: [4]}
    - {check: {rule: not_suspect, field: v, by: [n], suspects: [{value: Paris, with: [1]}]}, want: pass 5/0}
    - {check: {rule: no_null_markers, fields: [v, n, code], values: [N/A, ":"]}, want: fail, says: "2 cells of v, code"}
    - {check: {rule: no_null_markers, fields: [v, n], values: [n/a, ":"]}, want: pass}

- name: text is exact whatever its collation
  fields: [v text, folded nocase]
  rows: [[a, a], [A, A], ["a ", "a "], [á, á], [a, null], ["😀", ss], ["😁", ß]]
  checks:
    - {check: {rule: unique, field: v}, want: fail 7/2, rows: [1, 5]}
    - {check: {rule: unique, field: folded}, want: pass 6/0}
    - {check: {rule: distinct_count, field: folded, min: 6, max: 6}, want: pass}
    - {check: {rule: equal_to, field: folded, value: a}, want: fail 6/5, rows: [2, 3, 4, 6, 7]}
    - {check: {rule: expected_values, field: v, values: [a, "😀"]}, want: fail 7/4, rows: [2, 3, 4, 7]}
    - {check: {rule: equal_to_field, field: v, other: folded}, want: fail 6/2, rows: [6, 7]}
    - {check: {rule: matches_pattern, field: folded, pattern: "^a$"}, want: fail 6/5, rows: [2, 3, 4, 6, 7]}
    - {check: {rule: max_length, field: v, value: 1}, want: fail 7/1, rows: [3]}
    - {check: {rule: min_length, field: v, value: 2}, want: fail 7/6, rows: [1, 2, 4, 5, 6, 7]}
    - {check: {rule: min_length, field: v, value: 1}, want: pass 7/0}
    - {check: {rule: max_length, field: folded, value: 2}, want: pass 6/0}
    - {check: {rule: satisfies_expression, expression: "v > 'a'"}, want: fail 7/3, rows: [1, 2, 5]}
    - {check: {rule: satisfies_expression, expression: "folded LIKE 'a%'"}, want: fail 6/4, rows: [2, 4, 6, 7]}
    - {check: {rule: satisfies_expression, expression: "v LIKE '_'"}, want: fail 7/1, rows: [3]}

- name: the padding of CHAR does not count
  fields: [code char, plain text]
  rows: [[ab, ab], [ab, "ab "], [abcdefgh, abcdefgh]]
  checks:
    - {check: {rule: max_length, field: code, value: 2}, want: fail 3/1, rows: [3]}
    - {check: {rule: matches_pattern, field: code, pattern: "^[a-z]+$"}, want: pass 3/0}
    - {check: {rule: expected_values, field: code, values: ["ab ", abcdefgh]}, want: fail 3/2, rows: [1, 2]}
    - {check: {rule: equal_to_field, field: code, other: plain}, want: fail 3/1, rows: [2]}

- name: patterns
  fields: [v text]
  rows: [["42"], [dd], ["42\n"], ["٤٢"], [null], ["x\n42"], ["é-K]"], ["a.b c"]]
  checks:
    - {check: {rule: matches_pattern, field: v, pattern: '^\d+$'}, want: fail 7/6, rows: [2, 3, 4, 6, 7, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '\d'}, want: fail 7/4, rows: [2, 4, 7, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '(?m)^42$'}, want: fail 7/4, rows: [2, 4, 7, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '^.+$'}, want: fail 7/2, rows: [3, 6]}
    - {check: {rule: matches_pattern, field: v, pattern: '(?s)^.+$'}, want: pass 7/0}
    - {check: {rule: matches_pattern, field: v, pattern: '^\w'}, want: fail 7/2, rows: [4, 7]}
    - {check: {rule: matches_pattern, field: v, pattern: '^\p{Nd}{2}$'}, want: fail 7/5, rows: [2, 3, 6, 7, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '(?i)É-k\]|DD'}, want: fail 7/5, rows: [1, 3, 4, 6, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '\b[bK]\b'}, want: fail 7/5, rows: [1, 2, 3, 4, 6]}
    - {check: {rule: matches_pattern, field: v, pattern: '[\]^-]|a\.b\s'}, want: fail 7/5, rows: [1, 2, 3, 4, 6]}
    - {check: {rule: matches_pattern, field: v, pattern: '^[^a-z]{1,300}$'}, want: fail 7/3, rows: [2, 6, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '^(d+)+$'}, want: fail 7/6, rows: [1, 3, 4, 6, 7, 8]}
    - {check: {rule: matches_pattern, field: v, pattern: '^(|d|4)*?2?$', filter: "id < 3"}, want: pass 2/0}

- name: any type by its text
  fields: [n integer, d decimal/6/2, f float, day date, at timestamp]
  rows:
    - [12345, 0.5, 1, "2026-01-02", "2026-01-02 03:04:05"]
    - [-7, -12.25, 0.25, "2026-12-31", "2026-01-02 03:04:00.25"]
  checks:
    - {check: {rule: matches_pattern, field: n, pattern: '^\d{5}$'}, want: fail 2/1, rows: [2]}
    - {check: {rule: matches_pattern, field: d, pattern: '^-?\d+\.\d\d$'}, want: pass 2/0}
    - {check: {rule: max_length, field: f, value: 1}, want: fail 2/1, rows: [2]}
    - {check: {rule: matches_pattern, field: day, pattern: '^2026-01-02$'}, want: fail 2/1, rows: [2]}
    - {check: {rule: matches_pattern, field: at, pattern: '^2026-01-02 03:04:(05|00\.25)$'}, want: pass 2/0}

- name: what text parses as
  fields: [v text]
  rows:
    - ["-12"]
    - ["1.5"]
    - ["2024-02-29"]
    - ["2023-02-29"]
    - ["2024-02-29T23:59:59Z"]
    - ["TRUE"]
    - [123e4567-e89b-12d3-a456-426614174000]
    - ['{"a": [1, "nan,]"]}']
    - ["[1,]"]
    - [null]
  checks:
    - {check: {rule: is_type, field: v, type: integer}, want: fail 9/8, rows: [2, 3, 4, 5, 6, 7, 8, 9]}
    - {check: {rule: is_type, field: v, type: decimal}, want: fail 9/7, rows: [3, 4, 5, 6, 7, 8, 9]}
    - {check: {rule: is_type, field: v, type: date}, want: fail 9/8, rows: [1, 2, 4, 5, 6, 7, 8, 9]}
    - {check: {rule: is_type, field: v, type: timestamp}, want: fail 9/7, rows: [1, 2, 4, 6, 7, 8, 9]}
    - {check: {rule: is_type, field: v, type: boolean}, want: fail 9/8, rows: [1, 2, 3, 4, 5, 7, 8, 9]}
    - {check: {rule: is_type, field: v, type: uuid}, want: fail 9/8, rows: [1, 2, 3, 4, 5, 6, 8, 9]}
    - {check: {rule: is_type, field: v, type: json}, want: fail 9/6, rows: [3, 4, 5, 6, 7, 9]}
    - {check: {rule: is_type, field: id, type: integer}, want: pass 10/0}

- name: personal data
  fields: [v text]
  rows:
    - ["write to ann@example.com today"]
    - ["see https://example.com/a"]
    - ["www.example.org"]
    - ["SSN 123-45-6789."]
    - ["666-45-6789 or 123-00-6789, ann@, example.com"]
    - ["4111 1111 1111 1111"]
    - ["card 5500-0000-0000-0004 12/29"]
    - ["4111 1111 1111 1112"]
    - ["378282246310005"]
    - [null]
  checks:
    - {check: {rule: contains_email, field: v, absent: true}, want: fail 9/1, rows: [1]}
    - {check: {rule: contains_email, field: v, filter: "id = 1"}, want: pass 1/0}
    - {check: {rule: contains_url, field: v, absent: true}, want: fail 9/2, rows: [2, 3]}
    - {check: {rule: contains_url, field: v, filter: "id IN (2, 3)"}, want: pass 2/0}
    - {check: {rule: contains_ssn, field: v, absent: true}, want: fail 9/1, rows: [4]}
    - {check: {rule: contains_ssn, field: v, filter: "id = 4"}, want: pass 1/0}
    - {check: {rule: contains_credit_card, field: v, absent: true}, want: fail 9/3, rows: [6, 7, 9]}
    - {check: {rule: contains_credit_card, field: v, filter: "id IN (6, 7)"}, want: pass 2/0}
    - {check: {rule: is_credit_card, field: v, filter: "id > 5"}, want: fail 4/2, rows: [7, 8]}
    - {check: {rule: is_credit_card, field: v, filter: "id IN (6, 9)"}, want: pass 2/0}

- name: addresses
  fields: [v text]
  rows: [["350 Fifth Avenue, New York, NY 10118"], ["12 Main Street, Springfield"], ["not an address"], [null]]
  checks:
    - {check: {rule: is_address, field: v, parts: [road, city]}, want: fail 3/1, rows: [3]}
    - {check: {rule: is_address, field: v, parts: [road, city, state, postcode]}, want: fail 3/2, rows: [2, 3]}
    - {check: {rule: is_address, field: v, filter: "id < 3"}, want: pass 2/0}
