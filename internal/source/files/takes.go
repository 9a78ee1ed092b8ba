package files

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

// logSuffixes end the names of the files in which SQLite and DuckDB keep commits beside a database.
var logSuffixes = []string{"-wal", "-shm", "-journal", ".wal", ".wal.checkpoint", ".wal.recovery"}

// Takes reports whether the datastore at target takes the file at path for data, or would once it is written.
// A database's log counts as its data.
func Takes(ctx context.Context, target, path string) bool {
	f, err := openFolder(Extent(target))
	if err != nil {
		return false
	}
	for _, name := range []string{path, resolved(path)} {
		for _, suffix := range logSuffixes {
			if database, isLog := strings.CutSuffix(name, suffix); isLog && f.takes(ctx, database) {
				return true
			}
		}
	}
	return f.takes(ctx, path)
}

// Extent gives the file or folder that holds the data of a target. For an Iceberg metadata file that is its table.
func Extent(target string) string {
	if table, _, isIceberg := SplitMetadataPath(filepath.ToSlash(target)); isIceberg {
		return filepath.FromSlash(table)
	}
	return target
}

func (f *folder) takes(ctx context.Context, path string) bool {
	existing, missing := os.Stat(path)
	isSame := func(file schema.File) bool {
		info, err := os.Stat(f.local(file.Path))
		return missing == nil && err == nil && os.SameFile(info, existing)
	}
	if f.only != "" {
		return isSame(schema.File{Path: f.only})
	}
	inside, isInside := f.pathOf(path)
	isListed := isInside && !slices.ContainsFunc(strings.Split(inside, "/"), pattern.IsIgnored)
	if _, format := pattern.Split(inside); isListed && format != "" {
		return true
	}
	mayJoinSeries := isListed && pattern.IsStray(inside)
	if !mayJoinSeries && (missing != nil || !existing.Mode().IsRegular()) {
		return false
	}
	listing, _ := f.List(ctx) // for what a link leads to; a folder that cannot be listed gives no data
	if mayJoinSeries {
		listing.Files = append(listing.Files, schema.File{Path: inside, Size: 1})
	}
	isThisFile := func(file schema.File) bool { return mayJoinSeries && file.Path == inside || isSame(file) }
	return slices.ContainsFunc(pattern.Group(listing.Files, listing.Root), func(p pattern.Pattern) bool {
		return slices.ContainsFunc(p.Files, isThisFile)
	})
}

// TableAround gives the folder of the Delta or Iceberg table that a file at path would be a part of, or nothing.
// The file and its folders need not exist.
func TableAround(ctx context.Context, path string) string {
	table, _ := enclosingTable(ctx, localLocation(resolved(path)), "data", "metadata") // a disk gives no error
	if table == nil {
		return ""
	}
	return table.Target()
}

// PathIn spells a path as a file of the datastore at target has it, and is false for one that lies outside.
func PathIn(target, path string) (string, bool) {
	f, err := openFolder(Extent(target))
	if err != nil {
		return "", false
	}
	return f.pathOf(path)
}

func (f *folder) pathOf(path string) (string, bool) {
	inside, err := filepath.Rel(resolved(f.root), filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path)))
	return pattern.Escape(filepath.ToSlash(inside)), err == nil && filepath.IsLocal(inside)
}

// resolved makes a path absolute, and follows the links in the part of it that exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path) // fails only without a working folder
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}
