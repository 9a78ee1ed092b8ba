package operationtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func incremental() settings { return settings{Incremental: true} }

const eventsTable = `CREATE TABLE events (id int PRIMARY KEY, seen timestamp NULL, v int, w int);
	INSERT INTO events VALUES (1, '2026-05-01 08:00', 1, 1), (2, '2026-05-01 09:00', 1, 1), (3, '2026-05-01 10:00', 1, 1)`

const eventsChecks = `events: {incremental: seen, checks: [{name: v, rule: positive, field: v}]}`

func events(t *testing.T) *workspace {
	t.Helper()
	return onPostgres(t, eventsTable).apply(eventsChecks)
}

func (w *workspace) event(id int, seen string, v int) {
	w.t.Helper()
	w.exec(`INSERT INTO events VALUES (%d, '%s', %d, %[3]d)`, id, seen, v)
}

func TestTiesAndNullIdentifiersAreReadAndNotDoubled(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *testengine.Database{"PostgreSQL": testengine.Postgres, "MySQL": testengine.MySQL} {
		t.Run(name, func(t *testing.T) {
			w := onDatabase(t, start(t), eventsTable).apply(eventsChecks)
			w.expect(incremental(), 0, "v pass 3/0")
			w.expect(incremental(), 0, "v skipped")
			w.exec(`INSERT INTO events VALUES (4, '2026-05-01 10:00', -1, 1), (5, NULL, -1, 1)`)
			w.expect(incremental(), 1, "v fail 3/2")
			w.expect(incremental(), 1, "v skipped")
			w.expectAnomalies("active record", "active record")
		})
	}
}

func TestAFullReadMovesTheStartingPoint(t *testing.T) {
	w := events(t)
	w.expect(settings{}, 0, "v pass 3/0")
	w.expect(incremental(), 0, "v skipped")
	w.event(4, "2026-05-01 11:00", 1)
	equal(t, w.expect(incremental(), 0, "v pass 2/0").Containers[0].Records, 2)
}

func TestTheLookbackCoversRowsCommittedLate(t *testing.T) {
	w := events(t)
	w.run(settings{})
	w.event(4, "2026-05-01 09:45", -1)
	w.event(5, "2026-05-01 09:44", -1)
	w.expect(incremental(), 1, "v fail 2/1")
	must(w.Containers.Update(w.ctx, w.container("events").ID, containers.ContainerChange{Lookback: new("20m")}))(t)
	w.expect(incremental(), 1, "v fail 3/2")
}

func TestTheLookbackSpansTheHourThatAClockRepeats(t *testing.T) {
	w := events(t)
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{Zone: "Europe/Paris"}}))(t)
	w.setClock(time.Date(2026, time.October, 25, 0, 58, 0, 0, time.UTC))
	w.event(4, "2026-10-25 02:57", 1)
	w.run(settings{})
	w.pass(10 * time.Minute)
	w.event(5, "2026-10-25 02:01", -1)
	w.expect(incremental(), 1, "v fail 2/1")
}

func TestARowFarAheadDoesNotBlindLaterScans(t *testing.T) {
	w := events(t)
	w.exec(`CREATE TABLE loads (batch int, v int); INSERT INTO loads VALUES (1, 1), (2, 1), (999999, 1)`)
	w.apply(eventsChecks + `, loads: {incremental: batch, checks: [{name: load, rule: positive, field: v}]}`)
	w.event(4, "2099-01-01", 1)
	w.run(settings{})
	w.expect(incremental(), 0, "v skipped", "load skipped")
	w.event(5, "2026-05-01 11:00", -1)
	w.exec(`INSERT INTO loads VALUES (3, -1)`)
	w.expect(incremental(), 1, "v fail 3/1", "load fail 3/1")
	w.exec(`INSERT INTO loads VALUES (4, -2)`)
	w.expect(incremental(), 1, "v skipped", "load fail 3/2")
}

