package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// OperationResult gives what an operation has found so far.
func (s *Service) OperationResult(ctx context.Context, id int64) (report.Result, error) {
	if _, err := s.Operation(ctx, id); err != nil {
		return report.Result{}, err
	}
	return s.resultOf(ctx, id)
}

// Faults says what went wrong in an operation, in a few words for each kind.
func Faults(op store.Operation) []string {
	var faults []string
	add := func(n int64, text string) {
		if n > 0 {
			faults = append(faults, text)
		}
	}
	unreadable := op.Unfinished + int64(len(op.Refusals))
	add(op.Failed, console.Number(op.Failed)+" failed")
	add(op.Errors, console.Count(op.Errors, "error"))
	add(op.Unresolved, console.Number(op.Unresolved)+" with an earlier fault")
	add(op.BrokenRows, console.Count(op.BrokenRows, "broken row"))
	add(op.BrokenFiles, console.Count(op.BrokenFiles, "broken file"))
	add(unreadable, console.Count(unreadable, "container")+" unreadable")
	return faults
}

// ledger is the stored parts of one operation's result.
type ledger struct {
	op          store.Operation
	datastore   store.Datastore
	units       []store.Unit
	containers  map[int64]store.Container
	definitions map[int64]schema.Container
	labels      *labels
	checks      map[int64]store.Check
	// results is by container, and profiles by id.
	results  map[int64][]store.CheckResult
	profiles map[int64]profile.Profile
}

func (s *Service) resultOf(ctx context.Context, id int64) (report.Result, error) {
	var l ledger
	if err := s.store.Read(ctx, func(q *store.Queries) error { return l.read(ctx, q, id) }); err != nil {
		return report.Result{}, err
	}
	result := report.Result{Notes: l.op.Notes, Containers: lists.Map(l.op.Refusals, reportRefusal), Operation: report.Operation{
		ID: id, Type: string(l.op.Type), Status: string(l.op.Status), Datastore: l.datastore.Name, Started: l.op.StartedAt, Error: l.op.Error,
	}}
	if !l.op.StartedAt.IsZero() {
		result.Operation.Seconds = cmp.Or(l.op.EndedAt, s.now()).Sub(l.op.StartedAt).Seconds()
	}
	left := 0
	for _, unit := range l.units {
		if unit.Status == operation.Success || unit.Status == operation.Failure {
			result.Containers = append(result.Containers, l.container(unit))
		} else {
			left++
		}
	}
	if left > 0 && l.op.Status.Ended() {
		result.Notes = append(result.Notes, fmt.Sprintf("%s left undone; `assay operation resume %d` does the rest", console.Count(left, "container"), id))
	}
	return result, nil
}

func (l *ledger) read(ctx context.Context, q *store.Queries, id int64) (err error) {
	if l.op, err = q.Operation(ctx, id); err != nil {
		return err
	}
	if l.datastore, err = q.Datastore(ctx, l.op.DatastoreID); err != nil {
		return err
	}
	units, err := q.Units(ctx, id, store.Page{})
	if err != nil {
		return err
	}
	l.units = units.Items
	ids := lists.Map(l.units, func(unit store.Unit) int64 { return unit.ContainerID })
	if l.containers, l.definitions, err = q.ContainersByID(ctx, ids); err != nil {
		return err
	}
	if l.labels, err = labelsOn(ctx, q, ids...); err != nil || l.op.Type == operation.Sync {
		return err
	}
	checks, err := q.ChecksOn(ctx, ids...)
	if err != nil {
		return err
	}
	l.checks = checksByID(checks)
	if l.op.Type == operation.Profile {
		return l.readProfiles(ctx, q)
	}
	results, err := q.OperationResults(ctx, id)
	l.results = map[int64][]store.CheckResult{}
	for _, result := range results {
		l.results[result.ContainerID] = append(l.results[result.ContainerID], result)
	}
	return err
}

func (l *ledger) readProfiles(ctx context.Context, q *store.Queries) error {
	profiles, err := q.ProfilesByID(ctx, lists.Map(l.units, func(unit store.Unit) int64 { return unit.Summary.ProfileID }))
	l.profiles = make(map[int64]profile.Profile, len(profiles))
	for _, stored := range profiles {
		l.profiles[stored.ID] = stored.Profile
	}
	return err
}

func (l *ledger) container(unit store.Unit) report.Container {
	stored, summary := l.containers[unit.ContainerID], unit.Summary
	definition := l.definitions[unit.ContainerID]
	definition.Name = unit.Container
	container := describeContainer(l.datastore, l.labels, stored, definition)
	container.Status = cmp.Or(summary.ContainerStatus, container.Status)
	container.Records, container.Error, container.ActiveChecks = summary.Records, report.Nullable(unit.Error), summary.ActiveChecks
	container.Profiled, container.ProfileReason, container.SavedSeconds = summary.Profiled, summary.ProfileReason, summary.SavedSeconds
	container.Stale, container.Limited, container.Inferred = summary.Stale, summary.Limited, len(summary.Inferred)
	container.Changes, container.Notes, container.Reused = summary.Changes, summary.Notes, summary.Reused
	if len(summary.Key) > 0 {
		container.Key = summary.Key
	}
	container.AddDamage(summary.Damage)
	for _, result := range l.results[unit.ContainerID] {
		check := reportCheck(l.checks[result.CheckID], result.Verdict)
		if check.Unresolved = result.Unresolved; result.Revision != l.checks[result.CheckID].Revision {
			check.Expects, check.Evidence = "", "" // they are now those of another rule
		}
		container.Checks = append(container.Checks, check)
	}
	if l.op.Type != operation.Profile {
		return container
	}
	container.AddProfile(l.profiles[summary.ProfileID])
	container.ActiveChecks = int(stored.ActiveChecks)
	for _, id := range summary.Inferred {
		if check, exists := l.checks[id]; exists {
			container.Checks = append(container.Checks, reportCheck(check, scan.CheckResult{Outcome: scan.Skipped, Message: check.Evidence}))
		}
	}
	return container
}

func reportRefusal(refusal store.Refusal) report.Container {
	status := store.Inaccessible
	if refusal.Present {
		status = store.Available
	}
	return report.Container{Name: refusal.Container, Status: string(status), Error: report.Nullable(refusal.Cause)}
}

func describeContainer(datastore store.Datastore, l *labels, stored store.Container, definition schema.Container) report.Container {
	container := report.NewContainer(definition, string(stored.Status))
	gate := l.gate(datastore, stored)
	for i, field := range container.Fields {
		container.Fields[i].Masked = gate.Masked(field.Name)
		container.Fields[i].Tags = ownTagNames(l.ofField(stored, field.Name))
	}
	if len(stored.Key) > 0 {
		container.Key = stored.Key
	}
	return container
}

func reportCheck(stored store.Check, verdict scan.CheckResult) report.Check {
	check := report.NewCheck(stored.Name, stored.Spec, verdict)
	check.Origin, check.Expects, check.Description, check.Reads = string(stored.Origin), stored.Spec.Describe(), stored.Description, stored.Spec.Reads()
	check.Evidence, check.Confidence, check.At = stored.Evidence, stored.Confidence, stored.Place.String()
	return check
}
