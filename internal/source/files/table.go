package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/source/lake/delta"
	"github.com/assay-dq/assay/internal/source/lake/iceberg"
)

// A Delta or Iceberg table is a pattern whose Parquet files are those of its current snapshot. The snapshot is read
// anew in each operation and never stored, since its partition values are values of rows.

// table is the snapshot that a description stands for.
type table struct {
	columns []lake.Column
	// declared has a member for each field, with the type that the table gives it.
	declared *layout
	// files are by their paths in the datastore.
	files   map[string]*lake.DataFile
	changed time.Time
}

// readSnapshot reads the table that a container stands for, and gives the folder that it lies in.
func (d *datastore) readSnapshot(ctx context.Context, c schema.Container) (*lake.Snapshot, *tableFolder, error) {
	if d.catalog != nil {
		return d.readCataloged(ctx, c.Path[0])
	}
	p, err := d.listedTable(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	folder := newTableFolder(d, p.TableFolder, p.Files)
	if p.Table == lake.Delta {
		snapshot, err := delta.Read(ctx, folder, d.zone)
		return snapshot, folder, err
	}
	current, err := iceberg.CurrentFile(folder)
	if err != nil {
		return nil, nil, err
	}
	metadata, err := iceberg.ReadMetadata(ctx, folder, current)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := iceberg.Read(ctx, folder, metadata)
	return snapshot, folder, err
}

// listedTable finds a table's folder in the last listing, and lists the datastore if nothing has.
func (d *datastore) listedTable(ctx context.Context, c schema.Container) (pattern.Pattern, error) {
	d.mu.Lock()
	tables := d.tables
	d.mu.Unlock()
	if tables == nil {
		listing, err := d.storage.List(ctx)
		if err != nil {
			return pattern.Pattern{}, err
		}
		tables = d.rememberTables(pattern.Group(listing.Files, listing.Root))
	}
	p, ok := tables[c.Path[0]]
	if !ok {
		return p, problem.New(problem.NotFound, "the table %q is gone", c.Name).WithCure("sync the datastore")
	}
	return p, nil
}

func (d *datastore) rememberTables(patterns []pattern.Pattern) map[string]pattern.Pattern {
	tables := map[string]pattern.Pattern{}
	for _, p := range patterns {
		if p.Table != "" {
			tables[p.ID] = p
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tables = tables
	return tables
}

func (d *datastore) inspectTable(ctx context.Context, c schema.Container) (*description, error) {
	snapshot, folder, err := d.readSnapshot(ctx, c)
	if err != nil {
		return nil, err
	}
	t := &table{
		columns: snapshot.Columns,
		files:   make(map[string]*lake.DataFile, len(snapshot.Files)),
		changed: snapshot.Changed,
	}
	if t.declared, err = d.describeColumns(ctx, t.columns); err != nil {
		return nil, err
	}
	c.Files = make([]schema.File, len(snapshot.Files))
	missing := map[string]bool{}
	for i := range snapshot.Files {
		data := &snapshot.Files[i]
		file, exists, err := folder.find(ctx, data.Path)
		if err != nil {
			return nil, err
		}
		file.Tag += metadataTag(snapshot.ID, data)
		c.Files[i], t.files[file.Path], missing[file.Path] = file, data, !exists
	}
	c.FolderFields = folderFields(snapshot)
	// A column that is dropped and added again changes the rows, though no file and no field's name changes.
	columns := fmt.Sprintf("%.12x", sha256.Sum256(append(encode(t.columns), snapshot.ID...)))
	in := d.newInspection(c, decodeMemo(c.Memo), readingSettings(c)+columns)
	if err := in.runTable(ctx, t, missing); err != nil {
		return nil, err
	}
	c.Memo, c.SchemaTime, c.DataSignal = encode(in.memo), columns, in.Signal+columns
	return d.remember(c, in.memo, t), nil
}

// folderFields gives a table's schema.Container.FolderFields.
func folderFields(snapshot *lake.Snapshot) map[string][]string {
	fields := map[string][]string{}
	for _, file := range snapshot.Files {
		for _, key := range pattern.Keys(file.Path) {
			sources, known := snapshot.PartitionSources[key.Name]
			if name, err := url.QueryUnescape(key.Name); !known && err == nil {
				sources = snapshot.PartitionSources[name]
			}
			if len(sources) != 1 || sources[0] != key.Name {
				fields[key.Name] = sources
			}
		}
	}
	if len(fields) == 0 {
		return nil // as it is when read from the state
	}
	return fields
}

// metadataTag makes a file another one whenever the table gives it other partition values, or deletes rows from it.
// The tag is stored and the table's id is not, so the id keeps masked partition values from being guessed.
func metadataTag(tableID string, file *lake.DataFile) string {
	if file.Deleted == nil && len(file.Constants) == 0 {
		return ""
	}
	digest := sha256.New()
	digest.Write(slices.Concat(encode([]string{tableID, file.Path}), encode(file.Constants)))
	if file.Deleted != nil {
		_, _ = file.Deleted.WriteTo(digest) // a hash takes everything
	}
	return fmt.Sprintf("-%.8x", digest.Sum(nil))
}

func (in *inspection) runTable(ctx context.Context, t *table, missing map[string]bool) error {
	in.isTable = true
	changed := in.reuse()
	for _, file := range changed {
		if missing[file.Path] {
			cause := problem.New(problem.Unreadable, "the table lists it, but it is not there").
				WithCure("restore it, or repair the table")
			in.Files[file.Path] = fileMemo{Stamp: stampOf(file), Broken: cause.Error()}
		}
	}
	changed = slices.DeleteFunc(changed, func(file schema.File) bool { return missing[file.Path] })
	if err := in.holding(ctx, fetchedWhole(changed), func() error { return in.readFooters(ctx, changed) }); err != nil {
		return err
	}
	for i, name := range t.declared.names() {
		field := t.declared.Types[i]
		field.Name, field.Parent = name, t.declared.parentOf(i)
		in.index.add(name)
		in.Fields = append(in.Fields, field)
	}
	if in.declareTypes(); len(in.container.Files) == 0 {
		return nil
	}
	return in.checkReadable()
}

// rowsIn counts the rows of a Parquet file that are not deleted.
func (d *description) rowsIn(file schema.File) int64 {
	rows := d.Files[file.Path].Rows
	if d.table == nil || rows == 0 || d.table.files[file.Path].Deleted == nil {
		return rows
	}
	return rows - int64(d.table.files[file.Path].Deleted.Rank(uint64(rows-1)))
}

// tablePartitions adds up some files by their partitions. One is named by its key=value folder, or else by its first
// file, and never by the metadata's values, which no mask would find.
func (d *description) tablePartitions(files []schema.File) []source.Partition {
	var partitions []source.Partition
	places := map[string]int{}
	for _, file := range files {
		key := d.table.files[file.Path].Partition
		if _, seen := places[key]; !seen {
			name := file.Path
			if key == "" {
				name = d.container.Name
			} else if len(pattern.Keys(file.Path)) > 0 {
				name = path.Dir(file.Path) + "/"
			}
			places[key] = len(partitions)
			partitions = append(partitions, source.Partition{Name: name, Rows: new(int64), Fields: d.container.Fields})
		}
		*partitions[places[key]].Rows += d.rowsIn(file)
	}
	if len(partitions) == 0 {
		return []source.Partition{{Name: d.container.Name, Rows: new(int64), Fields: d.container.Fields}}
	}
	return partitions
}
