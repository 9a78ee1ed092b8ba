package scan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const hundredRows = `
	CREATE TABLE t AS SELECT i AS id, i % 10 AS v, (i + 1) / 2 AS pair, 'secret' || i AS word, 'g' || i % 3 AS g,
		CASE WHEN i % 10 = 0 THEN 'bad' || i ELSE '4111111111111111' END AS card
	FROM generate_series(100, 1, -1) i;
	CREATE TABLE digits AS SELECT generate_series(1, 9) AS v`

func examples(n int) func(*scan.Request) { return func(r *scan.Request) { r.Examples = n } }

func TestChecksShareTheirReads(t *testing.T) {
	f := onPostgres(t, hundredRows)
	var checks []string
	for i := range 200 {
		checks = append(checks, fmt.Sprintf("rule: max_value, field: id, value: %d", i))
	}
	result := f.scan(examples(2), checks...)
	want(t, scan.Result{Checks: []scan.CheckResult{result.Checks[0], result.Checks[99], result.Checks[100]}},
		"fail 100/100 [1 2]", "fail 100/1 [100]", "pass 100/0")
	if f.queries != 2 || result.Records != 100 {
		t.Errorf("200 checks took %d queries and counted %d records, want 2 and 100", f.queries, result.Records)
	}
	if f.scan(nil, checks[100:]...); f.queries != 1 {
		t.Errorf("checks that pass took %d queries, want 1", f.queries)
	}
	if f.scan(examples(0), checks...); f.queries != 1 {
		t.Errorf("no examples took %d queries, want 1", f.queries)
	}
}

func TestBadCheckCostsOnlyItself(t *testing.T) {
	f := onPostgres(t, hundredRows)
	result := f.scan(examples(1),
		"rule: not_null, field: id",
		`rule: not_null, field: id, filter: "1 / v > 0"`,
		"rule: positive, field: v",
		"rule: unique, field: gone",
		"rule: exists_in, field: v, ref: nowhere")
	want(t, result, "pass 100/0", "error", "fail 100/10 [10]", "error", "error")
	for i, words := range map[int]string{1: "division by zero", 3: `"gone"`, 4: `"nowhere"`} {
		if !strings.Contains(result.Checks[i].Message, words) {
			t.Errorf("check %d says %q, which lacks %s", i, result.Checks[i].Message, words)
		}
	}
}

func TestMaskedValuesStayOutOfTheResult(t *testing.T) {
	f := onPostgres(t, hundredRows)
	result := f.scan(func(r *scan.Request) { r.Target.Mask = mask.New(mask.Policy{Masked: []string{"word", "pair"}}) },
		"rule: max_length, field: word, value: 7",
		`rule: satisfies_expression, expression: "CAST(word AS integer) > 0"`,
		`rule: satisfies_expression, native: true, expression: "word::integer > 0"`,
		"rule: sum, field: pair, value: 1",
		"rule: unique, field: pair",
		"rule: exists_in, field: word, ref: {datastore: other, container: t, field: g}",
		"rule: data_diff, key: id, fields: word, ref: {container: t, fields: g}",
		"rule: volumetric, max: 0, group_by: word")
	shown := fmt.Sprintf("%+v", result.Checks)
	for _, leak := range []string{"secret", "2550", "2,550", "4111111111111111"} {
		if strings.Contains(shown, leak) {
			t.Errorf("the result shows %s:\n%s", leak, shown)
		}
	}
	if word, _ := result.Checks[0].Examples[0].Row.Get("word"); word.Text != mask.Shape("secret10") {
		t.Errorf("a masked example shows %s", word)
	}
}

func TestOpenRecordsAreLookedUpAgain(t *testing.T) {
	for name, c := range map[string]struct{ check, mend string }{
		"in the source":  {"rule: positive, field: v", "v = 1"},
		"by a join":      {"rule: exists_in, field: v, ref: digits", "v = 1"},
		"by groups":      {"rule: unique, field: pair", "pair = -1"},
		"locally":        {"rule: is_credit_card, field: card", "card = '4111111111111111'"},
		"in a datastore": {"rule: exists_in, field: id, ref: {datastore: other, container: digits, field: v, filter: v < 0}", ""},
	} {
		for _, key := range [][]string{{"id"}, nil} {
			t.Run(fmt.Sprint(name, key), func(t *testing.T) {
				f := onPostgres(t, hundredRows)
				var open []scan.Record
				for _, example := range f.scan(func(r *scan.Request) { r.Key, r.Examples = key, 100 }, c.check).Checks[0].Examples {
					if id := example.Row[0].Value.Text; id == "80" || id == "90" {
						open = append(open, example.Record)
					}
				}
				if c.mend == "" {
					f.db.Exec(t, "DELETE FROM t WHERE id = 80")
				} else {
					f.db.Exec(t, "UPDATE t SET "+c.mend+" WHERE id = 80")
				}
				again := f.scan(func(r *scan.Request) { r.Key, r.Examples, r.Checks[0].Open = key, 2, open }, c.check).Checks[0]
				if len(open) != 2 || again.Outcome != scan.Fail || !slices.Equal(again.Mended, []string{open[0].Digest}) {
					t.Errorf("of %d open records, %v were mended with outcome %s; want only row 80", len(open), again.Mended, again.Outcome)
				}
				if first := f.scan(nil, c.check).Checks[0]; again.SQL != first.SQL {
					t.Errorf("open records reach the SQL that is shown:\n%s\nwant\n%s", again.SQL, first.SQL)
				}
			})
		}
	}
}

