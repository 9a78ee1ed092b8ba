package files

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

// Location is a folder on a disk or in a bucket. Unlike a Storage, it can reach the folders above it.
type Location interface {
	// Parent is nil at the top of the disk or the bucket.
	Parent() Location
	Name() string
	// Target is how a person names the folder.
	Target() string
	// Holds reports whether a subfolder has a file whose name ends in suffix. It is false where that may not be known.
	Holds(ctx context.Context, subfolder, suffix string) (bool, error)
}

// RefuseTablePart fails for a folder inside a Delta or Iceberg table, whose files hold deleted rows too.
// One file that was asked for by name is let through.
func RefuseTablePart(ctx context.Context, storage Storage) error {
	table, err := enclosingTable(ctx, storage.Location(), "data")
	if err != nil || table == nil {
		return err
	}
	if listing, err := storage.List(ctx); err != nil || listing.Single {
		return err
	}
	return problem.New(problem.Invalid,
		"%s is a part of a table, and may hold deleted rows", storage.Location().Target()).
		WithCure("scan the table %s, and give its checks a filter", table.Target())
}

// enclosingTable gives the table that a folder lies in, or nil. Of an Iceberg table only the given subfolders count.
func enclosingTable(ctx context.Context, folder Location, subfolders ...string) (Location, error) {
	for parent := folder.Parent(); parent != nil; folder, parent = parent, parent.Parent() {
		isTable, err := parent.Holds(ctx, pattern.DeltaLog, "")
		if err == nil && !isTable && slices.Contains(subfolders, folder.Name()) {
			isTable, err = parent.Holds(ctx, "metadata", ".metadata.json")
		}
		if err != nil || isTable {
			return parent, err
		}
	}
	return nil, nil
}

// localLocation is the absolute path of a folder on this machine.
type localLocation string

func (f *folder) Location() Location { return localLocation(f.root) }

func (l localLocation) Parent() Location {
	if parent := filepath.Dir(string(l)); parent != string(l) {
		return localLocation(parent)
	}
	return nil
}

func (l localLocation) Name() string { return filepath.Base(string(l)) }

func (l localLocation) Target() string { return pattern.Escape(string(l)) }

func (l localLocation) Holds(_ context.Context, subfolder, suffix string) (bool, error) {
	folder := filepath.Join(string(l), subfolder)
	if suffix == "" { // a log that may not be read still marks a table
		_, err := os.Stat(folder)
		return err == nil, nil
	}
	entries, _ := os.ReadDir(folder) // most folders have no such subfolder
	hasSuffix := func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), suffix) }
	return slices.ContainsFunc(entries, hasSuffix), nil
}
