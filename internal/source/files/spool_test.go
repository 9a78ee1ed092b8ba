package files

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAStreamIsNamedByItsContent(t *testing.T) {
	f := newFixture(t, nil)
	for content, want := range map[string]string{
		"PAR1,b\n1,2\n": "in.csv", "[id],[name]\n1,a\n": "in.csv", gzipped("[\n {\"a\": 1}]"): "in.json", "\ufeff{\"a\": 1}\n": "in.json",
		f.parquet("SELECT 1 n"): "in.parquet", "Obj\x01": "in.avro", zipped("a.csv", ""): "in.zip", zipped("xl/workbook.xml", ""): "in.xlsx",
	} {
		path, err := Spool(t.Context(), strings.NewReader(content), t.TempDir(), "in")
		f.must(err)
		f.equal(filepath.Base(path), want)
		f.equal(f.read(path), content)
	}
}
