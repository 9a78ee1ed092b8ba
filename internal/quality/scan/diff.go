package scan

import (
	"cmp"
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/local"
)

// DiffRequest is a comparison of two containers, outside any check.
type DiffRequest struct {
	A, B     Target
	Options  rule.DiffOptions
	Examples int
	Now      time.Time
	Local    *local.Engine
}

// Diff compares two containers. One that could not be read whole is an error, since its lost rows may differ.
func Diff(ctx context.Context, request DiffRequest) (rule.DiffResult, error) {
	r := &run{ctx: ctx, Request: Request{Local: request.Local}}
	reads := []*reading{r.newReading(request.A, nil), r.newReading(request.B, nil)}
	env := rule.Env{Ctx: ctx, Data: reads[0].side, Now: request.Now, Examples: request.Examples, Local: request.Local}
	result, err := rule.Diff(env, reads[1].side, request.Options)
	if err != nil && ctx.Err() == nil {
		err = problem.New(problem.CodeOf(err), "%s", masked(err, request.A.Container.FieldNames(), reads...))
	}
	if err == nil {
		err = cmp.Or(requireWhole(ctx, reads), requireComparable(reads, result.Compared))
	}
	if err != nil {
		return rule.DiffResult{}, err
	}
	return result, nil
}

func requireWhole(ctx context.Context, reads []*reading) error {
	broken, err := brokenFiles(reads)
	if err != nil {
		return err
	}
	if broken != "" {
		return problem.New(problem.Unreadable, "%s", broken)
	}
	for _, read := range reads {
		damage, err := read.damage()
		if err != nil {
			return err
		}
		name := read.target.Container.Name
		if len(damage.Rows) > 0 {
			first := damage.Rows[0]
			return problem.New(problem.Unreadable, "%s has %s, the first at %s:%d: %s",
				name, console.Count(damage.RowCount, "broken line"), first.File, first.Line, first.Cause).
				WithCure("mend the file, then compare again")
		}
		if !read.target.Session.Consistent(ctx) {
			return problem.New(problem.Transient, "%s changed while it was being compared", name).
				WithCure("compare again")
		}
	}
	return nil
}