func TestEachCheckHasItsOwnStartingPoint(t *testing.T) {
	w := events(t)
	w.run(incremental())
	w.event(4, "2026-05-01 11:00", 1)
	const both = `events: {incremental: seen, checks: [{name: v, rule: positive, field: v}, {name: w, rule: min_value, field: w, value: %d}]}`
	w.apply(fmt.Sprintf(both, 0)).expect(incremental(), 0, "v pass 2/0", "w pass 4/0")

	w.event(5, "2026-05-01 12:00", 1)
	w.event(6, "2026-05-01 13:00", 1)
	w.expect(settings{Incremental: true, Checks: []string{"v"}}, 0, "v pass 3/0")
	w.expect(incremental(), 0, "v skipped", "w pass 3/0")
	w.apply(fmt.Sprintf(both, 1)).expect(incremental(), 0, "v skipped", "w pass 6/0")
}

func TestALimitedScanAlwaysMovesOn(t *testing.T) {
	w := events(t)
	w.exec(`INSERT INTO events SELECT n, '2026-05-01 10:00', 1, 1 FROM generate_series(4, 8) n`)
	w.event(9, "2026-05-01 10:01", 1)
	w.event(10, "2026-05-01 11:00", 1)
	w.event(11, "2026-05-01 12:00", -1)
	limited := settings{Incremental: true, Limit: 2}
	contains(t, w.expect(limited, 0, "v pass 2/0").Containers[0].Notes[0], "record limit")
	w.expect(limited, 0, "v pass 7/0")
	w.expect(limited, 0, "v pass 8/0")
	w.expect(limited, 1, "v fail 2/1")
	w.expect(limited, 1, "v skipped")
}

func TestALimitedFullReadLeavesTheStartingPoint(t *testing.T) {
	w := events(t)
	w.exec(`UPDATE events SET v = -1 WHERE id = 3`)
	equal(t, w.expect(settings{Limit: 2}, 0, "v pass 2/0").Containers[0].Records, 2)
	w.expect(incremental(), 1, "v fail 3/1")
}

func TestALimitedFullReadSaysSoAndDoesNotHideAKnownFault(t *testing.T) {
	w := events(t)
	w.exec(`UPDATE events SET v = -1 WHERE id = 3`)
	result := w.expect(settings{Limit: 2}, 0, "v pass 2/0")
	contains(t, result.Summary(), "read only up to the record limit")
	contains(t, result.Containers[0].Checks[0].Message, "past the record limit")
	w.expect(settings{}, 1, "v fail 3/1")
	w.expect(settings{Limit: 2}, 1, "v pass 2/0")
	equal(t, w.check("events", "v").Outcome, "fail")
}

// expectRollUp runs an incremental scan that keeps one record anomaly, and holds the roll-up's message to a start.
func (w *workspace) expectRollUp(start string) {
	w.t.Helper()
	w.run(settings{Incremental: true, MaxAnomalies: new(1)})
	open := w.anomalies()
	equal(w.t, open[len(open)-1].Message[:len(start)], start)
}

func TestARollUpCountsRowsThatComeLate(t *testing.T) {
	w := events(t)
	w.exec(`UPDATE events SET v = -1`)
	w.expectRollUp("2 failing rows")
	w.event(4, "2026-05-01 10:01", -1)
	w.expectRollUp("3 failing rows")
	w.exec(`INSERT INTO events VALUES (5, '2026-05-01 09:59', -1, 1), (6, NULL, -1, 1), (7, '2026-05-01 10:02', -1, 1)`)
	w.expectRollUp("6 failing rows")

	options := must(w.Datastores.Get(w.ctx, w.id))(t).Options
	options.EstimateAbove = 2
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &options}))(t)
	w.exec(`ANALYZE events; INSERT INTO events VALUES (8, '2026-05-01 10:00', -1, 1)`)
	w.expectRollUp("at least 6 failing rows")
	w.exec(`UPDATE events SET seen = '2026-05-01 07:00' WHERE id <> 1; INSERT INTO events VALUES (9, '2026-05-02', -1, 1)`)
	w.expectRollUp("at least 7 failing rows")
}

