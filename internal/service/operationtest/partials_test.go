package operationtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

var driftSeed = flag.Uint64("drift", 0, "another seed for the random changes to a folder")

// settle waits until the files are old enough for their partial results to be kept.
func settle() { time.Sleep(60 * time.Millisecond) }

func (w *workspace) expectReuse(files int, records int64, exit int, want ...string) report.Container {
	w.t.Helper()
	settle()
	container := w.expect(settings{}, exit, want...).Containers[0]
	equal(w.t, container.Reused, scan.Reused{Files: files, Records: records})
	return container
}

// overwrite writes into a file, and gives it back its time.
func (w *workspace) overwrite(name string, content []byte) {
	w.t.Helper()
	path := filepath.Join(w.folder, name)
	before, err := os.Stat(path)
	ok(w.t, os.WriteFile(path, content, 0o600))
	if err == nil {
		ok(w.t, os.Chtimes(path, before.ModTime(), before.ModTime()))
	}
}

func (w *workspace) partials() []byte {
	w.t.Helper()
	return must(w.Store().Partials(w.ctx, w.container("sales").ID))(w.t)
}

func TestAFullScanReadsOnlyTheFilesThatHaveChanged(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n2,-1\n", day3, "id,v\n3,11\n").apply(salesChecks)
	w.expectReuse(0, 0, 1, "v fail 3/1")
	w.write(day2, "id,v\n4,-1\n")
	sales := w.expectReuse(2, 3, 1, "v fail 4/2")
	equal(t, []any{sales.Records, sales.Checks[0].Examples[0].File, sales.Checks[0].Examples[1].File}, []any{int64(4), day1, day2})
	equal(t, sales.Notes, []string{"reused earlier results for 2 unchanged files with 3 records"})

	w.overwrite(day3, []byte("id,v\n3,-1\n"))
	w.expectReuse(2, 3, 1, "v fail 4/3")
	w.expectReuse(3, 4, 1, "v fail 4/3")
	size := len(w.partials())
	ok(t, os.Remove(filepath.Join(w.folder, day1)))
	w.expectReuse(0, 0, 1, "v fail 2/2") // its open record is looked up in the others
	w.expectAnomalies("resolved record", "active record", "active record")
	w.expectReuse(2, 2, 1, "v fail 2/2")
	if len(w.partials()) >= size {
		t.Errorf("the partial results went from %d to %d bytes when a file was removed", size, len(w.partials()))
	}
}

func TestAnOpenRecordIsLookedUpOnlyWhereItCanBe(t *testing.T) {
	w := onFiles(t, day2, "id,v\n2,-1\n", day3, "id,v\n3,1\n").apply(salesChecks)
	one := settings{Examples: new(1), MaxAnomalies: new(1)}
	reused := func(verdict string) int { settle(); return w.expect(one, 1, verdict).Containers[0].Reused.Files }
	equal(t, reused("v fail 2/1"), 0)
	w.write(day1, "id,v\n1,-1\n") // which becomes the example
	equal(t, reused("v fail 3/2"), 2)
	equal(t, reused("v fail 3/2"), 3)
	w.write(day2, "id,v\n2,1\n")
	equal(t, reused("v fail 3/1"), 1)
	equal(t, w.anomalies(store.Resolved)[0].Kind, store.Record)
}

func TestAFileThatChangesAfterItIsListedIsReadAndNotKept(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,11\n", day2, "id,v\n2,11\n").apply(salesChecks)
	w.expectReuse(0, 0, 0, "v pass 2/0")
	result := w.runWith(settings{}, atFirstRead(func(int64) { w.overwrite(day1, []byte("id,v\n1,-1\n")) }))
	equal(t, verdicts(result), []string{"v fail 2/1"})
	w.expectReuse(1, 1, 1, "v fail 2/1")
}

func TestDamageIsReportedBesideFilesThatAreReused(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n", day2, "id,v\n2,1\n3,1,surplus\n4,1\n5,1\n6,1\n").apply(salesChecks)
	for reused := range 2 {
		equal(t, w.expectReuse(reused, int64(reused), 1, "v pass 5/0").BrokenRowCount, 1)
	}
	w.write(day3, "id,v\n7,\xff\xfe\n")
	for range 2 {
		equal(t, w.expectReuse(1, 1, 2, "v error").BrokenFiles[0].Path, day3)
	}
}

