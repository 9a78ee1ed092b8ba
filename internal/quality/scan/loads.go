package scan

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Loads runs one load_drift check.
type Loads struct {
	run     *run
	spec    rule.Spec
	request load.Request
	// opened are the sets of rows that have been read.
	opened []*reading
}

// NewLoads prepares a load_drift check on the request's container. It fills in what options needs to read that.
func NewLoads(ctx context.Context, request Request, spec rule.Spec, options load.Request) *Loads {
	request.Checks, request.Limit = nil, 0
	l := &Loads{run: newRun(ctx, request), spec: spec, request: options}
	target := request.Target
	l.request.Container, l.request.Zone = target.Container, target.Zone
	l.request.Mask, l.request.Now = target.Mask, request.Now
	l.request.Fields, l.request.Open = l.run.judgedFields(spec), l.open
	if spec.Filter != "" {
		l.request.Filter = l.filter
	}
	return l
}

func (l *Loads) open(files []string) (*plan.Table, error) {
	read := l.run.newReading(l.run.Target, files)
	l.opened = append(l.opened, read)
	return read.table()
}

func (l *Loads) filter(table *plan.Table) (sqlexpr.Expr, error) {
	side := *l.run.whole.side
	side.Table = func() (*plan.Table, error) { return table, nil }
	return rule.LoadFilter(rule.Env{Ctx: l.run.ctx, Spec: l.spec, Data: &side, Now: l.run.Now, Vars: l.run.Vars})
}

// Update measures and judges what is new to a history. After an error, the history is not to be stored.
func (l *Loads) Update(history *load.History) error {
	if len(l.spec.Fields) > 0 || l.spec.Filter != "" {
		table, err := l.run.whole.table()
		if err == nil {
			_, err = l.filter(table)
		}
		if err != nil {
			return err
		}
	}
	if err := history.Update(l.run.ctx, l.request); err != nil {
		return err
	}
	broken, err := brokenFiles(l.opened)
	if err == nil && broken != "" {
		return problem.New(problem.Unreadable, "cannot judge a part of the data: %s", broken)
	}
	return err
}

// NotEvaluated is the verdict of a check that ended in an error.
func (l *Loads) NotEvaluated(err error) CheckResult {
	result := NotEvaluated(masked(err, nil, l.run.whole))
	result.Fields, result.Fault = l.request.Fields, problem.CodeOf(err)
	return result
}

// Quiet is the verdict of a check whose newest loads have no fault.
func (l *Loads) Quiet(history *load.History) CheckResult {
	newest := history.Newest()
	outcome := Evaluation{Completed: true, Skipped: newest == nil}.Outcome()
	result := CheckResult{Outcome: outcome, Fields: l.request.Fields, Shape: true}
	switch {
	case newest == nil:
		const learning = "too little history: it needs %s, since a load is judged against at least %d before it"
		result.Message = fmt.Sprintf(learning, console.Count(max(1, history.Needs()), "more load"), load.MinHistory)
	case newest.Verdict == load.Accepted:
		result.Message = "the load " + newest.Name + " was accepted as the new normal"
	default:
		result.Message = fmt.Sprintf("the load %s is like those before it (%s)",
			newest.Name, console.Count(newest.Rows, "row"))
	}
	return result
}

// Failure is the verdict on one fault, with some of its rows and the SQL that lists them.
func (l *Loads) Failure(history *load.History, fault load.Standing) (CheckResult, error) {
	result := CheckResult{
		Outcome: Evaluation{Completed: true, Failed: true}.Outcome(), Shape: true,
		Message: fault.Message, Fields: append([]string{}, fault.Fields...),
		Locus: load.Locus{Load: fault.Since, Where: fault.Where(), Also: fault.Also()},
	}
	if fault.Load.Name != fault.Since {
		result.Message += "; it has lasted to " + fault.Load.Name
	}
	rows, found, err := history.RowsOf(l.request, fault.Load, fault.Fault)
	if err != nil || !found {
		return result, err
	}
	result.SQL = selectionSQL(rows.Table, rule.Selector{Where: rows.Where})
	result.Examples, err = l.keptExamples(rows)
	if plan.IsOwnFault(err) {
		result.Message += "; its examples could not be fetched: " + masked(err, nil, l.run.whole)
		return result, nil
	}
	return result, err
}

func (l *Loads) examples(rows load.Rows) ([]Example, error) {
	if l.run.Examples == 0 {
		return nil, nil
	}
	f := l.run.newFetch(rows.Table)
	items := metric.Items("assay_item", f.rowExprs([]sqlexpr.Expr{sqlexpr.Bool(true)}))
	query := metric.Query{Base: sqlexpr.Select{Items: items, Where: rows.Where, Limit: l.run.Examples}}
	if !rows.Table.Relation.Ordered {
		query.Base.OrderBy = f.order()
	}
	var examples []Example
	err := rows.Table.Stream(l.run.ctx, query, func(row []schema.Value) error {
		_, example, values := f.split(row)
		example.Row = f.masked(values)
		examples = append(examples, example)
		return nil
	})
	return examples, err
}

// maxLocated is how many failing rows a check may have for a scan to find out where they gather. They come with
// the read that fetches its examples.
const maxLocated = 5000

// locates reports whether all of a failed row check's rows are fetched, to be counted by load and segment.
func (r *run) locates(t *trial) bool {
	failures := t.verdict.Failures
	return r.Locator != nil && r.Examples > 0 && failures.Count <= maxLocated && failures.Picked == failures.Count
}

// tally counts a check's failing rows by load and segment, if it has them all, and keeps only the first as examples.
func (r *run) tally(t *trial, result *CheckResult) {
	if !r.locates(t) || len(t.examples) == 0 {
		return
	}
	if int64(len(t.examples)) == t.verdict.Failures.Count {
		result.Tally = r.Locator.NewTally()
		for _, example := range t.examples {
			result.Tally.Add(example.Row, example.File)
		}
	}
	result.Examples = t.examples[:min(len(t.examples), r.Examples)]
}
