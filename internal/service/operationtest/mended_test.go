package operationtest

import (
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/store"
)

const mended = "a scan found it mended"

// lastWords is the reason in the last entry of an anomaly's history.
func (w *workspace) lastWords(anomalyID int64) string {
	w.t.Helper()
	history := must(w.Anomalies.Get(w.ctx, anomalyID))(w.t).History
	return history[len(history)-1].Text
}

func onStock(t *testing.T, rows string) *workspace {
	t.Helper()
	w := onFiles(t, "t.csv", "item,qty,note\n"+rows).apply(`t: {checks: [{name: qty, rule: positive, field: qty}]}`)
	w.run(settings{})
	return w
}

func (w *workspace) restock(rows string) {
	w.t.Helper()
	w.write("t.csv", "item,qty,note\n"+rows)
	w.run(settings{})
}

func TestAKeylessRowKeepsItsAnomalyThroughEdits(t *testing.T) {
	w := onStock(t, "pen,5,a\nink,-1,b\n")
	ok(t, w.Anomalies.Triage(w.ctx, anomalies.Triage{IDs: []int64{1}, Status: store.Acknowledged, Assignee: new("ana")}))
	for _, rows := range []string{"pen,5,a\nink,-1,c\n", "ink,-2,c\npen,5,a\n", "ink,-2,b\npen,5,a\n"} {
		w.restock(rows)
		w.expectAnomalies("acknowledged record")
	}
	w.write("t.csv", "item,qty\nink,-2\npen,5\n")
	w.run(settings{})
	w.expectAnomalies("acknowledged record")
	equal(t, w.anomalies()[0].Assignee, "ana")
}

func TestAnotherRowsFaultDoesNotInheritAnAnomaly(t *testing.T) {
	w := onStock(t, "pen,5,a\nink,-1,a\n")
	w.triage(store.Acknowledged, w.anomalies()...)
	w.restock("pen,-1,a\nink,5,a\n")
	w.expectAnomalies("resolved record", "active record")
	equal(t, w.lastWords(1), mended)
	w.restock("quill,-7,z\nink,5,a\n")
	w.expectAnomalies("resolved record", "resolved record", "active record")
	contains(t, w.lastWords(2), "changed or gone")
}

func TestARowThatBreaksIsNotMendedAndABrokenRowMayMove(t *testing.T) {
	w := onStock(t, "pen,5,a\ncap,5,a\nink,-1,b\n")
	for _, rows := range []string{"pen,5,a\ncap,5,a\nink,-1,b,c\n", "pen,5,a\ncap,5,a\nnib,5,a\nink,-1,b,c\n"} {
		w.restock(rows)
		w.expectAnomalies("active record", "active record")
	}
	w.restock("pen,5,a\nink,1,b\n")
	w.expectAnomalies("resolved record", "resolved record")
}

func TestALooserCheckMendsNothing(t *testing.T) {
	w := faulty(t, 1)
	w.run(settings{})
	w.apply(`t: {checks: [{name: v, rule: positive, field: v, coverage: 0.9}]}`).run(settings{})
	contains(t, w.lastWords(1), "changed")
}

func TestARowThatGrowsTooOldForAFilterIsNotMended(t *testing.T) {
	w := onPostgres(t, eventsTable).apply(`events: {checks: [{name: v, rule: positive, field: v, filter: "seen > now() - interval '1 day'"}]}`)
	w.event(4, "2026-06-01 08:00", -1)
	w.expect(settings{}, 1, "v fail 1/1")
	w.pass(48 * time.Hour)
	w.expect(settings{}, 0, "v pass 0/0")
	w.expectAnomalies("active record")
	w.exec(`UPDATE events SET v = 1`)
	w.run(settings{})
	w.expectAnomalies("resolved record")
}

func TestMendingForOneValueOfAVariableLeavesAnothersShapeOpen(t *testing.T) {
	w := faulty(t, 2).apply(`t: {checks: [{name: v, rule: sum, field: v, min: 0, filter: "id = ${id}"}]}`)
	of := func(id string) settings { return settings{Vars: map[string]string{"id": id}} }
	w.run(of("1"))
	w.run(of("2"))
	w.exec(`UPDATE t SET v = 1 WHERE id = 2`)
	w.expect(of("2"), 0, "v pass")
	w.expectAnomalies("active shape", "resolved shape")
}

func TestMendingOneFileLeavesTheSameFaultInAnotherOpen(t *testing.T) {
	w := onFiles(t, "log_1.csv", "id,v\n1,-1\n").apply(`log: {checks: [{name: v, rule: positive, field: v}]}`)
	w.run(incremental())
	w.write("log_2.csv", "id,v\n1,-1\n")
	w.run(incremental())
	w.write("log_2.csv", "id,v\n1,1\n")
	w.run(incremental())
	w.expectAnomalies("active record")
	w.write("log_1.csv", "id,v\n1,1\n")
	w.run(settings{})
	w.expectAnomalies("resolved record")
}

func TestMarkingInvalidDoesNotSilenceAnotherFault(t *testing.T) {
	w := faulty(t, 1).apply(`t: {checks: [{name: v, rule: positive, field: v}, {name: size, rule: volumetric, min: 21}]}`)
	w.run(settings{})
	w.triage(store.Invalid, w.anomalies()...)
	w.run(settings{})
	w.exec(`INSERT INTO t VALUES (21, 1)`)
	w.run(settings{})
	w.expectAnomalies("invalid record", "invalid shape")
	w.exec(`DELETE FROM t WHERE id > 1; UPDATE t SET v = -500`)
	w.run(settings{})
	w.expectAnomalies("active record", "active shape")
}

func TestACheckWithNothingLeftToMeasureLosesItsPass(t *testing.T) {
	w := faulty(t, 0).apply(`t: {checks: [{name: v, rule: metric, field: v, aggregate: avg, min: 1}]}`)
	w.expect(settings{}, 0, "v pass")
	w.exec(`UPDATE t SET v = NULL`)
	w.run(settings{})
	equal(t, w.check("t", "v").Outcome, "skipped")
}
