package containerscan

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/store"
)

// planRows says what a pass's scan does with its rows. A row may pass only if every row check has judged it. Where the
// checks read different rows, as after one was added, the split is therefore done here, by a scan of its own.
func (s *scanner) planRows(ctx context.Context, p pass, reads []checkRead) (askForRows func(*scan.Request), err error) {
	if s.Split == nil {
		return func(r *scan.Request) { r.FailedRows, r.Unmasked = s.FailedRows, s.Unmasked }, nil
	}
	noRows := func(*scan.Request) {}
	inputs, hasInput := s.inputReads(p, reads)
	if !hasInput {
		return noRows, nil
	}
	if !s.readsAlike(reads, inputs) {
		request := s.scanRequest(p, reads)
		request = countOnly(request, s.rowChecksOver(inputs)...)
		request.FailedRows, request.Split = s.FailedRows, s.Split
		_, err := scan.Run(ctx, request)
		return noRows, err
	}
	sentBefore, err := sentBefore(ctx, inputs)
	return func(r *scan.Request) { r.FailedRows, r.Split, r.SentBefore = s.FailedRows, s.Split, sentBefore }, err
}

// inputReads gives the reads that say which rows of a pass are split. If there are none but hasInput is set, all are.
func (s *scanner) inputReads(p pass, reads []checkRead) (inputs []checkRead, hasInput bool) {
	narrows := func(c *Check) bool { return c.Spec.Scope() == rule.RowLocal }
	if !slices.ContainsFunc(s.result.Checks, narrows) {
		narrows = func(c *Check) bool {
			return s.Settings.Incremental && s.reader(p).Tracks() && s.canSkipOldRows(c.Spec, p)
		}
	}
	inputs = slices.DeleteFunc(slices.Clone(reads), func(read checkRead) bool { return !narrows(read.check) })
	hasNewRows := slices.ContainsFunc(inputs, func(read checkRead) bool { return !read.window.NothingNew })
	return inputs, hasNewRows || !slices.ContainsFunc(s.result.Checks, narrows)
}

// readsAlike reports whether the pass's own scan judges each input row by every row check.
func (s *scanner) readsAlike(reads, inputs []checkRead) bool {
	isLeftOut := func(c *Check) bool {
		readsCheck := func(read checkRead) bool { return read.check == c }
		return c.Spec.Scope().JudgesRows() && !slices.ContainsFunc(reads, readsCheck)
	}
	differs := func(read checkRead) bool { return read.next != inputs[0].next }
	return len(reads) > 0 && !slices.ContainsFunc(s.result.Checks, isLeftOut) && !slices.ContainsFunc(inputs, differs)
}

// sentBefore picks the rows that an incremental read takes again only to look for late ones, when it has found none.
func sentBefore(ctx context.Context, inputs []checkRead) (increment.Condition, error) {
	if len(inputs) == 0 || inputs[0].window.Tallied == nil || inputs[0].window.Overlaps {
		return nil, nil
	}
	if shifted, err := inputs[0].window.Shifted(ctx); shifted || err != nil {
		return nil, err
	}
	return inputs[0].window.Tallied, nil
}

// rowChecksOver gives all row checks, each on the rows of any of the reads.
func (s *scanner) rowChecksOver(inputs []checkRead) (checks []scan.Check) {
	var union scan.Check
	windows := lists.Map(inputs, func(read checkRead) increment.Window { return read.window })
	if !slices.ContainsFunc(windows, func(w increment.Window) bool { return w.Whole || w.Files == nil }) {
		for _, window := range windows {
			union.Files = append(union.Files, window.Files...)
		}
		union.Files = slices.Compact(slices.Sorted(slices.Values(union.Files)))
	}
	if len(windows) > 0 && !slices.ContainsFunc(windows, func(w increment.Window) bool { return w.Within == nil }) {
		union.Within = func(relation *source.Relation) sqlexpr.Expr {
			conditions := lists.Map(windows, func(w increment.Window) sqlexpr.Expr { return w.Within(relation) })
			if slices.Contains(conditions, nil) {
				return nil
			}
			return sqlexpr.Or(conditions...)
		}
	}
	for _, check := range s.result.Checks {
		if check.Spec.Scope().JudgesRows() {
			union.Name, union.Spec, union.Lenient = check.Name, check.Spec, isLenient(check.Check)
			checks = append(checks, union)
		}
	}
	return checks
}

// isLenient reports whether the rows that a check tolerates are ordinary ones. An inferred coverage describes the data
// as it usually is, such as a field that is empty in a third of the rows. With a warn level, rows that are too few
// to warn of must not fare worse than those that are warned of.
func isLenient(check store.Check) bool {
	return check.Origin == store.Inferred || check.Spec.Warn != nil
}

// finishSplit ends the split. If the passed rows are refused, no starting point moves, so the next scan has them again.
func (s *scanner) finishSplit(ctx context.Context) error {
	if s.Split == nil {
		return nil
	}
	r := s.result
	if slices.ContainsFunc(r.Checks, func(c *Check) bool { return c.Has(scan.Error) }) {
		s.Split.Refuse(nil)
	}
	damage, err := s.Split.Finish(ctx)
	if err != nil {
		return s.Target.Mask.Problem(err)
	}
	if len(r.filesRead) == 0 && len(r.Damage.Files) == 0 && r.Damage.RowCount == 0 && !r.Limited {
		// No check read the rows.
		r.Damage = damage
	}
	for _, check := range r.Checks {
		check.advanced = check.advanced && s.Split.Refusal() == nil
	}
	return nil
}