func TestChecksOfSizeAgeAndSchemaLeaveFilesUnread(t *testing.T) {
	w := onFiles(t, day1, "id,v\n", day2, "id,v\n").apply(`sales: {checks: [{name: a, rule: not_null, field: v},
		{name: b, rule: freshness, max_age: 1h}, {name: c, rule: expected_schema, fields: [id, v]}, {name: d, rule: volumetric, min: 1}]}`)
	w.expectReuse(0, 0, 1, "a pass 0/0", "b fail", "c pass", "d fail")
	w.write(day3, "id,v\nx,y\n")
	w.expectReuse(0, 0, 0, "a pass 1/0", "b pass", "c pass", "d pass") // the fields have got their types
	w.pass(2 * time.Hour)
	w.expectReuse(3, 1, 1, "a pass 1/0", "b fail", "c pass", "d pass")
}

func TestACheckThatLooksBeyondARowReusesNothing(t *testing.T) {
	for _, check := range []string{"rule: unique, field: id", "rule: not_future, field: at", "rule: positive, field: id, filter: at < current_date", "rule: satisfies_expression, expression: id > 0, native: true"} {
		t.Run(check, func(t *testing.T) {
			w := onFiles(t, day1, "id,at\n1,2020-01-01\n").apply("sales: {checks: [{name: c, " + check + "}]}")
			w.expectReuse(0, 0, 0, "c pass 1/0")
			w.expectReuse(0, 0, 0, "c pass 1/0")
			equal(t, len(w.partials()), 0)
		})
	}
}

func TestKeptExamplesAreMaskedAsTheFieldIsNow(t *testing.T) {
	w := onFiles(t, day1, "id,v,name\n1,-1,Lovelace\n").apply(salesChecks)
	shown := func(files int) string {
		return string(must(json.Marshal(w.expectReuse(files, int64(files), 1, "v fail 1/1").Checks[0].Examples))(t))
	}
	contains(t, shown(0), "Lovelace")
	contains(t, shown(1), "Lovelace")
	stale := w.partials()
	equal(t, strings.Contains(string(stale), "Lovelace"), false)

	w.mask("name", true)
	equal(t, len(w.partials()), 0)
	// Were they not purged, they would still not be shown.
	ok(t, w.Store().Write(w.ctx, func(q *store.Queries) error { return q.SavePartials(w.ctx, w.container("sales").ID, stale, w.pass(0)) }))
	contains(t, shown(0), "Aaaaaaaa")
	contains(t, shown(1), "Aaaaaaaa")
}

func (w *workspace) mask(field string, masked bool) {
	w.t.Helper()
	must(w.Containers.UpdateField(w.ctx, labels.FieldRef{ContainerID: w.container("sales").ID, Field: field}, containers.FieldChange{Masked: &masked}))(w.t)
}

// drift changes a folder and its checks at random.
type drift struct {
	*rand.Rand
	*workspace
	format string
	engine *local.Engine
	// rows has the cells of each file's rows: id, v and tag, and at times one more.
	rows   map[string][][]string
	checks []string
	key    string
}

func (d *drift) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d *drift) row() []string {
	return []string{d.pick(fmt.Sprint(10+d.IntN(90)), fmt.Sprint(100+d.IntN(900)), fmt.Sprint(1000+d.IntN(900)), ""), d.pick("11", "22", "33", "-1", ""), d.pick("aa", "aa", "bb", "c1", "")}
}

func (d *drift) check(i int) string {
	rule := d.pick("rule: positive, field: v", "rule: not_null, field: tag", "rule: matches_pattern, field: tag, pattern: '^[a-b]+$'",
		"rule: max_value, field: v, value: "+d.pick("15", "25", "99"), "rule: max_value, field: v, value: '${most}'", "rule: positive, field: v, coverage: 0.7",
		"rule: expected_values, field: tag, values: [aa, "+d.pick("bb", "c1")+"]")
	return fmt.Sprintf("{name: c%d, %s%s}", i, rule, d.pick("", "", ", filter: id > 99", ", filter: tag = 'aa'"))
}

func (d *drift) save(name string) {
	header := []string{"id", "v", "tag", "extra"}[:len(d.rows[name][0])]
	lines := []string{strings.Join(header, ",")}
	for _, row := range d.rows[name] {
		lines = append(lines, strings.Join(row, ","))
	}
	if d.format == "csv" && d.IntN(4) == 0 {
		lines = slices.Insert(append(lines, lines[1], lines[1], lines[1]), 2, "1,2,3,4,5,surplus")
	}
	content := []byte(strings.Join(lines, "\n") + "\n")
	if d.format != "csv" {
		dir := must(d.engine.TempDir())(d.t)
		conn := must(d.engine.Conn(d.ctx))(d.t)
		defer conn.Close()
		ok(d.t, os.WriteFile(filepath.Join(dir, "from.csv"), content, 0o600))
		to := filepath.Join(dir, "to."+d.format)
		ok(d.t, conn.Exec(d.ctx, fmt.Sprintf("COPY (FROM read_csv(%s, header = true, delim = ',', types = {id: 'INT', v: '%s', tag: 'TEXT'})) TO %s",
			local.Literal(filepath.Join(dir, "from.csv")), d.pick("INT", "INT", "INT", "INT", "DECIMAL(6, 1)"), local.Literal(to))))
		content = must(os.ReadFile(to))(d.t)
	}
	d.overwrite(name, content)
}

