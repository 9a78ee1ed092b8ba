package alerts

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/store"
)

// OperationEnded queues the news of a scan that has just ended. One that was resumed ends again, with news of its own.
func (s *Service) OperationEnded(ctx context.Context, q *store.Queries, op store.Operation) error {
	if op.Type != operation.Scan {
		return nil
	}
	alerts, err := q.Alerts(ctx)
	if err != nil || len(alerts) == 0 {
		return err
	}
	r, err := loadScan(ctx, q, op.ID)
	if err != nil {
		return err
	}
	tagsInUse, err := q.TagNamesIn(ctx, op.DatastoreID)
	if err != nil {
		return err
	}
	tags, err := q.Tags(ctx)
	if err != nil {
		return err
	}
	observations := r.observe(tagsInUse)
	for _, row := range alerts {
		memory, err := q.AlertMemory(ctx, row.ID, op.DatastoreID)
		if err != nil {
			return err
		}
		if message, isNews := memory.Hear(routeOf(row, tags), observations); isNews {
			message.ID, message.At, message.Alert, message.Datastore, message.OperationID = rand.Text(), op.EndedAt, row.Name, r.stored.Datastore.Name, op.ID
			delivery := store.Delivery{AlertID: row.ID, OperationID: op.ID, DatastoreID: op.DatastoreID, Message: message, Status: store.Waiting, NextTry: op.EndedAt}
			if err := q.AddDelivery(ctx, delivery); err != nil {
				return err
			}
		}
		if err := q.SaveAlertMemory(ctx, row.ID, op.DatastoreID, memory); err != nil {
			return err
		}
	}
	return nil
}

// scanResults is what a scan has stored.
type scanResults struct {
	stored *results.Stored
	// checks is by id, and verdicts by container id.
	checks   map[int64]store.Check
	verdicts map[int64][]store.CheckResult
	// schedule names the schedule that started it, if any.
	schedule string
}

func loadScan(ctx context.Context, q *store.Queries, operationID int64) (r *scanResults, err error) {
	r = &scanResults{}
	if r.stored, err = results.Load(ctx, q, operationID); err != nil {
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
// Trouble with the whole scan concerns every tag in the datastore.
func (r *scanResults) observe(tagsInUse []string) (seen []alert.Observation) {
	whole := alert.Subject{Severity: rule.Error, Tags: tagsInUse}
	seen = r.observeScan(whole)
	for _, refusal := range r.stored.Operation.Refusals {
		whole.Container = refusal.Container
		seen = append(seen, alert.Observation{Subject: whole, State: alert.Unevaluated})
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
		return []alert.Observation{{Subject: schedule, State: alert.Unevaluated}}
	case idle || interrupted:
		return []alert.Observation{{Subject: whole, State: alert.Unevaluated}}
	case op.ScheduleID != 0:
		return []alert.Observation{{Subject: whole, State: alert.Sound}, {Subject: schedule, State: alert.Sound}}
	}
	return []alert.Observation{{Subject: whole, State: alert.Sound}}
}

// observeContainer makes one observation of a container that could not be read, rather than one for each check.
func (r *scanResults) observeContainer(unit store.Unit, checks []store.Check) (seen []alert.Observation) {
	container := r.stored.Containers[unit.ContainerID]
	tags := labels.TagNames(r.stored.Labels.OfContainer(container))
	for _, check := range checks {
		tags = append(tags, labels.TagNames(r.stored.Labels.OfCheck(check))...)
	}
	subject := alert.Subject{Container: unit.Container, Severity: rule.Error, Tags: slices.Compact(slices.Sorted(slices.Values(tags)))}
	refused := slices.ContainsFunc(r.stored.Operation.Refusals, func(refusal store.Refusal) bool { return refusal.Container == unit.Container })
	switch {
	case unit.Status != operation.Success && unit.Status != operation.Failure:
		return nil
	case refused:
	case unit.Status == operation.Failure || len(unit.Summary.Damage.Files) > 0:
		seen = append(seen, alert.Observation{Subject: subject, State: alert.Unevaluated})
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

// observeCheck gives nothing for a check that was skipped, or that a later operation has judged since.
func (r *scanResults) observeCheck(container string, result store.CheckResult) (seen alert.Observation, judged bool) {
	check := r.checks[result.CheckID]
	if check.Status != store.CheckActive || check.ScannedAt.After(result.At) {
		return seen, false
	}
	seen.Subject = alert.Subject{
		Container: container, Check: check.Name, CheckID: check.ID, Rule: check.Rule,
		Severity: cmp.Or(check.Spec.Severity, rule.Error), Tags: labels.TagNames(r.stored.Labels.OfCheck(check)),
	}
	switch {
	case result.Outcome == scan.Error:
		seen.State = alert.Unevaluated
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
