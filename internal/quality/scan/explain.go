package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Explanation is what a scan would send, and which checks it could not evaluate.
type Explanation struct {
	// SQL holds the queries that do not depend on the answers to others. Those for examples do.
	SQL []string
	// Errors has an entry for each requested check, in order: why it cannot be evaluated, or "".
	Errors []string
}

// Explain renders a scan's queries without running any.
func Explain(ctx context.Context, request Request) (Explanation, error) {
	var explanation Explanation
	rehearsals := map[source.Session]*rehearsal{}
	rehearsed := func(target Target) Target {
		if rehearsals[target.Session] == nil {
			rehearsals[target.Session] = &rehearsal{target.Session, target.Source.Dialect(), &explanation}
		}
		target.Session = rehearsals[target.Session]
		return target
	}
	request.Target = rehearsed(request.Target)
	if resolve := request.Resolve; resolve != nil {
		request.Resolve = func(ctx context.Context, datastore, container string) (Target, error) {
			target, err := resolve(ctx, datastore, container)
			if err != nil {
				return target, err
			}
			return rehearsed(target), nil
		}
	}
	r := newRun(ctx, request)
	r.judgeAll(&Result{})
	if err := errors.Join(ctx.Err(), r.whole.openErr); err != nil {
		return Explanation{}, err
	}
	for _, t := range r.trials {
		var why string
		if t.err != nil {
			why = masked(t.err, exposedFields(t.Spec), t.reads...)
		}
		explanation.Errors = append(explanation.Errors, why)
	}
	return explanation, nil
}

// rehearsal is a session that notes each query, and answers as an empty container would.
type rehearsal struct {
	source.Session
	dialect *dialect.Dialect
	noted   *Explanation
}

func (r *rehearsal) Query(_ context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	text, err := r.dialect.Render(q)
	if err != nil {
		return err
	}
	if !slices.Contains(r.noted.SQL, text) {
		r.noted.SQL = append(r.noted.SQL, text)
	}
	if sqlexpr.Contains(q.Items[0].Expr, sqlexpr.Is[sqlexpr.Aggregate]) && len(q.GroupBy) == 0 {
		return each(make([]schema.Value, len(q.Items)))
	}
	return nil
}
