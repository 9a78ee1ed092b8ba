package alert

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// regrade notes the severities that an incident's failures have now. It gives Escalated where a warning has become a
// failure, and Eased where a failure has become a warning and the incident holds no other, each with the checks that
// it is about. heard are the failures that are on the alert's route.
func (t *Told) regrade(state IncidentState, heard []Change) (IncidentEvent, []Change) {
	var escalated, eased []Change
	for _, failure := range state.Failures {
		i := slices.IndexFunc(t.Failures, func(s Subject) bool { return s.key() == failure.key() })
		wasWarning := i >= 0 && t.Failures[i].Severity == rule.Warn
		gravensIncident := t.Incident.Severity == rule.Warn && hasSubject(heard, failure.Subject)
		switch {
		case failure.Severity != rule.Warn && (wasWarning || gravensIncident):
			escalated = append(escalated, failure)
		case failure.Severity == rule.Warn && i >= 0 && !wasWarning:
			eased = append(eased, failure)
		}
		if i >= 0 {
			t.Failures[i].Severity = failure.Severity
		}
	}
	switch {
	case len(escalated) > 0:
		return Escalated, escalated
	case len(eased) > 0 && state.Severity == rule.Warn:
		return Eased, eased
	}
	return "", nil
}
