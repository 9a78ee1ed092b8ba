package profiling

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// retryFailedFields reports whether a field that the last profile could not measure can be measured now. If none can,
// another profile would learn nothing, and the unit only gets a note on each.
func (p *Profiler) retryFailedFields(ctx context.Context, task *runner.Task) (mended bool, _ error) {
	last, _, err := p.Store.LatestProfile(ctx, task.Unit.ContainerID)
	if err != nil {
		return false, err
	}
	request := task.Session.ProfileRequest()
	for _, field := range last.Profile.Fields {
		if field.Error != "" {
			request.Fields = append(request.Fields, field.Name)
		}
	}
	mended, err = measuresAny(ctx, request)
	if err != nil && !problem.IsPermanent(err) {
		return false, err
	}
	if !mended {
		task.Unit.Summary.Notes = append(task.Unit.Summary.Notes, failedFieldNotes(last.Profile)...)
	}
	return mended, nil
}

// measuresAny reports whether one of the request's fields can be profiled. Most that cannot be fail a mere count of
// their NULLs, so that is tried first.
func measuresAny(ctx context.Context, request profile.Request) (bool, error) {
	table, err := request.Open(ctx)
	if err != nil {
		return false, err
	}
	var names []string
	var counts []metric.Metric
	for _, operand := range table.Relation.Operands {
		if slices.Contains(request.Fields, operand.Field.Name) {
			names = append(names, operand.Field.Name)
			counts = append(counts, metric.Aggregate{Expr: sqlexpr.CountWhere(sqlexpr.IsNull(operand.Presence()))})
		}
	}
	results, err := table.Measure(ctx, counts...)
	if err != nil {
		return false, err
	}
	request.Fields = nil
	for i, result := range results {
		if result.Err == nil {
			request.Fields = append(request.Fields, names[i])
		}
	}
	if len(request.Fields) == 0 {
		return false, nil
	}
	measured, err := profile.Run(ctx, request)
	return slices.ContainsFunc(measured.Profile.Fields, func(field profile.Field) bool {
		return field.Error == ""
	}), err
}

func failedFieldNotes(measured profile.Profile) (notes []string) {
	for _, field := range measured.Fields {
		if field.Error != "" {
			notes = append(notes,
				field.Name+" could not be profiled, so no check is inferred for it; `assay profile` says why")
		}
	}
	return notes
}
