package operationtest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// add gives the container t checks that no file owns, each as a checks file would have it.
func (w *workspace) add(written ...string) *workspace {
	w.t.Helper()
	w.run(settings{Type: operation.Sync})
	for _, text := range written {
		check := w.checksFile("t: {checks: [{" + text + "}]}")[0].Containers[0].Checks[0]
		must(w.Checks.Create(w.ctx, checks.NewCheck{ContainerID: w.container("t").ID, Name: check.Name, Spec: check.Spec}))(w.t)
	}
	return w
}

// openRows gives the open record anomalies by their first cell.
func (w *workspace) openRows() map[string]int64 {
	w.t.Helper()
	open := w.anomalies()
	rows := map[string]int64{}
	for id, row := range must(w.Anomalies.RowPreviews(w.ctx, open))(w.t) {
		rows[row[0].Value.Text] = id
	}
	return rows
}

func (w *workspace) expectOpenRows(want ...string) {
	w.t.Helper()
	var got []string
	for row := range w.openRows() {
		got = append(got, row)
	}
	slices.Sort(got)
	equal(w.t, got, want)
}

// accept accepts an anomaly, and gives the differences that its preview showed.
func (w *workspace) accept(id int64) (differences []string) {
	w.t.Helper()
	plan := must(w.Accept.Preview(w.ctx, id))(w.t)
	must(w.Accept.Confirm(w.ctx, id, plan.Digest))(w.t)
	for _, change := range plan.Changes {
		differences = append(differences, change.Differences...)
	}
	return differences
}

func (w *workspace) maskField(field string) {
	w.t.Helper()
	ref := labels.FieldRef{ContainerID: w.container("t").ID, Field: field}
	must(w.Containers.UpdateField(w.ctx, ref, containers.FieldChange{Masked: new(true)}))(w.t)
}

const payments = "id,status,amount,city\n1,paid,10,a\n2,refunded,120,b\n3,piad,999999,\n4,???,20,\n5,paid,20,\n6,paid,9,c\n"

func onPayments(t *testing.T) *workspace {
	t.Helper()
	w := onFiles(t, "t.csv", payments).add("name: status, rule: expected_values, field: status, values: [paid]",
		"name: amount, rule: max_value, field: amount, value: 100", "name: city, rule: not_null, field: city")
	w.run(settings{})
	return w
}

func TestAcceptingARowAllowsThatRowAlone(t *testing.T) {
	w := onPayments(t)
	rows := w.openRows()
	must(w.Accept.Preview(w.ctx, rows["2"]))(t)
	equal(t, w.check("t", "status").Revision, 1)

	equal(t, w.accept(rows["2"]), []string{`values: ["paid"] -> ["paid","refunded"]`, "value: 100 -> 120"})
	w.accept(rows["5"])
	w.expectOpenRows("3", "4")
	equal(t, w.score(), 0)
	w.expect(settings{}, 1, "status fail 6/2", "amount fail 6/1", "city fail 5/2")
	w.expectOpenRows("3", "4")

	must(w.Accept.Undo(w.ctx, rows["2"]))(t)
	w.triage(store.Active, must(w.Anomalies.Get(w.ctx, rows["5"]))(t).Anomaly)
	equal(t, w.openRows(), rows)
	w.expect(settings{}, 1, "status fail 6/3", "amount fail 6/2", "city fail 6/3")
	refused(t, errorOf(w.Accept.Undo(w.ctx, rows["2"])), problem.Conflict, "no acceptance")
}

func TestAcceptancesAreUndoneInAnyOrder(t *testing.T) {
	w := onPayments(t)
	rows, written := w.openRows(), []checks.Check{w.check("t", "status"), w.check("t", "amount"), w.check("t", "city")}
	for _, row := range []string{"2", "3", "4"} {
		w.accept(rows[row])
	}
	for _, row := range []string{"2", "3", "4"} {
		must(w.Accept.Undo(w.ctx, rows[row]))(t)
	}
	for _, check := range written {
		equal(t, w.check("t", check.Name).Spec, check.Spec)
	}
}

func TestAChangeThatWasNotShownIsNotMade(t *testing.T) {
	w := onPayments(t)
	rows := w.openRows()
	plan := must(w.Accept.Preview(w.ctx, rows["3"]))(t)
	equal(t, plan.Changes[1].AlsoResolves, []int64{rows["2"]})
	w.accept(rows["4"])
	refused(t, errorOf(w.Accept.Confirm(w.ctx, rows["3"], plan.Digest)), problem.Conflict, "what was shown")
}

