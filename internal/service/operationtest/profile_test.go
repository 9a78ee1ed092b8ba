package operationtest

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func smartScan() settings { return settings{Profile: operation.ProfileSmart} }

func smartProfile() settings {
	return settings{Type: operation.Profile, Profile: operation.ProfileSmart}
}

func reasons(result report.Result) (all []string) {
	for _, container := range result.Containers {
		all = append(all, fmt.Sprint(container.Profiled, " ", container.ProfileReason))
	}
	return all
}

func TestSmartProfilesTenTablesThenNoneThenOne(t *testing.T) {
	t.Parallel()
	server := testengine.PrivatePostgres(t, "log_statement=all")
	w := newWorkspace(t, "")
	w.db = server.Database(t)
	for n := range 10 {
		w.exec(`CREATE TABLE story%d AS SELECT n AS id, 'kind ' || n %% 3 AS kind FROM generate_series(1, 50) n`, n)
	}
	w.register(w.db.URL)
	// profiled gives the result, and the tables that the server's log shows to have been queried for it.
	profiled := func() (report.Result, []string) {
		from := len(server.Log())
		result := w.run(smartProfile())
		marker := fmt.Sprint("end of operation ", result.Operation.ID)
		w.exec(`SELECT '%s'`, marker)
		eventually(t, "the server's log", func() bool { return regexp.MustCompile(marker).MatchString(server.Log()) })
		return result, slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`story\d`).FindAllString(server.Log()[from:], -1))))
	}
	first, queried := profiled()
	equal(t, reasons(first), slices.Repeat([]string{"true new"}, 10))
	equal(t, queried, names(first))

	w.exec(`INSERT INTO story3 VALUES (51, 'kind 1')`)
	second, queried := profiled()
	equal(t, reasons(second), slices.Repeat([]string{"false schema unchanged"}, 10))
	equal(t, queried, nil)
	equal(t, second.Containers[0].SavedSeconds > 0 && second.Containers[0].Records == 50, true)

	w.exec(`ALTER TABLE story7 ADD note text`)
	third, queried := profiled()
	equal(t, reasons(third)[7], "true schema changed")
	equal(t, queried, []string{"story7"})
	equal(t, must(w.Operations.Get(w.ctx, third.Operation.ID))(t).Profiled, 1)
}

func numbers(rows int, more string) string {
	text := "id,kind,amount\n"
	for n := 1; n <= rows; n++ {
		text += fmt.Sprintf("%d,%s,%d\n", n, []string{"red", "green", "blue"}[n%3], 10+n*7%50)
	}
	return text + more
}

func TestChangedRowsMarkAProfileStaleAndRefreshItOnlyOnRequest(t *testing.T) {
	w := onFiles(t, "a.csv", numbers(60, ""), "b.csv", numbers(60, ""))
	w.run(smartScan())
	w.write("a.csv", numbers(61, ""))
	result := w.run(smartScan())
	equal(t, reasons(result), []string{"false schema unchanged", "false schema unchanged"})
	equal(t, []bool{result.Containers[0].Stale, result.Containers[1].Stale}, []bool{true, false})

	equal(t, reasons(w.run(settings{Type: operation.Profile, RefreshStale: true})), []string{"true data changed", "false schema unchanged"})
	equal(t, w.run(smartScan()).Containers[0].Stale, false)
	equal(t, reasons(w.run(settings{Type: operation.Profile, Tables: []string{"a"}})), []string{"true a full profile was asked for"})
	equal(t, must(w.Containers.Profiles(w.ctx, w.container("a").ID, store.Page{}))(t).Total, 3)
}

func TestAMissingSignalIsUnknownAndNeverUnchanged(t *testing.T) {
	w := onPostgres(t, `CREATE VIEW v AS SELECT n AS id FROM generate_series(1, 50) n`)
	w.run(smartProfile())
	equal(t, w.run(smartProfile()).Containers[0].Profiled, false)
	equal(t, w.run(settings{Type: operation.Profile, RefreshStale: true}).Containers[0].Profiled, true)
}

