package files

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/assay-dq/assay/internal/base/schema"
)

// manifestEntry has the members of a manifest's record that the tests set.
type manifestEntry struct {
	Status   int32        `avro:"status"`
	Sequence int64        `avro:"sequence_number"`
	File     manifestFile `avro:"data_file"`
}

type manifestFile struct {
	Content int32  `avro:"content"`
	Path    string `avro:"file_path"`
	Format  string `avro:"file_format"`
	Records int64  `avro:"record_count"`
	Target  string `avro:"referenced_data_file"`
	Offset  int64  `avro:"content_offset"`
}

// These are features that neither pyiceberg nor Trino 434 writes, so the manifests are made by the specification.
func TestIcebergDeletesAndDefaults(t *testing.T) {
	data := manifestEntry{1, 2, manifestFile{Path: "/t/a.parquet", Format: "PARQUET"}}
	positions := manifestFile{Content: 1, Path: "/t/positions.parquet", Format: "PARQUET"}
	vector := manifestFile{Content: 1, Path: "/t/v.puffin", Format: "PUFFIN", Records: 2, Target: "/t/a.parquet", Offset: 4}
	for want, entries := range map[string][]manifestEntry{
		"n:integer|kind:text\n2|plain":                                    {data, {1, 3, vector}},
		"n:integer|kind:text\n1|plain\n3|plain":                           {data, {1, 2, positions}, {1, 3, positions}},
		"n:integer|kind:text\n1|plain\n2|plain\n3|plain":                  {data, {1, 1, positions}, {2, 3, vector}},
		"this Iceberg table uses equality deletes...":                     {data, {1, 3, manifestFile{Content: 2}}},
		"this Iceberg table uses data files in AVRO...":                   {{1, 1, manifestFile{Format: "AVRO"}}},
		"this Iceberg table uses files outside its location...":           {{1, 1, manifestFile{Path: "/t/../u/a.parquet", Format: "PARQUET"}}},
		"this Iceberg table is damaged: its manifests list fewer file...": {},
	} {
		f := newFixture(t, nil)
		layout, err := avro.SchemaFor[manifestEntry]()
		f.must(err)
		var manifest bytes.Buffer
		w, err := ocf.NewWriter(&manifest, layout)
		f.must(err)
		for _, entry := range entries {
			f.must(w.Encode(&entry))
		}
		f.must(w.Close())
		f.write(tree{
			"a.parquet": "SELECT unnest([1, 2, 3]) n", "positions.parquet": "SELECT 'file:///t/a.parquet' file_path, 1 pos",
			"v.puffin": "PFA1" + framedVector(0, 2), "metadata/m.avro": manifest.String(),
			"metadata/v1.gz.metadata.json": gzipped(`{"format-version": 3, "location": "/t", "current-snapshot-id": 7, "schemas": [{"type": "struct",
				"fields": [{"id": 1, "name": "n", "type": "long"}, {"id": 2, "name": "kind", "type": "string", "initial-default": "plain"}]}],
				"snapshots": [{"snapshot-id": 7, "manifests": ["/t/metadata/m.avro"], "summary": {"total-data-files": "1"}}]}`),
		})
		if c, err := f.inspect("", schema.FileSettings{}); err != nil {
			f.equal(fmt.Sprint(err), want)
		} else {
			f.equal(f.sortedDump(c), want)
		}
	}
}
