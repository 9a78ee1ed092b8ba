package operationtest

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// faulty has twenty rows, of which the first few fail.
func faulty(t *testing.T, failing int) *workspace {
	t.Helper()
	w := onPostgres(t, `CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT n, 1 FROM generate_series(1, 20) n`)
	w.exec(`UPDATE t SET v = -1 WHERE id <= %d`, failing)
	return w.apply(`t: {checks: [{name: v, rule: positive, field: v}]}`)
}

func two() settings { return settings{MaxAnomalies: new(2), Examples: new(2)} }

func TestFailuresPastTheLimitRollUpWithTheExactCount(t *testing.T) {
	w := faulty(t, 13)
	first := w.expect(settings{}, 1, "v fail 20/13").Containers[0].Checks[0]
	want := append(slices.Repeat([]string{"active record"}, 10), "active shape 3")
	w.expectAnomalies(want...)
	before := w.anomalies()[0]

	equal(t, w.run(settings{}).Containers[0].Checks[0].Examples, first.Examples)
	w.expectAnomalies(want...)
	after := must(w.Anomalies.Get(w.ctx, before.ID))(t)
	equal(t, after.LastSeen.After(before.LastSeen) && after.FirstSeen.Equal(before.FirstSeen), true)
	equal(t, len(after.History), 1)
	equal(t, w.db.Text(t, "SELECT count(*) FROM ("+after.Findings[0].SQL+") AS failing"), "13")
}

func TestTheLimitHoldsOverAllRuns(t *testing.T) {
	w := faulty(t, 2)
	w.run(two())
	w.exec(`INSERT INTO t VALUES (-1, -1), (-2, -1), (-3, -1)`)
	w.expect(two(), 1, "v fail 23/5")
	w.expectAnomalies("active record", "active record", "active shape 3")
}

func TestExamplesAndAnomaliesHaveLimitsOfTheirOwn(t *testing.T) {
	w := faulty(t, 3)
	equal(t, len(w.run(settings{Examples: new(0)}).Containers[0].Checks[0].Examples), 0)
	w.expectAnomalies("active shape 3")
	equal(t, len(w.run(settings{Examples: new(1)}).Containers[0].Checks[0].Examples), 1)
	w.expectAnomalies("resolved shape 3", "active record", "active record", "active record")
}

func TestARowThatFailsTwoChecksIsOneAnomalyAndNeitherHidesTheOther(t *testing.T) {
	w := faulty(t, 1)
	w.run(settings{})
	w.triage(store.Invalid, w.anomalies()...)
	w.apply(`t: {checks: [{name: v, rule: positive, field: v}, {name: listed, rule: expected_values, field: v, values: [1]}]}`)
	w.expect(settings{}, 1, "v fail 20/1", "listed fail 20/1")
	w.expectAnomalies("active record")
	equal(t, w.anomalies()[0].Checks, []string{"listed"})
}

func TestWhatReturnsIsReactivatedUnlessItIsInvalid(t *testing.T) {
	w := faulty(t, 4)
	w.run(settings{})
	for i, anomaly := range w.anomalies() {
		w.triage([]store.AnomalyStatus{store.Resolved, store.Discarded, store.Invalid, store.Acknowledged}[i], anomaly)
	}
	w.expect(settings{}, 1, "v fail 20/4")
	w.expectAnomalies("active record", "active record", "invalid record", "acknowledged record")
	history := must(w.Anomalies.Get(w.ctx, w.anomalies()[0].ID))(t).History
	equal(t, history[len(history)-1].Kind, store.EventReactivated)
}

func TestAnInvalidRollUpIsHeardAgainOnceItHasGrownTenfold(t *testing.T) {
	w := faulty(t, 2)
	none := settings{MaxAnomalies: new(0)}
	w.run(none)
	w.triage(store.Invalid, w.anomalies()...)
	w.exec(`UPDATE t SET v = -1 WHERE id < 20`)
	w.run(none)
	w.expectAnomalies("invalid shape 19")
	w.exec(`UPDATE t SET v = -1`)
	w.run(none)
	w.expectAnomalies("active shape 20")
}

func TestARecordKeepsItsIdentityThroughANewFieldAndANewKey(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, -1), (2, 1)`).apply(`t: {checks: [{name: v, rule: positive, field: v}]}`)
	w.run(settings{})
	for _, change := range []string{`ALTER TABLE t ADD note text DEFAULT 'new'`, `ALTER TABLE t ADD PRIMARY KEY (id)`} {
		w.exec(change)
		w.run(settings{})
		w.expectAnomalies("active record")
	}
}

func TestRowsThatRepeatAKeyAreOneRecordAndNoRollUp(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 1), (1, 2), (2, 1)`).apply(`t: {key: [id], checks: [{name: id, rule: unique, field: id}]}`)
	w.expect(settings{}, 1, "id fail 3/2")
	w.expectAnomalies("active record")
}