func TestRecordKeepsItsIdentityWhenAKeyIsFound(t *testing.T) {
	f := onPostgres(t, hundredRows)
	const check = "rule: positive, field: v"
	before := f.scan(func(r *scan.Request) { r.Key = nil }, check).Checks[0].Examples[0].Record
	f.db.Exec(t, "ALTER TABLE t ADD COLUMN extra integer")
	after := f.scan(func(r *scan.Request) { r.Checks[0].Identities = [][]string{before.Fields} }, check).Checks[0].Examples[0]
	if !slices.Equal(after.Record.Fields, []string{"id"}) || !slices.Equal(after.Aliases, []string{before.Digest}) {
		t.Errorf("got identity %v with aliases %v, want id with the alias %s", after.Record.Fields, after.Aliases, before.Digest)
	}
}

func TestWindowsNarrowOnlyRowLocalChecks(t *testing.T) {
	f := onPostgres(t, hundredRows)
	above := func(id int64) func(*source.Relation) sqlexpr.Expr {
		return func(r *source.Relation) sqlexpr.Expr {
			return sqlexpr.Test(sqlexpr.FnGt, r.Operands[0].Typed, sqlexpr.Int(id))
		}
	}
	checks := []string{"rule: positive, field: v", "rule: positive, field: v", "rule: exists_in, field: v, ref: digits", "rule: volumetric, min: 100"}
	result := f.scan(func(r *scan.Request) {
		r.Examples = 1
		r.Checks[0].Within, r.Checks[1].Within, r.Checks[2].Within = above(80), above(90), above(90)
	}, checks...)
	want(t, result, "fail 20/2 [90]", "fail 10/1 [100]", "fail 100/10 [10]", "pass 100")
	if result.Records != 20 {
		t.Errorf("read %d new records, want 20", result.Records)
	}
	want(t, f.scan(func(r *scan.Request) { r.Limit, r.Examples = 25, 3 }, checks[1:]...), "fail 25/2 [10 20]", "fail 100/10 [10 20 30]", "pass 100")
}

func TestChangesAreTakenAgainstSoundHistory(t *testing.T) {
	f := onPostgres(t, hundredRows)
	point := func(hoursAgo time.Duration, rows int64, rejected bool) band.Point {
		return band.Point{At: now().Add(-hoursAgo * time.Hour), Value: schema.IntValue(rows), Rejected: rejected}
	}
	checks := []string{
		"rule: volumetric, comparison: change, min: 20, max: 20",
		"rule: volumetric, comparison: percent_change, min: 25, max: 25",
		"rule: volumetric, comparison: percent_change, max: 1000000, window: 3h",
	}
	want(t, f.scan(nil, checks...), "skipped 100", "skipped 100", "skipped 100")
	want(t, f.scan(func(r *scan.Request) {
		for i := range r.Checks {
			r.Checks[i].History = []band.Point{point(3, 0, false), point(2, 80, false), point(1, 5, true)}
		}
	}, checks...), "pass 100", "pass 100", "fail 100")
}

func TestEstimateNeverRaisesAnAlarmOrPassesAnEmptyTable(t *testing.T) {
	f := onPostgres(t, hundredRows+"; ALTER TABLE t SET (autovacuum_enabled = false); ANALYZE t; DELETE FROM t WHERE id > 60")
	large := func(r *scan.Request) { r.EstimateAbove = 50 }
	want(t, f.scan(large, "rule: volumetric, min: 1, estimate: true", "rule: volumetric, max: 70, estimate: true", "rule: volumetric, min: 70"),
		"pass 100", "pass 60", "fail 60")
	f.db.Exec(t, "DELETE FROM t")
	want(t, f.scan(large, "rule: volumetric, min: 1, estimate: true"), "fail 0")
}

func TestGroupsGetAVerdictEach(t *testing.T) {
	f := onPostgres(t, hundredRows+"; UPDATE t SET g = NULL WHERE id = 3")
	want(t, f.scan(nil,
		"rule: volumetric, min: 33, group_by: g",
		"rule: metric, field: id, aggregate: max, min: 99, group_by: g, filter: id > 3",
		"rule: required_values, field: v, values: [3], group_by: g",
	), "fail 2 [g0 NULL]", "fail 1 [g2]", "pass 0")
}

func TestVariablesAreValuesAndNeverSQL(t *testing.T) {
	f := onPostgres(t, hundredRows)
	vars := map[string]schema.Value{"top": schema.TextValue("98"), "g": schema.TextValue("g1' OR '1'='1")}
	want(t, f.scan(func(r *scan.Request) { r.Vars = vars },
		`rule: max_value, field: id, value: "${top}"`,
		`rule: not_null, field: id, filter: "g = ${g}"`,
		`rule: max_value, field: id, value: "${unset}"`,
	), "fail 100/2 [99 100]", "pass 0/0", "error")
}

