package scan

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// QueryOpener inspects the query of a sql check as a computed container. It gives that with its fields, and the gate
// that masks them. Its errors are masked.
type QueryOpener func(ctx context.Context, query schema.Container) (schema.Container, *mask.Gate, error)

// QueryRows takes the failing rows of a sql check. They have the query's fields, and so are kept apart from the
// container's. It calls stream once, which passes each row to add.
type QueryRows func(query schema.Container, stream func(add func(FailedRow) error) error) error

// NoExamples stands in a sql check's message before the error that kept its examples from being read.
const NoExamples = "; its examples could not be fetched: "

// inspectQuery is the QueryOpener of a target that has none. It knows no lineage, so one masked field masks all.
func (t Target) inspectQuery(ctx context.Context, query schema.Container) (schema.Container, *mask.Gate, error) {
	gate := mask.New(mask.Policy{All: t.Mask.MasksAny()})
	query, err := t.Source.Inspect(ctx, query)
	if err != nil {
		return query, nil, gate.Problem(err)
	}
	return query, gate, nil
}

// openQuery opens the rows of a sql check's query, in the session and so in the snapshot of its container.
func (r *run) openQuery(t *trial) (*rule.Side, error) {
	text, err := t.Spec.FilledQuery(r.Target.Source.Dialect(), r.Vars)
	if err != nil {
		return nil, err
	}
	target, open := r.Target, r.Target.OpenQuery
	if open == nil {
		open = target.inspectQuery
	}
	query := schema.Container{Name: r.Target.Container.Name + "." + t.Name, Kind: schema.Computed, Query: text}
	if target.Container, target.Mask, err = open(r.ctx, query); err != nil {
		return nil, err
	}
	// Where files are judged apart, the container's name in the query stands for those that are being judged.
	for _, file := range r.Target.Container.Files {
		if slices.Contains(r.Files, file.Path) {
			target.Container.Files = append(target.Container.Files, file)
		}
	}
	t.query = r.newReading(target, nil)
	t.reads = append(t.reads, t.query)
	return t.query.side, nil
}

// finishQueries reads the rows of the sql checks that have some. A fault in that is the check's alone.
func (r *run) finishQueries() error {
	for _, t := range r.trials {
		if t.query == nil || t.err != nil {
			continue
		}
		if t.verdict.Failed && r.Examples > 0 {
			r.progress("fetching examples")
			r.fetchQueryExamples(t)
		}
		if err := r.writeQueryRows(t); err != nil {
			return err
		}
		if t.err == nil && (!t.verdict.Failed || t.verdict.Warned) {
			t.err = refuseBrokenRows(t.query)
		}
	}
	return r.fatal()
}

// refuseBrokenRows keeps a query from passing when it has not seen some lines of its files.
func refuseBrokenRows(query *reading) error {
	damage, err := query.damage()
	if err != nil || damage.RowCount == 0 || len(damage.Rows) == 0 {
		return err
	}
	first := damage.Rows[0]
	return problem.New(problem.Unreadable,
		"cannot pass on a part of the data: the query did not see %s, first at line %d of %s",
		console.Count(damage.RowCount, "broken row"), first.Line, first.File)
}

// queryFetch reads a query's rows through the query's own gate.
func (r *run) queryFetch(t *trial) (fetch, sqlexpr.Select) {
	own := &run{ctx: r.ctx, Request: Request{Target: t.query.target}}
	f := own.newFetch(t.query.opened)
	var exprs []sqlexpr.Expr
	for _, operand := range f.shown {
		exprs = append(exprs, operand.Presence())
	}
	return f, sqlexpr.Select{Items: metric.Items("assay_item", exprs)}
}

func (r *run) fetchQueryExamples(t *trial) {
	f, first := r.queryFetch(t)
	if len(f.shown) == 0 { // PostgreSQL allows a SELECT of no fields
		return
	}
	first.OrderBy, first.Limit = f.order(), r.Examples
	err := f.table.Stream(r.ctx, metric.Query{Base: first}, func(values []schema.Value) error {
		t.examples = append(t.examples, Example{Row: f.masked(values)})
		return nil
	})
	if problem.Is(err, problem.Transient) {
		t.err = err
	} else if err != nil {
		t.verdict.Message += NoExamples + masked(err, nil, t.reads...)
	}
}

// writeQueryRows gives an error only where the rows cannot be written. If they cannot be read, the check has the error.
func (r *run) writeQueryRows(t *trial) error {
	if r.QueryRows == nil || t.err != nil || *t.verdict.Failing == 0 {
		return nil
	}
	r.progress("writing failing rows")
	f, all := r.queryFetch(t)
	query, failed := t.query.target.Container, FailedRow{Checks: []string{t.Name}}
	if len(r.Files) == 1 && r.Target.Container.Settings.Files == schema.EachFile {
		query.Name += "." + r.Files[0]
	}
	masker := newRowMasker(f.Target.Mask, f.shown, r.Unmasked)
	var readErr, writeErr error
	err := r.QueryRows(query, func(add func(FailedRow) error) error {
		readErr = f.table.Stream(r.ctx, metric.Query{Base: all}, func(values []schema.Value) error {
			failed.Row = masker.mask(failed.Row, func(i int) schema.Value { return values[i] })
			writeErr = add(failed)
			return writeErr
		})
		return readErr
	})
	if readErr != nil && writeErr == nil {
		t.err = readErr
		return nil
	}
	return err
}
