package profiling

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/clock"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/sql/lineage"
	"github.com/assay-dq/assay/internal/store"
)

// pollInterval is how often a view looks whether the scan of an input has ended.
const pollInterval = 50 * time.Millisecond

// Inputs are the containers that a view reads directly. They are empty unless the operation has done all of them.
type Inputs []input

type input struct {
	stored     store.Container
	definition schema.Container
	// counted is its number of rows, if the operation has read them all.
	counted *int64
}

// InputsFirst orders containers so that each view comes after all that it reads.
func InputsFirst(entries []*catalog.Entry) []*catalog.Entry {
	if !slices.ContainsFunc(entries, func(e *catalog.Entry) bool { return e.Kind == schema.View }) {
		return entries
	}
	graph := lineage.NewGraph(lists.Map(entries, func(e *catalog.Entry) schema.Container { return e.Definition }))
	// A view has all that its inputs have upstream, and those inputs too.
	upstream := map[int64]int{}
	for _, entry := range entries {
		names, _ := graph.Upstream(entry.Name)
		upstream[entry.ID] = len(names)
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b *catalog.Entry) int {
		return upstream[a.ID] - upstream[b.ID]
	})
}

// AwaitInputs gives the inputs of the task's view, once the workers that have them are done. It waits only for
// those that were queued before the view and are being worked on, so no two tasks can wait for each other.
func (p *Profiler) AwaitInputs(ctx context.Context, task *runner.Task) (Inputs, error) {
	settings := task.Run.Operation.Settings
	if task.Session.Container.Kind != schema.View || settings.MetadataOnly() {
		return nil, nil
	}
	all, err := task.Run.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	var inputs Inputs
	for _, definition := range directInputs(all, task.Session.Container.Name) {
		unit, stored, err := p.awaitUnit(ctx, task, definition.Name)
		if err != nil || unit.Status != operation.Success {
			return nil, err
		}
		found := input{stored: stored, definition: definition}
		if rows := unit.Summary.Records; rows > 0 && stored.Records != nil && *stored.Records == rows &&
			!settings.Incremental && settings.Limit == 0 {
			found.counted = &rows
		}
		inputs = append(inputs, found)
	}
	if len(inputs) == 0 {
		return nil, nil
	}
	task.Unit.StartedAt = p.Now()       // the wait is no cost of the view
	return inputs, task.LoadLabels(ctx) // the profile of an input may have masked some of the view's fields
}

func (p *Profiler) awaitUnit(ctx context.Context, task *runner.Task, name string) (store.Unit, store.Container, error) {
	for {
		unit, stored, _, err := p.Store.UnitOn(ctx, task.Run.Operation, name)
		if err != nil || unit.Status != operation.Running || unit.ID > task.Unit.ID {
			return unit, stored, err
		}
		if err := clock.Sleep(ctx, pollInterval); err != nil {
			return unit, stored, err
		}
	}
}

// directInputs gives what a view reads, or nothing unless all of that is known and among the containers.
func directInputs(all []schema.Container, name string) []schema.Container {
	i := slices.IndexFunc(all, func(c schema.Container) bool { return c.Name == name })
	if i < 0 || all[i].Lineage == nil {
		return nil
	}
	view := all[i]
	var named []schema.Container
	for _, c := range all {
		isNamed := func(in schema.Input) bool {
			return strings.EqualFold(in.Path[len(in.Path)-1], c.Path[len(c.Path)-1])
		}
		if c.Name != name && len(c.Path) > 0 && slices.ContainsFunc(view.Lineage.Inputs, isNamed) {
			named = append(named, c)
		}
	}
	names, complete := lineage.NewGraph(append(slices.Clone(named), view)).Inputs(name)
	if !complete || len(names) != len(view.Lineage.Inputs) {
		return nil
	}
	return slices.DeleteFunc(named, func(c schema.Container) bool { return !slices.Contains(names, c.Name) })
}

// withoutViewsOver leaves out the views that read a container directly. Its values would be found in them, and that
// is no reference.
func withoutViewsOver(containers []schema.Container, name string) []schema.Container {
	i := slices.IndexFunc(containers, func(c schema.Container) bool { return c.Name == name })
	if i < 0 || len(containers[i].Path) == 0 {
		return containers
	}
	path := containers[i].Path
	isRead := func(in schema.Input) bool {
		return len(in.Path) <= len(path) && slices.EqualFunc(in.Path, path[len(path)-len(in.Path):], strings.EqualFold)
	}
	return slices.DeleteFunc(slices.Clone(containers), func(c schema.Container) bool {
		return c.Kind == schema.View && c.Lineage != nil && slices.ContainsFunc(c.Lineage.Inputs, isRead)
	})
}

type resolver = func(ctx context.Context, datastore, container string) (scan.Target, error)

// WithCounts tells the rules how many rows the operation has counted in each input that they open.
func (inputs Inputs) WithCounts(resolve resolver) resolver {
	return func(ctx context.Context, datastore, container string) (scan.Target, error) {
		target, err := resolve(ctx, datastore, container)
		for _, in := range inputs {
			if datastore == "" && in.definition.Name == target.Container.Name {
				target.Container.CountedRows = in.counted
			}
		}
		return target, err
	}
}
