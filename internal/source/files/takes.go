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

// Takes reports whether the datastore at target takes the file at path for data, or would once it is written.
func Takes(ctx context.Context, target, path string) bool {
	f, err := openFolder(target)
	if err != nil {
		return false
	}
	existing, missing := os.Stat(path)
	isSame := func(file schema.File) bool {
		info, err := os.Stat(f.local(file.Path))
		return err == nil && os.SameFile(info, existing)
	}
	if f.only != "" {
		return missing == nil && isSame(schema.File{Path: f.only})
	}
	if inside, ok := PathIn(target, path); ok && hasDataName(inside) {
		return true
	}
	if missing != nil || !existing.Mode().IsRegular() {
		return false
	}
	listing, _ := f.List(ctx) // for what a link leads to; a folder that cannot be listed gives no data
	return slices.ContainsFunc(listing.Files, func(file schema.File) bool { return hasDataName(file.Path) && isSame(file) })
}

// PathIn spells a path as a file of the datastore at target has it, and is false for one that lies outside.
func PathIn(target, path string) (string, bool) {
	f, err := openFolder(target)
	if err != nil {
		return "", false
	}
	inside, err := filepath.Rel(resolved(f.root), filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path)))
	return pattern.Escape(filepath.ToSlash(inside)), err == nil && filepath.IsLocal(inside)
}

// resolved gives a folder's absolute path without links, or nothing where there is no such folder.
func resolved(folder string) string {
	folder, _ = filepath.Abs(folder)
	folder, _ = filepath.EvalSymlinks(folder)
	return folder
}

func hasDataName(path string) bool {
	_, format := pattern.Split(path)
	return format != "" && !slices.ContainsFunc(strings.Split(path, "/"), pattern.IsIgnored)
}
