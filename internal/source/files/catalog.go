package files

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/source/lake/iceberg"
)

// Catalog says which Iceberg tables there are in a storage, and which version of each is current.
type Catalog interface {
	// Tables lists the tables of some namespaces; none means those of the datastore's settings.
	Tables(ctx context.Context, namespaces []string) ([]CatalogTable, error)
	// Load gives a table's metadata, and the path of its folder in the storage.
	Load(ctx context.Context, id string) (metadata *iceberg.Metadata, folder string, err error)
}

// CatalogTable is a table of a Catalog. Its ID stays the same, and its Name is what its container is first called.
type CatalogTable struct{ ID, Name string }

// NewCataloged makes the source of a catalog's tables. It closes the storage when it closes.
func NewCataloged(storage Storage, catalog Catalog, env source.Env) source.Source {
	d := newDatastore(storage, env)
	d.catalog = catalog
	return d
}

// NewIceberg makes the source of the one Iceberg table that a storage holds, as of a metadata file in it.
func NewIceberg(storage Storage, name, metadataFile string, env source.Env) source.Source {
	d := newDatastore(storage, env)
	d.catalog = oneTable{d, name, metadataFile}
	return d
}

// SplitMetadataPath parts the path of an Iceberg metadata file into its table's folder and the rest.
// It is false for any other path.
func SplitMetadataPath(full string) (folder, file string, ok bool) {
	dir := path.Dir(full)
	return path.Dir(dir), path.Join(path.Base(dir), path.Base(full)), iceberg.IsMetadataFile(full)
}

// oneTable is the Catalog that a metadata file stands for.
type oneTable struct {
	datastore  *datastore
	name, file string
}

func (t oneTable) Tables(context.Context, []string) ([]CatalogTable, error) {
	return []CatalogTable{{ID: ".", Name: t.name}}, nil
}

func (t oneTable) Load(ctx context.Context, _ string) (*iceberg.Metadata, string, error) {
	metadata, err := iceberg.ReadMetadata(ctx, newTableFolder(t.datastore, ".", nil), t.file)
	return metadata, ".", err
}

func (d *datastore) findCataloged(ctx context.Context, namespaces []string) ([]found, error) {
	tables, err := d.catalog.Tables(ctx, namespaces)
	slices.SortFunc(tables, func(a, b CatalogTable) int { return strings.Compare(a.ID, b.ID) })
	all := make([]found, len(tables))
	for i, t := range tables {
		all[i] = found{
			Candidate: pattern.Candidate{Stem: t.Name, Format: "iceberg"},
			path:      lake.ContainerPath(t.ID, lake.Iceberg),
		}
	}
	return all, err
}

func (d *datastore) readCataloged(ctx context.Context, id string) (*lake.Snapshot, *tableFolder, error) {
	metadata, root, err := d.catalog.Load(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	listed, err := d.storage.ListFolder(ctx, root)
	if err != nil {
		return nil, nil, err
	}
	folder := newTableFolder(d, root, listed)
	snapshot, err := iceberg.Read(ctx, folder, metadata)
	return snapshot, folder, err
}