func TestAMendedRowResolvesWhileOthersStillFail(t *testing.T) {
	w := faulty(t, 6)
	w.run(two())
	w.exec(`UPDATE t SET v = 1 WHERE id = 1; INSERT INTO t VALUES (-1, -1), (-2, -1)`)
	w.run(two())
	// Row 2 is no longer among the examples, which proves nothing.
	w.expectAnomalies("resolved record", "active record", "active shape 5", "active record")
	w.exec(`UPDATE t SET v = 1`)
	w.expect(two(), 0, "v pass 22/0")
	equal(t, len(w.anomalies()), 0)
}

func TestAutoResolveNeedsProof(t *testing.T) {
	w := events(t)
	w.exec(`UPDATE events SET v = -1 WHERE id = 3`)
	w.run(settings{})
	w.exec(`UPDATE events SET v = 1`)
	for _, s := range []settings{{NoAutoResolve: true}, {Limit: 10}, {Incremental: true}, {Categories: []operation.Category{operation.Metadata}}} {
		w.run(s)
		w.expectAnomalies("active record")
	}
	w.exec(`ALTER TABLE events RENAME v TO hidden`)
	w.expect(settings{}, 2, "v error")
	w.exec(`ALTER TABLE events RENAME hidden TO v; CREATE TABLE kept AS TABLE events; TRUNCATE events`)
	w.expect(settings{}, 0, "v pass 0/0")
	w.expectAnomalies("active record")
	w.exec(`INSERT INTO events TABLE kept`)
	w.run(settings{})
	w.expectAnomalies("resolved record")
}

func TestAnotherValueOfAVariableProvesNothing(t *testing.T) {
	w := faulty(t, 1).apply(`t: {checks: [{name: v, rule: positive, field: v, filter: "id = ${id}"}]}`)
	of := func(id string) settings { return settings{Vars: map[string]string{"id": id}} }
	w.expect(of("1"), 1, "v fail 1/1")
	w.expect(of("2"), 0, "v pass 1/0")
	w.expectAnomalies("active record")
	w.exec(`UPDATE t SET v = 1`)
	w.run(of("1"))
	w.expectAnomalies("resolved record")
}

func TestContainerAndMetadataRulesResolveInAnyModeButNotOnAnEmptyTable(t *testing.T) {
	w := onPostgres(t, eventsTable).apply(`events: {incremental: seen, checks: [{name: total, rule: sum, field: v, max: 2}, {name: size, rule: volumetric, max: 2}]}`)
	w.expect(incremental(), 1, "total fail", "size fail")
	w.exec(`TRUNCATE events`)
	w.expect(incremental(), 0, "total pass", "size pass")
	w.expect(settings{Categories: []operation.Category{operation.Metadata}}, 0, "size pass")
	w.expectAnomalies("active shape", "active shape")
	w.event(1, "2026-01-01", 1)
	w.expect(settings{Categories: []operation.Category{operation.Metadata}}, 0, "size pass")
	w.expectAnomalies("active shape", "resolved shape")
	w.run(settings{Incremental: true, Limit: 1})
	w.expectAnomalies("resolved shape", "resolved shape")
}

func TestAFailureBelowFullCoverageIsOneShapeAnomaly(t *testing.T) {
	w := faulty(t, 3).apply(`t: {checks: [{name: v, rule: positive, field: v, coverage: 0.9}]}`)
	w.expect(settings{}, 1, "v fail 20/3")
	w.expectAnomalies("active shape 3")
}

func TestReorderingAChecksFileKeepsHistoryAndAnomalies(t *testing.T) {
	w := faulty(t, 1).apply(`t: {checks: [{rule: positive, field: v}, {rule: unique, field: id}, {rule: not_null, field: v}]}`)
	name := w.run(settings{}).Containers[0].Checks[0].Name
	w.apply("t: {checks: [ # a comment\n{rule: not_null, field: id}, {rule: not_null, field: v}, {rule: unique, field: id}, {rule: positive, field: v}]}")
	equal(t, len(w.run(settings{}).Containers[0].Checks), 4)
	w.expectAnomalies("active record")
	equal(t, must(w.Checks.History(w.ctx, w.check("t", name).ID, store.Page{}))(t).Total, 2)
}

func TestATrialStoresNothing(t *testing.T) {
	w := faulty(t, 12)
	verdict := must(w.Trial.Check(w.ctx, w.container("t").ID, rule.Spec{Rule: "not_negative", Field: "v"}))(t)
	equal(t, []any{verdict.Outcome, *verdict.Failing, len(verdict.Examples)}, []any{scan.Fail, int64(12), 10})
	w.expectAnomalies()
}

