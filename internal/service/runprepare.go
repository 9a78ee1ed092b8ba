package service

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// site is an operation's open datastore with its catalog.
type site struct {
	*connection
	catalog *catalog
	entries map[int64]*entry

	// selected describes the operation's containers, and labels holds those of all. Each is read on first use.
	selected   []schema.Container
	labels     *labels
	describing sync.Mutex
}

// open connects and reads the catalog: from the source when listed is set, else as the operation's Sync left it.
func (r *run) open(ctx context.Context, listed bool) error {
	datastore, err := r.store.Datastore(ctx, r.op.DatastoreID)
	if err != nil {
		return err
	}
	return r.retry(ctx, "", func() error {
		conn, err := r.connect(ctx, datastore, fmt.Sprintf("assay %s %d", r.op.Type, r.op.ID))
		if err != nil {
			return err
		}
		cat, err := r.catalogOf(ctx, conn, listed)
		if err != nil {
			_ = conn.Close() // the first error says more
			return err
		}
		r.site = &site{connection: conn}
		r.site.index(cat)
		return nil
	})
}

func (s *site) index(cat *catalog) {
	s.catalog, s.entries = cat, make(map[int64]*entry, len(cat.all))
	for _, e := range cat.all {
		s.entries[e.ID] = e
	}
}

func (r *run) catalogOf(ctx context.Context, conn *connection, listed bool) (*catalog, error) {
	if listed {
		return r.list(ctx, conn, narrowingOf(r.op.Settings))
	}
	known, err := r.knownEntries(ctx, conn.Datastore.ID)
	return newCatalog(known, narrowingOf(r.op.Settings)), err
}

// prepare does the Sync and selects the containers, which any worker may then claim.
func (r *run) prepare(ctx context.Context) error {
	r.tell(operation.Event{Stage: operation.Listing, Step: "listing"})
	if err := r.open(ctx, true); err != nil {
		return err
	}
	if r.op.Containers > 0 { // it is resumed, and keeps its containers
		return r.commitSelection(ctx, nil)
	}
	chosen, err := r.choose(ctx)
	if err != nil {
		return err
	}
	if r.op.Type == operation.Sync {
		return r.openAll(ctx, chosen)
	}
	return r.commitSelection(ctx, lists.Map(chosen, r.unitOf))
}

func (r *run) unitOf(e *entry) store.Unit {
	return store.Unit{
		OperationID: r.op.ID, DatastoreID: r.op.DatastoreID, ContainerID: e.ID, Container: e.Shown,
		Status: operation.Queued, Summary: store.UnitSummary{Changes: slices.Clone(e.Changes)},
	}
}

// choose applies what came with the request, and selects the containers.
func (r *run) choose(ctx context.Context) (chosen []*entry, err error) {
	c := chooser{datastore: r.site.Datastore, settings: r.op.Settings, lenient: r.op.ScheduleID != 0, catalog: r.site.catalog}
	if len(r.request.Files) > 0 {
		applied, err := r.applyFiles(ctx, r.site.connection, r.site.catalog, r.request.Files)
		if err != nil {
			return nil, err
		}
		c.mistakes = applied.refused
		r.site.index(r.site.catalog) // a file can define containers
	} else if err := r.expandTemplates(ctx, r.site.connection, r.site.catalog); err != nil {
		return nil, err
	}
	if chosen, err = c.containers(ctx, r.store.Queries); err != nil {
		return nil, err
	}
	r.op.Settings.File, r.op.Notes, r.op.Refusals = c.settings.File, c.notes, c.refusals
	if len(chosen)+len(c.refusals) == 0 && r.op.Settings.Select == operation.All && r.op.Settings.Checks == nil {
		return nil, r.errNothingSelected()
	}
	if err := r.layOut(ctx, chosen); err != nil || len(r.op.Settings.Fields) == 0 {
		return chosen, err
	}
	return r.holdingFields(ctx, chosen)
}

func (r *run) layOut(ctx context.Context, chosen []*entry) error {
	if reflect.ValueOf(r.request.Layout).IsZero() {
		return nil
	}
	for _, e := range chosen {
		if err := r.layOver(ctx, e, r.request.Layout); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) errNothingSelected() error {
	if narrowingOf(r.op.Settings).narrows() {
		return problem.New(problem.NotFound, "no container of %s is within this run's schemas and globs", r.site.Datastore.Name).
			WithCure("widen --schema, --include or --exclude")
	}
	return errNoContainers(r.site.Datastore)
}

// holdingFields keeps the containers that have one of the fields to profile. Those that cannot be opened stay,
// to report that.
func (r *run) holdingFields(ctx context.Context, chosen []*entry) ([]*entry, error) {
	var kept []*entry
	var found, existing []string
	for _, e := range chosen {
		err := r.inspect(ctx, r.site.connection, e)
		if err != nil && !isLasting(err) {
			return nil, err
		}
		own := fieldsAmong(e.Definition, r.op.Settings.Fields)
		if err != nil || len(own) > 0 {
			kept = append(kept, e)
		}
		found, existing = append(found, own...), append(existing, e.Definition.FieldNames()...)
	}
	for _, name := range r.op.Settings.Fields {
		if !hasFold(found, name) && len(existing) > 0 {
			return nil, errUnknown(problem.NotFound, fmt.Sprintf("field %q", name), name, existing)
		}
	}
	return kept, nil
}

// fieldsAmong gives those of the names that are fields of the container, as it spells them.
func fieldsAmong(container schema.Container, names []string) (own []string) {
	for _, name := range names {
		if field, found := container.Field(name); found {
			own = append(own, field.Name)
		}
	}
	return own
}

// openAll is the rest of a Sync operation: it opens every container. Each is recorded as it is opened, so the
// units are only the report, and are written at once.
func (r *run) openAll(ctx context.Context, chosen []*entry) error {
	units := make([]store.Unit, len(chosen))
	r.op.Containers = int64(len(chosen))
	openers, opening := errgroup.WithContext(ctx)
	openers.SetLimit(r.connections)
	for i, e := range chosen {
		openers.Go(func() error {
			started := r.now()
			err := r.retry(opening, e.Shown, func() error { return r.inspect(opening, r.site.connection, e) })
			if err != nil && !isLasting(err) {
				return err
			}
			unit := r.unitOf(e)
			unit.Status, unit.StartedAt, unit.EndedAt, unit.Summary.ContainerStatus = operation.Success, started, r.now(), string(e.Status)
			// That a container is gone is news which a Sync brings, and no failure of it, unless it was named.
			if err != nil && (e.Status != store.Inaccessible || r.op.Settings.Select == operation.Specific) {
				unit.Status, unit.Error, unit.Fault = operation.Failure, err.Error(), problem.Unreadable
			}
			units[i] = unit
			r.tell(operation.Event{Stage: operation.Listing, Container: e.Shown, Finished: true})
			return nil
		})
	}
	if err := openers.Wait(); err != nil {
		return err
	}
	return r.commitSelection(ctx, units)
}

func (r *run) commitSelection(ctx context.Context, units []store.Unit) error {
	return r.store.Write(ctx, func(q *store.Queries) error {
		op, err := r.current(ctx, q)
		if err != nil {
			return err
		}
		op.Selected, op.Settings, op.Notes, op.Refusals = true, r.op.Settings, r.op.Notes, r.op.Refusals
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
		r.op.Selected, r.op.Containers = true, op.Containers
		return q.SaveOperation(ctx, op)
	})
}

// isLasting reports whether an error lies with a container or a check, and so would come again at once.
func isLasting(err error) bool {
	return err != nil && !mayPass(problem.CodeOf(err))
}
