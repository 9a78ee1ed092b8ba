package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// beginRepeated opens a container as a profile does.
func (f *fixture) beginRepeated(c schema.Container) (source.Session, *source.Relation) {
	f.Helper()
	session, _ := f.begin(c)
	relation, err := session.Relation(f.Context(), c, source.Read{Repeatedly: true})
	f.must(err)
	return session, relation
}

func cachedFiles(s source.Session) int { return len(s.(*session).cache.files) }

func countRows(relation *source.Relation) *sqlexpr.Select {
	return selecting(relation.From, sqlexpr.CountWhere(nil))
}

// everyType has a field of each type with NULLs, and late in the file a misfit, a broken row, a long cell and a number
// with more digits than any in the sample.
func everyType(rows int) string {
	var text strings.Builder
	text.WriteString("id,amount,ratio,day,at,instant,precise,clock,ok,key,note,nothing\n")
	for i := range rows {
		amount, note := fmt.Sprintf("%d.%02d", i%977, i%100), fmt.Sprintf("note %d of many", i)
		switch {
		case i%11 == 0:
			fmt.Fprintf(&text, "%d,,,,,,,,,,,\n", i)
			continue
		case i == rows/2:
			amount = "1.23456"
		case i == rows/2+1:
			amount, note = "lots", strings.Repeat("long ", 3000)
		case i == rows/2+2:
			note = "one, too many"
		case i%1000 == 1:
			note = "\"two\nlines, \"\"quoted\"\"\""
		}
		day := fmt.Sprintf("2026-01-%02d", 1+i%28)
		fmt.Fprintf(&text, "%d,%s,%.15f,%s,%[4]s 10:00:00.5,%[4]sT10:00:00Z,%[4]s 10:00:00.%09[1]d,10:%02[5]d:00,%[6]t,%08[1]x-0000-4000-8000-000000000000,%[7]s,\n",
			i, amount, 1/float64(i+3), day, i%60, i%3 == 0, note)
	}
	return text.String()
}

func TestCachedRowsAreThoseOfTheFiles(t *testing.T) {
	f := newFixture(t, tree{"t/part=1/a.csv": everyType(8000), "t/part=2/a.csv.gz": gzipped(everyType(720)), "t/part=3/a.csv": "note,id\nshort,1\n"})
	c := f.first()
	warm, relation := f.beginRepeated(c)
	faces := map[string][]sqlexpr.Expr{"places": {relation.Place.File, relation.Place.Position}}
	for _, operand := range relation.Operands {
		faces["typed"] = append(faces["typed"], operand.Typed)
		faces["written"] = append(faces["written"], operand.Written)
		faces["present"] = append(faces["present"], sqlexpr.Test(sqlexpr.FnIsNull, operand.Written))
		if operand.Fits != nil {
			faces["fits"] = append(faces["fits"], operand.Fits)
		}
		if operand.Precise != nil {
			faces["written"] = append(faces["written"], operand.Precise)
		}
	}
	// The first query fills the cache, the next converts its cells, and later ones find the values there too.
	for _, face := range []string{"places", "typed", "typed", "typed", "fits", "present", "written", "places"} {
		cold, coldRelation := f.begin(c)
		want, err := f.rows(cold, selecting(coldRelation.From, append(faces[face], relation.Place.Position)...))
		f.must(err)
		got, err := f.rows(warm, selecting(relation.From, append(faces[face], relation.Place.Position)...))
		if f.must(err); len(want) != 8719 || !slices.Equal(got, want) {
			t.Errorf("the %d rows of %s differ from the %d of the files", len(got), face, len(want))
		}
		if cachedFiles(cold) != 0 || cachedFiles(warm) != 3 {
			t.Fatalf("%d and %d files are cached", cachedFiles(cold), cachedFiles(warm))
		}
	}
	// Other queries of the session find the broken rows in the cache.
	one, err := warm.Relation(t.Context(), c, source.Read{Files: []string{"t/part=2/a.csv.gz"}})
	f.must(err)
	_, err = f.rows(warm, countRows(one))
	f.must(err)
	f.equal(strings.Join(f.damage(one), "\n"), "t/part=2/a.csv.gz:365: it has 13 cells where the table has 12")
}

