package scan

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// narrowable reports whether a check stays right on a part of the rows.
func (c Check) narrowable() bool { return c.Spec.Scope() == rule.RowLocal }

// rowLocalReading holds the files that any row-local check wants, up to the record limit.
func (r *run) rowLocalReading() *reading {
	var files []string
	var narrowed, all bool
	for _, check := range r.Checks {
		if !check.narrowable() {
			continue
		}
		narrowed, all = narrowed || check.Files != nil, all || check.Files == nil
		files = append(files, check.Files...)
	}
	if !narrowed && (!all || r.Limit == 0) {
		return r.whole
	}
	slices.Sort(files)
	if files = append([]string{}, slices.Compact(files)...); all {
		files = r.Files
	}
	read := r.newReading(r.Target, files)
	read.limit = r.Limit
	return read
}

// windowOf holds on the rows of the row-local reading that are new to a check. It is nil for all of them.
func (r *run) windowOf(check Check, relation *source.Relation) sqlexpr.Expr {
	if !check.narrowable() {
		return nil
	}
	var window sqlexpr.Expr
	if check.Files != nil && relation.Place != nil && len(check.Files) != len(r.rowLocal.files) {
		window = sqlexpr.Bool(false)
		if len(check.Files) > 0 {
			among := sqlexpr.In{Value: relation.Place.File}
			for _, file := range check.Files {
				among.List = append(among.List, schema.TextValue(file))
			}
			window = among
		}
	}
	if check.Within != nil {
		window = sqlexpr.And(window, check.Within(relation))
	}
	return window
}

// maxWindow holds on the rows that any row-local check reads. It is nil for all rows.
func (r *run) maxWindow() sqlexpr.Expr {
	var windows []sqlexpr.Expr
	for _, t := range r.trials {
		if !t.narrowable() {
			continue
		}
		if t.window == nil {
			return nil
		}
		if !slices.ContainsFunc(windows, func(w sqlexpr.Expr) bool { return sqlexpr.Equal(w, t.window) }) {
			windows = append(windows, t.window)
		}
	}
	return sqlexpr.Or(windows...)
}
