package files

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func emptyFiles(paths string) tree {
	files := tree{}
	for path := range strings.FieldsSeq(paths) {
		files[path] = ""
	}
	return files
}

func TestPatterns(t *testing.T) {
	for paths, want := range map[string]string{
		"orders_2026-01-01.csv orders_2026-01-02.CSV.gz orders_returns_2026-01-01.csv customers.parquet": "customers:1 orders:2 orders_returns:1",
		"a_20260101T120000Z.jsonl a_3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab.ndjson a_Jan_2026.jsonl":        "a:3",
		"orders.csv orders.parquet orders2.csv v1.tsv sales_may.csv":                                     "orders2:1 orders_csv:1 orders_parquet:1 sales_may:1 v1:1",
		"t/y=1/a.csv t/y=2/m=1/b.csv u/part-0000-x.parquet u/part-0001-y.parquet u/_SUCCESS u/.a.crc":    "t:2 u:2",
		"2026-01-01.csv 2026-01-02.csv logs/2026/01/in.json logs/2026/02/in.json":                        "in:2 shop [1]:2",
		"orders.csv old/orders.csv old/staff.csv":                                                        "old/orders:1 orders:1 staff:1",
		"README.txt notes.md .hidden.csv _tmp/a.csv __MACOSX/b.csv":                                      "",
	} {
		f := newFixture(t, emptyFiles(paths))
		f.equal(f.list(), want)
	}
}

func TestANameNeverChanges(t *testing.T) {
	f := newFixture(t, emptyFiles("orders.parquet"))
	f.equal(f.list(), "orders:1")
	f.write(emptyFiles("orders_1.csv orders_2.parquet"))
	f.equal(f.list(), "orders:2 orders_csv:1")
	f.must(os.Remove(filepath.Join(f.dir, "orders.parquet")))
	f.must(os.Remove(filepath.Join(f.dir, "orders_2.parquet")))
	f.equal(f.list(), "orders_csv:1")
}

func TestAPatternByGlob(t *testing.T) {
	f := newFixture(t, tree{"north.csv": "n\n1\n", "x/south.dat": "n\n2\n", "staff.csv": "a\n"})
	f.known = []schema.Container{{Name: "regions", Settings: schema.FileSettings{Glob: "**/*th.{csv,dat}"}}}
	f.equal(f.list(), "regions:2 staff:1")
	c, err := f.source.Inspect(t.Context(), f.known[0])
	f.must(err)
	f.equal(f.dump(c), "n:integer\n1\n2")
}

func TestLinks(t *testing.T) {
	outside := newFixture(t, tree{"a.parquet": "SELECT 1 n"})
	f := newFixture(t, tree{"b/1/c.csv": "n\n1\n"})
	f.must(os.Symlink(outside.dir, filepath.Join(f.dir, "more")))
	f.must(os.Symlink(f.dir, filepath.Join(f.dir, "b", "loop")))
	f.equal(f.list(), "a:1 c:1")
	f.equal(f.dump(f.first()), "n:integer\n1")
}

func TestOneFileAsTheTarget(t *testing.T) {
	folder := newFixture(t, tree{"a_1.parquet": "SELECT 1 n", "a_2.parquet": "SELECT 2 n", "export": "n;m\n1;2\n"})
	for name, want := range map[string]string{"a_2.parquet": "n:integer\n2", "export": "n:integer|m:integer\n1|2"} {
		f := openFixture(t, filepath.Join(folder.dir, name))
		f.equal(f.dump(f.first()), want)
	}
	_, err := Connector.Open(t.Context(), source.Settings{pathSetting: filepath.Join(folder.dir, "exprot")}, source.Env{})
	if !problem.Is(err, problem.NotFound) || !strings.HasSuffix(err.Error(), `did you mean "export"?`) {
		t.Errorf("got %v", err)
	}
}

func TestFilesOfAPatternAreMatchedByFieldName(t *testing.T) {
	for extension, contents := range map[string][2]string{
		"csv":     {"id,v\n,a\n2,b\n", "Export\n\nnote;V;id\nx;c;3\ny;d;4\n"},
		"jsonl":   {`{"id":null,"v":"a"}` + "\n" + `{"id":2,"v":"b"}`, `{"note":"x","v":"c","id":3}` + "\n" + `{"note":"y","v":"d","id":4}`},
		"parquet": {"SELECT * FROM (VALUES (NULL, 'a'), (2, 'b')) t(id, v)", "SELECT * FROM (VALUES ('x', 'c', 3), ('y', 'd', 4)) t(note, v, id)"},
	} {
		f := newFixture(t, tree{"t_2026-01-01." + extension: contents[0], "t_2026-01-02." + extension: contents[1]})
		f.equal(f.dump(f.first()), "id:integer|v:text|note:text\nNULL|a|NULL\n2|b|NULL\n3|c|x\n4|d|y")
	}
}

