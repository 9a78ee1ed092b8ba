// Package results reads what an operation has stored, and turns it into the report that people see.
package results

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// Stored is an operation with its units and their containers.
type Stored struct {
	Operation store.Operation
	Datastore store.Datastore
	Units     []store.Unit
	// Containers is by id.
	Containers map[int64]store.Container
	Labels     *labels.Index

	definitions map[int64]schema.Container
}

// Load reads an operation. The caller's transaction keeps its parts consistent.
func Load(ctx context.Context, q *store.Queries, operationID int64) (*Stored, error) {
	op, err := q.Operation(ctx, operationID)
	if err != nil {
		return nil, err
	}
	units, err := q.Units(ctx, operationID, store.Page{})
	if err != nil {
		return nil, err
	}
	s := &Stored{Operation: op, Units: units.Items}
	if s.Datastore, err = q.Datastore(ctx, op.DatastoreID); err != nil {
		return nil, err
	}
	if s.Containers, s.definitions, err = q.ContainersByID(ctx, s.containerIDs()); err != nil {
		return nil, err
	}
	s.Labels, err = labels.Load(ctx, q, s.containerIDs()...)
	return s, err
}

func (s *Stored) containerIDs() []int64 {
	return lists.Map(s.Units, func(unit store.Unit) int64 { return unit.ContainerID })
}

// Checks reads all checks of the operation's containers as they are now, by id.
func (s *Stored) Checks(ctx context.Context, q *store.Queries) (map[int64]store.Check, error) {
	checks, err := q.ChecksOn(ctx, s.containerIDs()...)
	return checkbook.ByID(checks), err
}

// Verdicts reads the operation's verdicts, by container id.
func (s *Stored) Verdicts(ctx context.Context, q *store.Queries) (map[int64][]store.CheckResult, error) {
	verdicts, err := q.OperationResults(ctx, s.Operation.ID)
	// Alerts have no caller, and tell only outcomes and counts.
	if _, hasCaller := auth.From(ctx); err == nil && hasCaller {
		verdicts, err = access.RedactResults(ctx, q, verdicts)
	}
	byContainer := map[int64][]store.CheckResult{}
	for _, verdict := range verdicts {
		byContainer[verdict.ContainerID] = append(byContainer[verdict.ContainerID], verdict)
	}
	return byContainer, err
}

// Report gives what every kind of operation reports. byID points at the result's finished containers, so that the
// operation's kind can add its own part.
func (s *Stored) Report(now time.Time) (result report.Result, byID map[int64]*report.Container) {
	op := s.Operation
	result = report.Result{Notes: op.Notes, Containers: lists.Map(op.Refusals, Refusal), Operation: report.Operation{
		ID: op.ID, Type: string(op.Type), Status: string(op.Status), Datastore: s.Datastore.Name,
		Started: op.StartedAt, Error: op.Error,
	}}
	result.Operation.Seconds = op.Took(now).Seconds()
	finished := slices.DeleteFunc(slices.Clone(s.Units), func(unit store.Unit) bool {
		return unit.Status != operation.Success && unit.Status != operation.Failure
	})
	result.Containers = append(result.Containers, lists.Map(finished, s.container)...)
	byID = make(map[int64]*report.Container, len(finished))
	for i, unit := range finished {
		byID[unit.ContainerID] = &result.Containers[len(op.Refusals)+i]
	}
	if billed := store.BytesBilled(s.Units); billed > 0 {
		result.Notes = append(result.Notes, "the source billed "+humanize.Bytes(uint64(billed)))
	}
	if left := len(s.Units) - len(finished); left > 0 && op.Status.Ended() {
		note := fmt.Sprintf("%s left undone; `assay operation resume %d` does the rest",
			console.Count(left, "container"), op.ID)
		result.Notes = append(result.Notes, note)
	}
	return result, byID
}

