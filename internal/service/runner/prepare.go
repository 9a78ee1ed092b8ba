package runner

import (
	"context"
	"fmt"
	"reflect"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/selection"
	"github.com/assay-dq/assay/internal/store"
)

// prepare does the Sync and stores the operation's units, which any worker may then claim.
func (r *Run) prepare(ctx context.Context) error {
	if _, offline := r.kind.(OfflineKind); offline {
		return r.saveUnits(ctx, nil)
	}
	r.Progress(operation.Event{Stage: operation.Listing, Step: "listing"})
	if err := r.connect(ctx, r.syncCatalog); err != nil {
		return err
	}
	if r.Operation.Containers > 0 { // it is resumed, and keeps its units
		return r.saveUnits(ctx, nil)
	}
	units, err := r.plan(ctx)
	if err != nil {
		return err
	}
	return r.saveUnits(ctx, units)
}

// connect opens the datastore, and gets its catalog from readCatalog.
func (r *Run) connect(
	ctx context.Context, readCatalog func(context.Context, *connection.Conn) (*catalog.Catalog, error),
) error {
	datastore, err := r.runner.Store.Datastore(ctx, r.Operation.DatastoreID)
	if err != nil {
		return err
	}
	return r.Retry(ctx, "", func() error {
		conn, err := r.runner.Opener.Open(ctx, datastore, fmt.Sprintf("assay %s %d", r.Operation.Type, r.Operation.ID))
		if err != nil {
			return err
		}
		cat, err := readCatalog(ctx, conn)
		if err != nil {
			_ = conn.Close() // the first error says more
			return err
		}
		r.conn, r.catalog = conn, cat
		return nil
	})
}

func (r *Run) disconnect() {
	if r.conn != nil {
		_ = r.conn.Close() // it only read, so nothing is lost
	}
}

func (r *Run) syncCatalog(ctx context.Context, conn *connection.Conn) (*catalog.Catalog, error) {
	return r.runner.Syncer.List(ctx, conn, catalog.FilterOf(r.Operation.Settings))
}

// storedCatalog is for a worker that joins after another has done the Sync.
func (r *Run) storedCatalog(ctx context.Context, conn *connection.Conn) (*catalog.Catalog, error) {
	entries, err := r.runner.Syncer.LoadForReading(ctx, conn.Datastore.ID)
	return catalog.New(entries, catalog.FilterOf(r.Operation.Settings)), err
}

// plan applies what came with the request, selects the containers, and has the kind turn them into units.
func (r *Run) plan(ctx context.Context) ([]store.Unit, error) {
	op := &r.Operation
	selector := selection.Selector{
		Datastore: r.conn.Datastore, Settings: op.Settings, Catalog: r.catalog, IgnoreMissing: op.ScheduleID != 0,
	}
	var err error
	if len(r.Request.Files) > 0 {
		selector.FileErrors, err = r.runner.Apply.BeforeScan(ctx, r.conn, r.catalog, r.Request.Files)
	} else {
		err = r.runner.Apply.ExpandTemplates(ctx, r.conn, r.catalog)
	}
	if err != nil {
		return nil, err
	}
	selected, err := selector.Select(ctx, r.runner.Store.Queries)
	if err != nil {
		return nil, err
	}
	op.Settings.File, op.Notes, op.Refusals = selector.Settings.File, selector.Notes, selector.Refusals
	if len(selected)+len(op.Refusals) == 0 && op.Settings.Select == operation.All && op.Settings.Checks == nil {
		return nil, r.errNothingSelected()
	}
	if err := r.applyLayout(ctx, selected); err != nil {
		return nil, err
	}
	op.Containers = int64(len(selected)) // for Progress; saveUnits sets the number that is stored
	return r.kind.Plan(ctx, r, selected)
}

func (r *Run) applyLayout(ctx context.Context, selected []*catalog.Entry) error {
	if reflect.ValueOf(r.Request.Layout).IsZero() {
		return nil
	}
	for _, entry := range selected {
		if err := r.runner.Containers.OverlaySettings(ctx, entry, r.Request.Layout); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) errNothingSelected() error {
	if r.catalog.Filter.IsSet() {
		return problem.New(problem.NotFound,
			"no container of %s is within this run's schemas and globs", r.conn.Datastore.Name).
			WithCure("widen --schema, --include or --exclude")
	}
	return connection.ErrNoContainers(r.conn.Datastore)
}

// Queue gives a queued unit for each container.
func (r *Run) Queue(entries []*catalog.Entry) []store.Unit { return lists.Map(entries, r.NewUnit) }

// NewUnit gives a queued unit for one container.
func (r *Run) NewUnit(entry *catalog.Entry) store.Unit {
	return store.Unit{
		OperationID: r.Operation.ID, DatastoreID: r.Operation.DatastoreID,
		ContainerID: entry.ID, Container: entry.Shown,
		Status: operation.Queued, Summary: store.UnitSummary{Changes: entry.CopyChanges()},
	}
}

// Inspect opens a container to learn its fields, and records them in the catalog.
func (r *Run) Inspect(ctx context.Context, entry *catalog.Entry) error {
	return r.runner.Syncer.Inspect(ctx, r.conn, entry)
}

func (r *Run) saveUnits(ctx context.Context, units []store.Unit) error {
	return r.runner.Store.Write(ctx, func(q *store.Queries) error {
		op, err := r.reload(ctx, q)
		if err != nil {
			return err
		}
		op.Selected, op.Settings = true, r.Operation.Settings
		op.Notes, op.Refusals = r.Operation.Notes, r.Operation.Refusals
		op.Containers += int64(len(units))
		for _, unit := range units {
			switch unit.Status {
			case operation.Success:
				op.Finished++
			case operation.Failure:
				op.Unfinished++
			}
		}
		if err := q.AddUnits(ctx, units); err != nil {
			return err
		}
		r.Operation.Selected, r.Operation.Containers = true, op.Containers
		return q.SaveOperation(ctx, op)
	})
}

// Definitions describes those of the operation's containers that can be opened.
func (r *Run) Definitions(ctx context.Context) ([]schema.Container, error) {
	r.cacheMu.Lock()
	defer r.cacheMu.Unlock()
	if r.definitions != nil {
		return r.definitions, nil
	}
	units, err := r.runner.Store.Units(ctx, r.Operation.ID, store.Page{})
	if err != nil {
		return nil, err
	}
	definitions := []schema.Container{}
	for _, unit := range units.Items {
		entry := r.catalog.ByID(unit.ContainerID)
		if entry == nil {
			continue
		}
		container, definition := entry.Snapshot()
		if container.Kind == schema.FilePattern { // a table's fields come with the listing
			if err := r.Inspect(ctx, entry); err != nil && !problem.IsPermanent(err) {
				return nil, err
			}
			container, definition = entry.Snapshot()
		}
		if container.Status == store.Available || container.Status == store.Changed {
			definitions = append(definitions, definition)
		}
	}
	r.definitions = definitions
	return definitions, nil
}
