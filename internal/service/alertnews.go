package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// queueAlerts queues the news of a scan that has just ended. An alert gets one message an operation, so after
// that, what a resume finds is left for the next scan to tell.
func (s *Service) queueAlerts(ctx context.Context, q *store.Queries, op store.Operation) error {
	if op.Type != operation.Scan {
		return nil
	}
	alerts, err := q.AlertsUntoldOf(ctx, op.ID)
	if err != nil || len(alerts) == 0 {
		return err
	}
	var l ledger
	if err := l.read(ctx, q, op.ID); err != nil {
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
	observations := l.observe(tagsInUse)
	for _, row := range alerts {
		memory, err := q.AlertMemory(ctx, row.ID, op.DatastoreID)
		if err != nil {
			return err
		}
		if message, isNews := memory.Hear(routeOf(row, tags), observations); isNews {
			message.ID, message.At, message.Alert, message.Datastore, message.OperationID = rand.Text(), op.EndedAt, row.Name, l.datastore.Name, op.ID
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

// observe says how the scan left its subjects. Trouble with the whole scan concerns every tag in the datastore.
func (l *ledger) observe(tagsInUse []string) (seen []alert.Observation) {
	whole := alert.Subject{Severity: rule.Error, Tags: tagsInUse}
	switch {
	case l.op.Status == operation.Aborted:
	case l.op.Status == operation.Failure && (!l.op.Selected || l.op.Finished+l.op.Unfinished < l.op.Containers):
		seen = append(seen, alert.Observation{Subject: whole, State: alert.Unevaluated})
	default:
		seen = append(seen, alert.Observation{Subject: whole, State: alert.Sound})
	}
	for _, refusal := range l.op.Refusals {
		whole.Container = refusal.Container
		seen = append(seen, alert.Observation{Subject: whole, State: alert.Unevaluated})
	}
	checksOn := map[int64][]store.Check{}
	for _, check := range l.checks {
		if check.Status == store.CheckActive {
			checksOn[check.ContainerID] = append(checksOn[check.ContainerID], check)
		} else {
			seen = append(seen, alert.Observation{Subject: alert.Subject{CheckID: check.ID}, State: alert.Retired})
		}
	}
	for _, unit := range l.units {
		seen = append(seen, l.observeContainer(unit, checksOn[unit.ContainerID])...)
	}
	return seen
}

// observeContainer makes one observation of a container that could not be read, rather than one for each check.
func (l *ledger) observeContainer(unit store.Unit, checks []store.Check) (seen []alert.Observation) {
	container := l.containers[unit.ContainerID]
	tags := tagNames(l.labels.ofContainer(container))
	for _, check := range checks {
		tags = append(tags, tagNames(l.labels.ofCheck(check))...)
	}
	subject := alert.Subject{Container: unit.Container, Severity: rule.Error, Tags: slices.Compact(slices.Sorted(slices.Values(tags)))}
	refused := slices.ContainsFunc(l.op.Refusals, func(refusal store.Refusal) bool { return refusal.Container == unit.Container })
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
	} else if unit.Summary.Records > 0 && l.op.Settings.File == "" {
		seen = append(seen, alert.Observation{Subject: subject, State: alert.Sound})
	}
	for _, result := range l.results[unit.ContainerID] {
		if observation, judged := l.observeCheck(unit.Container, result); judged {
			seen = append(seen, observation)
		}
	}
	return seen
}

// observeCheck gives nothing for a check that was skipped, or that a later operation has judged since.
func (l *ledger) observeCheck(container string, result store.CheckResult) (seen alert.Observation, judged bool) {
	check := l.checks[result.CheckID]
	if check.Status != store.CheckActive || check.ScannedAt.After(result.At) {
		return seen, false
	}
	seen.Subject = alert.Subject{
		Container: container, Check: check.Name, CheckID: check.ID, Rule: check.Rule,
		Severity: cmp.Or(check.Spec.Severity, rule.Error), Tags: tagNames(l.labels.ofCheck(check)),
	}
	switch {
	case result.Outcome == scan.Error:
		seen.State = alert.Unevaluated
	case result.Outcome == scan.Fail:
		seen.State = alert.Failing
		assign(&seen.Failing, result.Verdict.Failing)
		assign(&seen.Asserted, result.Verdict.Asserted)
	case result.Unresolved > 0:
		seen.State = alert.Failing
	case result.Outcome == scan.Pass:
		seen.State = alert.Sound
	}
	return seen, seen.State != ""
}