func TestEveryKindOfRowRuleAcceptsOneRowAndNoOther(t *testing.T) {
	const rows = `(1, 5, 'abc', '2026-03-01', 5), (2, 0, 'ab', '2026-02-01', 1), (3, -4, 'a', '2026-01-01', NULL),
		(4, 20, 'abcd', '2026-04-01', 1), (5, 30, 'it''s!', '2026-05-01', NULL)`
	// Each rule comes with the row to accept, and those that must stay open.
	rules := map[string]string{
		"min_value, field: n, value: 1": "2 3", "max_value, field: n, value: 10": "4 5",
		"greater_than, field: n, value: 0": "2 3", "less_than, field: n, value: 20": "4 5",
		"between, field: n, min: 1, max: 10":                   "4 2 3 5",
		"between, field: n, min: 0, max: 20, inclusive: false": "4 2 3 5",
		"min_length, field: s, value: 3":                       "2 3", "max_length, field: s, value: 3": "4 5",
		"after_date_time, field: d, value: 2026-02-15": "2 3", "before_date_time, field: d, value: 2026-03-15": "4 5",
		"expected_values, field: n, values: [5, 0, 20]":       "3 5",
		"matches_pattern, field: s, pattern: '^(abc|a)$'":     "5 2 4",
		"positive, field: n":                                  "3 2",
		"not_null, field: m, filter: 'id > 4 OR id < 4'":      "5 3",
		"equal_to_field, field: n, other: m":                  "2 4",
		"satisfies_expression, expression: 'n < 10'":          "5 4",
		"exists_in, field: n, ref: {container: t, field: id}": "2 3 4 5",
		"unique, field: m":                                    "2",
	}
	csv := "id,n,s,d,m\n1,5,abc,2026-03-01,5\n2,0,ab,2026-02-01,1\n3,-4,a,2026-01-01,\n4,20,abcd,2026-04-01,1\n5,30,it's!,2026-05-01,\n"
	for name, start := range map[string]func(*testing.T) *workspace{
		"keyed": func(t *testing.T) *workspace {
			return onPostgres(t, `CREATE TABLE t (id int PRIMARY KEY, n int, s text, d date, m int); INSERT INTO t VALUES `+rows)
		},
		"keyless": func(t *testing.T) *workspace { return onFiles(t, "t.csv", csv) },
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			for written, ids := range rules {
				t.Log(written)
				check, want := w.add("name: c, rule: "+written).check("t", "c"), strings.Fields(ids)
				w.run(settings{})
				before := w.openRows()
				w.accept(before[want[0]])
				w.expectOpenRows(want[1:]...)
				w.run(settings{})
				w.expectOpenRows(want[1:]...)
				must(w.Accept.Undo(w.ctx, before[want[0]]))(t)
				equal(t, w.openRows(), before)
				equal(t, w.check("t", "c").Spec, check.Spec)
				ok(t, w.Checks.SetStatus(w.ctx, []int64{check.ID}, store.CheckArchived, false))
			}
		})
	}
}

func TestAContainerRuleAcceptsTheFigureThatWasSeen(t *testing.T) {
	w := onFiles(t, "t.csv", "g,v,at\na,1,2026-06-01 06:30:00\na,2,2026-06-01 06:00:00\nb,40,2026-06-01 06:00:00\n")
	for written, want := range map[string]string{
		"volumetric, max: 2":                                       "max: 2 -> 3",
		"sum, field: v, value: 40":                                 "value: 40 -> 43",
		"distinct_count, field: g, min: 5":                         "min: 5 -> 2",
		"metric, field: v, aggregate: sum, max: 10, group_by: [g]": `filter: none -> "(g = 'b') IS NOT TRUE"`,
		"freshness, field: at, max_age: 1h":                        `max_age: "1h" -> "6h"`,
		"expected_schema, fields: [g, v]":                          `fields: ["g","v"] -> ["g","v","at"]`,
	} {
		w.add("rule: " + written).run(settings{})
		equal(t, w.accept(w.anomalies()[0].ID)[0], want)
		equal(t, w.run(settings{}).ExitCode(false), 0)
	}
}

func TestWhatCameAfterTheScanIsNotAccepted(t *testing.T) {
	w := onFiles(t, "t.csv", "id,v\n1,1\n2,\n3,\n").add("name: size, rule: volumetric, max: 2",
		"name: v, rule: not_null, field: v", "name: schema, rule: expected_schema, fields: [id]")
	w.run(settings{MaxAnomalies: new(0)})
	open := w.anomalies()
	w.write("t.csv", "id,v,w\n1,1,1\n2,,1\n3,,1\n4,,1\n")
	equal(t, w.accept(open[0].ID), []string{"max: 2 -> 3"})
	refused(t, errorOf(w.Accept.Anomaly(w.ctx, open[1].ID)), problem.Conflict, "more rows fail")
	refused(t, errorOf(w.Accept.Anomaly(w.ctx, open[2].ID)), problem.Conflict, "has changed since")
	equal(t, len(w.anomalies()), 3)
}