func TestAProfileThatWasTooSmallAbortedOrNarrowedDoesNotCount(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t AS SELECT n AS id, n AS v FROM generate_series(1, 3) n`)
	equal(t, w.abortAtFirstRead(smartScan()).Operation.Status, "aborted")
	narrowed := w.run(settings{Type: operation.Profile, Fields: []string{"V"}, Infer: operation.InferOff}).Containers[0]
	equal(t, []bool{narrowed.Fields[0].Statistics != nil, narrowed.Fields[1].Statistics != nil}, []bool{false, true})
	equal(t, reasons(w.run(smartScan())), []string{"true new"})
	equal(t, reasons(w.run(smartScan())), []string{"false schema unchanged"})
	w.exec(`INSERT INTO t SELECT n, n FROM generate_series(4, 100) n`)
	equal(t, reasons(w.run(smartScan())), []string{"true it was too small to infer from, and has grown"})

	_, err := w.try(settings{Type: operation.Profile, Fields: []string{"idd"}})
	refused(t, err, problem.NotFound, `did you mean "id"`)
}

func TestAContainerTooSmallToInferFromSaysSoAndGivesItsSize(t *testing.T) {
	w := onFiles(t, "t.csv", "note\na\n\"\"\nb\n")
	container := w.run(smartScan()).Containers[0]
	equal(t, container.Records, 3)
	contains(t, container.Notes[0], "fewer than 20 rows")
}

func failedRules(result report.Result) (rules []string) {
	for _, check := range result.Containers[0].Checks {
		if check.Outcome == scan.Fail {
			rules = append(rules, check.Rule)
		}
	}
	return rules
}

func TestProfilingAgainLoosensNothingUntilAPersonAccepts(t *testing.T) {
	w := onFiles(t, "t.csv", numbers(300, ""))
	first := w.run(smartScan())
	equal(t, first.ExitCode(false), report.ExitOK)
	equal(t, first.Containers[0].Inferred, len(first.Containers[0].Checks))

	more := ""
	for n := 301; n <= 330; n++ {
		more += fmt.Sprintf("%d,violet,20\n", n)
	}
	w.write("t.csv", numbers(300, more))
	equal(t, failedRules(w.run(settings{Profile: operation.ProfileFull})), []string{"expected_values"})

	accepted := must(w.Accept.Anomaly(w.ctx, w.anomalies()[0].ID))(t)[0]
	equal(t, accepted.Origin, store.Inferred)
	equal(t, len(w.anomalies()), 0)
	equal(t, failedRules(w.run(smartScan())), nil)

	ok(t, w.Checks.SetStatus(w.ctx, []int64{accepted.ID}, store.CheckArchived, true))
	for _, check := range w.run(settings{Profile: operation.ProfileFull}).Containers[0].Checks {
		equal(t, check.Rule == "expected_values", false)
	}
}

func TestACheckOfAFileIsNotRetunedBehindItsBack(t *testing.T) {
	w := faulty(t, 1)
	w.run(settings{})
	_, err := w.Accept.Anomaly(w.ctx, w.anomalies()[0].ID)
	refused(t, err, problem.Conflict, "checks.yaml:2")
}

func TestInferredChecksCanArriveAsDrafts(t *testing.T) {
	w := onFiles(t, "t.csv", numbers(60, ""))
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{InferredAs: store.ArriveDraft}}))(t)
	equal(t, w.expect(smartScan(), 2).Containers[0].Inferred > 0, true)
}

func (w *workspace) resize(rows int) {
	w.t.Helper()
	w.pass(24 * time.Hour)
	w.exec(`TRUNCATE t; INSERT INTO t SELECT generate_series(1, %d)`, rows)
}

func TestAnOldSpikeDoesNotWidenALearnedBand(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (id int)`).apply(`t: {checks: [{name: size, rule: volumetric, comparison: learned}]}`)
	for n := range 30 {
		rows := 98 + n*3%5
		if n == 9 {
			rows = 1000
		}
		w.resize(rows)
		if result := w.run(settings{}); n == 0 {
			equal(t, verdicts(result), []string{"size skipped"})
		}
	}
	w.resize(130)
	w.expect(settings{}, 1, "size fail")
	w.resize(101)
	w.expect(settings{}, 0, "size pass")
	history := must(w.Checks.Measurements(w.ctx, w.check("t", "size").ID))(t)
	equal(t, []any{len(history), history[30].Rejected, history[31].Band != nil}, []any{32, true, true})
}

func TestAFigureThatFailedIsNoBaselineUntilItIsAccepted(t *testing.T) {
	const checks = `t: {checks: [{name: size, rule: volumetric, comparison: percent_change, min: -10, max: %d}]}`
	w := onPostgres(t, `CREATE TABLE t (id int)`).apply(fmt.Sprintf(checks, 10))
	w.resize(100)
	w.expect(settings{}, 0, "size skipped")
	w.resize(200)
	w.expect(settings{}, 1, "size fail")
	w.apply(fmt.Sprintf(checks, 20)).expect(settings{}, 1, "size fail")
	must(w.Accept.Anomaly(w.ctx, w.anomalies()[0].ID))(t)
	w.expect(settings{}, 0, "size pass")
}

func TestALearnedBandStartsFromTheRowsThatExist(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t AS SELECT created_at FROM generate_series('2026-04-01'::timestamp, '2026-06-01 12:00', '1 hour') created_at`).
		apply(`t: {checks: [{name: size, rule: volumetric, comparison: learned}]}`)
	w.expect(settings{}, 0, "size pass")
}

func TestAFieldThatCannotBeReadIsTriedAloneUntilItCanBe(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE raw AS SELECT n AS id, n::text AS size FROM generate_series(1, 50) n;
		UPDATE raw SET size = 'x' WHERE id = 7; CREATE VIEW typed AS SELECT id, size::int FROM raw`)
	scan := smartScan()
	scan.Tables = []string{"typed"}
	equal(t, reasons(w.run(scan)), []string{"true new"})
	second := w.run(scan)
	equal(t, reasons(second), []string{"false schema unchanged"})
	contains(t, second.Containers[0].Notes[0], "size could not be profiled")
	w.exec(`UPDATE raw SET size = '7' WHERE id = 7`)
	equal(t, reasons(w.run(scan)), []string{"true its last profile was incomplete"})
	equal(t, reasons(w.run(scan)), []string{"false schema unchanged"})
}
