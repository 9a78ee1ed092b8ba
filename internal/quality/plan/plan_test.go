package plan_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	cardNumber = "4111111111111111"
	rejected   = "rejected"
)

var (
	id   = sqlexpr.Column{Name: "id", Of: schema.Integer}
	note = sqlexpr.Column{Name: "note", Of: schema.Text}
	// isCard is something that PostgreSQL's dialect cannot express.
	isCard = sqlexpr.Test(sqlexpr.FnIsCard, note)
)

// recorder is a session that takes what its dialect can express, has the embedded engine answer, and keeps count.
type recorder struct {
	source.Session
	dialect *dialect.Dialect
	engine  *local.Engine
	sent    []sqlexpr.Select
	rowsOut int
	outage  error
}

func (r *recorder) Query(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	if _, err := r.dialect.Render(q); err != nil {
		return err
	}
	r.sent = append(r.sent, *q)
	if r.outage != nil {
		return r.outage
	}
	conn, err := r.engine.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Query(ctx, q, func(row []schema.Value) error {
		r.rowsOut++
		return each(row)
	})
}

// widths gives the number of items in each query that was sent.
func (r *recorder) widths() []int {
	return lists.Map(r.sent, func(q sqlexpr.Select) int { return len(q.Items) })
}

// newTable holds the ids 1 to 10. The note is a card number up to 3, NULL at 10, and "none" between.
func newTable(t *testing.T, maxItems int) (*plan.Table, *recorder) {
	rows := sqlexpr.Values{Fields: []schema.Field{{Name: id.Name, Type: id.Of}, {Name: note.Name, Type: note.Of, Nullable: true}}}
	notes := slices.Concat(
		slices.Repeat([]schema.Value{schema.TextValue(cardNumber)}, 3),
		slices.Repeat([]schema.Value{schema.TextValue("none")}, 6),
		[]schema.Value{{}})
	for i, text := range notes {
		rows.Rows = append(rows.Rows, []schema.Value{schema.IntValue(int64(i + 1)), text})
	}
	limited := *dialect.Postgres
	limited.MaxItems = maxItems
	session := &recorder{dialect: &limited, engine: local.New(local.Options{})}
	t.Cleanup(func() { _ = session.engine.Close() })
	return plan.New(session, &limited, &source.Relation{From: rows}, session.engine), session
}

func idUpTo(n int) sqlexpr.Expr { return sqlexpr.Test(sqlexpr.FnLe, id, sqlexpr.Int(int64(n))) }

func count(filter sqlexpr.Expr) metric.Metric {
	return metric.Aggregate{Expr: sqlexpr.CountWhere(filter)}
}

// counts gives n different metrics, whose values are 1 to n.
func counts(n int) []metric.Metric {
	metrics := make([]metric.Metric, n)
	for i := range metrics {
		metrics[i] = count(idUpTo(i + 1))
	}
	return metrics
}

// sumOfNotes is refused by the engine, since "none" is no number.
func sumOfNotes() sqlexpr.Expr {
	return sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: sqlexpr.Cast{Value: note, To: schema.Integer}}
}

func countsBy(key sqlexpr.Expr) metric.Query {
	q := plan.Grouped(key, []metric.Aggregate{{Expr: sqlexpr.CountWhere(nil)}})
	q.Base.OrderBy = metric.Ascending(key)
	return q
}

