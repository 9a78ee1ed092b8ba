package files

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// measure reads every value of a file, and gives its rows by its top-level fields, and then any damage.
func measure(t *testing.T, path string, settings schema.FileSettings) (*fixture, schema.Container, string) {
	t.Helper()
	f := openFixture(t, path)
	c, err := f.inspect("", settings)
	f.must(err)
	session, relation := f.begin(c)
	q, fields := selecting(relation.From), 0
	for _, operand := range relation.Operands {
		if q.Items = append(q.Items, sqlexpr.Item{Expr: operand.Typed}); operand.Field.Parent == "" {
			fields++
		}
	}
	rows, err := f.rows(session, q)
	f.must(err)
	return f, c, fmt.Sprintf("%dx%d%s", len(rows), fields, strings.Join(f.damage(relation), "\n"))
}

func TestMessyPublicFiles(t *testing.T) {
	dir := testengine.SharedData(t, "messy")
	for _, want := range []struct{ file, encoding, size, holds string }{
		{"characters.csv", "cp950", "382x18", "id:text|景點編號:"},
		{"complex.csv", "", "3x4", "\n2011-01-02|2012-10-24|-1|Galway and more\n2011-01-03|NULL|6000000|Galway"},
		{"example.tsv", "", "140x17", "hour:timestamp|expr1_0_imp:integer"},
		{"excel_pasting.csv", "", "14x9", "2007:integer\nTimber|2666|2274|"},
		{"null.csv", "", "10x4", "column_4:integer\n1|!null|0|0\n"},
		{"spanish_chars.csv", "latin1", "114x8", "|Descripción:text\n"},
		{"utf-16le_encoded.csv", "", "327x19", "Organisation_code:text|"},
		{"weird_head_padding.csv", "", "60x10", "Unfallchirurgie|.|1613|2003|"},
	} {
		t.Run(want.file, func(t *testing.T) {
			f, c, size := measure(t, filepath.Join(dir, want.file), schema.FileSettings{Encoding: want.encoding})
			f.equal(size, want.size)
			if dump := f.dump(c); !strings.Contains(dump, want.holds) {
				t.Errorf("%q is not in\n%.1500s", want.holds, dump)
			}
		})
	}
}

func TestCSVSpectrum(t *testing.T) {
	dir := testengine.SharedData(t, "csv-spectrum")
	paths, _ := filepath.Glob(filepath.Join(dir, "csvs", "*.csv"))
	if len(paths) != 11 {
		t.Fatalf("found %d cases", len(paths))
	}
	for _, path := range paths {
		f := openFixture(t, path)
		answer, err := os.ReadFile(filepath.Join(dir, "json", strings.TrimSuffix(filepath.Base(path), "csv")+"json"))
		f.must(err)
		var want, got []map[string]string
		f.must(json.Unmarshal(answer, &want))
		session, relation := f.begin(f.first())
		q := selecting(relation.From)
		for _, operand := range relation.Operands {
			q.Items = append(q.Items, sqlexpr.Item{Expr: operand.Written})
		}
		f.must(session.Query(t.Context(), q, func(row []schema.Value) error {
			got = append(got, map[string]string{})
			for i, cell := range row {
				got[len(got)-1][relation.Operands[i].Field.Name] = cell.Text
			}
			return nil
		}))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(path, diff)
		}
	}
}

func TestPublicParquetFiles(t *testing.T) {
	dir := testengine.SharedData(t, "parquet")
	for name, want := range map[string]string{
		"alltypes_plain": "8x11", "alltypes_plain.snappy": "2x11", "alltypes_dictionary": "2x11", "int32_decimal": "24x1",
		"int64_decimal": "24x1", "fixed_length_decimal": "24x1", "nested_lists.snappy": "3x2", "nested_maps.snappy": "6x3",
		"nullable.impala": "7x6", "nan_in_stats": "2x1", "nulls.snappy": "8x1", "int32_with_null_pages": "1000x1",
		"datapage_v2.snappy": "5x5", "byte_stream_split.zstd": "300x2", "byte_stream_split_extended.gzip": "200x14", "lz4_raw_compressed": "4x3",
	} {
		t.Run(name, func(t *testing.T) {
			f, _, size := measure(t, filepath.Join(dir, name+".parquet"), schema.FileSettings{})
			f.equal(size, want)
		})
	}
}
