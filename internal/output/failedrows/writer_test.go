package failedrows

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
)

func prepared(t *testing.T, dir string, format Format) *Output {
	t.Helper()
	folder, err := Open(Options{Failed: Destination{dir, format}}, "")
	sourcetest.Must(t, err)
	sourcetest.Must(t, folder.Prepare())
	return folder
}

// write makes one try at a container that has one field, of the first value's type.
func write(t *testing.T, folder *Output, engine *local.Engine, container, field string, values ...schema.Value) {
	t.Helper()
	described := schema.Container{Name: container}
	if len(values) > 0 {
		described.Fields = []schema.Field{{Name: field, Type: values[0].Type}}
	}
	w, err := folder.Begin(described, engine)
	sourcetest.Must(t, err)
	for _, value := range values {
		sourcetest.Must(t, w.AddFailed(scan.FailedRow{Row: schema.Row{{Field: field, Value: value}}, Checks: []string{"=a", "b"}}))
	}
	sourcetest.Must(t, w.Finish(t.Context(), nil))
	sourcetest.Must(t, w.Close())
}

func TestParquetKeepsATypeThatEveryValueHas(t *testing.T) {
	dir := t.TempDir()
	engine := local.New(local.Options{}).Reading(dir)
	defer engine.Close()
	conn, err := engine.Conn(t.Context())
	sourcetest.Must(t, err)
	folder := prepared(t, dir, Parquet)
	for _, c := range []struct {
		typ    schema.Type
		native string
		texts  []string
	}{
		{schema.Integer, "BIGINT", []string{"-5", "0"}},
		{schema.Integer, "DECIMAL(38,0)", []string{"123456789012345678901234567890"}},
		{schema.Decimal, "DECIMAL(38,2)", []string{"100000000000000000000.01", "-0.25"}},
		{schema.Decimal, "VARCHAR", []string{"1.5", "NaN"}},
		{schema.Decimal, "VARCHAR", []string{strings.Repeat("9", 39)}},
		{schema.Float, "DOUBLE", []string{"0.1", "NaN", "-Infinity"}},
		{schema.Boolean, "BOOLEAN", []string{"true"}},
		{schema.Date, "DATE", []string{"2026-02-28"}},
		{schema.Date, "VARCHAR", []string{"2026-02-28", "0000-00-00"}},
		{schema.Float, "VARCHAR", []string{"1.5", "9007199254740993"}},
		{schema.Time, "TIME", []string{"12:30:00.5"}},
		{schema.Timestamp, "TIMESTAMP", []string{"2026-02-28 12:30:00.000001"}},
		{schema.Timestamp, "VARCHAR", []string{"2026-02-28 12:30:00.000000001"}},
		{schema.TimestampTZ, "TIMESTAMP WITH TIME ZONE", []string{"2026-02-28 12:30:00Z"}},
		{schema.UUID, "UUID", []string{"0f8fad5b-d9cb-469f-a165-70867728950e"}},
		{schema.Binary, "BLOB", []string{"0xFF00FE"}},
		{schema.Text, "VARCHAR", []string{"", "=1", "a\x00\"\r\nb", strings.Repeat("long", 1<<20)}},
	} {
		var values []schema.Value
		for _, text := range c.texts {
			values = append(values, schema.Value{Type: c.typ, Text: text})
		}
		write(t, folder, engine, "orders", "_FAILED_checks", append(values, schema.Value{})...)
		var got []string
		query := `SELECT _failed_checks, typeof(_failed_checks), __failed_checks[2] FROM ` + local.Literal(folder.Files()[0].Path)
		sourcetest.Must(t, conn.Rows(t.Context(), query, func(row []schema.Value) error {
			sourcetest.Equal(t, []string{row[1].Text, row[2].Text}, []string{c.native, "b"})
			got = append(got, strings.Clone(row[0].String()))
			return nil
		}))
		sourcetest.Equal(t, got, append(c.texts, "NULL"))
	}
}

func TestACellStaysTextInASpreadsheet(t *testing.T) {
	folder, text := prepared(t, t.TempDir(), CSV), schema.TextValue
	write(t, folder, nil, "orders", "@x", text("=1+1"), text(" -2"), text("\tx"), text(`a"b`), text(""), schema.Value{}, schema.IntValue(-3))
	content, err := os.ReadFile(folder.Files()[0].Path)
	sourcetest.Must(t, err)
	want := "\ufeff\"'@x\",\"_failed_checks\"\r\n"
	for _, cell := range []string{`"'=1+1"`, `"' -2"`, "\"'\tx\"", `"a""b"`, `""`, ``, `-3`} {
		want += cell + ",\"'=a, b\"\r\n"
	}
	sourcetest.Equal(t, string(content), want)
}

func TestAFolderHoldsOnlyTheLastRunAndWhatIsNotOurs(t *testing.T) {
	dir, one := filepath.Join(t.TempDir(), "rows"), schema.IntValue(1)
	listing := func() (names []string) {
		entries, err := os.ReadDir(dir)
		sourcetest.Must(t, err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	folder := prepared(t, dir, CSV)
	containers := []string{"orders", "Orders", "../orders", "a/b", "a_b", `a\b`, "..", strings.Repeat("é", 300)}
	for range 2 {
		for _, container := range containers {
			write(t, folder, nil, container, "id", one)
		}
	}
	sourcetest.Equal(t, len(listing()), 1+len(containers))
	for _, file := range folder.Files() {
		sourcetest.Equal(t, File{filepath.Dir(file.Path), file.Rows, file.Adjective}, File{dir, 1, "failing"})
	}
	write(t, folder, nil, "orders", "id")
	sourcetest.Equal(t, len(listing()), len(containers))

	sourcetest.Must(t, os.WriteFile(filepath.Join(dir, "mine.failed.csv"), nil, 0o600))
	folder = prepared(t, dir, CSV)
	sourcetest.Equal(t, listing(), []string{failedRows.indexName(), "mine.failed.csv"})
	w, err := folder.Begin(schema.Container{Name: "mine"}, nil)
	sourcetest.Must(t, err)
	sourcetest.Equal(t, problem.CodeOf(w.AddFailed(scan.FailedRow{})), problem.Conflict)
	_, inSource := Open(Options{Failed: Destination{dir, CSV}}, filepath.Dir(dir))
	sourcetest.Equal(t, problem.CodeOf(inSource), problem.Invalid)
}
