package alert

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Route says what an alert hears of. An empty list admits everything.
type Route struct {
	Tags       []string
	Owners     []string
	Severities []rule.Severity
}

func (r Route) admits(s Subject) bool { return r.admitsCheck(s) && r.admitsOwner(s.Owners...) }

func (r Route) admitsCheck(s Subject) bool {
	tagged := slices.ContainsFunc(s.Tags, func(tag string) bool { return slices.Contains(r.Tags, tag) })
	severe := len(r.Severities) == 0 || slices.Contains(r.Severities, s.Severity)
	return severe && (len(r.Tags) == 0 || tagged)
}

func (r Route) admitsOwner(owners ...string) bool {
	isRouted := func(owner string) bool { return lists.ContainsFold(r.Owners, owner) }
	return len(r.Owners) == 0 || slices.ContainsFunc(owners, isRouted)
}

// failuresOf gives those of an incident's failures that the alert hears of.
func (r Route) failuresOf(incident IncidentState) []Change {
	if !r.admitsOwner(incident.Owner) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(incident.Failures), func(c Change) bool { return !r.admitsCheck(c.Subject) })
}
