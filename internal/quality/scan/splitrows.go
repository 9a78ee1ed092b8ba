package scan

import (
	"cmp"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// splitter is one scan's part of a Split.
// Its input is the rows that the row-local checks read, or all if there are none.
type splitter struct {
	fetch
	*marker
	// marked are the trials that a row may fail. Those for which holds is set keep it from passing.
	marked []*trial
	holds  []bool
	// window is nil if the input is the whole table.
	window sqlexpr.Expr
	// counts has the number of rows that failed each trial.
	// rows is the number of rows fetched, and last is the place of the latest one.
	counts []int64
	rows   int
	last   Example
}

// splitRows sends the rows that the scan has read to its Split. results are those of its trials.
func (r *run) splitRows(results []CheckResult) error {
	if r.FailedRows == nil || r.Split == nil {
		return nil
	}
	r.progress("splitting rows")
	s, err := r.newSplitter(results)
	if err != nil {
		return err
	}
	if copier := s.table.Relation.Copier; copier != nil && !copier.SharesLines {
		err = s.notePlaces()
	} else {
		err = s.sendRows()
	}
	if err != nil {
		return err
	}
	if limit := r.rowLocal.limit; limit > 0 && s.rows == limit {
		for _, path := range s.paths() {
			r.Split.routes.file(path).limit = &s.last
		}
	}
	return s.checkCounts()
}

func (r *run) newSplitter(results []CheckResult) (*splitter, error) {
	table, err := r.rowLocal.table()
	if err != nil {
		return nil, err
	}
	s := &splitter{fetch: r.newFetch(table), window: r.maxWindow()}
	if len(s.shown) < len(rule.TopLevel(table.Relation.Operands)) {
		return nil, problem.New(problem.Invalid, "it has too many fields for its rows to be fetched whole").
			WithCure("scan a view with fewer")
	}
	if r.SentBefore != nil {
		// A CASE negates the condition, since NOT would leave out the rows for which it is NULL.
		isNew := sqlexpr.If(r.SentBefore(table.Relation), sqlexpr.Bool(false), sqlexpr.Bool(true))
		s.window = sqlexpr.And(s.window, isNew)
	}
	for i, t := range r.trials {
		outcome, isWarning := results[i].Outcome, cmp.Or(results[i].Severity, t.Spec.Severity) == rule.Warn
		switch {
		case outcome == Error:
			r.Split.Refuse(nil)
		case outcome == Fail && !isWarning && !t.Spec.Scope().JudgesRows():
			r.Split.blameless = append(r.Split.blameless, t.Name)
		}
		r.Split.judgedRows = r.Split.judgedRows || t.Spec.Scope().JudgesRows()
		// A source without snapshots may have gained a failing row since it counted none.
		// A file cannot do so unnoticed.
		mayFail := t.verdict.Failures.Count > 0 || table.Relation.Place == nil
		if t.err == nil && t.Spec.Scope().JudgesRows() && mayFail {
			s.marked, s.holds = append(s.marked, t), append(s.holds, !isWarning && (t.verdict.Failed || !t.Lenient))
		}
	}
	s.counts = make([]int64, len(s.marked))
	if s.marker, err = newMarker(s.marked); err != nil {
		return nil, err
	}
	r.Split.files = append(r.Split.files, r.rowLocal.files...)
	r.Split.allFiles = r.Split.allFiles || r.rowLocal.files == nil
	return s, r.Split.start(table.Relation)
}

func (s *splitter) isPartial() bool { return s.window != nil || s.rowLocal.limit > 0 }

// paths are those of the files that hold the input.
func (s *splitter) paths() []string {
	if s.rowLocal.files != nil {
		return s.rowLocal.files
	}
	return lists.Map(s.Target.Container.Files, func(file schema.File) string { return file.Path })
}

// exprs select a row's marks, its place if it has one, and its fields.
func (s *splitter) exprs() []sqlexpr.Expr {
	if len(s.conditions) == 0 {
		return s.rowExprs([]sqlexpr.Expr{sqlexpr.Bool(false)})
	}
	return s.rowExprs(s.conditions)
}

// stream runs a query of exprs, and gives each row with all the checks that it fails, or with none if it passes.
func (s *splitter) stream(
	query metric.Query, each func(place Example, checks []string, values []schema.Value) error,
) error {
	var checks []string
	return s.table.Stream(s.ctx, query, func(row []schema.Value) error {
		_, place, values := s.split(row)
		if s.rows++; comparePlaces(place, s.last) > 0 {
			s.last = place
		}
		isHeld := false
		checks = checks[:0]
		for _, i := range s.failed(row) {
			s.counts[i]++
			checks, isHeld = append(checks, s.marked[i].Name), isHeld || s.holds[i]
		}
		if !isHeld {
			checks = checks[:0]
		}
		return each(place, checks, values)
	})
}

// notePlaces fetches only where the failing rows of files are or, if not all rows are input, where those are.
func (s *splitter) notePlaces() error {
	routes, where := &s.Split.routes, sqlexpr.Or(s.conditions...)
	if s.isPartial() {
		where = s.window
		for _, path := range s.paths() {
			routes.file(path).isPartial = true
		}
	} else if where == nil {
		return nil
	}
	s.shown = nil
	return s.stream(s.marker.query(s.exprs(), where), func(place Example, checks []string, _ []schema.Value) error {
		routes.add(place.File, place.Line, checks)
		return nil
	})
}

// sendRows fetches every input row, in one query.
func (s *splitter) sendRows() error {
	exprs := s.exprs()
	// If the embedded engine has to evaluate a condition, the fields pass through it as text, which it cannot alter.
	viaText := !s.table.Supports(sqlexpr.And(s.window, sqlexpr.Or(s.conditions...)))
	for i, operand := range s.shown {
		switch expr := &exprs[len(exprs)-len(s.shown)+i]; {
		case operand.Stored != nil:
			*expr = operand.Stored
		case viaText && operand.Placeholder == nil:
			*expr = operand.Written
		}
	}
	query, isText := s.marker.query(exprs, s.window), s.table.Relation.Copier != nil
	if s.table.Relation.Place != nil && len(s.lookups) > 0 { // a join loses the order of a file
		query.Base.OrderBy = s.order()
	}
	return s.stream(query, func(place Example, checks []string, values []schema.Value) error {
		values = values[:len(s.shown)]
		for i := range values {
			operand := &s.shown[i]
			if operand.Stored != nil {
				continue
			}
			if viaText && !values[i].IsNull() {
				values[i].Type = operand.Presence().Type()
			}
			if !isText {
				values[i] = asWritten(&operand.Field, values[i])
			}
		}
		valueOf := func(i int) schema.Value { return values[i] }
		switch {
		case len(checks) > 0:
			return s.Split.reject(FailedRow{File: place.File, Line: place.Line, Checks: checks}, valueOf)
		case s.Split.admits(valueOf):
			return s.Split.passed.Add(values)
		}
		return nil
	})
}

// checkCounts fails unless the rows that were fetched are those that the verdicts speak of.
func (s *splitter) checkCounts() error {
	counted := lists.Map(s.marked, func(t *trial) int64 { return t.verdict.Failures.Count })
	if !s.isPartial() && s.rowLocal == s.whole && !slices.Equal(s.counts, counted) {
		return errChanged()
	}
	return nil
}