func (s *Stored) container(unit store.Unit) report.Container {
	summary, definition := unit.Summary, s.definitions[unit.ContainerID]
	definition.Name = unit.Container
	c := Container(s.Datastore, s.Labels, s.Containers[unit.ContainerID], definition)
	c.Status = cmp.Or(summary.ContainerStatus, c.Status)
	c.Records, c.Error, c.ActiveChecks = summary.Records, report.Nullable(unit.Error), summary.ActiveChecks
	c.Profiled, c.ProfileReason, c.SavedSeconds = summary.Profiled, summary.ProfileReason, summary.SavedSeconds
	c.Stale, c.Limited, c.Inferred = summary.Stale, summary.Limited, len(summary.Inferred)
	c.Changes, c.Notes, c.Reused = summary.Changes, summary.Notes, summary.Reused
	c.BytesBilled, c.PassedRowsRefused = summary.BytesBilled, summary.PassedRowsRefused
	if len(summary.Key) > 0 {
		c.Key = summary.Key
	}
	c.AddDamage(summary.Damage)
	return c
}

// Container describes a container and its fields, without any result.
func Container(
	datastore store.Datastore, index *labels.Index, stored store.Container, definition schema.Container,
) report.Container {
	container := report.NewContainer(definition, string(stored.Status))
	gate := index.Gate(datastore, stored)
	for i, field := range container.Fields {
		container.Fields[i].Masked = gate.Masked(field.Name)
		container.Fields[i].Tags = labels.OwnTagNames(index.OfField(stored, field.Name))
	}
	if len(stored.Key) > 0 {
		container.Key = stored.Key
	}
	return container
}

// Refusal describes a container that a checks file names and that could not be selected.
func Refusal(refusal store.Refusal) report.Container {
	status := store.Inaccessible
	if refusal.Present {
		status = store.Available
	}
	return report.Container{Name: refusal.Container, Status: string(status), Error: report.Nullable(refusal.Cause)}
}

// Check describes a check with a verdict.
func Check(stored store.Check, verdict scan.CheckResult) report.Check {
	check := report.NewCheck(stored.Name, stored.Spec, verdict)
	check.Origin, check.Description, check.At = string(stored.Origin), stored.Description, stored.Place.String()
	check.Expects, check.Reads = stored.Spec.DescribeLevels(), stored.Spec.Reads()
	check.Evidence, check.Confidence = stored.Evidence, stored.Confidence
	if stored.IsSuspect() {
		check.MarkSuspect(stored.Spec)
	}
	return check
}

// Faults says what went wrong in an operation, in a few words for each kind of fault.
func Faults(op store.Operation) (faults []string) {
	add := func(n int64, text string) {
		if n > 0 {
			faults = append(faults, text)
		}
	}
	unreadable := op.Unfinished + int64(len(op.Refusals))
	add(op.Failed, console.Number(op.Failed)+" failed")
	add(op.Errors, console.Count(op.Errors, "error"))
	add(op.Warned, console.Count(op.Warned, "warning"))
	add(op.Unresolved, console.Number(op.Unresolved)+" with an earlier fault")
	add(op.BrokenRows, console.Count(op.BrokenRows, "broken row"))
	add(op.BrokenFiles, console.Count(op.BrokenFiles, "broken file"))
	add(unreadable, console.Count(unreadable, "container")+" unreadable")
	return faults
}

// Brief is an operation's result in one line, to show beside its schedule or its datastore.
type Brief struct {
	OperationID int64            `json:"operation_id"`
	Status      operation.Status `json:"status"`
	// Incomplete means that it failed, or could not evaluate some check, container or file.
	Incomplete bool `json:"incomplete"`
	// Detail says why it failed, or else what it found wrong. It is empty when all was well.
	Detail  string    `json:"detail,omitempty"`
	EndedAt time.Time `json:"ended_at,omitzero"`
}

// BriefOf sums up an operation.
func BriefOf(op store.Operation) *Brief {
	detail := cmp.Or(op.Error, strings.Join(Faults(op), ", "))
	return &Brief{
		OperationID: op.ID, Status: op.Status, Incomplete: op.Incomplete(), Detail: detail, EndedAt: op.EndedAt,
	}
}
