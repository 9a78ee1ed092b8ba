// Package catalog keeps the stored list of containers in step with a source, which is called a Sync. It also finds
// containers by name and opens them for reading.
package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// Entry is a container as a run's Sync found it.
type Entry struct {
	store.Container
	// Definition is what the source says of it. It is complete once Inspect has succeeded.
	Definition schema.Container
	// Shown is its name in this run, where the filter's first schema is the default one.
	Shown string
	// Changes are what this Sync found, each as a clause.
	Changes []string

	// mu guards the entry while workers run, as any of them may inspect it.
	mu        sync.Mutex
	inspected bool
	// inspectedQuery is the query from which a computed container's stored fields and masks were worked out.
	inspectedQuery string
}

// Snapshot reads an entry that another worker may be inspecting.
func (e *Entry) Snapshot() (store.Container, schema.Container) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.Container, e.Definition
}

// CopyChanges reads the changes of an entry that another worker may be inspecting.
func (e *Entry) CopyChanges() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.Changes)
}

// Update gives the entry its container's new settings. If they change how it is read, it must be inspected again.
func (e *Entry) Update(c store.Container) {
	e.inspected = e.inspected && c.Query == e.Query && reflect.DeepEqual(c.FileSettings, e.FileSettings)
	e.Container, e.Definition = c, withSettings(e.Definition, c)
}

// Catalog is a datastore's containers after a Sync.
type Catalog struct {
	// Entries are those within the run's filter, by name. Inaccessible ones are among them.
	Entries []*Entry
	// All also holds those that the run or the datastore leaves out.
	All    []*Entry
	Filter Filter

	byName map[string]*Entry
	byID   map[int64]*Entry
}

// New indexes entries, and applies a run's filter to them.
func New(all []*Entry, filter Filter) *Catalog {
	slices.SortFunc(all, func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
	c := &Catalog{
		All: all, Filter: filter,
		byName: make(map[string]*Entry, len(all)), byID: make(map[int64]*Entry, len(all)),
	}
	for _, e := range all {
		c.byName[e.Name], c.byID[e.ID], e.Shown = e, e, e.Name
		if in := schemaOf(e.Definition); in != "" && len(filter.Schemas) > 0 {
			e.Shown = qualifiedName(e.Definition)
			if strings.EqualFold(in, filter.Schemas[0]) {
				e.Shown = strings.TrimPrefix(e.Shown, in+".")
			}
		}
		if e.Status != store.Excluded && filter.matches(e.Shown, e.Definition) {
			c.Entries = append(c.Entries, e)
		}
	}
	return c
}

// ShownNames lists what Shown can be, whichever schemas a run names.
func (e *Entry) ShownNames() []string {
	in := schemaOf(e.Definition)
	if in == "" {
		return []string{e.Name}
	}
	qualified := qualifiedName(e.Definition)
	return []string{e.Name, qualified, strings.TrimPrefix(qualified, in+".")}
}

// ByID finds any entry by its container's id. It gives nil if there is none.
func (c *Catalog) ByID(id int64) *Entry { return c.byID[id] }

// IDs lists the ids of all entries.
func (c *Catalog) IDs() []int64 { return lists.Map(c.All, func(e *Entry) int64 { return e.ID }) }

// Replace makes c a later listing of the same run. The changes that the earlier listing found are kept.
func (c *Catalog) Replace(later *Catalog) {
	for _, e := range later.All {
		if earlier := c.byName[e.Name]; earlier != nil {
			e.Changes = append(earlier.Changes, e.Changes...)
		}
	}
	*c = *later
}

// Find resolves a name that a person gave this run. It fails on one that the run leaves out.
func (c *Catalog) Find(name string) (*Entry, error) {
	if e := c.byName[name]; e != nil && e.Shown == name && len(c.Entries) == len(c.All) {
		return e, nil
	}
	if e := matchEntry(c.Entries, name, func(e *Entry) string { return e.Shown }); e != nil {
		return e, nil
	}
	e, err := c.Lookup(name)
	switch {
	case err != nil:
		return nil, err
	case e.Status == store.Excluded:
		return nil, ErrExcluded(e.Name)
	case !slices.Contains(c.Entries, e):
		return nil, problem.New(problem.NotFound, "this run's schemas or globs leave out the container %q", e.Name).
			WithCure("widen --schema, --include or --exclude")
	}
	return e, nil
}

// FindInFile resolves a name in a checks file, which the run's globs do not narrow.
func (c *Catalog) FindInFile(name string) (*Entry, error) {
	e, err := c.Find(name)
	if err == nil {
		return e, nil
	}
	// A bare name is sought in each of the run's schemas in turn, as on a search path.
	for _, in := range c.Filter.Schemas {
		if e, unknown := c.Lookup(in + "." + name); unknown == nil {
			return e, nil
		}
	}
	e, unknown := c.Lookup(name)
	if unknown == nil && (c.Filter.MatchesSchema(e.Definition) || strings.Contains(name, ".")) {
		return e, nil
	}
	return nil, err
}

// Lookup resolves a name as the datastore knows it, whatever the run's filter. A check's ref is such a name.
func (c *Catalog) Lookup(name string) (*Entry, error) {
	if e := c.byName[name]; e != nil {
		return e, nil
	}
	if e := matchEntry(c.All, name, func(e *Entry) string { return e.Name }); e != nil {
		return e, nil
	}
	names := lists.Map(c.Entries, func(e *Entry) string { return e.Shown })
	return nil, problem.Unknown(problem.NotFound, fmt.Sprintf("container %q", name), name, names)
}

func matchEntry(entries []*Entry, name string, nameOf func(*Entry) string) *Entry {
	i := schema.Match(name, lists.Map(entries, nameOf))
	if i < 0 {
		i = schema.Match(name, lists.Map(entries, func(e *Entry) string { return qualifiedName(e.Definition) }))
	}
	if i < 0 {
		return nil
	}
	return entries[i]
}

// ErrExcluded says that the datastore's settings leave a container out.
func ErrExcluded(name string) error {
	return problem.New(problem.NotFound, "the datastore's schemas or globs leave out the container %q", name).
		WithCure("widen them in the datastore's settings")
}

// schemaOf gives a table's schema, and nothing for a file pattern or a computed container.
func schemaOf(c schema.Container) string {
	if c.Kind == schema.FilePattern || c.Kind == schema.Computed || len(c.Path) < 2 {
		return ""
	}
	return c.Path[len(c.Path)-2]
}

// qualifiedName is schema.table for a table, also in the default schema.
func qualifiedName(c schema.Container) string {
	if in := schemaOf(c); in != "" {
		return in + "." + c.Path[len(c.Path)-1]
	}
	return c.Name
}