func TestExplainRunsNothing(t *testing.T) {
	f := onPostgres(t, hundredRows)
	request, done := f.request("rule: positive, field: v", "rule: unique, field: id", "rule: exists_in, field: v, ref: digits", "rule: unique, field: gone")
	defer done()
	explanation, err := scan.Explain(t.Context(), request)
	f.must(err)
	if f.queries != 0 || len(explanation.SQL) != 2 || explanation.Errors[0] != "" || !strings.Contains(explanation.Errors[3], "gone") {
		t.Fatalf("%d queries ran, and the explanation is %q", f.queries, explanation)
	}
	for _, query := range explanation.SQL {
		f.db.Exec(t, query)
	}
}

func TestListingSQLGivesTheFailingRows(t *testing.T) {
	f := onPostgres(t, hundredRows)
	for _, check := range f.scan(examples(1),
		"rule: positive, field: v", "rule: unique, field: pair, filter: id < 50", "rule: exists_in, field: v, ref: digits", "rule: determined_by, field: g, by: v",
	).Checks {
		if got := f.db.Text(t, "SELECT count(*) FROM ("+check.SQL+") listed"); got != fmt.Sprint(*check.Failing) {
			t.Errorf("%s\nlists %s rows, want %d", check.SQL, got, *check.Failing)
		}
	}
}

func TestEntitiesInASmallTable(t *testing.T) {
	f := onPostgres(t, `CREATE TABLE t (id int, name text, city text); INSERT INTO t VALUES
		(1, 'John Smith', 'Leeds'), (2, 'Jon Smith', 'Leeds'), (3, 'Mary Jones', 'Leeds'), (4, 'Ana Ruiz', 'Cádiz'), (4, 'Ana Ruiz', 'Cadiz'),
		(5, 'Wei Chen', 'Perth'), (6, 'WEI CHEN.', 'Perth'), (7, NULL, NULL), (8, NULL, NULL), (9, 'Olga Berg', 'Oslo')`)
	want(t, f.scan(nil,
		"rule: entity_resolution, field: id, match: [name, city]",
		"rule: entity_resolution, field: id, match: [name]",
		"rule: entity_resolution, field: id, match: [{field: name, comparison: exact}, city], filter: id <> 6",
	), "fail 2 [1 2 5 6]", "fail 2 [1 2 5 6]", "pass 0")
}

func TestEveryFailedRowComesOnceWithItsChecks(t *testing.T) {
	f := onPostgres(t, hundredRows)
	byChecks := map[string]int{}
	f.scan(func(r *scan.Request) {
		for i := range r.Checks {
			r.Checks[i].Name = fmt.Sprint(i)
		}
		r.Examples = 1
		r.FailedRows = func(row scan.FailedRow) error {
			if card, _ := row.Row.Get("card"); strings.Contains(card.Text, "4111") {
				t.Errorf("a card number is in the clear: %s", card)
			}
			byChecks[strings.Join(row.Checks, " ")]++
			return nil
		}
	},
		"rule: max_value, field: id, value: 50, coverage: 0.1",
		"rule: is_credit_card, field: card",
		"rule: exists_in, field: id, ref: {datastore: other, container: digits, field: v}, filter: id <= 20",
		"rule: unique, field: pair, filter: id <= 4")
	if got := fmt.Sprint(byChecks); got != "map[0:45 0 1:5 1:3 1 2:2 2:9 3:4]" {
		t.Errorf("rows by the checks that they fail: %s", got)
	}
}

func TestExamplesAreTheFirstRowsWhereverTheyLie(t *testing.T) {
	const spread, late = "rule: positive, field: v", "rule: max_value, field: id, value: 19900"
	csv := []string{"id,v,note"}
	for i := 1; i <= 20000; i++ {
		csv = append(csv, fmt.Sprintf("%d,%d,%s", i, i%500, strings.Repeat("several chunks ", 8)))
	}
	for name, f := range map[string]*fixture{
		"csv":      onFile(t, "t.csv", strings.Join(csv, "\n")),
		"postgres": onPostgres(t, "CREATE TABLE t AS SELECT i AS id, i % 500 AS v FROM generate_series(20000, 1, -1) i"),
		"parquet":  onParquet(t, "SELECT i AS id, i % 500 AS v FROM range(1, 20001) r(i)"),
	} {
		if want(t, f.scan(examples(2), spread), "fail 20000/40 [500 1000]"); f.queries != 2 {
			t.Errorf("%s: evenly spread failures took %d queries, want 2", name, f.queries)
		}
		result := f.scan(examples(2), spread, late)
		if want(t, result, "fail 20000/40 [500 1000]", "fail 20000/100 [19901 19902]"); f.queries != 3 || !result.Consistent {
			t.Errorf("%s: late failures took %d queries, want 3, and consistent is %v", name, f.queries, result.Consistent)
		}
		want(t, f.scan(func(r *scan.Request) { r.Limit, r.Examples = 15000, 2 }, spread), "fail 15000/30 [500 1000]")
	}
}
