// Package delta replays the log of a Delta Lake table.
// The format is at https://github.com/delta-io/delta/blob/master/PROTOCOL.md.
package delta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/lake"
)

// action is one line of a commit, or one row of a checkpoint.
type action struct {
	Add, Remove *fileAction
	MetaData    *metadata
	Protocol    *protocol
	Sidecar     *struct{ Path string }
	CommitInfo  *struct{ Timestamp, InCommitTimestamp json.Number }
}

type fileAction struct {
	Path             string
	PartitionValues  map[string]*string
	ModificationTime int64
	DataChange       bool
	DeletionVector   *deletionVector
}

// checkpointRow spells a row of a Parquet checkpoint as a line of a commit. The cast leaves out the statistics, which
// are most of the file, and gives NULL for what an older writer did not know of.
const checkpointRow = `CAST(to_json(CAST(t AS STRUCT(
	"add" STRUCT(path VARCHAR, partitionValues MAP(VARCHAR, VARCHAR), modificationTime BIGINT,
		deletionVector STRUCT(storageType VARCHAR, pathOrInlineDv VARCHAR, "offset" BIGINT, cardinality BIGINT)),
	metaData STRUCT(id VARCHAR, format STRUCT(provider VARCHAR), schemaString VARCHAR, partitionColumns VARCHAR[],
		configuration MAP(VARCHAR, VARCHAR)),
	protocol STRUCT(minReaderVersion BIGINT, readerFeatures VARCHAR[]),
	sidecar STRUCT(path VARCHAR)))) AS VARCHAR)`

// fileKey identifies a file in the log. A delete removes a file and adds it again with another vector.
type fileKey struct{ path, vector string }

func (a *fileAction) key() fileKey {
	key := fileKey{path: unescape(a.Path)}
	if v := a.DeletionVector; v != nil {
		key.vector = fmt.Sprint(v.StorageType, v.PathOrInlineDv, "@", v.Offset)
	}
	return key
}

func unescape(uri string) string {
	if plain, err := url.PathUnescape(uri); err == nil {
		return plain
	}
	return uri
}

// replay is the state of a table after the actions so far.
type replay struct {
	folder   lake.Folder
	zone     *time.Location
	metadata *metadata
	protocol *protocol
	files    map[fileKey]*fileAction
	sidecars []string
	// changed is when rows last changed, in milliseconds, or 0 if no commit after the checkpoint changed any.
	changed int64
}

// Read gives the newest version of the table in a folder. zone is that of partition values which name none.
func Read(ctx context.Context, folder lake.Folder, zone *time.Location) (*lake.Snapshot, error) {
	log, err := findSegment(folder.List(logFolder))
	if err != nil {
		return nil, err
	}
	r := &replay{folder: folder, zone: zone, files: map[fileKey]*fileAction{}}
	if err := r.readCheckpoint(ctx, log.checkpoint); err != nil {
		return nil, err
	}
	if err := r.readCheckpoint(ctx, r.sidecars); err != nil {
		return nil, err
	}
	if err := r.readJSON(ctx, log.commits); err != nil {
		return nil, err
	}
	if r.changed == 0 {
		if err := r.findLastChange(ctx, log.earlier); err != nil {
			return nil, err
		}
	}
	return r.snapshot(ctx)
}

