package scan

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// sieve tells whether a fetched row fails one check: its mark is set and, for keyed failures, its key is listed.
type sieve struct {
	check string
	// The row's values from keyFrom to keyTo are its key. listed is nil where the mark alone decides.
	keyFrom, keyTo int
	listed         map[string]bool
}

// streamFailedRows reads every failing row once, with all the checks that it fails.
func (r *run) streamFailedRows() error {
	if r.FailedRows == nil {
		return nil
	}
	for _, read := range slices.Compact([]*reading{r.whole, r.rowLocal}) {
		failing := slices.DeleteFunc(slices.Clone(r.trials), func(t *trial) bool {
			return t.reads[0] != read || t.err != nil || t.verdict.Failures.Count == 0
		})
		if len(failing) == 0 {
			continue
		}
		r.progress("writing failing rows")
		if err := r.newFetch(read.opened).streamAll(failing); err != nil {
			return err
		}
	}
	return nil
}

func (f fetch) streamAll(trials []*trial) error {
	var query metric.Query
	var conditions, keys []sqlexpr.Expr
	var sieves []sieve
	for _, t := range trials {
		failures := t.verdict.Failures
		if failures.All.Where != nil {
			conditions, sieves = append(conditions, failures.All.Where), append(sieves, sieve{check: t.Name})
			query.Lookups = append(query.Lookups, failures.All.Lookups...)
		}
		for _, keyed := range failures.Keyed {
			if len(keyed.Tuples) > rule.MostKeyed {
				return problem.New(problem.Invalid, "check %q fails on more than %d distinct keys, too many to list its rows", t.Name, rule.MostKeyed).
					WithCure("narrow it with a filter, or leave it out of this scan")
			}
			s := sieve{check: t.Name, keyFrom: len(keys), keyTo: len(keys) + len(keyed.Keys), listed: map[string]bool{}}
			for _, tuple := range keyed.Tuples {
				s.listed[rule.TupleName(tuple)] = true
			}
			conditions, keys, sieves = append(conditions, keyed.Among), append(keys, keyed.Keys...), append(sieves, s)
		}
	}
	exprs := f.rowExprs(conditions)
	query.Base = sqlexpr.Select{Items: metric.Items("assay_item", slices.Concat(exprs, keys)), Where: sqlexpr.Or(conditions...)}

	var failed FailedRow
	return f.table.Stream(f.ctx, query, func(row []schema.Value) error {
		marks, place, values := f.split(row[:len(exprs)])
		failed = FailedRow{File: place.File, Line: place.Line, Checks: failed.Checks[:0]}
		for i, s := range sieves {
			if marks[i] == '1' && (s.listed == nil || s.listed[rule.TupleName(row[len(exprs):][s.keyFrom:s.keyTo])]) {
				failed.Checks = append(failed.Checks, s.check)
			}
		}
		if failed.Checks = slices.Compact(failed.Checks); len(failed.Checks) == 0 {
			return nil
		}
		failed.Row = f.masked(values)
		return f.FailedRows(failed)
	})
}
