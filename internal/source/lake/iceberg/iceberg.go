// Package iceberg reads the metadata and the manifests of an Apache Iceberg table.
// The format is at https://iceberg.apache.org/spec/.
package iceberg

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"

	"github.com/assay-dq/assay/internal/source/avrofile"
	"github.com/assay-dq/assay/internal/source/lake"
)

// manifest is a record of a manifest list.
type manifest struct {
	Path     string `avro:"manifest_path"`
	SpecID   int64  `avro:"partition_spec_id"`
	Sequence int64  `avro:"sequence_number"`
}

// entry is a record of a manifest: a file of data or of deletes.
type entry struct {
	Status   int    `avro:"status"`
	Sequence *int64 `avro:"sequence_number"`
	File     struct {
		Content     int            `avro:"content"`
		Path        string         `avro:"file_path"`
		Format      string         `avro:"file_format"`
		Partition   map[string]any `avro:"partition"`
		Records     int64          `avro:"record_count"`
		KeyMetadata []byte         `avro:"key_metadata"`
		// Target and Offset are set for a deletion vector.
		Target *string `avro:"referenced_data_file"`
		Offset *int64  `avro:"content_offset"`
	} `avro:"data_file"`
}

// The values of an entry's Status and Content.
const (
	statusDeleted = 2

	contentData            = 0
	contentPositionDeletes = 1
)

// reader gathers the files of one snapshot.
type reader struct {
	*Metadata
	folder lake.Folder
	table  *lake.Snapshot
	// sequences has the sequence number of each of the table's files, and byLocation its index.
	sequences  []int64
	byLocation map[string]int
	deletes    []entry
}