func (r *replay) readCheckpoint(ctx context.Context, parts []string) error {
	for _, part := range parts {
		var err error
		if path.Ext(part) == ".json" {
			err = r.readJSON(ctx, []string{part})
		} else {
			err = r.folder.Select(ctx, part, checkpointRow, func(row []schema.Value) error {
				var a action
				if json.Unmarshal([]byte(row[0].Text), &a) != nil {
					return lake.Damaged(lake.Delta, "%s is not a checkpoint", part)
				}
				r.apply(a)
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	r.changed = 0 // a checkpoint's actions are no change
	return nil
}

func (r *replay) readJSON(ctx context.Context, paths []string) error {
	return r.folder.Read(ctx, paths, func(i int, content []byte) error {
		actions, err := parseCommit(paths[i], content)
		// The order within a commit means nothing, so a file that it both removes and adds stays.
		for _, a := range actions {
			if a.Remove != nil {
				delete(r.files, a.Remove.key())
			}
		}
		for _, a := range actions {
			r.apply(a)
		}
		r.changed = cmp.Or(changeTime(actions), r.changed)
		return err
	})
}

func parseCommit(file string, content []byte) (actions []action, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(content)); ; {
		var a action
		err := decoder.Decode(&a)
		if errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, nil
		}
		if err != nil { // the parser's words are left out, since they may quote a value
			return nil, lake.Damaged(lake.Delta, "%s is cut short, or is not a commit", file)
		}
		actions = append(actions, a)
	}
}

// changeTime is the time of a commit that changes rows, in milliseconds, and 0 for any other.
func changeTime(actions []action) int64 {
	var committed, written int64
	changes := false
	for _, a := range actions {
		if file := cmp.Or(a.Add, a.Remove); file != nil && file.DataChange {
			changes, written = true, max(written, file.ModificationTime)
		}
		if a.CommitInfo != nil {
			committed, _ = cmp.Or(a.CommitInfo.InCommitTimestamp, a.CommitInfo.Timestamp).Int64() // it is optional
		}
	}
	if !changes {
		return 0
	}
	return cmp.Or(committed, written)
}

// findLastChange looks through the commits that the checkpoint sums up, newest first. Where the log has been cleaned of
// the last change, the newest file's time stands for it.
func (r *replay) findLastChange(ctx context.Context, earlier []string) error {
	for _, commit := range earlier {
		err := r.folder.Read(ctx, []string{commit}, func(_ int, content []byte) error {
			actions, err := parseCommit(commit, content)
			r.changed = changeTime(actions)
			return err
		})
		if err != nil || r.changed != 0 {
			return err
		}
	}
	for _, file := range r.files {
		r.changed = max(r.changed, file.ModificationTime)
	}
	return nil
}

func (r *replay) apply(a action) {
	r.metadata, r.protocol = cmp.Or(a.MetaData, r.metadata), cmp.Or(a.Protocol, r.protocol)
	if a.Add != nil {
		r.files[a.Add.key()] = a.Add
	}
	if a.Sidecar != nil {
		r.sidecars = append(r.sidecars, path.Join(logFolder, "_sidecars", path.Base(unescape(a.Sidecar.Path))))
	}
}

func (r *replay) snapshot(ctx context.Context) (*lake.Snapshot, error) {
	if r.protocol == nil {
		return nil, lake.Damaged(lake.Delta, "its log names no protocol")
	}
	if err := r.protocol.check(); err != nil {
		return nil, err
	}
	if r.metadata == nil {
		return nil, lake.Damaged(lake.Delta, "its log holds no schema")
	}
	columns, err := r.metadata.columns(r.protocol)
	if err != nil {
		return nil, err
	}
	snapshot := &lake.Snapshot{ID: r.metadata.ID, Columns: columns, PartitionSources: map[string][]string{}}
	for _, column := range columns {
		if column.Partition { // folders keep the physical name when a column is renamed
			snapshot.PartitionSources[column.Stored[0]] = []string{column.Name}
		}
	}
	if r.changed != 0 {
		snapshot.Changed = time.UnixMilli(r.changed).UTC()
	}
	keys := slices.SortedFunc(maps.Keys(r.files), func(a, b fileKey) int { return strings.Compare(a.path, b.path) })
	vectors := make([]*deletionVector, len(keys))
	for i, key := range keys {
		if i > 0 && key.path == keys[i-1].path {
			return nil, lake.Damaged(lake.Delta, "its log adds a file twice, with different deletion vectors")
		}
		file, err := r.dataFile(r.files[key], columns)
		if err != nil {
			return nil, err
		}
		snapshot.Files, vectors[i] = append(snapshot.Files, file), r.files[key].DeletionVector
	}
	return snapshot, readVectors(ctx, r.folder, vectors, snapshot.Files)
}

func (r *replay) dataFile(add *fileAction, columns []lake.Column) (lake.DataFile, error) {
	file := lake.DataFile{Path: path.Clean(unescape(add.Path))}
	if strings.Contains(add.Path, ":/") || path.IsAbs(file.Path) || strings.HasPrefix(file.Path, "../") {
		return file, lake.Unsupported(lake.Delta, "files outside its folder, as a shallow clone does")
	}
	for _, column := range columns {
		if !column.Partition {
			continue
		}
		if file.Constants == nil {
			file.Constants = map[string]*string{}
		}
		file.Partition += "\x00"
		if value := add.PartitionValues[column.Stored[0]]; value != nil && *value != "" { // an empty text is NULL too
			file.Constants[column.Name], file.Partition = r.partitionText(column, value), file.Partition+*value
		}
	}
	return file, nil
}

// partitionText spells a partition value as the text that DuckDB casts to its column's type.
func (r *replay) partitionText(column lake.Column, value *string) *string {
	switch column.Type {
	case "BLOB":
		return new(lake.BlobText(partitionBytes(*value)))
	case "TIMESTAMPTZ": // Spark writes an instant in its session's zone without naming that
		if at, err := time.ParseInLocation(time.DateTime, *value, r.zone); err == nil {
			return new(at.UTC().Format(time.RFC3339Nano))
		}
	}
	return value
}

// partitionBytes decodes a binary partition value. delta-rs writes each byte as the six characters \u00XX, and Spark
// writes the bytes themselves.
func partitionBytes(value string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(value, `\u00`, ""))
	if err == nil && len(value) == len(data)*len(`\u00XX`) {
		return data
	}
	return []byte(value)
}