func TestEmptyAndBrokenFilesAmongSoundOnes(t *testing.T) {
	f := newFixture(t, tree{"t/k=a%20b/1.csv": "n\n1\n", "t/k=c/2.csv": "", "t/k=d/3.csv": "n\n\xff\n", "t/k=e/4.csv": "n\n4\n"})
	c := f.first()
	f.equal(f.dump(c), "n:integer|k:text\n1|a b\n4|e\nt/k=d/3.csv: line 2 holds bytes that are not utf-8...")

	session, _ := f.begin(c)
	size, err := session.Size(t.Context(), c, source.SizeRequest{Partitions: true, Files: []string{"t/k=c/2.csv", "t/k=e/4.csv"}})
	f.must(err)
	for i, want := range []string{"0", "1"} {
		count, err := f.rows(session, selecting(size.Partitions[i].From, sqlexpr.CountWhere(nil)))
		f.must(err)
		f.equal(count[0], want)
	}
}

func TestATypeIsKeptUntilMostValuesStopFitting(t *testing.T) {
	f := newFixture(t, nil)
	for _, step := range [][2]string{
		{"n,m\n,a\n", "text true"}, {"n\n1\n2\n", "integer false"}, {"n\n1\n2\n3\nx\ny\n", "integer false"}, {"n\n", "integer false"},
		{"n\n1\nx\ny\n", "text false"}, {"n\n1\n", "text false"},
	} {
		f.write(tree{"t.csv": step[0]})
		field := f.first().Fields[0]
		f.equal(fmt.Sprint(field.Type, " ", field.Untyped), step[1])
	}
}

func TestAnUnchangedFileIsNotOpenedAgain(t *testing.T) {
	f := newFixture(t, tree{"t.csv": "a,b\n1,2\n"})
	f.first()
	f.known[0].Memo = bytes.ReplaceAll(f.known[0].Memo, []byte(`"a"`), []byte(`"remembered"`))
	f.equal(f.first().Fields[0].Name, "remembered")
}

func TestAFileWrittenOverWithItsSizeAndTimeIsAnother(t *testing.T) {
	f := newFixture(t, tree{"t.csv": "a,b\n1,2\n"})
	time.Sleep(fineTick)
	file, path := f.first().Files[0], filepath.Join(f.dir, "t.csv")
	f.must(os.WriteFile(path, []byte("x,y\n1,2\n"), 0o600))
	f.must(os.Chtimes(path, file.Modified, file.Modified))
	f.equal(f.first().Fields[0].Name, "x")
}

func TestAFileIsNotSettledWhileItsClockMayNotHaveMoved(t *testing.T) {
	whole := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	fine := whole.Add(time.Microsecond)
	got := fmt.Sprint(isPastTick(fine, fine.Add(10*time.Millisecond)), isPastTick(fine, fine.Add(time.Second)),
		isPastTick(whole, whole.Add(2*time.Second)), isPastTick(whole, whole.Add(time.Minute)), isPastTick(fine, fine.Add(-time.Hour)))
	if got != "false true false true false" {
		t.Errorf("got %s", got)
	}
}

func TestAVersionHoldsOnlyWhileAFileGivesTheSameRows(t *testing.T) {
	f := newFixture(t, tree{"t_1.csv": "n,m\n1,\n", "t_2.csv": "n,m\n2,\n3,,surplus\n4,\n5,\n6,\n"})
	time.Sleep(fineTick)
	session, relation := f.begin(f.first())
	first := relation.Version("t_1.csv")
	_, err := f.rows(session, selecting(relation.From, relation.Operands[0].Typed))
	f.must(err)
	f.equal(fmt.Sprint(first != "", relation.Version("t_2.csv") != ""), "true false")
	for _, later := range [][2]string{{"n,m\n1000000,\n", "true"}, {"n,m\n7,2026-01-01\n", "false"}} {
		f.write(tree{"t_3.csv": later[0]})
		_, relation = f.begin(f.first())
		f.equal(fmt.Sprint(relation.Version("t_1.csv") == first), later[1])
	}
	f.write(tree{"t_1.csv": "n,m\n1,\n"})
	f.equal(fmt.Sprint(relation.Unchanged("t_1.csv"), relation.Unchanged("t_2.csv")), "false true")
}

func TestAFileReplacedDuringAScan(t *testing.T) {
	for extension, contents := range map[string][2]string{
		"csv":     {"a,b\n1,x\n", "b;a\ny;22\n"},
		"parquet": {"SELECT 1 a, 'x' b", "SELECT 22 a, 'yy' b"},
	} {
		f := newFixture(t, tree{"t." + extension: contents[0]})
		session, relation := f.begin(f.first())
		read := func() string {
			rows, err := f.rows(session, selecting(relation.From, relation.Operands[0].Typed))
			return fmt.Sprint(rows, err, session.Consistent(t.Context()), f.damage(relation))
		}
		f.equal(read(), "[1] <nil> true []")
		f.write(tree{"t." + extension: contents[1]})
		f.equal(read(), "[22] <nil> false []")
	}
}

func TestAFileRemovedDuringAScan(t *testing.T) {
	f := newFixture(t, tree{"t_1.csv": "a\n1\n", "t_2.csv": "a\n2\n"})
	c := f.first()
	f.must(os.Remove(filepath.Join(f.dir, "t_1.csv")))
	f.equal(f.dump(c), "a:integer\n2\nt_1.csv: it was removed after it was listed...")
}
