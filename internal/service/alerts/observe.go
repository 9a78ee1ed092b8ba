package alerts

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/store"
)

// scanResults is what a scan has stored.
type scanResults struct {
	stored *results.Stored
	// checks is by id, and verdicts by container id.
	checks   map[int64]store.Check
	verdicts map[int64][]store.CheckResult
	// schedule names the schedule that started it, if any.
	schedule string
	// tagsInUse and owners are those of the whole datastore.
	tagsInUse []string
	owners    *owners.Index
}

func loadScan(ctx context.Context, q *store.Queries, op store.Operation) (r *scanResults, err error) {
	r = &scanResults{}
	if r.stored, err = results.Load(ctx, q, op.ID); err != nil {
		return nil, err
	}
	r.stored.Operation.Fault = op.Fault
	if r.tagsInUse, err = q.TagNamesIn(ctx, op.DatastoreID); err != nil {
		return nil, err
	}
	if r.owners, err = owners.Load(ctx, q, op.DatastoreID); err != nil {
		return nil, err
	}
	if r.checks, err = r.stored.Checks(ctx, q); err != nil {
		return nil, err
	}
	if id := r.stored.Operation.ScheduleID; id != 0 {
		schedule, err := q.Schedule(ctx, id)
		if err != nil {
			return nil, err
		}
		r.schedule = schedule.Name
	}
	r.verdicts, err = r.stored.Verdicts(ctx, q)
	return r, err
}

// observe gives the state in which the scan left each thing that an alert can be about.
// Trouble with the whole scan concerns every tag and owner in the datastore.
func (r *scanResults) observe() (seen []alert.Observation) {
	whole := alert.Subject{Severity: rule.Error, Tags: r.tagsInUse}
	for _, ownership := range r.owners.All() {
		whole.Owners = append(whole.Owners, ownership.Name)
	}
	seen = r.observeScan(whole)
	for _, refusal := range r.stored.Operation.Refusals {
		whole.Container = refusal.Container
		refused := unevaluated(whole, "a checks file does not fit it")
		refused.ChecksFiles = checksFilesOf(r.stored.Operation)
		seen = append(seen, refused)
	}
	checksOn := map[int64][]store.Check{}
	for _, check := range r.checks {
		if check.Status == store.CheckActive {
			checksOn[check.ContainerID] = append(checksOn[check.ContainerID], check)
		} else {
			seen = append(seen, alert.Observation{Subject: alert.Subject{CheckID: check.ID}, State: alert.Retired})
		}
	}
	for _, unit := range r.stored.Units {
		seen = append(seen, r.observeContainer(unit, checksOn[unit.ContainerID])...)
	}
	return seen
}

// observeScan says whether the scan as a whole could be done. A schedule that asserts nothing is a subject of its
// own, so that the datastore's other scans do not report it as recovered.
func (r *scanResults) observeScan(whole alert.Subject) []alert.Observation {
	op := r.stored.Operation
	schedule := whole
	schedule.Schedule, schedule.ScheduleID = r.schedule, op.ScheduleID
	schedule.Tags = slices.Concat(whole.Tags, op.Settings.Tags)
	interrupted := !op.Selected || op.Finished+op.Unfinished < op.Containers
	// Containers that could not be read are reported one by one.
	idle := op.AssertedNothing() && op.Unfinished == 0 && len(op.Refusals) == 0
	switch {
	case op.Status == operation.Aborted:
		return nil
	case idle && op.ScheduleID != 0:
		return []alert.Observation{unevaluated(schedule, nothingAsserted)}
	case idle:
		return []alert.Observation{unevaluated(whole, nothingAsserted)}
	case interrupted:
		return []alert.Observation{unevaluated(whole, cmp.Or(causeOf(op.Fault), "its process stopped"))}
	case op.ScheduleID != 0:
		return []alert.Observation{{Subject: whole, State: alert.Sound}, {Subject: schedule, State: alert.Sound}}
	}
	return []alert.Observation{{Subject: whole, State: alert.Sound}}
}

