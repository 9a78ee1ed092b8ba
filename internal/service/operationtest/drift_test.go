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

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

var driftSeed = flag.Uint64("drift", 0, "another seed for the random changes to a folder")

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
	return []string{d.pick(fmt.Sprint(10+d.IntN(9)), fmt.Sprint(100+d.IntN(90)), fmt.Sprint(1000+d.IntN(9)), ""), d.pick("11", "22", "33", "-1", ""), d.pick("aa", "aa", "bb", "c1", "")}
}

func (d *drift) check(i int) string {
	rule := d.pick("rule: positive, field: v", "rule: not_null, field: tag", "rule: matches_pattern, field: tag, pattern: '^[a-b]+$'",
		"rule: max_value, field: v, value: "+d.pick("15", "25", "99"), "rule: max_value, field: v, value: '${most}'", "rule: positive, field: v, coverage: 0.7",
		"rule: expected_values, field: tag, values: [aa, "+d.pick("bb", "c1")+"]",
		"rule: unique, field: id", "rule: unique, field: id", "rule: unique, fields: [tag, id]", "rule: exists_in, field: v, ref: {container: known}",
		"rule: sum, field: v, max: 300", "rule: metric, aggregate: min, field: id, min: 50", "rule: metric, aggregate: avg, field: v, max: 20")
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
	switch n := d.IntN(13); {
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
	case n < 11:
		d.overwrite("known.csv", []byte("v\n11\n"+d.pick("22", "33", "-1")+"\n"))
	}
	return func() {}
}

// story is all that a scan tells and leaves, but for what it says of reuse.
func (w *workspace) story(s settings) (told string, reused int) {
	w.t.Helper()
	result := w.run(s)
	sales := salesIn(result.Containers)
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
			d.overwrite("known.csv", []byte("v\n11\n22\n"))
			for i := range 5 {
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
			// A file with broken rows is read in every scan, and with it those that may share its keys.
			if reusing == 0 && format != "csv" {
				t.Errorf("none of %d scans reused a file", steps)
			}
		})
	}
}
