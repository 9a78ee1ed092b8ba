package files

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// runWriter runs a script of testdata on the Python of an installed package, and gives the folder that it filled.
func runWriter(t *testing.T, environment, script string) string {
	t.Helper()
	python, dir := filepath.Join(testengine.Home(environment), "bin", "python"), t.TempDir()
	_, err := os.Stat(python)
	testengine.Require(t, environment, err)
	if output, err := exec.CommandContext(t.Context(), python, filepath.Join("testdata", script), dir).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return dir
}

func (f *fixture) named(name string) schema.Container {
	f.Helper()
	c, err := f.inspect(name, schema.FileSettings{})
	f.must(err)
	return c
}

func (f *fixture) size(c schema.Container) source.Size {
	f.Helper()
	session, _ := f.begin(c)
	size, err := session.Size(f.Context(), c, source.SizeRequest{Partitions: true})
	f.must(err)
	return size
}

func (f *fixture) read(path string) string {
	f.Helper()
	content, err := os.ReadFile(path)
	f.must(err)
	return string(content)
}

// sortedDump is dump with the rows in order, and checks on the way that the metadata counts as many.
func (f *fixture) sortedDump(c schema.Container) string {
	f.Helper()
	lines := strings.Split(f.dump(c), "\n")
	slices.Sort(lines[1:])
	if counted := *f.size(c).Rows; counted != int64(len(lines)-1) {
		f.Errorf("the metadata of %s counts %d rows, and a read gives %d", c.Name, counted, len(lines)-1)
	}
	return strings.Join(lines, "\n")
}

// wantRows compares a container's top-level fields with the list of JSON objects in a file.
func (f *fixture) wantRows(c schema.Container, path string) {
	f.Helper()
	var records []map[string]json.RawMessage
	f.must(json.Unmarshal([]byte(f.read(path)), &records))
	session, relation := f.begin(c)
	operands := slices.DeleteFunc(relation.Operands, func(o sqlexpr.Operand) bool { return o.Field.Parent != "" })
	var want []string
	for _, record := range records {
		f.equal(fmt.Sprint(len(operands), " fields"), fmt.Sprint(len(record), " fields"))
		cells := make([]string, len(operands))
		for i, operand := range operands {
			var compact bytes.Buffer
			f.must(json.Compact(&compact, record[operand.Field.Name]))
			if cells[i] = strings.Trim(compact.String(), `"`); cells[i] == "null" {
				cells[i] = "NULL"
			}
		}
		want = append(want, strings.Join(cells, "|"))
	}
	query := selecting(relation.From)
	for _, operand := range operands {
		query.Items = append(query.Items, sqlexpr.Item{Expr: operand.Typed})
	}
	got, err := f.rows(session, query)
	f.must(err)
	f.equal(strings.Join(slices.Sorted(slices.Values(got)), "\n"), strings.Join(slices.Sorted(slices.Values(want)), "\n"))
	f.equal(fmt.Sprint(*f.size(c).Rows), fmt.Sprint(len(want)))
}

func TestDeltaWrittenByDeltalake(t *testing.T) {
	t.Parallel()
	dir := runWriter(t, "deltalake", "write_delta.py")
	f := openFixture(t, filepath.Join(dir, "tables"))
	for _, name := range []string{"orders", "emptied"} {
		f.wantRows(f.named(name), filepath.Join(dir, name+".json"))
	}
	f.equal(fmt.Sprint(len(f.size(f.named("orders")).Partitions)), "6")
}

func TestIcebergWrittenByPyiceberg(t *testing.T) {
	t.Parallel()
	dir := runWriter(t, "pyiceberg", "write_iceberg.py")
	// The tables are read in another place than they were written, where their metadata's paths lead nowhere.
	moved := filepath.Join(t.TempDir(), "moved")
	f := openFixture(t, dir)
	f.must(os.Rename(filepath.Join(dir, "tables"), moved))
	for _, name := range []string{"orders", "first_format", "adopted", "unwritten"} {
		f := openFixture(t, strings.Replace(f.read(filepath.Join(dir, name+".txt")), filepath.Join(dir, "tables"), moved, 1))
		f.wantRows(f.named(name), filepath.Join(dir, name+".json"))
	}

	f = openFixture(t, moved)
	_, err := f.inspect("orders", schema.FileSettings{})
	f.equal(fmt.Sprint(err), "this is an Iceberg table, and only its catalog knows which version is current...")
	written, err := filepath.Glob(filepath.Join(moved, "shop", "orders", "metadata", "*.metadata.json"))
	f.must(err)
	for i, path := range written { // as a table without a catalog names them
		f.must(os.Rename(path, filepath.Join(filepath.Dir(path), fmt.Sprintf("v%d.metadata.json", i+5))))
	}
	f.wantRows(f.named("orders"), filepath.Join(dir, "orders.json"))
}

func unpackTar(t *testing.T, archive string) string {
	f := newFixture(t, nil)
	unpacked, err := zstd.NewReader(strings.NewReader(f.read(archive)))
	f.must(err)
	defer unpacked.Close()
	for members := tar.NewReader(unpacked); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return filepath.Join(f.dir, strings.TrimSuffix(filepath.Base(archive), ".tar.zst"))
		}
		f.must(err)
		if content, _ := io.ReadAll(members); header.Typeflag == tar.TypeReg {
			f.write(tree{header.Name: string(content)})
		}
	}
}

// TestDeltaGoldenTables reads tables of the Delta project's own tests, whose expected rows are plain Parquet files.
func TestDeltaGoldenTables(t *testing.T) {
	archives, _ := filepath.Glob(filepath.Join(testengine.SharedData(t, "delta"), "*.tar.zst"))
	refused := map[string]string{
		"deltalog-invalid-protocol-version.tar.zst": "this Delta table uses reader version 99, which Assay does not read...",
		"versions-not-contiguous.tar.zst":           "this Delta table is damaged: its log lacks version 1...",
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			t.Parallel()
			f := openFixture(t, unpackTar(t, archive))
			if strings.Contains(archive, "partition-values") { // its writer's session was in this zone
				f.source.(*datastore).zone = time.FixedZone("PDT", -7*60*60)
			}
			table, err := f.inspect("delta", schema.FileSettings{})
			if want := refused[filepath.Base(archive)]; want != "" || err != nil {
				f.equal(fmt.Sprint(err), want)
				return
			}
			f.equal(f.sortedDump(table), f.sortedDump(f.named("expected")))
		})
	}
}