// observeContainer makes one observation of a container that could not be read, rather than one for each check.
func (r *scanResults) observeContainer(unit store.Unit, checks []store.Check) (seen []alert.Observation) {
	container := r.stored.Containers[unit.ContainerID]
	tags := labels.TagNames(r.stored.Labels.OfContainer(container))
	owners := []string{r.owners.Of(container.ID, 0)}
	for _, check := range checks {
		owners = append(owners, r.owners.Of(container.ID, check.ID))
		tags = append(tags, labels.TagNames(r.stored.Labels.OfCheck(check))...)
	}
	subject := alert.Subject{
		Container: unit.Container, Severity: rule.Error, Tags: slices.Compact(slices.Sorted(slices.Values(tags))),
	}
	subject.Owners = owners
	refused := slices.ContainsFunc(r.stored.Operation.Refusals, func(refusal store.Refusal) bool {
		return refusal.Container == unit.Container
	})
	switch {
	case unit.Status != operation.Success && unit.Status != operation.Failure:
		return nil
	case refused:
	case unit.Status == operation.Failure:
		seen = append(seen, unevaluated(subject, cmp.Or(causeOf(unit.Fault), "it cannot be read")))
	case len(unit.Summary.Damage.Files) > 0:
		seen = append(seen, unevaluated(subject, "one of its files cannot be read"))
	default:
		seen = append(seen, alert.Observation{Subject: subject, State: alert.Sound})
	}
	if unit.Status == operation.Failure {
		return seen
	}
	subject.BrokenRows = true
	if broken := unit.Summary.Damage.RowCount; broken > 0 {
		seen = append(seen, alert.Observation{Subject: subject, State: alert.Failing, Failing: broken})
	} else if unit.Summary.Records > 0 && r.stored.Operation.Settings.File == "" {
		seen = append(seen, alert.Observation{Subject: subject, State: alert.Sound})
	}
	for _, result := range r.verdicts[unit.ContainerID] {
		if observation, judged := r.observeCheck(unit.Container, result); judged {
			seen = append(seen, observation)
		}
	}
	return seen
}

// observeCheck gives nothing for a suspect, for a check that was skipped, or for a verdict that is not its check's
// present outcome, as when a later operation has judged it since.
func (r *scanResults) observeCheck(container string, result store.CheckResult) (seen alert.Observation, judged bool) {
	check := r.checks[result.CheckID]
	if check.Status != store.CheckActive || check.IsSuspect() || !check.ScannedAt.Equal(result.At) {
		return seen, false
	}
	seen.Subject = checkSubject(container, check, r.stored.Labels)
	seen.Owners = []string{r.owners.Of(check.ContainerID, check.ID)}
	switch {
	case result.Outcome == scan.Error:
		seen.State = alert.Unevaluated
		seen.Cause = cmp.Or(causeOf(result.Verdict.Fault), "not all of its data can be read")
	case result.Outcome == scan.Fail:
		seen.State = alert.Failing
		ptr.Assign(&seen.Failing, result.Verdict.Failing)
		ptr.Assign(&seen.Asserted, result.Verdict.Asserted)
	case result.Unresolved > 0:
		seen.State = alert.Failing
	case result.Outcome == scan.Pass:
		seen.State = alert.Sound
	}
	return seen, seen.State != ""
}

const nothingAsserted = "it asserted no check"

func unevaluated(subject alert.Subject, cause string) alert.Observation {
	return alert.Observation{Subject: subject, State: alert.Unevaluated, Cause: cause}
}

// causeOf puts a kind of error into words. The error's own text may quote the source, so it is never sent.
func causeOf(fault problem.Code) string {
	return map[problem.Code]string{
		problem.Invalid:         "a field or a setting does not fit the data",
		problem.NotFound:        "a container or a field is missing",
		problem.Conflict:        "its settings are in conflict",
		problem.Unauthenticated: "the source refused the credentials",
		problem.Forbidden:       "the account lacks a right",
		problem.Unreadable:      "a container or a file cannot be opened",
		problem.Rejected:        "the source refused a query",
		problem.Transient:       "the connection to the source was lost",
		problem.Timeout:         "a query ran out of time",
		problem.Unavailable:     "the source cannot be reached",
		problem.Internal:        "of an unexpected error",
	}[fault]
}
