package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/lake"
)

// found is a container before it has a name. Its path is its pattern's id, and then the name of a sheet.
type found struct {
	pattern.Candidate
	path       []string
	files      []schema.File
	unloadable string
}

// is reports whether a container with the same id is this one. A folder of Parquet files that becomes a table stays so.
func (f found) is(c schema.Container) bool {
	return slices.Equal(c.Path, f.path) ||
		lake.IsTable(c) || lake.IsTable(schema.Container{Kind: schema.FilePattern, Path: f.path})
}

// List implements source.Source.
// The only files that it opens are zip archives and new workbooks, for the names in them.
func (d *datastore) List(ctx context.Context, scope source.Scope) ([]schema.Container, error) {
	known, taken := map[string][]schema.Container{}, map[string]bool{}
	var containers []schema.Container
	for _, c := range scope.Known {
		if taken[c.Name] = true; c.Settings.Glob != "" {
			containers = append(containers, c)
		} else if len(c.Path) > 0 {
			known[c.Path[0]] = append(known[c.Path[0]], c)
		}
	}
	all, loose, err := d.find(ctx, scope, known)
	if err != nil {
		return nil, err
	}
	for i, c := range containers {
		containers[i] = matchGlob(c, loose)
	}
	containers = append(containers, name(all, known, taken, containers)...)
	slices.SortFunc(containers, func(a, b schema.Container) int { return strings.Compare(a.Name, b.Name) })
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listed = slices.Clone(containers)
	return containers, nil
}

func matchGlob(c schema.Container, files []schema.File) schema.Container {
	if lake.IsTable(c) {
		return relisted(c, found{
			path:       c.Path,
			unloadable: "a table's own metadata says which files it has; remove the container's glob",
		})
	}
	glob, err := pattern.Glob(c.Settings.Glob)
	if err != nil {
		return relisted(c, found{path: c.Path, unloadable: err.Error()})
	}
	matched := found{path: c.Path}
	for _, file := range files {
		if glob.MatchString(file.Path) {
			matched.files = append(matched.files, file)
		}
	}
	if len(matched.files) == 0 {
		matched.unloadable = fmt.Sprintf(
			"the glob %q matches no file; write it from the datastore's folder, with ** for any depth, "+
				"and not for the files of a Delta or Iceberg table", c.Settings.Glob)
	}
	return relisted(c, matched)
}

// find gives the containers, and the files that a glob may match. Those of tables are not among them, since they also
// hold deleted rows.
func (d *datastore) find(
	ctx context.Context, scope source.Scope, known map[string][]schema.Container,
) ([]found, []schema.File, error) {
	if d.catalog != nil {
		all, err := d.findCataloged(ctx, scope.Schemas)
		return all, nil, err
	}
	listing, err := d.storage.List(ctx)
	if err == nil {
		listing.Files, err = d.storage.expand(ctx, listing.Files, scope.Known)
	}
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(listing.Files, func(a, b schema.File) int { return strings.Compare(a.Path, b.Path) })
	patterns, inTable := pattern.Group(listing.Files, listing.Root), map[string]bool{}
	for _, table := range d.rememberTables(patterns) {
		for _, file := range table.Files {
			inTable[file.Path] = true
		}
	}
	all, err := d.findPatterns(ctx, listing, patterns, known)
	isInTable := func(file schema.File) bool { return inTable[file.Path] }
	return all, slices.DeleteFunc(slices.Clone(listing.Files), isInTable), err
}

func (d *datastore) findPatterns(
	ctx context.Context, listing Listing, patterns []pattern.Pattern, known map[string][]schema.Container,
) ([]found, error) {
	if listing.Single && (len(patterns) == 0 || pattern.IsStray(listing.Files[0].Path)) {
		stem, format := pattern.Split(listing.Files[0].Path)
		patterns = []pattern.Pattern{{ID: listing.Files[0].Path, Stem: stem, Format: format, Files: listing.Files}}
	}
	var all []found
	for _, p := range patterns {
		candidate := pattern.Candidate{Folder: p.Folder, Stem: p.Stem, Format: p.Format, Unsupported: p.Unsupported}
		whole := found{Candidate: candidate, path: []string{p.ID}, files: p.Files}
		switch {
		case p.Table != "":
			all = append(all, found{Candidate: candidate, path: lake.ContainerPath(p.ID, p.Table)})
		case p.Format == pattern.Workbook:
			sheets, err := d.findSheets(ctx, whole, known[p.ID])
			if err != nil {
				return nil, err
			}
			all = append(all, sheets...)
		default:
			all = append(all, whole)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(listing.Closed)) {
		candidate := pattern.Candidate{Folder: path.Dir(folder), Stem: path.Base(folder), Format: "folder"}
		all = append(all, found{Candidate: candidate, path: []string{folder + "/"}, unloadable: listing.Closed[folder]})
	}
	return all, nil
}

// name gives known containers their names again, and new ones names that are free. A new pattern whose files all
// belong to a person's globs is left out.
func name(
	all []found, known map[string][]schema.Container, taken map[string]bool, byGlob []schema.Container,
) []schema.Container {
	claimed := map[string]bool{}
	for _, c := range byGlob {
		for _, file := range c.Files {
			claimed[file.Path] = true
		}
	}
	var containers []schema.Container
	var fresh []found
	var candidates []pattern.Candidate
	for _, f := range all {
		earlier := known[f.path[0]]
		if i := slices.IndexFunc(earlier, func(c schema.Container) bool { return f.is(c) }); i >= 0 {
			containers = append(containers, relisted(earlier[i], f))
		} else if len(f.files) == 0 || f.Sheet != "" ||
			slices.ContainsFunc(f.files, func(file schema.File) bool { return !claimed[file.Path] }) {
			fresh, candidates = append(fresh, f), append(candidates, f.Candidate)
		}
	}
	for i, name := range pattern.Names(candidates, taken) {
		containers = append(containers, relisted(schema.Container{Name: name}, fresh[i]))
	}
	return containers
}

func relisted(c schema.Container, f found) schema.Container {
	c.Kind, c.Path, c.Unloadable = schema.FilePattern, f.path, f.unloadable
	if lake.IsTable(c) { // only its log tells its files, so they stand until it is inspected
		return c
	}
	c.Files = f.files
	if signal := signalOf(f.files); signal != c.DataSignal {
		c.DataSignal, c.EstimatedRows = signal, nil
	}
	return c
}

// stampOf changes when a file does.
func stampOf(file schema.File) string {
	return fmt.Sprintf("%x-%x%s%s", file.Size, file.Modified.UnixNano(), file.Tag, file.Inode)
}

func signalOf(files []schema.File) string {
	digest := sha256.New()
	for _, file := range files {
		fmt.Fprintf(digest, "%s\x00%s\x00", file.Path, stampOf(file))
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
}