func (d *drift) addFile() {
	name, wider := fmt.Sprintf("sales_%d.%s", 10+d.IntN(90), d.format), d.IntN(12) == 0
	d.rows[name] = nil
	for range 1 + d.IntN(6) {
		row := d.row()
		if wider {
			row = append(row, "x")
		}
		d.rows[name] = append(d.rows[name], row)
	}
	d.save(name)
}

// step makes one change, and gives what undoes it after the next scan, if it must be.
func (d *drift) step(both []*workspace) (undo func()) {
	name := d.pick(slices.Sorted(maps.Keys(d.rows))...)
	switch n := d.IntN(12); {
	case n < 3:
		d.addFile()
	case n < 6: // mostly to the same size
		d.rows[name][d.IntN(len(d.rows[name]))][1] = d.pick("11", "-1", "33")
		d.save(name)
	case n < 7 && len(d.rows) > 2:
		delete(d.rows, name)
		ok(d.t, os.Remove(filepath.Join(d.folder, name)))
	case n < 8:
		i := d.IntN(len(d.checks))
		d.checks[i], d.key = d.check(i), d.pick(d.key, d.key, "[id]", "[id, tag]")
	case n < 9:
		masked := d.IntN(2) == 0
		for _, w := range both {
			w.mask("tag", masked)
		}
	case n < 10:
		d.overwrite(name, []byte("id,v,tag\n1,1,\xff\xfe\n"))
		return func() { d.save(name) }
	}
	return func() {}
}

// story is all that a scan tells and leaves, but for what it says of reuse.
func (w *workspace) story(s settings) (told string, reused int) {
	w.t.Helper()
	result := w.run(s)
	sales := result.Containers[0]
	reused, sales.Reused = sales.Reused.Files, scan.Reused{}
	sales.Notes = slices.DeleteFunc(sales.Notes, func(note string) bool { return strings.HasPrefix(note, "reused ") })
	anomalies := w.anomalies(store.AnomalyStatuses()...)
	for i := range anomalies {
		anomalies[i].FirstSeen, anomalies[i].LastSeen = time.Time{}, time.Time{}
	}
	return string(must(json.MarshalIndent([]any{result.ExitCode(false), sales, anomalies}, "", " "))(w.t)), reused
}

// Two states follow one folder. One forgets its partial results before each scan, and both must tell the same.
func TestKeptPartialResultsChangeNothingThatAScanFinds(t *testing.T) {
	t.Parallel()
	for seed, format := range []string{"csv", "parquet", "jsonl", "csv"} {
		t.Run(fmt.Sprint(format, " ", seed), func(t *testing.T) {
			t.Parallel()
			const steps = 14
			stateURL := ""
			if seed == 0 {
				stateURL = testengine.Postgres(t).URL
			}
			keeping, forgetting := newWorkspace(t, stateURL), newWorkspace(t, "")
			both := []*workspace{keeping, forgetting}
			keeping.folder = t.TempDir()
			d := &drift{Rand: rand.New(rand.NewPCG(uint64(seed), *driftSeed)), workspace: keeping, format: format, rows: map[string][][]string{}}
			d.engine, d.key = local.New(local.Options{TempDir: t.TempDir()}), d.pick("[id]", "[]")
			defer d.engine.Close()
			for i := range 4 {
				d.addFile()
				d.checks = append(d.checks, d.check(i))
			}
			keeping.register(d.folder)
			forgetting.register(d.folder)

			reusing, undo := 0, func() {}
			for step := range steps {
				for _, w := range both {
					w.apply(fmt.Sprintf("sales: {key: %s, checks: [%s, {rule: volumetric, min: 9}]}", d.key, strings.Join(d.checks, ", ")))
				}
				s := settings{Vars: map[string]string{"most": d.pick("25", "25", "25", "15")}, Examples: new(2 + d.IntN(8)/7), MaxAnomalies: new(2)}
				settle()
				got, reused := keeping.story(s)
				want, _ := forgetting.story(s)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Fatalf("scan %d reused %d files (-fresh +kept):\n%s", step, reused, diff)
				}
				id := forgetting.container("sales").ID
				ok(t, forgetting.Store().Write(d.ctx, func(q *store.Queries) error { return q.ForgetPartials(d.ctx, id) }))
				reusing += min(reused, 1)
				undo()
				undo = d.step(both)
			}
			if reusing == 0 {
				t.Errorf("none of %d scans reused a file", steps)
			}
		})
	}
}
