package files

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// tree is files by their paths.
type tree map[string]string

// fixture is an open datastore and what its last listing found.
type fixture struct {
	*testing.T
	dir    string
	source source.Source
	known  []schema.Container
}

func newFixture(t *testing.T, files tree) *fixture {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "shop [1]")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	f := openFixture(t, dir)
	f.write(files)
	return f
}

func openFixture(t *testing.T, target string) *fixture {
	t.Helper()
	engine := local.New(local.Options{TempDir: t.TempDir()})
	src, err := Connector.Open(t.Context(), source.Settings{pathSetting: target}, source.Env{Local: engine})
	f := &fixture{T: t, dir: target, source: src}
	f.must(err)
	t.Cleanup(func() {
		f.must(src.Close())
		f.must(engine.Close())
	})
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// write replaces files whole. One whose content is a SELECT becomes Parquet.
func (f *fixture) write(files tree) {
	f.Helper()
	for name, content := range files {
		path := filepath.Join(f.dir, name)
		f.must(os.MkdirAll(filepath.Dir(path), 0o700))
		if strings.HasPrefix(content, "SELECT ") {
			content = f.parquet(content)
		}
		f.must(os.WriteFile(path+"~", []byte(content), 0o600))
		f.must(os.Rename(path+"~", path))
	}
}

func (f *fixture) parquet(query string) string {
	f.Helper()
	dir := f.TempDir()
	engine := local.New(local.Options{TempDir: dir})
	defer engine.Close()
	conn, err := engine.Reading(dir).Conn(f.Context())
	f.must(err)
	path := filepath.Join(dir, "made.parquet")
	f.must(conn.Exec(f.Context(), "COPY ("+query+") TO "+local.Literal(path)))
	content, err := os.ReadFile(path)
	f.must(err)
	return string(content)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// list gives each container's name and number of files.
func (f *fixture) list() string {
	f.Helper()
	listed, err := f.source.List(f.Context(), source.Scope{Known: f.known})
	f.must(err)
	f.known = listed
	var names []string
	for _, c := range listed {
		names = append(names, fmt.Sprintf("%s:%d", c.Name, len(c.Files)))
	}
	return strings.Join(names, " ")
}

// inspect lists, and opens the named container or, for no name, the first.
func (f *fixture) inspect(name string, settings schema.FileSettings) (schema.Container, error) {
	f.Helper()
	names := f.list()
	for i, c := range f.known {
		if c.Name == name || name == "" {
			c.Settings = settings
			inspected, err := f.source.Inspect(f.Context(), c)
			f.known[i] = inspected
			return inspected, err
		}
	}
	f.Fatalf("no container %q among %s", name, names)
	return schema.Container{}, nil
}

func (f *fixture) first() schema.Container {
	f.Helper()
	c, err := f.inspect("", schema.FileSettings{})
	f.must(err)
	return c
}

func (f *fixture) begin(c schema.Container) (source.Session, *source.Relation) {
	f.Helper()
	session, err := f.source.Begin(f.Context())
	f.must(err)
	f.Cleanup(func() { f.must(session.Close()) })
	relation, err := session.Relation(f.Context(), c, source.Read{})
	f.must(err)
	return session, relation
}

func (f *fixture) rows(session source.Session, q *sqlexpr.Select) ([]string, error) {
	var rows []string
	err := session.Query(f.Context(), q, func(row []schema.Value) error {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = value.String()
		}
		rows = append(rows, strings.Join(cells, "|"))
		return nil
	})
	return rows, err
}

func selecting(from sqlexpr.From, exprs ...sqlexpr.Expr) *sqlexpr.Select {
	q := &sqlexpr.Select{From: from}
	for _, e := range exprs {
		q.Items = append(q.Items, sqlexpr.Item{Expr: e})
	}
	return q
}

// dump gives a container's fields, its rows as typed, with ! before what does not fit, and its damage. They must
// be the same when they come from the cache.
func (f *fixture) dump(c schema.Container) string {
	f.Helper()
	parsed := f.dumpIn(f.begin(c))
	if c.Kind != schema.Computed {
		session, relation := f.beginRepeated(c)
		f.dumpIn(session, relation)
		f.equal(f.dumpIn(session, relation), parsed)
	}
	return parsed
}

func (f *fixture) dumpIn(session source.Session, relation *source.Relation) string {
	f.Helper()
	var header []string
	var shown []sqlexpr.Expr
	for _, operand := range relation.Operands {
		header = append(header, operand.Field.Name+":"+string(operand.Field.Type))
		e := sqlexpr.AsText(operand.Typed)
		if operand.Fits != nil {
			e = sqlexpr.If(operand.Fits, e, sqlexpr.Fn(sqlexpr.FnConcat, schema.Text, sqlexpr.Str("!"), operand.Written))
		}
		shown = append(shown, e)
	}
	rows, err := f.rows(session, selecting(relation.From, shown...))
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{strings.Join(header, "|")}, append(rows, f.damage(relation)...)...), "\n")
}

func (f *fixture) damage(relation *source.Relation) (lines []string) {
	f.Helper()
	damage, err := relation.Damage(f.Context())
	f.must(err)
	for _, row := range damage.Rows {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", row.File, row.Line, row.Cause))
	}
	for _, file := range damage.Files {
		lines = append(lines, file.Path+": "+file.Cause)
	}
	return lines
}

// reading is one file, how it is set up, and its dump or the start of its error.
type reading struct {
	name, content string
	settings      schema.FileSettings
	want          string
}

func checkReadings(t *testing.T, file string, readings []reading) {
	t.Helper()
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, tree{file: r.content})
			c, err := f.inspect("", r.settings)
			if err != nil {
				f.equal(err.Error(), r.want)
			} else {
				f.equal(f.dump(c), r.want)
			}
		})
	}
}

// equal lets want end in "..." to stand for any rest.
func (f *fixture) equal(got, want string) {
	f.Helper()
	if start, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got, start)) {
		f.Errorf("got\n%.2000s\nwant\n%s", got, want)
	}
}