func TestARollUpCountsRowsThatAreAddedToAFile(t *testing.T) {
	w := onFiles(t, "log_1.csv", "id,v\n1,-1\n2,-1\n3,-1\n", "log_2.csv", "id,v\n4,-1\n").apply(`log: {checks: [{name: v, rule: positive, field: v}]}`)
	w.expectRollUp("3 failing rows")
	w.write("log_2.csv", "id,v\n4,-1\n5,-1\n")
	w.write("log_3.csv", "id,v\n6,-1\n")
	w.expectRollUp("5 failing rows")
}

func TestAThresholdNeverMovesThePointOverUnreadRows(t *testing.T) {
	w := events(t)
	w.run(settings{})
	w.event(4, "2026-05-02 00:00", -1)
	w.event(5, "2026-05-03 00:00", 1)
	w.expect(settings{Incremental: true, Since: "2026-05-03"}, 0, "v pass 1/0")
	w.expect(incremental(), 1, "v fail 3/1")

	w.event(6, "2026-05-04 00:00", 1)
	w.expect(settings{Incremental: true, Since: "2026-05-01 09:00"}, 1, "v fail 5/1")
	w.expect(incremental(), 1, "v skipped")
	_, err := w.try(settings{Incremental: true, Since: "42"})
	refused(t, err, problem.Invalid, `"seen"`)
}