func TestARollUpIsAcceptedAsTheShareThatItShows(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t AS SELECT n AS id, nullif(n % 3, 0) AS v FROM generate_series(1, 100) n`).
		add("name: v, rule: not_null, field: v")
	w.run(two())
	equal(t, w.accept(w.anomalies()[2].ID), []string{"coverage: none -> 0.67"})
	w.expect(two(), 0, "v pass 100/33")
	w.exec(`UPDATE t SET v = NULL WHERE id = 1`)
	w.expect(two(), 1, "v fail 100/34")
}

func TestUndoingAnAcceptedFigureBringsBackTheBaseline(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (id int)`).apply(`t: {checks: [{name: size, rule: volumetric, comparison: change, max: 10}]}`)
	w.resize(100)
	w.run(settings{})
	w.resize(200)
	w.run(settings{})
	id := w.anomalies()[0].ID
	w.accept(id)
	w.pass(time.Hour)
	w.expect(settings{}, 0, "size pass")
	must(w.Accept.Undo(w.ctx, id))(t)
	w.expect(settings{}, 1, "size fail")
	w.expectAnomalies("active shape")
}

func TestAcceptingKeepsNoMaskedValue(t *testing.T) {
	const early, late, address = "ZEBRAQUARTZ", "OKAPIBASALT", "quokka.wombat"
	rows := fmt.Sprintf("id,code,tier,mail\n1,ok,gold,\n2,%s,%s,%s@example.com\n3,XEBRAQUARTZ,gold,\n", early, late, address)
	w := onFiles(t, "t.csv", rows).add("name: code, rule: expected_values, field: code, values: [ok]",
		"name: tier, rule: expected_values, field: tier, values: [gold]")
	w.maskField("code")
	w.run(settings{})
	w.accept(w.openRows()["2"])
	w.expect(settings{}, 1, "code fail 2/1", "tier pass 3/0")
	w.maskField("tier")
	w.expect(settings{}, 1, "code fail 3/2", "tier fail 3/1")
	kept := w.everythingKept()
	for _, planted := range []string{early, late, address} {
		equal(t, bytes.Contains(kept, []byte(planted)), false)
	}
}

func TestAcknowledgingLeavesAClosedAnomalyClosed(t *testing.T) {
	w := faulty(t, 2)
	w.run(settings{})
	both := w.anomalies()
	w.triage(store.Resolved, both[0])
	triage := anomalies.Triage{IDs: []int64{both[0].ID, both[1].ID}, Status: store.Acknowledged}
	equal(t, must(w.Anomalies.TriageAndReport(w.ctx, triage))(t).StayClosed, []int64{both[0].ID})
	w.expectAnomalies("resolved record", "acknowledged record")
}

func errorOf[T any](_ T, err error) error { return err }

func TestMaskingTakesAnAcceptedRowOutOfAnInferredCheck(t *testing.T) {
	rows := "ref,city\n"
	for n := range 300 {
		rows += fmt.Sprintf("r%d,town%d\n", n, n%7)
	}
	w := onFiles(t, "t.csv", rows)
	w.run(smartScan())
	inferred := w.check("t", "city_not_null")
	w.write("t.csv", rows+"r777,\n")
	w.run(settings{Checks: []string{inferred.Name}})
	contains(t, w.accept(w.anomalies()[0].ID)[0], "r777")
	w.maskField("ref")
	after := w.check("t", inferred.Name)
	equal(t, []any{after.Status, after.Spec}, []any{store.CheckActive, inferred.Spec})
}

func TestAPreviewShowsAFilterAsItIsWritten(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, NULL)`)
	w.add("rule: not_null, field: v, filter: id > 0").run(settings{})
	equal(t, w.accept(w.anomalies()[0].ID), []string{`filter: "id > 0" -> "id > 0 AND (id = 1 AND v IS NULL) IS NOT TRUE"`})
}

func TestAcceptingARepeatedKeyLetsNoFurtherRowRepeatIt(t *testing.T) {
	const rows = "id,v\n1,a\n5,b\n5,c\n"
	w := onFiles(t, "t.csv", rows).add("name: key, rule: unique, field: id")
	w.expect(settings{}, 1, "key fail 3/2")
	w.accept(w.anomalies()[0].ID)
	w.expect(settings{}, 0, "key pass 2/0")
	w.write("t.csv", rows+"5,d\n")
	w.expect(settings{}, 1, "key fail 3/2")
}
