package service

import (
	"context"
	"errors"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/failedrows"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// lane works on one container after another, until none is left that it may take.
func (r *run) lane(ctx context.Context) error {
	var current *task
	for {
		next, waiting, err := r.exchange(ctx, current)
		switch current = next; {
		case err != nil:
		case next != nil:
			err = next.perform(ctx)
		case !waiting || r.op.Shared: // a server calls for a worker again when there is room
			return ctx.Err()
		default:
			err = r.awaitTurn(ctx)
		}
		if errors.Is(err, errOusted) { // it may have lost only the container, which someone has removed
			current = nil
			_, err = r.current(ctx, r.store.Queries)
		}
		if err != nil {
			return err
		}
	}
}

// exchange commits a container, if one is done, and claims the next, in one transaction.
func (r *run) exchange(ctx context.Context, done *task) (next *task, waiting bool, err error) {
	lasting := context.WithoutCancel(ctx) // what has been read is worth keeping, also when the run is being stopped
	err = r.store.Write(lasting, func(q *store.Queries) (err error) {
		if done != nil {
			if err := done.commit(lasting, q); err != nil {
				return err
			}
		}
		next, waiting, err = r.claim(lasting, q, ctx.Err() == nil)
		return err
	})
	if err == nil && done != nil && done.unit.Status.Ended() {
		r.tell(operation.Event{Stage: operation.Stage(r.op.Type), Container: done.unit.Container, Finished: true})
	}
	return next, waiting, err
}

// claim takes the next container, and ends the operation when none is left. waiting means that some are left
// which cannot be taken now.
func (r *run) claim(ctx context.Context, q *store.Queries, wanted bool) (next *task, waiting bool, err error) {
	if wanted {
		unit, found, err := q.ClaimUnit(ctx, r.op, r.owner, r.connections, r.now())
		if err != nil || found {
			return &task{run: r, unit: unit}, false, err
		}
	}
	op, err := q.Operation(ctx, r.op.ID)
	if err != nil || op.Status.Ended() || op.Attempt != r.op.Attempt {
		return nil, false, err
	}
	if ended, err := r.endIfDone(ctx, q, op); err != nil || ended {
		return nil, false, err
	}
	waiting, err = q.HasUnits(ctx, op.ID, operation.Queued)
	return nil, waiting, err
}

func (r *run) awaitTurn(ctx context.Context) error {
	r.tell(operation.Event{Stage: operation.Stage(r.op.Type), Step: "waiting for another operation on this datastore"})
	if err := sleep(ctx, pause); err != nil {
		return err
	}
	return r.reap(ctx)
}

// task is the work on one claimed container.
type task struct {
	*run
	unit store.Unit

	entry     *entry
	container store.Container
	target    scan.Target
	resolve   func(ctx context.Context, datastore, container string) (scan.Target, error)
	// lastProfile is zero where there is none, or where the operation has no use for it.
	lastProfile store.ProfileHead

	// checks are the selected ones, and scanned is what came of them.
	checks  []store.Check
	scanned *containerScan
	// failedRows is nil unless the request asks for them.
	failedRows *failedrows.Writer
}

func (t *task) step(stage operation.Stage, step string) {
	t.tell(operation.Event{Stage: stage, Container: t.unit.Container, Step: step})
}

// perform reads the container. What goes wrong with it is noted in the unit; an error is the whole run's.
func (t *task) perform(ctx context.Context) error {
	if t.site == nil {
		if err := t.open(ctx, false); err != nil {
			return err
		}
	}
	if t.entry = t.site.entries[t.unit.ContainerID]; t.entry == nil {
		return errOusted
	}
	err := t.retry(ctx, t.unit.Container, func() error { return t.attempt(ctx) })
	if err != nil && ctx.Err() != nil || errors.Is(err, errOusted) {
		return err
	}
	t.unit.Status = operation.Success
	if err != nil {
		t.unit.Status, t.unit.Fault, t.unit.Error = operation.Failure, problem.CodeOf(err), t.masked(err)
	}
	return nil
}

func (t *task) masked(err error) string { return t.target.Mask.Message(nil, err.Error()) }

func (t *task) attempt(ctx context.Context) (err error) {
	defer func() { // a fault of Assay's own costs one container too, and not a server
		if cause := recover(); cause != nil {
			t.log.ErrorContext(ctx, "panic", "container", t.unit.Container, "stack", string(debug.Stack()))
			err = problem.New(problem.Internal, "Assay failed on it: %v", cause).WithCure("please report this")
		}
	}()
	if err := t.selectChecks(ctx); err != nil {
		return err
	}
	closeAll, err := t.begin(ctx)
	if err != nil {
		return err
	}
	defer closeAll()
	if err := t.profileIfDue(ctx); err != nil {
		return err
	}
	if t.op.Type == operation.Scan {
		t.step(operation.Scanning, "")
		t.scanned, err = t.scanAndList(ctx)
	}
	return err
}

// selectChecks reads the container's checks and masking as they are now.
func (t *task) selectChecks(ctx context.Context) error {
	t.container, _ = t.entry.snapshot()
	labels, err := t.labels(ctx)
	if err != nil {
		return err
	}
	t.target.Mask, err = withInputs(ctx, t.store.Queries, t.container, labels.gate(t.site.Datastore, t.container))
	if err != nil || t.op.Type != operation.Scan {
		return err
	}
	all, err := t.store.ChecksOn(ctx, t.container.ID)
	active := onlyActive(all)
	t.checks = selectChecks(t.op.Settings, labels, t.entry.Shown, t.container, active)
	t.unit.Summary.Checks, t.unit.Summary.ActiveChecks = len(t.checks), len(active)
	return err
}

// labels reads the container's tags and masking. A Metadata scan does so little for each container that it reads
// all of them once; its commit notices a field that has been masked since, and the next claim reads afresh.
func (t *task) labels(ctx context.Context) (_ *labels, err error) {
	if !t.op.Settings.MetadataOnly() || t.unit.Token > 1 {
		return labelsOn(ctx, t.store.Queries, t.container.ID)
	}
	t.site.describing.Lock()
	defer t.site.describing.Unlock()
	if t.site.labels == nil {
		t.site.labels, err = labelsOn(ctx, t.store.Queries, slices.Collect(maps.Keys(t.site.entries))...)
	}
	return t.site.labels, err
}

// begin opens the container and starts the session in which all of it is read.
func (t *task) begin(ctx context.Context) (closeAll func(), err error) {
	err = t.inspect(ctx, t.site.connection, t.entry)
	t.container, t.target.Container = t.entry.snapshot()
	t.unit.Summary.ContainerStatus = string(t.container.Status)
	for _, change := range t.entry.changes() {
		if !slices.Contains(t.unit.Summary.Changes, change) {
			t.unit.Summary.Changes = append(t.unit.Summary.Changes, change)
		}
	}
	if err == nil && t.container.Kind == schema.Computed { // opening it may have masked some of its fields
		t.target.Mask, err = gateOf(ctx, t.store.Queries, t.container)
	}
	if err != nil {
		return nil, err
	}
	session, err := t.site.Source.Begin(ctx)
	if err != nil {
		return nil, err
	}
	resolver := t.resolver(t.site.connection, t.site.catalog, session)
	t.target.Source, t.target.Session, t.target.Zone, t.resolve = t.site.Source, session, t.site.Zone, resolver.Resolve
	return func() { _, _ = resolver.Close(), session.Close() }, nil // they only read, so nothing is lost
}

// snapshot reads an entry that another lane may be inspecting.
func (e *entry) snapshot() (store.Container, schema.Container) {
	e.inspecting.Lock()
	defer e.inspecting.Unlock()
	return e.Container, e.Definition
}

func (e *entry) changes() []string {
	e.inspecting.Lock()
	defer e.inspecting.Unlock()
	return slices.Clone(e.Changes)
}
