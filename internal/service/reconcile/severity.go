package reconcile

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// outranks reports whether an open failure stands although a part only warns, as its rows were not read again.
func (a *account) outranks(finding *store.Finding, part Part) bool {
	isFailure := finding.ID != 0 && finding.Status.IsOpen() && finding.Severity != rule.Warn
	return isFailure && part.Result.Severity == rule.Warn && len(a.covering(*finding)) == 0
}

// regrade gives a finding the severity at which a part saw it. A warning that a person acknowledged or dismissed is
// active again once it is a failure.
func (a *account) regrade(ctx context.Context, finding *store.Finding, part Part) error {
	before := finding.Severity
	finding.Severity = part.Result.Severity
	if finding.ID == 0 || before == finding.Severity || returns(finding.Status) {
		return nil
	}
	event := store.AnomalyEvent{
		Kind: store.EventStatus, Check: a.Check.Name, Status: store.Active,
		Text: "it has gone from a warning to a failure",
	}
	if finding.Severity == rule.Warn {
		if !finding.Status.IsOpen() {
			return nil
		}
		event.Status, event.Text = finding.Status, "it has gone from a failure to a warning"
	}
	return a.save(ctx, finding, event)
}
