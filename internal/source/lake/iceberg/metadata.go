package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/lake"
)

// Metadata is what a table's metadata file, or its catalog, says of it.
type Metadata struct {
	FormatVersion int    `json:"format-version"`
	UUID          string `json:"table-uuid"`
	Location      string `json:"location"`
	// Schema and Spec are those of version 1, which may lack the lists.
	Schema          *dataType         `json:"schema"`
	Schemas         []*dataType       `json:"schemas"`
	CurrentSchemaID int64             `json:"current-schema-id"`
	Spec            []partitionField  `json:"partition-spec"`
	Specs           []partitionSpec   `json:"partition-specs"`
	Properties      map[string]string `json:"properties"`
	CurrentSnapshot *int64            `json:"current-snapshot-id"`
	Snapshots       []snapshot        `json:"snapshots"`
}

type partitionSpec struct {
	ID     int64            `json:"spec-id"`
	Fields []partitionField `json:"fields"`
}

type partitionField struct {
	Name      string `json:"name"`
	SourceID  int64  `json:"source-id"`
	Transform string `json:"transform"`
}

type snapshot struct {
	ID           int64    `json:"snapshot-id"`
	Parent       int64    `json:"parent-snapshot-id"`
	Millis       int64    `json:"timestamp-ms"`
	ManifestList string   `json:"manifest-list"`
	Manifests    []string `json:"manifests"`
	KeyID        string   `json:"key-id"`
	Summary      struct {
		Operation   string `json:"operation"`
		DataFiles   string `json:"total-data-files"`
		DeleteFiles string `json:"total-delete-files"`
	} `json:"summary"`
}

// IsMetadataFile recognises the name of a table's metadata file, which may be compressed.
func IsMetadataFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
}

// ReadMetadata reads a metadata file in a table's folder.
func ReadMetadata(ctx context.Context, folder lake.Folder, file string) (*Metadata, error) {
	m := &Metadata{}
	return m, folder.Read(ctx, []string{file}, func(_ int, content []byte) error {
		var text io.Reader = bytes.NewReader(content)
		if unpacked, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
			text = unpacked
		}
		if err := json.NewDecoder(text).Decode(m); err != nil {
			return lake.Damaged(lake.Iceberg, "%s cannot be parsed: %w", file, err)
		}
		return nil
	})
}

// CurrentFile finds the current metadata file of a table that has no catalog. Such a table commits by renaming a
// file to vN.metadata.json. In any other, the newest file may be that of a commit that failed.
func CurrentFile(folder lake.Folder) (string, error) {
	current, highest, newest := "", -1, ""
	for _, file := range folder.List("metadata") {
		var version int
		if !IsMetadataFile(file) {
			continue
		}
		if _, err := fmt.Sscanf(path.Base(file), "v%d.", &version); err != nil {
			newest = max(newest, file)
		} else if version > highest {
			current, highest = file, version
		}
	}
	if newest != "" {
		return "", problem.New(problem.Unreadable,
			"this is an Iceberg table, and only its catalog knows which version is current").
			WithCure("scan the catalog, as iceberg://host, or a metadata file of the table, such as %s", newest)
	}
	return current, nil
}

func (m *Metadata) snapshot(id int64) *snapshot {
	if i := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == id }); i >= 0 {
		return &m.Snapshots[i]
	}
	return nil
}

// lastChange passes over the snapshots that only rewrote files, as far as their parents are kept.
func (m *Metadata) lastChange(s *snapshot) time.Time {
	for range m.Snapshots {
		parent := m.snapshot(s.Parent)
		if s.Summary.Operation != "replace" || parent == nil {
			break
		}
		s = parent
	}
	return time.UnixMilli(s.Millis).UTC()
}

func (m *Metadata) spec(id int64) []partitionField {
	if i := slices.IndexFunc(m.Specs, func(s partitionSpec) bool { return s.ID == id }); i >= 0 {
		return m.Specs[i].Fields
	}
	return m.Spec
}

// partitionSources gives the columns that each partition field has stood for, in any spec, by their present names.
func (m *Metadata) partitionSources(columns []lake.Column) map[string][]string {
	fields := slices.Clone(m.Spec)
	for _, spec := range m.Specs {
		fields = append(fields, spec.Fields...)
	}
	sources := map[string][]string{}
	for _, field := range fields {
		if name := nameOf(field.SourceID, columns); name != "" && !slices.Contains(sources[field.Name], name) {
			sources[field.Name] = append(sources[field.Name], name)
		}
	}
	return sources
}

// nameOf names the column or member with an id, as in address.city. It gives "" for one that was dropped.
func nameOf(id int64, columns []lake.Column) string {
	for _, column := range columns {
		if column.ID == id {
			return column.Name
		}
		if member := nameOf(id, column.Children); member != "" {
			return column.Name + "." + member
		}
	}
	return ""
}

// relative gives the path of a file from the table's folder. Going by that, and not by the absolute path in the
// metadata, makes a copied table read its own files.
func (m *Metadata) relative(location string) (string, error) {
	inside, ok := strings.CutPrefix(PathOf(location), PathOf(m.Location)+"/")
	if !ok {
		return "", lake.Unsupported(lake.Iceberg, "files outside its location")
	}
	return inside, nil
}

// PathOf spells a location without its scheme, in which writers differ: file:/t, file:///t and /t are one place.
func PathOf(location string) string {
	if scheme, rest, ok := strings.Cut(location, ":"); ok && !strings.Contains(scheme, "/") {
		location = rest
	}
	return path.Clean("/" + location)
}