func TestAChangedFileIsNotReadFromTheCache(t *testing.T) {
	f := newFixture(t, tree{"a.csv": "n\n1\n2\n"})
	session, relation := f.beginRepeated(f.first())
	for _, want := range []string{"2", "3"} {
		got, err := f.rows(session, countRows(relation))
		f.must(err)
		f.equal(got[0], want)
		f.write(tree{"a.csv": "n\n1\n2\n3\n"})
	}
	if session.Consistent(t.Context()) || cachedFiles(session) != 1 {
		t.Errorf("the change went unnoticed, with %d files cached", cachedFiles(session))
	}
}

func TestAReadThatEndsEarlyCachesNothing(t *testing.T) {
	f := newFixture(t, tree{"a.csv": "n\n" + strings.Repeat("1234567\n", 600_000)})
	session, relation := f.beginRepeated(f.first())
	few := selecting(relation.From, relation.Operands[0].Typed)
	few.Limit = 5
	_, err := f.rows(session, few)
	f.must(err)
	got, err := f.rows(session, countRows(relation))
	f.must(err)
	f.equal(got[0], "600000")
}

func TestFilesAreCachedOnceTheyProveToBeReadOften(t *testing.T) {
	for name, passes := range map[string]int{"a.csv": 6, "a.jsonl": 3} {
		f := newFixture(t, tree{name: map[string]string{"a.csv": "n\n1\n", "a.jsonl": `{"n": 1}`}[name]})
		s, relation := f.begin(f.first())
		for pass := 1; pass <= passes; pass++ {
			_, err := f.rows(s, countRows(relation))
			if f.must(err); cachedFiles(s) != pass/passes {
				t.Errorf("%s: %d files are cached after %d passes", name, cachedFiles(s), pass)
			}
		}
		dir, err := s.(*session).engine.TempDir()
		f.must(err)
		if named, _ := filepath.Glob(filepath.Join(dir, "rows*")); len(named) > 0 {
			t.Errorf("the cache has a name, so it could outlast the process: %v", named)
		}
	}
}

func TestAQueryCachesWhatTheNextOnesAreExpectedToRead(t *testing.T) {
	f := newFixture(t, tree{"a.csv": "a,b,c\n1,x,3\n4,,6\n"})
	s, relation := f.begin(f.first())
	column := func(i int) *sqlexpr.Select { return selecting(relation.From, relation.Operands[i].Typed) }
	read := func(i int, want string) {
		t.Helper()
		got, err := f.rows(s, column(i))
		f.must(err)
		f.equal(fmt.Sprint(got, s.(*session).opened["a"].feed.parsedPasses.Load(), cachedFiles(s)), want)
	}
	relation.Expect([]*sqlexpr.Select{column(0)})
	read(0, "[1 4] 1 0")
	relation.Expect([]*sqlexpr.Select{column(0), column(1)})
	read(0, "[1 4] 2 1")
	read(1, "[x NULL] 2 1")
	read(0, "[1 4] 3 1")
	read(2, "[3 6] 4 1")
	read(1, "[x NULL] 4 1")
}

func TestFilesAreParsedAgainWhereNoCacheCanBeMade(t *testing.T) {
	f := newFixture(t, tree{"a.csv": "n\n1\n2\n"})
	earlier, _ := f.begin(f.first())
	dir, err := earlier.(*session).engine.TempDir()
	f.must(err)
	f.must(os.RemoveAll(dir))
	s, relation := f.beginRepeated(f.first())
	for range 2 {
		got, err := f.rows(s, countRows(relation))
		f.must(err)
		f.equal(fmt.Sprint(got, cachedFiles(s)), "[2] 0")
	}
}