// everythingKept is all that the workspace has stored and logged, and the results in every format.
func (w *workspace) everythingKept(results ...report.Result) []byte {
	w.t.Helper()
	kept := bytes.NewBuffer(slices.Clone(w.log.Bytes()))
	for _, result := range results {
		for _, format := range []report.Format{report.Text, report.JSON, report.JUnit, report.HTML} {
			ok(w.t, result.Write(kept, report.Options{Format: format}))
		}
		ok(w.t, json.NewEncoder(kept).Encode(must(w.Operations.LogEntries(w.ctx, result.Operation.ID))(w.t)))
	}
	ok(w.t, w.Close())
	ok(w.t, filepath.WalkDir(w.config.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			kept.Write(must(os.ReadFile(path))(w.t))
		}
		return err
	}))
	return kept.Bytes()
}

func TestNoPlantedSecretIsKeptOrShown(t *testing.T) {
	t.Parallel()
	const password, code, address, batch = "Plant3dPassw0rd", "ZEBRAQUARTZ", "quokka.wombat", "73519046"
	w := newWorkspace(t, "")
	w.db = testengine.Postgres(t)
	user, target := w.db.User(t, password)
	w.exec(`CREATE TABLE t AS SELECT '%s' || n AS code, '%s' || n || '@example.com' AS mail, 'write to %[2]s@example.org' AS note,
		%[3]s * 100::bigint + n AS batch, nullif(n %% 40, 0) AS v FROM generate_series(1, 60) n; GRANT SELECT ON t TO %s`, code, address, batch, user)
	w.register(target).apply(`t: {key: [code], incremental: batch, fields: {code: {masked: true}, batch: {masked: true}}, checks: [
		{name: v, rule: not_null, field: v}, {name: top, rule: metric, aggregate: max, field: batch, max: 1},
		{name: cast, rule: not_null, field: v, filter: "CAST(code AS integer) > 0"}]}`)
	results := []report.Result{
		w.expect(settings{}, 2, "v fail 60/1", "top fail", "cast error"),
		w.run(settings{Type: operation.Profile, Infer: "thorough"}),
		w.run(settings{Incremental: true, Limit: 5}),
	}
	w.exec(`INSERT INTO t (code, batch) VALUES ('%s', %s * 100::bigint + 99)`, code, batch)
	kept := w.everythingKept(append(results, w.run(incremental()))...)
	contains(t, string(kept), "aaaaaa.aaaaaa")
	for _, planted := range []string{password, code, address, batch} {
		if at := bytes.Index(kept, []byte(planted)); at >= 0 {
			t.Errorf("%s is in the clear: %q", planted, kept[max(at-200, 0):at+40])
		}
	}
}

func TestAFieldMaskedDuringAScanIsNotStoredInTheClear(t *testing.T) {
	const planted = "ZEBRAQUARTZ"
	w := onPostgres(t, `CREATE TABLE t AS SELECT '`+planted+`' AS code, -1 AS v`).apply(`t: {checks: [{name: v, rule: positive, field: v}]}`)
	code := labels.FieldRef{ContainerID: w.container("t").ID, Field: "code"}
	result := must(w.Operations.Run(w.ctx, w.id, runner.RunRequest{Settings: settings{Profile: operation.ProfileOff}, Progress: atFirstRead(func(int64) {
		must(w.Containers.UpdateField(w.ctx, code, containers.FieldChange{Masked: new(true)}))(t)
	})}))(t)
	equal(t, verdicts(result), []string{"v fail 1/1"})
	equal(t, bytes.Contains(w.everythingKept(result), []byte(planted)), false)
}

func TestARefMaskedDuringAScanIsNotStoredInTheClear(t *testing.T) {
	const planted = "ZEBRAQUARTZ"
	w := onPostgres(t, `CREATE TABLE t AS SELECT 1 AS id, 'a' AS code; CREATE TABLE u AS SELECT 1 AS id, '`+planted+`' AS code`).
		apply(`t: {checks: [{name: same, rule: data_diff, key: [id], ref: {container: u}}]}`)
	code := labels.FieldRef{ContainerID: w.container("u").ID, Field: "code"}
	result := w.runWith(settings{Tables: []string{"t"}}, atFirstRead(func(int64) {
		must(w.Containers.UpdateField(w.ctx, code, containers.FieldChange{Masked: new(true)}))(t)
	}))
	equal(t, result.ExitCode(false), 1)
	equal(t, bytes.Contains(w.everythingKept(result), []byte(planted)), false)
}

func TestACheckArchivedDuringAScanOpensNoAnomaly(t *testing.T) {
	w := faulty(t, 1)
	id := w.check("t", "v").ID
	result := must(w.Operations.Run(w.ctx, w.id, runner.RunRequest{Settings: settings{Profile: operation.ProfileOff}, Progress: atFirstRead(func(int64) {
		ok(t, w.Checks.SetStatus(w.ctx, []int64{id}, store.CheckArchived, false))
	})}))(t)
	contains(t, result.Containers[0].Notes[0], "changed during the scan")
	w.expectAnomalies()
}
