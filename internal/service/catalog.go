package service

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/store"
)

// Narrowing limits a run to some schemas, and to the containers whose names fit some globs and not others.
type Narrowing struct {
	Schemas []string `json:"schemas,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// entry is a container as a run's Sync found it.
type entry struct {
	store.Container
	// Definition is what the source says of it. It is complete once inspect has succeeded.
	Definition schema.Container
	// Shown is its name in this run, in which the first schema of the narrowing is the default one.
	Shown string
	// Changes are what this Sync found, each as a clause.
	Changes []string

	inspecting sync.Mutex
	inspected  bool
}

// catalog is a datastore's containers after a Sync.
type catalog struct {
	// Entries are those within the run's narrowing, by name. Inaccessible ones are among them.
	Entries []*entry
	// all also holds those that the run or the datastore leaves out, and byName finds them.
	all       []*entry
	byName    map[string]*entry
	narrowing Narrowing
}

func newCatalog(all []*entry, narrowing Narrowing) *catalog {
	slices.SortFunc(all, func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
	c := &catalog{all: all, byName: make(map[string]*entry, len(all)), narrowing: narrowing}
	for _, e := range all {
		c.byName[e.Name], e.Shown = e, e.Name
		if in := schemaOf(e.Definition); in != "" && len(narrowing.Schemas) > 0 {
			e.Shown = qualifiedName(e.Definition)
			if strings.EqualFold(in, narrowing.Schemas[0]) {
				e.Shown = strings.TrimPrefix(e.Shown, in+".")
			}
		}
		if e.Status != store.Excluded && narrowing.admits(e.Shown, e.Definition) {
			c.Entries = append(c.Entries, e)
		}
	}
	return c
}

// find resolves a name that a person gave this run. It fails on one that the run leaves out.
func (c *catalog) find(name string) (*entry, error) {
	if e := c.byName[name]; e != nil && e.Shown == name && len(c.Entries) == len(c.all) {
		return e, nil
	}
	if e := matchEntry(c.Entries, name, func(e *entry) string { return e.Shown }); e != nil {
		return e, nil
	}
	e, err := c.stored(name)
	switch {
	case err != nil:
		return nil, err
	case e.Status == store.Excluded:
		return nil, errExcluded(e.Name)
	case !slices.Contains(c.Entries, e):
		return nil, problem.New(problem.NotFound, "this run's schemas or globs leave out the container %q", e.Name).
			WithCure("widen --schema, --include or --exclude")
	}
	return e, nil
}

// written resolves a name in a checks file, which the run's globs do not narrow.
func (c *catalog) written(name string) (*entry, error) {
	e, err := c.find(name)
	if err == nil {
		return e, nil
	}
	if e, unknown := c.stored(name); unknown == nil && (c.narrowing.admitsSchema(e.Definition) || strings.Contains(name, ".")) {
		return e, nil
	}
	return nil, err
}

// stored resolves a name as the datastore knows it, whatever the run's narrowing. A check's ref is such a name.
func (c *catalog) stored(name string) (*entry, error) {
	if e := c.byName[name]; e != nil {
		return e, nil
	}
	if e := matchEntry(c.all, name, func(e *entry) string { return e.Name }); e != nil {
		return e, nil
	}
	return nil, errUnknown(problem.NotFound, fmt.Sprintf("container %q", name), name, lists.Map(c.Entries, func(e *entry) string { return e.Shown }))
}

func matchEntry(entries []*entry, name string, nameOf func(*entry) string) *entry {
	i := schema.Match(name, lists.Map(entries, nameOf))
	if i < 0 {
		i = schema.Match(name, lists.Map(entries, func(e *entry) string { return qualifiedName(e.Definition) }))
	}
	if i < 0 {
		return nil
	}
	return entries[i]
}

func errExcluded(name string) error {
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

// admits reports whether the container that goes by name is within the narrowing.
func (n Narrowing) admits(name string, c schema.Container) bool {
	fits := func(glob string) bool {
		return globFits(glob, name) || strings.Contains(glob, ".") && globFits(glob, qualifiedName(c))
	}
	return n.admitsSchema(c) && (len(n.Include) == 0 || slices.ContainsFunc(n.Include, fits)) && !slices.ContainsFunc(n.Exclude, fits)
}

func (n Narrowing) admitsSchema(c schema.Container) bool {
	in := schemaOf(c)
	return in == "" || len(n.Schemas) == 0 || hasFold(n.Schemas, in)
}

// globFits matches in any letter case, and a * also matches a slash.
func globFits(glob, name string) bool {
	plain := strings.NewReplacer("/", "\x00")
	fits, _ := path.Match(plain.Replace(strings.ToLower(glob)), plain.Replace(strings.ToLower(name))) // checkGlobs has passed it
	return fits
}
