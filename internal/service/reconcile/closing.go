package reconcile

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// closeMended resolves either the open records or the open shapes that are proved gone.
func (a *account) closeMended(ctx context.Context, records bool) error {
	for _, finding := range a.open[a.Check.ID] {
		if (finding.Kind == store.Record) != records {
			continue
		}
		if a.Closes && !a.seen[finding] && a.mends(*finding) && !a.mayBeUnreadable(*finding) {
			event := store.AnomalyEvent{Kind: store.EventStatus, Check: a.Check.Name, Status: store.Resolved}
			event.Text, event.Unmended = a.closingReason(*finding)
			if err := a.save(ctx, finding, event); err != nil {
				return err
			}
		} else if records {
			a.room--
		}
	}
	return nil
}

// closingReason says why a finding no longer stands. It says "mended" only where the data has been put right.
// unmended means that the check passes although the fault may be as it was.
func (a *account) closingReason(finding store.Finding) (reason string, unmended bool) {
	parts := a.covering(finding)
	fails := slices.ContainsFunc(parts, func(p Part) bool { return p.Result.Outcome == scan.Fail })
	tolerates := slices.ContainsFunc(parts, func(p Part) bool {
		return p.Result.Outcome == scan.Pass && p.failing() > 0
	})
	listsAll := !slices.ContainsFunc(parts, func(p Part) bool { return !p.listsAll() })
	isRecord := finding.Kind == store.Record
	switch {
	case fails && !isRecord && finding.CheckID != 0:
		return "the rows that still fail are in other anomalies", false
	case a.checkChangedSince(finding):
		return checkChanged, true
	case !isRecord && a.Check.Spec.FiltersByClock() && !a.Check.Spec.Native:
		return "the check passes on the rows that its filter takes in now", a.Check.Spec.Scope().JudgesRows()
	case tolerates && a.Check.Spec.Coverage == nil:
		return "some rows still fail, but no more than the check allows", false
	case tolerates:
		return "some rows still fail, but no more than the check's coverage allows", false
	case fails && isRecord && isKeyless(finding) && (!listsAll || !a.remains(finding)):
		return "its row has changed or gone, and the rows that still fail are in other anomalies", false
	}
	return "a scan found it mended", false
}

const checkChanged = "it passes the check, which was changed after it was last seen"

func (a *account) checkChangedSince(finding store.Finding) bool {
	return a.Check.Revision > 1 && a.Check.UpdatedAt.After(finding.LastSeen)
}

// mayBeUnreadable reports whether a finding's rows may only be missing because they can no longer be read: a row of
// their file has broken since the finding was last seen.
func (a *account) mayBeUnreadable(finding store.Finding) bool {
	i := slices.IndexFunc(a.Judgements, func(j Judgement) bool { return j.Check.ID == 0 })
	if i < 0 || finding.CheckID == 0 || finding.Kind == store.Shape {
		return false
	}
	return slices.ContainsFunc(a.Judgements[i].Parts[0].Result.Examples, func(broken scan.Example) bool {
		known := a.findings[findingKey{0, broken.Record.Digest}]
		isNewer := known == nil || known.Status == store.Resolved || known.FirstSeen.After(finding.LastSeen) ||
			known.Status == store.Active && known.StatusAt.After(finding.LastSeen)
		return isNewer && (finding.File == "" || finding.File == broken.File)
	})
}

// Clears reports whether the judgement proves that a finding's fault is not there. The judgement must be of a scan
// that fetched no examples, and so looked up every open record.
func (j Judgement) Clears(finding store.Finding) bool {
	if finding.Kind == store.Record {
		return j.mends(finding)
	}
	parts := j.covering(finding)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(p Part) bool { return p.Result.Outcome == scan.Fail })
}