func TestAContainerWithoutAnIdentifierIsReadInFullAndSaysSo(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t (v int); INSERT INTO t VALUES (1), (2)`).apply(`t: {checks: [{name: v, rule: positive, field: v}]}`)
	w.run(incremental())
	contains(t, w.expect(settings{Incremental: true, Limit: 1}, 0, "v pass 2/0").Containers[0].Notes[0], "read in full")
}

func TestRulesThatAreNotRowLocalStayRight(t *testing.T) {
	w := onPostgres(t, eventsTable+`; UPDATE events SET v = id; CREATE TABLE parents AS SELECT generate_series(1, 3) AS id`).apply(`
		events: {incremental: seen, checks: [{name: once, rule: unique, field: v}, {name: parent, rule: exists_in, field: v, ref: {container: parents, field: id}}]}`)
	w.run(incremental())
	w.event(4, "2026-05-02", 2)
	w.exec(`DELETE FROM parents WHERE id = 1`)
	w.expect(incremental(), 1, "once fail 4/2", "parent fail 4/1")
}

func TestAnEarlierFaultKeepsTheGateRedWhileItIsActive(t *testing.T) {
	w := events(t)
	w.exec(`UPDATE events SET v = -1 WHERE id IN (1, 3)`)
	w.expect(incremental(), 1, "v fail 3/2")
	w.expect(incremental(), 1, "v skipped")
	equal(t, w.container("events").Failing, 1)
	w.triage(store.Discarded, w.anomalies()[1])
	w.expect(incremental(), 1, "v skipped")
	w.expectAnomalies("active record", "discarded record")

	w.exec(`UPDATE events SET v = 1`)
	w.event(4, "2026-05-02", 1)
	w.expect(incremental(), 1, "v pass 2/0")
	w.triage(store.Resolved, w.anomalies()...)
	w.expect(incremental(), 0, "v skipped")
}

func TestARollUpAddsUpIncrementalReadsWithoutCountingARowTwice(t *testing.T) {
	w := events(t)
	few := settings{Incremental: true, MaxAnomalies: new(1), Examples: new(2)}
	w.exec(`INSERT INTO events SELECT n, '2026-05-02', -1, 1 FROM generate_series(11, 15) n`)
	w.run(few)
	w.expectAnomalies("active record", "active shape 4")
	w.run(few)
	w.expectAnomalies("active record", "active shape 4")
	w.exec(`INSERT INTO events SELECT n, '2026-05-03', -1, 1 FROM generate_series(21, 23) n`)
	w.run(few)
	w.expectAnomalies("active record", "active shape 7")
	few.Incremental = false
	w.run(few)
	w.expectAnomalies("active record", "active shape 7")
}

// model drives a table as its users would, and remembers the time up to which its rows have come.
type model struct {
	*workspace
	random *rand.Rand
	rows   int
	latest time.Time
	floor  int
}

func (m *model) insert() {
	for range 1 + m.random.IntN(5) {
		m.rows++
		seen := m.latest
		switch m.random.IntN(8) {
		case 0: // a tie
		case 1:
			seen = m.latest.Add(-time.Duration(m.random.IntN(15)) * time.Minute)
		case 2:
			seen = time.Time{}
		case 3:
			seen = m.latest.AddDate(50+m.random.IntN(3), 0, 0)
		default:
			m.latest = m.latest.Add(time.Duration(1+m.random.IntN(40)) * time.Minute)
			seen = m.latest
		}
		m.exec(`INSERT INTO events VALUES (%d, nullif('%s', '0001-01-01 00:00:00')::timestamp, %d, %d)`,
			100+m.rows, seen.Format(time.DateTime), m.random.IntN(4), m.random.IntN(20))
	}
}

func (m *model) editCheck() {
	m.floor++
	m.apply(fmt.Sprintf(`events: {incremental: seen, checks: [{name: v, rule: positive, field: v}, {name: w, rule: min_value, field: w, value: %d}]}`, m.floor))
}

func roomy(s settings) settings {
	s.MaxAnomalies, s.Examples, s.NoAutoResolve = new(1000), new(1000), true
	return s
}

func (m *model) scan() {
	s := roomy(settings{Incremental: m.random.IntN(8) > 0})
	switch m.random.IntN(6) {
	case 0:
		s.Checks = []string{[]string{"v", "w"}[m.random.IntN(2)]}
	case 1, 2:
		s.Limit = 1 + m.random.Int64N(4)
	case 3:
		s.Incremental, s.Since = true, m.latest.Add(-time.Duration(m.random.IntN(90))*time.Minute).Format(time.DateTime)
	case 4:
		equal(m.t, m.abortAtFirstRead(s).Operation.Status, "aborted")
		return
	}
	m.run(s)
}

func failingIDs(check report.Check) (ids []string) {
	for _, example := range check.Examples {
		id, _ := example.Row.Get("id")
		ids = append(ids, id.Text)
	}
	slices.Sort(ids)
	return ids
}

func TestIncrementalScansTogetherSeeEveryBadRow(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{workspace: onPostgres(t, eventsTable), random: rand.New(rand.NewPCG(seed, 4)), latest: time.Date(2026, time.May, 1, 10, 0, 0, 0, time.UTC)}
			m.editCheck()
			for range 50 {
				[]func(){m.insert, m.insert, m.insert, m.insert, m.scan, m.scan, m.scan, m.scan, m.scan, m.editCheck}[m.random.IntN(10)]()
			}
			for behind := true; behind; {
				behind = len(m.run(roomy(settings{Incremental: true, Limit: 5})).Containers[0].Notes) > 0
			}
			seen := map[string][]string{}
			for _, anomaly := range m.anomalies() {
				for _, finding := range must(m.Anomalies.Get(m.ctx, anomaly.ID))(t).Findings {
					id, _ := finding.Examples[0].Row.Get("id")
					seen[finding.Check] = append(seen[finding.Check], id.Text)
				}
			}
			for _, check := range m.run(roomy(settings{})).Containers[0].Checks {
				equal(t, len(check.Examples) > 0, true)
				equal(t, slices.Sorted(slices.Values(seen[check.Name])), failingIDs(check))
			}
		})
	}
}
