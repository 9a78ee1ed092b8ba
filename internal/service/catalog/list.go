package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Syncer lists sources and records what has changed in them.
type Syncer struct {
	Store     *store.Store
	Opener    *connection.Opener
	Purger    *purge.Purger
	Templates TemplateExpander
	Now       func() time.Time
}

// TemplateExpander gives the check templates of a datastore to the containers that match them.
type TemplateExpander interface {
	ExpandTemplates(ctx context.Context, conn *connection.Conn, cat *Catalog) error
}

// OpenAndList opens and lists a datastore that the caller may edit. The caller closes the connection.
func (s *Syncer) OpenAndList(
	ctx context.Context, datastoreID int64, filter Filter,
) (*connection.Conn, *Catalog, error) {
	d, err := access.Datastore(ctx, s.Store.Queries, auth.Editor, datastoreID)
	if err != nil {
		return nil, nil, err
	}
	return s.connectAndList(ctx, d, "assay sync", filter)
}

func (s *Syncer) connectAndList(
	ctx context.Context, d store.Datastore, tag string, filter Filter,
) (*connection.Conn, *Catalog, error) {
	conn, err := s.Opener.Open(ctx, d, tag)
	if err != nil {
		return nil, nil, err
	}
	cat, err := s.List(ctx, conn, filter)
	if err != nil {
		_ = conn.Close() // the first error says more
		return nil, nil, err
	}
	return conn, cat, nil
}

// List is the Sync that starts every run: it lists the source, opens no file, and records what has changed.
func (s *Syncer) List(ctx context.Context, conn *connection.Conn, filter Filter) (*Catalog, error) {
	if err := validate.Globs(slices.Concat(filter.Include, filter.Exclude)); err != nil {
		return nil, err
	}
	d := conn.Datastore
	known, err := s.LoadForReading(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	observations, err := observe(ctx, conn, known, filter)
	if err != nil {
		return nil, err
	}
	own := Filter{d.Options.Schemas, d.Options.Include, d.Options.Exclude}
	all, pending := planSync(known, observations, own, filter)
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		if err := s.recordAll(ctx, q, d.ID, pending...); err != nil {
			return err
		}
		return q.MarkSynced(ctx, d.ID, s.Now())
	})
	if err != nil {
		return nil, err
	}
	cat := New(all, filter)
	return cat, s.Templates.ExpandTemplates(ctx, conn, cat)
}

// LoadForReading is LoadEntries with the real paths of files, which a source needs.
func (s *Syncer) LoadForReading(ctx context.Context, datastoreID int64) ([]*Entry, error) {
	entries, err := LoadEntries(ctx, s.Store, datastoreID)
	for _, e := range entries {
		e.Definition = s.Purger.Unseal(e.Definition)
	}
	return entries, err
}

// LoadEntries reads a datastore's containers as the last Sync left them, with masked values in paths masked.
func LoadEntries(ctx context.Context, state *store.Store, datastoreID int64) (entries []*Entry, err error) {
	err = state.Read(ctx, func(q *store.Queries) error {
		entries, err = ReadEntries(ctx, q, datastoreID)
		return err
	})
	return entries, err
}

// ReadEntries is LoadEntries in the caller's transaction.
func ReadEntries(ctx context.Context, q *store.Queries, datastoreID int64) ([]*Entry, error) {
	containers, err := q.ContainersOf(ctx, datastoreID)
	if err != nil {
		return nil, err
	}
	definitions, err := q.DefinitionsOf(ctx, datastoreID)
	return lists.Map(containers, func(c store.Container) *Entry {
		return &Entry{
			Container: c, Definition: withSettings(definitions[c.ID], c), inspectedQuery: definitions[c.ID].Query,
		}
	}), err
}

// withSettings lays a container's present settings over its stored definition.
func withSettings(definition schema.Container, c store.Container) schema.Container {
	definition.Name, definition.Kind, definition.Settings, definition.Query = c.Name, c.Kind, c.FileSettings, c.Query
	return definition
}

// observation is what a Sync saw of one container.
type observation struct {
	definition schema.Container
	// absent is Inaccessible or Excluded for one that is not listed.
	absent store.ContainerStatus
	// outside means that only the run's own schemas brought it in.
	outside bool
	// opened means that it was inspected, and failure is why that did not work.
	opened  bool
	failure string
}

