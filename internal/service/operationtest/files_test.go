package operationtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
)

const (
	day1, day2, day3 = "sales_2026-01-01.csv", "sales_2026-01-02.csv", "sales_2026-01-03.csv"
	salesChecks      = `sales: {key: [id], checks: [{name: v, rule: positive, field: v}]}`
)

func TestFilesAreTrackedOneByOne(t *testing.T) {
	w := onFiles(t, day2, "id,v\n1,1\n2,1\n", day3, "id,v\n3,1\n").apply(salesChecks)
	w.expect(settings{}, 0, "v pass 3/0")
	w.expect(incremental(), 0, "v skipped")

	w.write(day1, "id,v\n4,-1\n")
	long := time.Date(2001, time.January, 1, 0, 0, 0, 0, time.UTC)
	ok(t, os.Chtimes(filepath.Join(w.folder, day1), long, long))
	example := w.expect(incremental(), 1, "v fail 1/1").Containers[0].Checks[0].Examples[0]
	equal(t, []any{example.File, example.Line}, []any{day1, int64(2)})
	w.expect(incremental(), 1, "v skipped")
}

func TestAReplacedFileProvesOnlyItsOwnRowsMended(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,-1\n", day2, "id,v\n2,-1\n3,1\n").apply(salesChecks)
	w.run(incremental())
	w.write(day2, "id,v\n2,1\n3,1\n")
	w.expect(incremental(), 1, "v pass 2/0")
	w.expectAnomalies("active record", "resolved record")
	w.write(day1, "id,v\n1,1\n")
	w.expect(incremental(), 0, "v pass 1/0")
}

func TestARecordLimitMovesOnThroughFiles(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n2,1\n3,-1\n", day2, "id,v\n4,1\n5,-1\n").apply(salesChecks)
	w.expect(settings{Limit: 2}, 0, "v pass 2/0")
	limited := settings{Incremental: true, Limit: 2}
	w.expect(limited, 0, "v pass 2/0")
	w.expect(limited, 1, "v fail 2/1")
	w.expect(limited, 1, "v fail 1/1")
	w.expect(limited, 1, "v skipped")
	w.expectAnomalies("active record", "active record")
}

func TestAThresholdOnFilesGoesByTheIdentifierOrElseTheirTimes(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,-1\n2,1\n").apply(salesChecks)
	between := w.pass(time.Hour).Format(time.DateTime)
	w.write(day2, "id,v\n3,1\n")
	w.expect(settings{Incremental: true, Since: between}, 0, "v pass 1/0")
	w.apply(`sales: {incremental: id, checks: [{name: v, rule: positive, field: v}]}`)
	w.expect(settings{Incremental: true, Since: "2"}, 0, "v pass 2/0")
	w.expect(incremental(), 1, "v fail 2/1")
}

func TestLatestJudgesTheFileWithTheLatestDate(t *testing.T) {
	w := onFiles(t, day2, "id,v\n1,-1\n", day1, "id,v\n1,-1\n2,-1\n").apply(`sales: {files: latest, checks: [{name: v, rule: positive, field: v}]}`)
	w.expect(settings{}, 1, "v fail 1/1")
	w.expect(incremental(), 1, "v skipped")
	w.write(day3, "id,v\n1,1\n")
	w.expect(incremental(), 0, "v pass 1/0")
	w.expectAnomalies("resolved record")
}

const snapshots = `sales: {files: each, checks: [{name: id, rule: unique, field: id}, {name: size, rule: volumetric, comparison: change, min: 0}]}`

func TestEachJudgesEverySnapshotOnItsOwn(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n2,1\n", day2, "id,v\n1,1\n2,1\n3,1\n").apply(snapshots)
	for range 2 {
		equal(t, w.expect(settings{}, 0, "id pass 5/0", "size pass").Containers[0].Records, 5)
	}
	equal(t, len(must(w.Checks.Measurements(w.ctx, w.check("sales", "size").ID))(t)), 2)
	w.expect(incremental(), 0, "id skipped", "size skipped")

	w.write(day3, "id,v\n1,1\n1,2\n")
	contains(t, w.expect(incremental(), 1, "id fail 2/2", "size fail").Containers[0].Checks[1].Message, day3)
	w.expect(incremental(), 1, "id skipped", "size skipped")
	w.write(day3, "id,v\n1,1\n2,2\n3,1\n")
	w.expect(incremental(), 0, "id pass 3/0", "size pass")
	equal(t, len(w.anomalies()), 0)
}

func TestAnAcceptedSnapshotPassesWhenItIsReadAgain(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n2,1\n", day2, "id,v\n1,1\n").apply(snapshots)
	w.expect(settings{}, 1, "id pass 3/0", "size fail")
	must(w.Accept.Anomaly(w.ctx, w.anomalies()[0].ID))(t)
	w.write(day3, "id,v\n1,1\n")
	w.expect(settings{}, 0, "id pass 4/0", "size pass")
	w.expectAnomalies("resolved shape")
}

func TestOneFileIsJudgedWithItsPatternsChecksAndHistory(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n1,2\n", day2, "id,v\n1,1\n2,1\n", "other.csv", "a\n1\n").apply(snapshots)
	w.run(settings{})
	w.write(day3, "id,v\n1,1\n")
	result := w.expect(settings{File: filepath.Join(w.folder, day3)}, 1, "id pass 1/0", "size fail")
	equal(t, names(result), []string{"sales"})
	w.expectAnomalies("active record", "active record", "active shape")
	w.expect(settings{File: day2}, 0, "id pass 2/0", "size pass")

	_, err := w.try(settings{File: filepath.Join(t.TempDir(), day3)})
	refused(t, err, problem.NotFound, day3)
}

