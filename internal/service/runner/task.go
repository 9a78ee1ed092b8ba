package runner

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Task is the work on one claimed unit, that is, on one container of an operation.
type Task struct {
	Run *Run
	// Unit is saved when the task is committed. A kind fills in its summary.
	Unit store.Unit
	// Session reads the container once Open has been called. Its mask is loaded before that.
	Session *catalog.Session
	// Labels holds the container's tags and masks.
	Labels *labels.Index

	entry *catalog.Entry
	// pending is what Kind.Work returned.
	pending Commit
}

// Progress reports a step in the work on the container.
func (t *Task) Progress(stage operation.Stage, step string) {
	t.Run.Progress(operation.Event{Stage: stage, Container: t.Unit.Container, Step: step})
}

// Masked gives an error's text without the values of masked fields.
func (t *Task) Masked(err error) string {
	return t.Session.Folders().Mask(t.Session.Target.Mask.ErrorText(nil, err))
}

// Open opens the container for reading. The runner closes it when Work or Explain returns.
func (t *Task) Open(ctx context.Context) error {
	err := t.Session.Open(ctx)
	summary := &t.Unit.Summary
	summary.ContainerStatus = string(t.Session.Container.Status)
	for _, change := range t.entry.CopyChanges() {
		if !slices.Contains(summary.Changes, change) {
			summary.Changes = append(summary.Changes, change)
		}
	}
	return err
}

// LoadLabels reads the container's tags and masks as they are now.
func (t *Task) LoadLabels(ctx context.Context) (err error) {
	// A Metadata scan does so little for each container that it reads the labels of all at once. If a field is
	// masked after that, the commit notices, and the unit's next claim reads them afresh.
	if t.Run.Operation.Settings.MetadataOnly() && t.Unit.Token <= 1 {
		t.Labels, err = t.Run.cachedLabels(ctx)
	} else {
		t.Labels, err = labels.Load(ctx, t.Run.runner.Store.Queries, t.Unit.ContainerID)
	}
	if err != nil {
		return err
	}
	return t.Session.LoadMask(ctx, t.Labels)
}

func (r *Run) cachedLabels(ctx context.Context) (_ *labels.Index, err error) {
	r.cacheMu.Lock()
	defer r.cacheMu.Unlock()
	if r.allLabels == nil {
		r.allLabels, err = labels.Load(ctx, r.runner.Store.Queries, r.catalog.IDs()...)
	}
	return r.allLabels, err
}

// attach finds the unit's container in the run's catalog.
func (t *Task) attach() error {
	if t.entry = t.Run.catalog.ByID(t.Unit.ContainerID); t.entry == nil {
		return errClaimLost
	}
	t.Session = t.Run.runner.Syncer.NewSession(t.Run.conn, t.Run.catalog, t.entry)
	return nil
}

// perform does the kind's work. What goes wrong with the container is recorded in the unit. A returned error
// ends the whole run.
func (t *Task) perform(ctx context.Context) error {
	run := t.Run
	if run.conn == nil {
		if err := run.connect(ctx, run.storedCatalog); err != nil {
			return err
		}
	}
	if err := t.attach(); err != nil {
		return err
	}
	if err := run.countBilled(ctx); err != nil {
		return err
	}
	var billed atomic.Int64
	earlier := t.Unit.Summary.BytesBilled
	err := run.Retry(ctx, t.Unit.Container, func() error { return t.attempt(source.WithBill(ctx, &billed)) })
	t.Unit.Summary.BytesBilled = earlier + billed.Load()
	if err != nil && ctx.Err() != nil || errors.Is(err, errClaimLost) {
		return err
	}
	t.Unit.Status = operation.Success
	if err != nil {
		t.Unit.Status, t.Unit.Fault, t.Unit.Error = operation.Failure, problem.CodeOf(err), t.Masked(err)
	}
	return nil
}

func (t *Task) attempt(ctx context.Context) (err error) {
	defer func() { // a bug in Assay must cost one container, and not the server
		if cause := recover(); cause != nil {
			t.Run.runner.Log.ErrorContext(ctx, "panic", "container", t.Unit.Container, "stack", string(debug.Stack()))
			err = problem.New(problem.Internal, "Assay failed on it: %v", cause).WithCure("please report this")
		}
	}()
	defer t.Session.Close()
	if err := t.LoadLabels(ctx); err != nil {
		return err
	}
	t.pending, err = t.Run.kind.Work(ctx, t)
	return err
}

// commit stores all that came of the unit, or nothing if the claim on it no longer holds.
func (t *Task) commit(ctx context.Context, q *store.Queries) error {
	ctx = t.Session.MaskingPaths(ctx)
	if err := t.Session.SaveMaskedValues(ctx, q); err != nil {
		return err
	}
	tallies, err := t.saveOutcome(ctx, q)
	if errors.Is(err, ErrRedo) {
		t.Unit.Status = operation.Queued
		return t.SaveUnit(ctx, q)
	}
	if err != nil {
		return err
	}
	t.Unit.EndedAt = t.Run.runner.Now()
	if err := t.SaveUnit(ctx, q); err != nil {
		return err
	}
	return q.AddTallies(ctx, t.Unit.OperationID, tallies)
}

func (t *Task) saveOutcome(ctx context.Context, q *store.Queries) (store.Tallies, error) {
	if t.Unit.Status == operation.Failure {
		return store.Tallies{Unfinished: 1}, t.saveFailure(ctx, q)
	}
	summary := &t.Unit.Summary
	tallies := store.Tallies{Finished: 1, SavedSeconds: summary.SavedSeconds}
	if t.pending != nil {
		if err := t.pending(ctx, q, &tallies); err != nil {
			return tallies, err
		}
	}
	if summary.Profiled {
		tallies.Profiled = 1
	}
	tallies.Records, summary.Warned = summary.Records, tallies.Warned
	tallies.BrokenFiles, tallies.BrokenRows = int64(len(summary.Damage.Files)), summary.Damage.RowCount
	return tallies, nil
}

func (t *Task) saveFailure(ctx context.Context, q *store.Queries) error {
	container := t.Session.Container
	gate, err := labels.Gate(ctx, q, container)
	if err != nil {
		return err
	}
	if labels.MasksMoreInErrors(gate, t.Session.Target.Mask) {
		t.Unit.Error = gate.Message(nil, t.Unit.Error)
	}
	if err := t.Run.runner.addLog(ctx, q, t.Unit.OperationID, t.Unit.Container, t.Unit.Error); err != nil {
		return err
	}
	if err := q.MarkLossReported(ctx, container.ID); err != nil {
		return err
	}
	return t.Run.kind.Fail(ctx, q, t.Run.Operation, t.Unit, container)
}

// SaveUnit saves the unit. It fails if the claim on the unit has been lost, which undoes the transaction, so
// every transaction that stores something for a task must call it.
func (t *Task) SaveUnit(ctx context.Context, q *store.Queries) error {
	held, err := q.SaveUnit(ctx, t.Unit)
	if err == nil && !held {
		return errClaimLost
	}
	return err
}