// Read gives the current snapshot of the table that lies in a folder.
func Read(ctx context.Context, folder lake.Folder, m *Metadata) (*lake.Snapshot, error) {
	const newestFormat = 3
	if m.FormatVersion > newestFormat {
		return nil, lake.Unsupported(lake.Iceberg, fmt.Sprintf("format version %d", m.FormatVersion))
	}
	columns, err := m.columns()
	if err != nil {
		return nil, err
	}
	r := &reader{
		Metadata:   m,
		folder:     folder,
		table:      &lake.Snapshot{ID: m.UUID, Columns: columns},
		byLocation: map[string]int{},
	}
	r.table.PartitionSources = m.partitionSources(columns)
	if m.CurrentSnapshot == nil || *m.CurrentSnapshot == -1 {
		return r.table, nil
	}
	current := m.snapshot(*m.CurrentSnapshot)
	switch {
	case current == nil:
		return nil, lake.Damaged(lake.Iceberg, "its metadata lacks the current snapshot")
	case current.KeyID != "":
		return nil, lake.Unsupported(lake.Iceberg, "encryption")
	}
	r.table.Changed = m.lastChange(current)
	manifests, err := r.manifestsOf(ctx, current)
	if err != nil {
		return nil, err
	}
	if err := r.readManifests(ctx, manifests); err != nil {
		return nil, err
	}
	// An Avro file that is cut between two blocks looks whole, so only the totals show that a manifest is.
	if isFewer(len(r.table.Files), current.Summary.DataFiles) || isFewer(len(r.deletes), current.Summary.DeleteFiles) {
		return nil, lake.Damaged(lake.Iceberg, "its manifests list fewer files than its snapshot has")
	}
	if err := r.applyDeletes(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(r.table.Files, func(a, b lake.DataFile) int { return strings.Compare(a.Path, b.Path) })
	return r.table, nil
}

func isFewer(found int, total string) bool {
	stated, err := strconv.Atoi(total)
	return err == nil && found < stated
}

func (r *reader) manifestsOf(ctx context.Context, s *snapshot) (manifests []manifest, _ error) {
	if s.ManifestList == "" {
		for _, location := range s.Manifests {
			manifests = append(manifests, manifest{Path: location})
		}
		return manifests, nil
	}
	err := readRecords(ctx, r, []string{s.ManifestList}, func(_ int, _ *avrofile.Reader, m manifest) error {
		manifests = append(manifests, m)
		return nil
	})
	return manifests, err
}

// readRecords decodes the records of some Avro files of the table.
func readRecords[T any](
	ctx context.Context, r *reader, locations []string, each func(i int, file *avrofile.Reader, record T) error,
) (err error) {
	paths := make([]string, len(locations))
	for i, location := range locations {
		if paths[i], err = r.relative(location); err != nil {
			return err
		}
	}
	schemas := avrofile.Schemas{}
	return r.folder.Read(ctx, paths, func(i int, content []byte) error {
		file, err := avrofile.NewReader(bytes.NewReader(content), schemas)
		for err == nil && file.Next() {
			var record T
			if err = file.Decode(&record, avro.SkipUnknown()); err != nil {
				break
			}
			if err := each(i, file, record); err != nil {
				return err
			}
		}
		if err == nil {
			err = file.Err()
		}
		if err != nil {
			return lake.Damaged(lake.Iceberg, "%s cannot be read: %w", paths[i], err)
		}
		return nil
	})
}

func (r *reader) readManifests(ctx context.Context, manifests []manifest) error {
	locations := make([]string, len(manifests))
	for i, m := range manifests {
		locations[i] = m.Path
	}
	return readRecords(ctx, r, locations, func(i int, file *avrofile.Reader, e entry) error {
		if e.Sequence == nil { // a new file inherits it
			e.Sequence = &manifests[i].Sequence
		}
		switch {
		case e.Status == statusDeleted:
			return nil
		case len(e.File.KeyMetadata) > 0:
			return lake.Unsupported(lake.Iceberg, "encryption")
		case e.File.Content == contentPositionDeletes:
			r.deletes = append(r.deletes, e)
			return nil
		case e.File.Content != contentData:
			return lake.Unsupported(lake.Iceberg, "equality deletes")
		case !strings.EqualFold(e.File.Format, "parquet"):
			return lake.Unsupported(lake.Iceberg, "data files in "+e.File.Format)
		}
		return r.addFile(e, manifests[i].SpecID, fieldOf(fieldOf(file.Root, "data_file"), "partition"))
	})
}

func fieldOf(record *avro.SchemaNode, name string) *avro.SchemaNode {
	for i := range record.Fields {
		if record.Fields[i].Name == name {
			return &record.Fields[i].Type
		}
	}
	return &avro.SchemaNode{}
}

// addFile takes the Avro type of the file's partition, whose fields are in the order of the spec's.
func (r *reader) addFile(e entry, specID int64, partition *avro.SchemaNode) error {
	path, err := r.relative(e.File.Path)
	if err != nil {
		return err
	}
	if _, repeated := r.byLocation[PathOf(e.File.Path)]; repeated {
		return lake.Damaged(lake.Iceberg, "its manifests list a data file twice")
	}
	file, spec := lake.DataFile{Path: path, Constants: map[string]*string{}}, r.spec(specID)
	if len(spec) != len(partition.Fields) {
		return lake.Damaged(lake.Iceberg, "a manifest does not fit its partition spec")
	}
	for i, field := range spec {
		value := e.File.Partition[partition.Fields[i].Name]
		file.Partition += fmt.Sprint(specID, "\x00", value, "\x00")
		at := slices.IndexFunc(r.table.Columns, func(c lake.Column) bool { return c.ID == field.SourceID })
		if at >= 0 && field.Transform == "identity" {
			file.Constants[r.table.Columns[at].Name] = partitionText(value)
		}
	}
	r.byLocation[PathOf(e.File.Path)] = len(r.table.Files)
	r.table.Files, r.sequences = append(r.table.Files, file), append(r.sequences, *e.Sequence)
	return nil
}

// partitionText spells a decoded Avro value as the text that DuckDB casts to its column's type.
func partitionText(value any) *string {
	switch value := value.(type) {
	case nil:
		return nil
	case time.Time:
		return new(value.Format("2006-01-02 15:04:05.999999999"))
	case time.Duration:
		return new(time.Time{}.Add(value).Format("15:04:05.999999"))
	case *big.Rat:
		places, _ := value.FloatPrec()
		return new(value.FloatString(places))
	case [16]byte:
		return new(uuid.UUID(value).String())
	case []byte:
		return new(lake.BlobText(value))
	}
	return new(fmt.Sprint(value))
}