// observe lists the datastore's own schemas, and then any others that the run names.
func observe(ctx context.Context, conn *connection.Conn, known []*Entry, filter Filter) ([]observation, error) {
	scope := source.Scope{Schemas: conn.Datastore.Options.Schemas}
	var observations []observation
	for _, e := range known {
		if e.Kind == schema.Computed {
			observations = append(observations, observation{definition: e.Definition})
		} else {
			scope.Known = append(scope.Known, e.Definition)
		}
	}
	listed, err := conn.Source.List(ctx, scope)
	if err != nil {
		return nil, err
	}
	others := slices.Clone(filter.Schemas)
	for _, c := range listed {
		if c.Kind == schema.FilePattern && len(others) > 0 {
			return nil, problem.New(problem.Invalid, "files have no schemas").
				WithCure("narrow the run with --include or --exclude")
		}
		observations = append(observations, observation{definition: c})
		others = slices.DeleteFunc(others, func(name string) bool { return strings.EqualFold(name, schemaOf(c)) })
	}
	if len(others) == 0 {
		return observations, nil
	}
	listed, err = conn.Source.List(ctx, source.Scope{Schemas: others})
	for _, c := range listed {
		c.Name, c.References = qualifiedName(c), nil // they name containers as that listing did
		observations = append(observations, observation{definition: c, outside: true})
	}
	return observations, err
}

// identityOf is what makes a container the same one from Sync to Sync: a table's path, or else its name.
func identityOf(c schema.Container) string {
	if schemaOf(c) == "" {
		return c.Name
	}
	return "\x00" + strings.Join(c.Path, "\x00")
}

type syncStep struct {
	entry       *Entry
	observation observation
}

// planSync pairs what is known with what was seen. It gives every entry, and the steps for those that changed.
func planSync(known []*Entry, observations []observation, own, run Filter) (all []*Entry, pending []syncStep) {
	unseen := make(map[string]*Entry, len(known))
	for _, e := range known {
		unseen[identityOf(e.Definition)] = e
	}
	keepNames(observations, unseen)
	consider := func(e *Entry, seen observation) {
		all = append(all, e)
		if e.ID == 0 || e.differsFrom(seen) {
			pending = append(pending, syncStep{e, seen})
		} else if seen.absent == "" {
			e.Definition = seen.definition
		}
	}
	globs := Filter{Include: own.Include, Exclude: own.Exclude}
	for _, seen := range observations {
		e := unseen[identityOf(seen.definition)]
		delete(unseen, identityOf(seen.definition))
		switch admitted := globs.matches(seen.definition.Name, seen.definition); {
		case e != nil && !admitted:
			consider(e, observation{absent: store.Excluded, outside: seen.outside})
		case e != nil:
			consider(e, seen)
		case admitted:
			consider(&Entry{}, seen)
		}
	}
	for _, e := range known {
		if unseen[identityOf(e.Definition)] != e {
			continue
		}
		lookedFor := own.MatchesSchema(e.Definition) && !e.Outside ||
			lists.ContainsFold(run.Schemas, schemaOf(e.Definition))
		if lookedFor && globs.matches(e.Name, e.Definition) {
			consider(e, observation{absent: store.Inaccessible, outside: e.Outside})
		} else {
			consider(e, observation{absent: store.Excluded, outside: e.Outside})
		}
	}
	return all, pending
}

// keepNames gives a known table its stored name, although the default schema may have changed, and gives a new
// one a name that is free.
func keepNames(observations []observation, known map[string]*Entry) {
	taken, renamed := make(map[string]bool, len(known)), map[string]string{}
	for _, e := range known {
		taken[e.Name] = true
	}
	for i := range observations {
		c := &observations[i].definition
		name := c.Name
		if e := known[identityOf(*c)]; e != nil {
			name = e.Name
		} else if taken[name] {
			name = lists.UniqueName(qualifiedName(*c), "_", func(name string) bool { return taken[name] })
		}
		if taken[name] = true; name != c.Name {
			renamed[c.Name], c.Name = name, name
		}
	}
	for _, seen := range observations {
		for i, reference := range seen.definition.References {
			if name, ok := renamed[reference.Container]; ok {
				seen.definition.References[i].Container = name
			}
		}
	}
}
