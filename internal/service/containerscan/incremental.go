package containerscan

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// checkRead is the rows that one check reads in one pass.
type checkRead struct {
	check  *Check
	window increment.Window
	// tracked means that the check keeps a starting point.
	tracked bool
	// next is the starting point after the window, shared by the checks that read it. It is nil for a Full read.
	next *increment.Point
}

// UsesStartingPoints reports whether the scan reads or moves starting points, so that Past must hold them.
func (r Request) UsesStartingPoints() bool {
	return r.newReader(pass{}).Tracks() && (!r.Settings.MetadataOnly() || !r.judgesAllTogether())
}

func (r Request) newReader(p pass) increment.Reader {
	return increment.Reader{
		Session: r.Target.Session, Container: r.Target.Container, Files: p.files, Identifier: r.Container.Identifier,
		Lookback: r.Container.Lookback, Since: r.Settings.Since, Now: r.AsOf, Zone: r.Target.Zone,
	}
}

// reader gives the reader of a pass, limited to the records that earlier passes have left of the record limit.
func (s *scanner) reader(p pass) increment.Reader {
	reader := s.newReader(p)
	// Without an identifier, an incremental read that stopped at the limit would never get any further.
	if s.Settings.Limit > 0 && (!s.Settings.Incremental || reader.Tracks()) {
		reader.Limit = s.Settings.Limit - s.result.Records
	}
	return reader
}

// planReads works out what each check reads in a pass, and leaves out those with nothing to read.
func (s *scanner) planReads(ctx context.Context, p pass) (reads []checkRead, err error) {
	reader := s.reader(p)
	limitReached := s.Settings.Limit > 0 && s.result.Records >= s.Settings.Limit
	files := p.files
	if files == nil {
		files = s.result.allFiles
	}
	type planKey struct {
		start    *increment.Point
		rowLocal bool
	}
	planned := map[planKey]checkRead{}
	for _, check := range s.result.Checks {
		rowLocal := check.Spec.Scope() == rule.RowLocal
		read := checkRead{window: increment.Window{Whole: true, Entire: files}}
		read.tracked = reader.Tracks() && s.canSkipOldRows(check.Spec, p)
		switch {
		case isLoadCheck(check), p.superseded && check.Spec.Rule == freshnessRule:
			continue
		case rowLocal && limitReached:
			read.window = increment.Window{Empty: true, Behind: true}
		case read.tracked && s.Settings.Incremental:
			key := planKey{check.start, rowLocal}
			if _, known := planned[key]; !known {
				if planned[key], err = readAfter(ctx, reader, *check.start, rowLocal); err != nil {
					return nil, err
				}
			}
			read = planned[key]
		case rowLocal && reader.Limit > 0:
			read = checkRead{window: increment.Window{Overlaps: true}}
		}
		read.check = check
		s.result.Limited = s.result.Limited || read.window.Behind
		if read.window.Empty {
			check.Whole = false
			continue
		}
		reads = append(reads, read)
	}
	return reads, nil
}

// canSkipOldRows reports whether a rule's verdict on rows that have not changed is sure to stand.
func (s *scanner) canSkipOldRows(spec rule.Spec, p pass) bool {
	scope := spec.Scope()
	if scope == rule.RowLocal {
		return true
	}
	judgedAlone := p.file != nil && s.Target.Container.Settings.Files == schema.EachFile
	return judgedAlone && scope != rule.RowAndTime && !spec.ReadsOtherContainers() && spec.Rule != freshnessRule
}

func readAfter(ctx context.Context, reader increment.Reader, start increment.Point, rowLocal bool) (checkRead, error) {
	if !rowLocal { // such a rule takes a file whole or not at all
		reader.Limit, reader.Since = 0, ""
	}
	window, err := reader.After(ctx, start)
	return checkRead{window: window, tracked: true, next: &window.Next}, err
}

// countRepeated counts the failing rows that an earlier read may have counted too, so that a roll-up does not
// count them twice.
func countRepeated(ctx context.Context, request scan.Request, read checkRead, verdict scan.CheckResult) (int64, error) {
	switch {
	case verdict.Outcome != scan.Fail || verdict.Shape || verdict.Failing == nil || read.window.Whole:
		return 0, nil
	case read.window.Overlaps || read.window.NothingNew:
		return *verdict.Failing, nil
	case read.window.Again == nil:
		return 0, nil
	}
	overlap := scan.Check{Name: read.check.Name, Spec: read.check.Spec, Within: read.window.Again}
	again, err := scan.Run(ctx, countOnly(request, overlap))
	if err != nil || again.Checks[0].Failing == nil {
		return *verdict.Failing, err
	}
	return *again.Checks[0].Failing, nil
}

// countOnly turns a pass's request into one that only counts the failing rows of other checks.
func countOnly(request scan.Request, checks ...scan.Check) scan.Request {
	request.Checks, request.Examples, request.Also = checks, 0, nil
	request.Progress, request.FailedRows = nil, nil
	return request
}

// recount keeps roll-ups exact where an incremental read cannot tell which of its failing rows are new: in a file
// that has changed, or when rows have come late. Those checks share one count over the whole container.
func (s *scanner) recount(ctx context.Context, p pass, request scan.Request, reads []checkRead) (err error) {
	if !s.Settings.Incremental || s.Settings.Limit > 0 || p.file != nil || s.isTooLargeToCount() {
		return nil
	}
	var checks []scan.Check
	var parts []*reconcile.Part
	shifted := map[*increment.Point]bool{} // checks that share a window share its next point
	isRollUp := func(f store.Finding) bool { return f.Kind == store.RollUp }
	for _, read := range reads {
		part := &read.check.parts[len(read.check.parts)-1]
		if part.Repeated == 0 || part.Reread || !slices.ContainsFunc(read.check.past.Open, isRollUp) {
			continue
		}
		if _, known := shifted[read.next]; !known && !read.window.Overlaps {
			if shifted[read.next], err = read.window.Shifted(ctx); err != nil {
				return err
			}
		}
		part.Exact = !read.window.Overlaps && !shifted[read.next]
		if !part.Exact {
			read.window.Whole = true
			check := scan.Check{Name: read.check.Name, Spec: read.check.Spec, Open: s.openRecords(read, p)}
			checks = append(checks, check)
			parts = append(parts, part)
		}
	}
	if len(checks) == 0 {
		return nil
	}
	counted, err := scan.Run(ctx, countOnly(request, checks...))
	for i, verdict := range counted.Checks {
		if verdict.Failing != nil && len(counted.Damage.Files) == 0 {
			parts[i].Recount = &verdict
		}
	}
	return err
}

func (s *scanner) isTooLargeToCount() bool {
	size := cmp.Or(s.Target.Container.EstimatedRows, s.Container.Records)
	return size != nil && *size > s.EstimateAbove
}
