package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
)

// createDelta is the first commit of a table with a column n, and a column zone by which it is partitioned.
const createDelta = `{"protocol":{"minReaderVersion":3,"readerFeatures":["deletionVectors"]}}
{"metaData":{"id":"a","partitionColumns":["zone"],"schemaString":` +
	`"{\"type\":\"struct\",\"fields\":[{\"name\":\"n\",\"type\":\"long\"},{\"name\":\"zone\",\"type\":\"string\"}]}"}}
`

func commitPath(version int) string { return fmt.Sprintf("t/_delta_log/%020d.json", version) }

// deltaAction spells an add or a remove that changes rows. more has its further members.
func deltaAction(verb, path, more string) string {
	return fmt.Sprintf(`{%q:{"path":%q,"dataChange":true,"partitionValues":{"zone":"north"}%s}}`+"\n", verb, path, more)
}

func committedAt(seconds int) string {
	return fmt.Sprintf(`{"commitInfo":{"timestamp":%d000}}`+"\n", seconds)
}

// zeroVector is the file of the deletion vector whose id is all zeros.
const zeroVector = "t/deletion_vector_00000000-0000-0000-0000-000000000000.bin"

func vectorOf(rows int) string {
	return fmt.Sprintf(`,"deletionVector":{"storageType":"u","pathOrInlineDv":%q,"offset":1,"cardinality":%d}`, strings.Repeat("0", 20), rows)
}

// framedVector is a deletion vector between its length and its checksum.
func framedVector(positions ...uint64) string {
	data := bytes.NewBufferString("\xd1\xd3\x39\x64")
	_, _ = roaring64.BitmapOf(positions...).WriteTo(data) // a buffer takes everything
	framed := append(binary.BigEndian.AppendUint32(nil, uint32(data.Len())), data.Bytes()...)
	return string(binary.BigEndian.AppendUint32(framed, crc32.ChecksumIEEE(data.Bytes())))
}

func TestDeltaFollowsItsCommits(t *testing.T) {
	f := newFixture(t, tree{
		commitPath(0): committedAt(1) + createDelta + deltaAction("add", "a.parquet", "") + deltaAction("add", "b%20c.parquet", ""),
		"t/a.parquet": "SELECT unnest([1, 2, 3, 4]) n", "t/b c.parquet": "SELECT 5 n",
	})
	first := f.first()
	f.equal(f.dump(first), "n:integer|zone:text\n1|north\n2|north\n3|north\n4|north\n5|north")
	if bytes.Contains(encode(first), []byte("north")) {
		t.Error("what is stored of the table holds a partition's value, which may be masked")
	}
	f.write(tree{"t/uncommitted.parquet": "SELECT 6 n"})
	f.equal(f.first().DataSignal, first.DataSignal)

	f.write(tree{
		commitPath(1): committedAt(2) + deltaAction("add", "a.parquet", vectorOf(3)) + deltaAction("remove", "a.parquet", ""),
		zeroVector:    "\x01" + framedVector(0, 1, 3),
	})
	second := f.first()
	f.equal(f.sortedDump(second), "n:integer|zone:text\n3|north\n5|north")
	if second.DataSignal == first.DataSignal || second.Files[0] == first.Files[0] || second.Files[1] != first.Files[1] {
		t.Errorf("a delete must change the signal and its own file only: %v, then %v", first.Files, second.Files)
	}

	compaction := deltaAction("remove", "b%20c.parquet", "") + deltaAction("add", "d.parquet", "")
	f.write(tree{commitPath(2): committedAt(3) + strings.ReplaceAll(compaction, "true", "false"), "t/d.parquet": "SELECT 5 n"})
	f.equal(fmt.Sprint(f.size(f.first()).Modified.Unix()), "2")

	f.must(os.Remove(filepath.Join(f.dir, "t/d.parquet")))
	f.equal(f.dump(f.first()), "n:integer|zone:text\n3|north\nt/d.parquet: the table lists it, but it is not there...")
}

func TestAFileWithOtherPartitionValuesHasAnotherVersion(t *testing.T) {
	f := newFixture(t, tree{
		commitPath(0): createDelta + deltaAction("add", "a.parquet", "") + deltaAction("add", "b.parquet", ""),
		"t/a.parquet": "SELECT 1 n", "t/b.parquet": "SELECT 2 n",
	})
	time.Sleep(fineTick)
	_, before := f.begin(f.first())
	f.write(tree{
		commitPath(1): deltaAction("remove", "a.parquet", ""),
		commitPath(2): strings.Replace(deltaAction("add", "a.parquet", ""), "north", "south", 1),
	})
	f.equal(f.sortedDump(f.first()), "n:integer|zone:text\n1|south\n2|north")
	_, after := f.begin(f.first())
	stays := func(path string) bool { return before.Version(path) == after.Version(path) }
	f.equal(fmt.Sprint(stays("t/a.parquet"), stays("t/b.parquet")), "false true")
}

func TestDeltaTablesThatAreRefused(t *testing.T) {
	deletes := createDelta + deltaAction("add", "a.parquet", vectorOf(1))
	for want, files := range map[string]tree{
		"the reader feature catalogManaged": {commitPath(0): strings.Replace(createDelta, "deletionVectors", "catalogManaged", 1)},
		"the type variant":                  {commitPath(0): strings.Replace(createDelta, "long", "variant", 1)},
		"files outside its folder":          {commitPath(0): createDelta + deltaAction("add", "../other/a.parquet", "")},
		"lacks version 0":                   {commitPath(1): createDelta, "t/_delta_log/00000000000000000001.checkpoint.0000000001.0000000002.parquet": ""},
		"1.json is cut short":               {commitPath(0): createDelta, commitPath(1): `{"add":{"pa`},
		"0.json is cut short":               {commitPath(0): ""},
		"bin, which is not there":           {commitPath(0): deletes},
		"its checksum is wrong":             {commitPath(0): deletes, zeroVector: "\x01" + strings.Replace(framedVector('A'), "A", "B", 1)},
		"it holds 2 rows and not 1":         {commitPath(0): deletes, zeroVector: "\x01" + framedVector(0, 1)},
	} {
		if _, err := newFixture(t, files).inspect("t", schema.FileSettings{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFolderThatBecomesATableKeepsItsName(t *testing.T) {
	f := newFixture(t, tree{"t/part-0.parquet": "SELECT 1 n", "t/part-1.parquet": "SELECT 2 n"})
	f.equal(f.dump(f.first()), "n:integer\n1\n2")
	f.write(tree{commitPath(0): createDelta + deltaAction("add", "part-1.parquet", "")})
	f.equal(f.dump(f.named("t")), "n:integer|zone:text\n2|north")

	f.known = append(f.known, schema.Container{Name: "bare", Settings: schema.FileSettings{Glob: "t/*.parquet"}})
	f.equal(f.list(), "bare:0 t:1")
}

func TestAFolderInsideATableIsRefused(t *testing.T) {
	for _, c := range []struct{ marker, folder string }{{"_delta_log/0.json", "day=1"}, {"metadata/v1.metadata.json", "data/day=1"}} {
		table := t.TempDir()
		for _, file := range []string{c.marker, c.folder + "/a.parquet"} {
			path := filepath.Join(table, file)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		_, err := Connector.Open(t.Context(), source.Settings{"path": filepath.Join(table, c.folder)}, source.Env{})
		if err == nil || !strings.Contains(err.Error(), "is a part of a table") {
			t.Errorf("%s beside %s gives %v, want a refusal", c.folder, c.marker, err)
		}
	}
}
