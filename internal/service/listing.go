package service

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// list is the Sync that starts every run: it lists the source, opens no file, and records what has changed.
func (s *Service) list(ctx context.Context, conn *connection, narrowing Narrowing) (*catalog, error) {
	if err := checkGlobs(slices.Concat(narrowing.Include, narrowing.Exclude)); err != nil {
		return nil, err
	}
	d := conn.Datastore
	known, err := s.knownEntries(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	sightings, err := sight(ctx, conn, known, narrowing)
	if err != nil {
		return nil, err
	}
	own := Narrowing{d.Options.Schemas, d.Options.Include, d.Options.Exclude}
	all, pending := planSync(known, sightings, own, narrowing)
	err = s.store.Write(ctx, func(q *store.Queries) error {
		for _, step := range pending {
			if err := s.record(ctx, q, d.ID, step.entry, step.sighting); err != nil {
				return err
			}
		}
		return q.MarkSynced(ctx, d.ID, s.now())
	})
	if err != nil {
		return nil, err
	}
	cat := newCatalog(all, narrowing)
	return cat, s.expandTemplates(ctx, conn, cat)
}

// knownEntries reads a datastore's containers as the last Sync left them.
func (s *Service) knownEntries(ctx context.Context, datastoreID int64) (entries []*entry, err error) {
	err = s.store.Read(ctx, func(q *store.Queries) error {
		containers, err := q.ContainersOf(ctx, datastoreID)
		if err != nil {
			return err
		}
		definitions, err := q.DefinitionsOf(ctx, datastoreID)
		entries = lists.Map(containers, func(c store.Container) *entry {
			return &entry{Container: c, Definition: withSettings(definitions[c.ID], c)}
		})
		return err
	})
	return entries, err
}

// withSettings gives a stored definition what a person has set since.
func withSettings(definition schema.Container, c store.Container) schema.Container {
	definition.Name, definition.Kind, definition.Settings, definition.Query = c.Name, c.Kind, c.FileSettings, c.Query
	return definition
}

// sighting is what a Sync saw of one container.
type sighting struct {
	definition schema.Container
	// absent is Inaccessible or Excluded for one that is not listed.
	absent store.ContainerStatus
	// outside means that only the run's own schemas brought it in.
	outside bool
	// opened means that it was inspected, and failure is why that did not work.
	opened  bool
	failure string
}

// sight lists the datastore's own schemas, and then any others that the run names.
func sight(ctx context.Context, conn *connection, known []*entry, narrowing Narrowing) ([]sighting, error) {
	scope := source.Scope{Schemas: conn.Datastore.Options.Schemas}
	var sightings []sighting
	for _, e := range known {
		if e.Kind == schema.Computed {
			sightings = append(sightings, sighting{definition: e.Definition})
		} else {
			scope.Known = append(scope.Known, e.Definition)
		}
	}
	listed, err := conn.Source.List(ctx, scope)
	if err != nil {
		return nil, err
	}
	others := slices.Clone(narrowing.Schemas)
	for _, c := range listed {
		if c.Kind == schema.FilePattern && len(others) > 0 {
			return nil, problem.New(problem.Invalid, "files have no schemas").WithCure("narrow the run with --include or --exclude")
		}
		sightings = append(sightings, sighting{definition: c})
		others = slices.DeleteFunc(others, func(name string) bool { return strings.EqualFold(name, schemaOf(c)) })
	}
	if len(others) == 0 {
		return sightings, nil
	}
	listed, err = conn.Source.List(ctx, source.Scope{Schemas: others})
	for _, c := range listed {
		c.Name, c.References = qualifiedName(c), nil // they name containers as that listing did
		sightings = append(sightings, sighting{definition: c, outside: true})
	}
	return sightings, err
}

// identityOf is what makes a container the same one from Sync to Sync: a table's path, or else its name.
func identityOf(c schema.Container) string {
	if schemaOf(c) == "" {
		return c.Name
	}
	return "\x00" + strings.Join(c.Path, "\x00")
}

type syncStep struct {
	entry    *entry
	sighting sighting
}

// planSync pairs what is known with what was seen. It gives every entry, and the steps for those that changed.
func planSync(known []*entry, sightings []sighting, own, run Narrowing) (all []*entry, pending []syncStep) {
	unseen := make(map[string]*entry, len(known))
	for _, e := range known {
		unseen[identityOf(e.Definition)] = e
	}
	keepNames(sightings, unseen)
	consider := func(e *entry, seen sighting) {
		all = append(all, e)
		if e.ID == 0 || e.differsFrom(seen) {
			pending = append(pending, syncStep{e, seen})
		} else if seen.absent == "" {
			e.Definition = seen.definition
		}
	}
	globs := Narrowing{Include: own.Include, Exclude: own.Exclude}
	for _, seen := range sightings {
		e := unseen[identityOf(seen.definition)]
		delete(unseen, identityOf(seen.definition))
		switch admitted := globs.admits(seen.definition.Name, seen.definition); {
		case e != nil && !admitted:
			consider(e, sighting{absent: store.Excluded, outside: seen.outside})
		case e != nil:
			consider(e, seen)
		case admitted:
			consider(&entry{}, seen)
		}
	}
	for _, e := range known {
		if unseen[identityOf(e.Definition)] != e {
			continue
		}
		lookedFor := own.admitsSchema(e.Definition) && !e.Outside || hasFold(run.Schemas, schemaOf(e.Definition))
		if lookedFor && globs.admits(e.Name, e.Definition) {
			consider(e, sighting{absent: store.Inaccessible, outside: e.Outside})
		} else {
			consider(e, sighting{absent: store.Excluded, outside: e.Outside})
		}
	}
	return all, pending
}

// keepNames gives a known table its stored name, although the default schema may have changed, and gives a new
// one a name that is free.
func keepNames(sightings []sighting, known map[string]*entry) {
	taken, renamed := make(map[string]bool, len(known)), map[string]string{}
	for _, e := range known {
		taken[e.Name] = true
	}
	for i := range sightings {
		c := &sightings[i].definition
		name := c.Name
		if e := known[identityOf(*c)]; e != nil {
			name = e.Name
		} else if taken[name] {
			name = freeName(qualifiedName(*c), "_", func(name string) bool { return taken[name] })
		}
		if taken[name] = true; name != c.Name {
			renamed[c.Name], c.Name = name, name
		}
	}
	for _, seen := range sightings {
		for i, reference := range seen.definition.References {
			if name, ok := renamed[reference.Container]; ok {
				seen.definition.References[i].Container = name
			}
		}
	}
}