func TestABrokenRowIsAnAnomalyUntilItsFileIsMended(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n2,1,surplus\n3,1\n4,1\n5,1\n", day2, "id,v\n6,1\n").apply(salesChecks)
	broken := w.expect(incremental(), 1, "v pass 5/0").Containers[0].BrokenRows
	equal(t, []any{broken[0].File, broken[0].Line}, []any{day1, int64(3)})
	contains(t, w.anomalies()[0].Message, day1+":3")
	w.expect(incremental(), 1, "v skipped")
	w.expect(settings{}, 1, "v pass 5/0")
	w.expectAnomalies("active record")
	equal(t, w.score(), 50.0)
	w.write(day1, "id,v\n1,1\n2,1\n")
	w.expect(incremental(), 0, "v pass 2/0")
	equal(t, w.score(), 100.0)
	w.expectAnomalies("resolved record")
}

func TestAProfileReportsTheRowsThatItLeftOut(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n2,1,surplus\n3,1\n4,1\n5,1\n")
	equal(t, w.run(settings{Type: operation.Profile, Infer: operation.InferOff}).Containers[0].BrokenRowCount, 1)
	w.expect(settings{Profile: operation.ProfileFull, Infer: operation.InferOff}, 1)
	w.expectAnomalies("active record")
}

func TestACorruptFileIsNamedAndNothingPassesBesideIt(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,1\n").apply(salesChecks)
	w.write(day2, "id,v\n2,\xff\xfe\n")
	for range 2 {
		equal(t, w.expect(incremental(), 2, "v error").Containers[0].BrokenFiles[0].Path, day2)
	}
	w.expectAnomalies("active shape")
	ok(t, os.Remove(filepath.Join(w.folder, day2)))
	w.expect(incremental(), 0, "v pass 1/0")
	equal(t, len(w.anomalies(store.Resolved)), 1)
}

func TestAFileThatChangesDuringTheScanProvesNothing(t *testing.T) {
	w := onFiles(t, day1, "id,v\n1,-1\n").apply(salesChecks)
	w.run(settings{})
	w.write(day1, "id,v\n1,1\n")
	w.runWith(settings{}, atFirstRead(func(int64) { w.write(day1, "id,v\n1,2\n") }))
	equal(t, w.anomalies()[0].Status, store.Active)
}

func TestIsTypeJudgesAValueAsItIsWritten(t *testing.T) {
	w := onFiles(t,
		"point.csv", "n,day\n1,2026-01-01\n5.0,2026-01-02\n1e3,2026-01-03 00:00\n\"1,000\",2026-01-04\n",
		"comma.csv", "n;x\n1;1,5\n5,0;2,5\n1.000;3,5\n2.000;4,5\n",
	).apply(`comma: {checks: [{name: n, rule: is_type, field: n, type: integer}]},
		point: {types: {day: date}, checks: [{name: n, rule: is_type, field: n, type: integer}, {name: day, rule: is_type, field: day, type: date},
		{name: wide, rule: is_type, field: n, type: decimal}, {name: sign, rule: positive, field: n}]}`)
	w.expect(settings{}, 1, "n fail 4/1", "n fail 4/2", "day fail 4/1", "wide pass 4/0", "sign pass 4/0")
}

func TestTheSQLOfAFileRunsOutsideAssay(t *testing.T) {
	w := onFiles(t,
		"sales_1.csv", "Sales\n\nid;day;total\n1;2026-01-01;1.234,50\n2;soon;-1,5\n3;2026-01-03;-\n", "sales_2.csv", "total;id\nn/k;4\n2,5;9\n",
		"people.jsonl", `{"id": 1, "at": {"age": -3}}`+"\n"+`{"id": 2, "at": {"age": 30}}`+"\n"+`{"id": 3}`+"\n")
	engine := local.New(local.Options{TempDir: t.TempDir()})
	defer engine.Close()
	conn := must(engine.Reading(w.folder).Conn(w.ctx))(t)
	ok(t, conn.Exec(w.ctx, "COPY (SELECT unnest([1, 1, 2]) AS id) TO "+local.Literal(filepath.Join(w.folder, "twins.parquet"))))
	w.apply(`people: {checks: [{name: age, rule: positive, field: at.age}]}, twins: {checks: [{name: id, rule: unique, field: id}]},
		sales: {null_values: ["-"], checks: [{name: total, rule: between, field: total, min: 0, max: 1234.5}, {name: day, rule: not_future, field: day},
		{name: who, rule: exists_in, field: id, ref: {container: people, field: id}}]}`)
	w.expect(settings{}, 1, "age fail 2/1", "total fail 4/2", "day fail 3/1", "who fail 5/2", "id fail 3/2")
	for _, check := range must(w.Checks.List(w.ctx, store.CheckFilter{}, store.Page{}))(t).Items {
		verdict, rows := must(w.Checks.History(w.ctx, check.ID, store.Page{}))(t).Items[0].Verdict, int64(0)
		ok(t, conn.Rows(w.ctx, verdict.SQL, func([]schema.Value) error { rows++; return nil }))
		equal(t, []any{verdict.SQL, rows}, []any{verdict.SQL, *verdict.Failing})
	}
}