// measure gives each result as text: an aggregate's value, a query's rows, or the word rejected.
func measure(t *testing.T, table *plan.Table, metrics ...metric.Metric) []string {
	t.Helper()
	results, err := table.Measure(t.Context(), metrics...)
	if err != nil {
		t.Fatal(err)
	}
	return lists.Map(results, func(result metric.Result) string {
		switch {
		case result.Err != nil:
			return rejected
		case len(result.Rows) == 1 && len(result.Rows[0]) == 1:
			return result.Value().String()
		}
		return fmt.Sprint(result.Rows)
	})
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestAggregatesShareOneQueryAndAGroupingHasItsOwn(t *testing.T) {
	table, session := newTable(t, 100)
	got := measure(t, table, count(idUpTo(4)), countsBy(idUpTo(3)), count(nil), count(sqlexpr.IsNull(note)))
	expect(t, "results", got, []string{"4", "[[false 7] [true 3]]", "10", "1"})
	expect(t, "items in each query", session.widths(), []int{3, 2})
	expect(t, "reads", table.Reads(), 2)
}

func TestEqualMetricsAreMeasuredOnce(t *testing.T) {
	table, session := newTable(t, 100)
	expect(t, "first round", measure(t, table, count(nil), count(idUpTo(2)), count(nil)), []string{"10", "2", "10"})
	expect(t, "second round", measure(t, table, count(idUpTo(2)), count(idUpTo(5))), []string{"2", "5"})
	expect(t, "third round", measure(t, table, count(idUpTo(5))), []string{"5"})
	expect(t, "items in each query", session.widths(), []int{2, 1})
}

func TestAQueryIsSplitOnlyAtTheDialectsLimit(t *testing.T) {
	values := []string{"1", "2", "3", "4", "5", "6", "7"}
	for metrics, widths := range map[int][]int{3: {3}, 4: {3, 1}, 6: {3, 3}, 7: {3, 3, 1}} {
		table, session := newTable(t, 3)
		expect(t, "results", measure(t, table, counts(metrics)...), values[:metrics])
		expect(t, "items in each query", session.widths(), widths)
	}
}

func TestAQueryJoinsAtMostSixteenLookups(t *testing.T) {
	table, session := newTable(t, 100)
	var metrics []metric.Metric
	for n := range 17 {
		key := schema.Field{Name: "key", Type: schema.Integer}
		lookup, found := metric.NewLookup([]sqlexpr.Expr{id}, sqlexpr.Select{
			Items: []sqlexpr.Item{{Expr: sqlexpr.ColumnOf(key)}},
			From:  sqlexpr.Values{Fields: []schema.Field{key}, Rows: [][]schema.Value{{schema.IntValue(int64(n + 1))}}},
		})
		metrics = append(metrics, metric.Aggregate{Expr: sqlexpr.CountWhere(found), Lookups: []metric.Lookup{lookup}})
	}
	matches := append(slices.Repeat([]string{"1"}, 10), slices.Repeat([]string{"0"}, 7)...)
	expect(t, "results", measure(t, table, metrics...), matches)
	expect(t, "items in each query", session.widths(), []int{16, 1})
}

func TestWindowsShareAQueryThatLeavesOutOtherRows(t *testing.T) {
	table, session := newTable(t, 100)
	within := func(n int) metric.Metric { return metric.Aggregate{Expr: sqlexpr.CountWhere(nil), Window: idUpTo(n)} }
	expect(t, "results", measure(t, table, within(2), count(nil), within(5)), []string{"2", "10", "5"})
	conditions := lists.Map(session.sent, func(q sqlexpr.Select) sqlexpr.Expr { return q.Where })
	expect(t, "each query's WHERE", conditions, []sqlexpr.Expr{nil, sqlexpr.Or(idUpTo(2), idUpTo(5))})
}

func TestARejectedMetricErrorsAlone(t *testing.T) {
	for bad := range 8 {
		table, session := newTable(t, 100)
		metrics, want := counts(8), []string{"1", "2", "3", "4", "5", "6", "7", "8"}
		metrics[bad], want[bad] = metric.Aggregate{Expr: sumOfNotes()}, rejected
		expect(t, "results", measure(t, table, metrics...), want)
		expect(t, "results when asked again", measure(t, table, metrics...), want)
		expect(t, "items in each query", slices.Sorted(slices.Values(session.widths())), []int{1, 1, 2, 2, 4, 4, 8})
	}
}

func TestARejectedGroupingErrorsAlone(t *testing.T) {
	table, _ := newTable(t, 100)
	bad := plan.Grouped(id, []metric.Aggregate{{Expr: sumOfNotes()}})
	expect(t, "results", measure(t, table, bad, countsBy(idUpTo(3))), []string{rejected, "[[false 7] [true 3]]"})
}

func TestAnOutageIsNeitherBisectedNorRemembered(t *testing.T) {
	for _, outage := range []error{problem.New(problem.Transient, "the connection was lost"), context.DeadlineExceeded} {
		for _, metrics := range [][]metric.Metric{counts(4), {countsBy(id), countsBy(note)}} {
			table, session := newTable(t, 100)
			session.outage = outage
			if _, err := table.Measure(t.Context(), metrics...); !errors.Is(err, outage) {
				t.Errorf("got %v, want %v", err, outage)
			}
			expect(t, "queries", len(session.sent), 1)
			session.outage = nil
			if got := measure(t, table, metrics...); slices.Contains(got, rejected) {
				t.Errorf("after the outage: %v", got)
			}
		}
	}
}

func TestWhatTheSourceCannotExpressIsEvaluatedLocally(t *testing.T) {
	cardIDs := sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: id, Filter: isCard}
	for name, test := range map[string]struct {
		metric metric.Metric
		want   string
		copied int
	}{
		"a count copies the distinct values": {count(isCard), "3", 3},
		"so does a grouping":                 {countsBy(sqlexpr.IsTrue(isCard)), "[[false 7] [true 3]]", 3},
		"a count of values leaves out NULL":  {metric.Aggregate{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: sqlexpr.If(isCard, note, nil)}}, "3", 3},
		"a sum copies every row":             {metric.Aggregate{Expr: cardIDs}, "6", 10},
		"the source applies what it can":     {metric.Aggregate{Expr: cardIDs, Window: sqlexpr.And(idUpTo(2), isCard)}, "3", 2},
		"a count of no rows is 0":            {metric.Aggregate{Expr: sqlexpr.CountWhere(isCard), Window: idUpTo(0)}, "0", 0},
	} {
		t.Run(name, func(t *testing.T) {
			table, session := newTable(t, 100)
			if table.Supports(isCard) {
				t.Fatal("the dialect can express the test's condition")
			}
			expect(t, "result", measure(t, table, test.metric), []string{test.want})
			expect(t, "rows copied", session.rowsOut, test.copied)
		})
	}
}

func TestALocalMetricLeavesTheOthersInTheSource(t *testing.T) {
	table, session := newTable(t, 100)
	expect(t, "results", measure(t, table, count(nil), count(isCard), count(idUpTo(7))), []string{"10", "3", "7"})
	expect(t, "queries", len(session.sent), 2)
	expect(t, "rows out: one of counts, and the distinct notes", session.rowsOut, 1+3)
}
