package access

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

const withheld = "the details are withheld: they may show a datastore that you may not see"

// ShowsRef reports whether a rule's results show values of the container that it refers to.
func ShowsRef(spec rule.Spec) bool {
	comparisons := []string{"data_diff", "is_replica_of", "aggregation_comparison", rule.Distribution}
	return slices.Contains(comparisons, spec.Rule)
}

// Redactor withholds what checks have stored of datastores that the caller may not see. Outcomes and counts stay.
// What it has changed is for showing, and must not be stored.
type Redactor struct {
	// checks holds, by id, those of the containers whose checks have read such a datastore.
	checks map[int64]store.Check
	// visible names the datastores that the caller may see.
	visible []string
}

// NewRedactor makes the redactor for what is stored of some containers.
func NewRedactor(ctx context.Context, q *store.Queries, containerIDs ...int64) (r Redactor, err error) {
	scope, err := Scope(ctx)
	if err != nil || scope.All {
		return r, err
	}
	refs, err := q.RefsFrom(ctx, containerIDs...)
	refs = slices.DeleteFunc(refs, func(ref store.ContainerRef) bool {
		return slices.Contains(scope.DatastoreIDs, ref.RefDatastoreID)
	})
	if err != nil || len(refs) == 0 {
		return r, err
	}
	checks, err := q.ChecksOn(ctx, lists.Map(refs, func(ref store.ContainerRef) int64 { return ref.ContainerID })...)
	if err != nil {
		return r, err
	}
	r.checks = make(map[int64]store.Check, len(checks))
	for _, check := range checks {
		r.checks[check.ID] = check
	}
	names, err := q.DatastoreNames(ctx, scope.DatastoreIDs)
	r.visible = slices.Collect(maps.Values(names))
	return r, err
}

// hides reports whether a result of a check's present rule is withheld. A source's error may quote a value too.
func (r Redactor) hides(check store.Check, outcome scan.Outcome) bool {
	ref := check.Spec.Ref
	return ref != nil && ref.Datastore != "" && !slices.Contains(r.visible, ref.Datastore) &&
		(ShowsRef(check.Spec) || outcome == scan.Error)
}

// Check withholds a check's last message.
func (r Redactor) Check(check store.Check) store.Check {
	if _, concerned := r.checks[check.ID]; concerned && check.Message != "" && r.hides(check, check.Outcome) {
		check.Message = withheld
	}
	return check
}

// Result withholds a verdict's details. What an earlier rule of the check referred to is not known.
func (r Redactor) Result(result store.CheckResult) store.CheckResult {
	check, concerned := r.checks[result.CheckID]
	if concerned && (result.Revision != check.Revision || r.hides(check, result.Outcome)) {
		v := &result.Verdict
		v.Message, v.Examples, v.SQL, v.Observed = withheld, nil, "", schema.Value{}
	}
	return result
}

// Finding withholds a finding's details.
func (r Redactor) Finding(f store.Finding) store.Finding {
	check, concerned := r.checks[f.CheckID]
	isOfEarlierRule := check.Revision > 1 && f.LastSeen.Before(check.UpdatedAt)
	if concerned && f.Kind == store.Shape && (isOfEarlierRule || r.hides(check, scan.Fail)) {
		f.Message, f.Examples, f.SQL, f.Observed = withheld, []scan.Example{}, "", schema.Value{}
	}
	return f
}

// RedactResults is Redactor.Result for any verdicts.
func RedactResults(ctx context.Context, q *store.Queries, results []store.CheckResult) ([]store.CheckResult, error) {
	containerIDs := lists.Map(results, func(result store.CheckResult) int64 { return result.ContainerID })
	r, err := NewRedactor(ctx, q, containerIDs...)
	if err != nil {
		return nil, err
	}
	return lists.Map(results, r.Result), nil
}

// RedactChecks is Redactor.Check for any checks.
func RedactChecks(ctx context.Context, q *store.Queries, checks []store.Check) ([]store.Check, error) {
	r, err := NewRedactor(ctx, q, lists.Map(checks, func(check store.Check) int64 { return check.ContainerID })...)
	if err != nil {
		return nil, err
	}
	return lists.Map(checks, r.Check), nil
}

// RedactAnomalies withholds the messages that anomalies take from withheld findings.
func RedactAnomalies(ctx context.Context, q *store.Queries, anomalies []store.Anomaly) ([]store.Anomaly, error) {
	r, err := NewRedactor(ctx, q, lists.Map(anomalies, func(a store.Anomaly) int64 { return a.ContainerID })...)
	if err != nil || r.checks == nil {
		return anomalies, err
	}
	anomalies = slices.Clone(anomalies)
	for i, a := range anomalies {
		findings, err := q.FindingsIn(ctx, a.ID)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(findings, func(f store.Finding) bool { return r.Finding(f).Message == withheld }) {
			anomalies[i].Message = withheld
		}
	}
	return anomalies, nil
}
