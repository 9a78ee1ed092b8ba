package operationtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// settle waits until the files are old enough for their partial results to be kept.
func settle() { time.Sleep(60 * time.Millisecond) }

func (w *workspace) expectReuse(files int, records int64, exit int, want ...string) report.Container {
	w.t.Helper()
	settle()
	container := salesIn(w.expect(settings{}, exit, want...).Containers)
	equal(w.t, container.Reused, scan.Reused{Files: files, Records: records})
	return container
}

func salesIn(all []report.Container) report.Container { return all[len(all)-1] }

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

func TestTheBrokenRowsOfAnOnlyFileAreKeptWithItsAnswers(t *testing.T) {
	w := onFiles(t, day2, "id,v\n2,1\n3,1,surplus\n4,1\n5,1\n6,1\n").apply(salesChecks)
	first := w.expectReuse(0, 0, 1, "v pass 4/0")
	equal(t, first.BrokenRowCount, 1)
	equal(t, w.expectReuse(1, 4, 1, "v pass 4/0").BrokenRows, first.BrokenRows)
	w.expectAnomalies("active record")
	w.write(day3, "id,v\n7,1\n")
	equal(t, w.expectReuse(0, 0, 1, "v pass 5/0").BrokenRows, first.BrokenRows)
	w.write(day2, "id,v\n2,1\n")
	equal(t, w.expectReuse(1, 1, 0, "v pass 2/0").BrokenRowCount, 0)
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

func TestEveryKindOfCheckLeavesUnchangedFilesUnread(t *testing.T) {
	w := onFiles(t, day1, "id,v,at\n1,1,2020-01-01\n1,2,2020-01-03\n", day2, "id,v,at\n3,9,2999-01-01\n", "known.csv", "v\n1\n2\n").
		apply(`sales: {checks: [{name: a, rule: unique, field: id}, {name: b, rule: exists_in, field: v, ref: {container: known}},
		{name: c, rule: not_future, field: at}, {name: d, rule: metric, aggregate: median, field: v, max: 2},
		{name: e, rule: sum, field: v, group_by: [id], max: 5}, {name: f, rule: determined_by, field: v, by: [id]},
		{name: g, rule: freshness, field: at, max_age: 1d}, {name: h, rule: time_distribution_size, field: at, interval: 1d, max: 5}]}`)
	want := []string{"a fail 3/2", "b fail 3/1", "c fail 3/1", "d pass", "e fail", "f pass 3/0", "g fail", "h pass"}
	w.expectReuse(0, 0, 1, want...)
	w.pass(48 * time.Hour)
	w.expectReuse(2, 3, 1, want...)
}

func TestANewFileIsHeldOnlyAgainstThoseThatMayShareItsKeys(t *testing.T) {
	w := onFiles(t, day1, "id,v\nb,1\nb,2\nd,1\n", day2, "id,v\nk,1\nm,2\n", "sales_2026-03-09.csv", "id,v\nx,1\n", "known.csv", "v\n1\n2\n").
		apply(`sales: {checks: [{name: a, rule: unique, field: id}, {name: b, rule: exists_in, field: v, ref: {container: known}},
		{name: c, rule: sum, field: v, value: 8}]}`)
	w.expectReuse(0, 0, 1, "a fail 6/2", "b pass 6/0", "c pass")
	w.write(day3, "id,v\nn,1\n")
	w.expectReuse(3, 6, 1, "a fail 7/2", "b pass 7/0", "c fail")
	w.overwrite(day3, []byte("id,v\nm,3\n"))
	w.expectReuse(2, 4, 1, "a fail 7/4", "b fail 7/1", "c fail")
	w.overwrite("known.csv", []byte("v\n1\n3\n"))
	w.expectReuse(0, 0, 1, "a fail 7/4", "b fail 7/2", "c fail")
	ok(t, os.Remove(filepath.Join(w.folder, day3)))
	settle()
	w.expect(settings{}, 1, "a fail 6/2", "b fail 6/2", "c pass")
}

func TestAFileIsReadAgainWhenTheClockPassesOneOfItsTimes(t *testing.T) {
	w := onFiles(t, day1, "id,at\n1,2020-01-01 00:00:00\n")
	in := func(hours time.Duration) string { return w.pass(0).UTC().Add(hours * time.Hour).Format(time.DateTime) }
	w.write(day2, "id,at\n2,"+in(-1)+"\n3,"+in(5)+"\n4,"+in(50)+"\n")
	w.apply(`sales: {checks: [{name: a, rule: not_future, field: at}, {name: b, rule: not_null, field: id, filter: "at > now() - interval '3 hours'"}]}`)
	w.expectReuse(0, 0, 1, "a fail 4/2", "b pass 3/0")
	w.pass(time.Hour)
	w.expectReuse(2, 4, 1, "a fail 4/2", "b pass 3/0")
	w.pass(2 * time.Hour)
	w.expectReuse(1, 1, 1, "a fail 4/2", "b pass 2/0")
	w.pass(3 * time.Hour)
	settle()
	w.expect(settings{}, 1, "a fail 4/1", "b pass 2/0")
}

func TestTheOrphansOfAJSONArrayAreKept(t *testing.T) {
	w := onFiles(t, "sales.json", `[{"id": 1, "v": 1}, {"id": 2, "v": 5}]`, "known.csv", "v\n1\n").
		apply("sales: {checks: [{name: c, rule: exists_in, field: v, ref: {container: known}}]}")
	first := w.expectReuse(0, 0, 1, "c fail 2/1")
	equal(t, w.expectReuse(1, 2, 1, "c fail 2/1").Checks[0].Examples, first.Checks[0].Examples)
}

func TestNativeSQLIsAskedInEveryScan(t *testing.T) {
	w := onFiles(t, day1, "id\n1\n", day2, "id\n2\n").
		apply("sales: {checks: [{name: c, rule: satisfies_expression, expression: id > 0, native: true}, {name: d, rule: positive, field: id}]}")
	w.expectReuse(0, 0, 0, "c pass 2/0", "d pass 2/0")
	w.expectReuse(0, 0, 0, "c pass 2/0", "d pass 2/0")
}

func TestMaskingAFieldDropsTheAnswersOfContainersThatReadIt(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n", "known.csv", "v\n1\n").apply("sales: {checks: [{name: c, rule: exists_in, field: v, ref: {container: known}}]}")
	w.expectReuse(0, 0, 0, "c pass 1/0")
	equal(t, len(w.partials()) > 0, true)
	must(w.Containers.UpdateField(w.ctx, labels.FieldRef{ContainerID: w.container("known").ID, Field: "v"}, containers.FieldChange{Masked: new(true)}))(t)
	equal(t, len(w.partials()), 0)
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
