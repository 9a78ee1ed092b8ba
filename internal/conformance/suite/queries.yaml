- name: queries whose rows are the failures
  fields: [amount integer, region text]
  rows: [[10, north], [20, "o'hare"], [30, south], [null, null]]
  ref: {fields: [order_id integer, paid integer], rows: [[1, 10], [2, 15], [2, 10], [3, 30]]}
  vars: {limit: "15", debt: "-5", place: "o'hare", side: nor, trick: "x' OR 'a' = 'a"}
  checks:
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o WHERE o."amount" < 0'}, want: pass, says: no rows}
    - {check: {rule: sql, query: 'SELECT o.* FROM "own" o WHERE o."amount" > 10; -- the large ones'}, want: fail, rows: [2, 3], says: 2 failing rows}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o', max_failing: 4}, want: pass, says: which max_failing 4 allows}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o', max_failing: 3, warn: {max_failing: 1}}, want: fail, says: max_failing 3}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o', max_failing: 4, warn: {max_failing: 0}}, want: fail, says: 4 failing rows (warn level)}
    - check:
        rule: sql
        query: >-
          SELECT o."id", sum(p."paid") AS "total" FROM "own" o JOIN "ref" p ON p."order_id" = o."id"
          GROUP BY o."id", o."amount" HAVING sum(p."paid") <> o."amount"
      want: fail
      rows: [2]
    - check:
        rule: sql
        query: >-
          WITH paid AS (SELECT p."order_id" FROM "ref" p)
          SELECT o."id" FROM "own" o WHERE o."id" NOT IN (SELECT "order_id" FROM paid)
      want: fail
      rows: [4]
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o WHERE o."amount" + 0 > ${limit}'}, want: fail, rows: [2, 3]}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o WHERE o."amount" -${debt} = 15'}, want: fail, rows: [1]}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o WHERE o."region" = ${place}'}, want: fail, rows: [2]}
    - {check: {rule: sql, query: "SELECT o.\"id\" FROM \"own\" o WHERE o.\"region\" = '${side}th'"}, want: fail, rows: [1]}
    - {check: {rule: sql, query: "SELECT o.\"id\" FROM \"own\" o WHERE o.\"region\" IN (${trick}, '${trick}')"}, want: pass}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o WHERE o."amount" > ${unknown}'}, want: error, says: has no value}
    - {check: {rule: sql, query: 'SELECT o."missing" FROM "own" o'}, want: error}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o FOR UPDATE'}, want: error, says: only reads}
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o; DROP TABLE nothing'}, want: error, says: second statement}
    - {check: {rule: not_null, field: amount}, want: fail 4/1, rows: [4]}

- name: queries of no rows
  fields: [amount integer]
  rows: []
  checks:
    - {check: {rule: sql, query: 'SELECT o."id" FROM "own" o'}, want: pass}
    - {check: {rule: sql, query: 'SELECT count(*) AS "found" FROM "own" o HAVING count(*) = 0'}, want: fail, says: 1 failing row}
