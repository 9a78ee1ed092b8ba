package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

func everything() store.Scope { return store.Scope{All: true} }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// crowd is a workspace after random changes. It is large enough for both ways of searching.
type crowd struct {
	*store.Store
	containers []store.Container
	// checkOf holds the name of each anomaly's container and check.
	checkOf map[int64]string
}

func newCrowd(t *testing.T, at place, random *rand.Rand) crowd {
	c, ctx := crowd{Store: at.open(t), checkOf: map[int64]string{}}, t.Context()
	succeed(c.Write(ctx, func(q *store.Queries) error {
		datastores := []store.Datastore{addDatastore(ctx, q, "a"), addDatastore(ctx, q, "b")}
		var findings []store.Finding
		for i := range 70 {
			container := addContainer(ctx, q, pick(random, datastores...), fmt.Sprintf("InvoiceLine%02d", i))
			c.containers = append(c.containers, container)
			for _, field := range []string{"city", "amount", "unit price"} {
				check := addCheck(ctx, q, container, rule.Spec{Rule: "not_null", Field: field, Severity: pick(random, rule.Error, rule.Warn)})
				succeed(q.RecordOutcome(ctx, check.ID, pick(random, scan.Pass, scan.Fail, scan.Error, scan.Skipped), "", noon()))
				f := store.Finding{ContainerID: container.ID, CheckID: check.ID, Kind: pick(random, store.Record, store.RollUp), Status: store.Active, StatusAt: noon(), FirstSeen: noon(), LastSeen: noon()}
				f.AnomalyID = sure(q.NewAnomaly(ctx, container, f.Kind, noon()))
				succeed(q.SaveFinding(ctx, &f))
				succeed(q.SettleAnomaly(ctx, f.AnomalyID))
				findings, c.checkOf[f.AnomalyID] = append(findings, f), container.Name+" "+check.Name
			}
			succeed(q.MarkScanned(ctx, container, new(int64(i)), noon()))
		}
		for range 250 {
			f := pick(random, findings...)
			f.Status, f.StatusAt = pick(random, store.AnomalyStatuses()...), noon().Add(time.Duration(random.IntN(4))*time.Hour)
			succeed(q.SaveFinding(ctx, &f))
			succeed(q.SettleAnomaly(ctx, f.AnomalyID))
			succeed(q.AssignAnomaly(ctx, f.AnomalyID, pick(random, "", "ada")))
		}
		sure(q.PruneAnomalies(ctx, noon().Add(time.Minute), 1000))
		return q.DeleteContainer(ctx, c.containers[3], noon())
	}))
	return c
}

func TestListingsAndTheirTotalsAgreeWithTheRows(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		random, ctx := rand.New(rand.NewPCG(1, 2)), t.Context()
		c := newCrowd(t, at, random)
		rows := sure(c.Anomalies(ctx, everything(), store.AnomalyFilter{Statuses: store.AnomalyStatuses()}, store.Page{})).Items
		for range 100 {
			scope := pick(random, everything(), everything(), store.Scope{DatastoreIDs: []int64{2}}, store.Scope{})
			f := store.AnomalyFilter{
				DatastoreID: pick[int64](random, 0, 0, 1), ContainerID: pick(random, 0, 0, 0, pick(random, c.containers...).ID),
				Statuses: pick(random, store.OpenStatuses(), store.AnomalyStatuses(), []store.AnomalyStatus{store.Invalid}, []store.AnomalyStatus{store.Resolved, store.Discarded}),
				Kind:     pick(random, "", "", store.Shape), Severity: pick(random, "", "", rule.Warn), Assignee: pick(random, "", "", "ada"),
				Search: pick(random, "", "", "", "invoiceline", "LINE1 pri", "city", "absent"), BeforeID: pick[int64](random, 0, 0, 100),
			}
			want := slices.DeleteFunc(slices.Clone(rows), func(a store.Anomaly) bool { return !c.shows(scope, f, a) })
			page := store.Page{Offset: random.IntN(4), Limit: 5}
			got := sure(c.Anomalies(ctx, scope, f, page))
			expect(t, fmt.Sprintf("%+v in %+v", f, scope), got,
				store.Listing[store.Anomaly]{Items: want[min(page.Offset, len(want)):min(page.Offset+page.Limit, len(want))], Total: int64(len(want))})
		}
		expect(t, "containers", sure(c.Containers(ctx, everything(), store.ContainerFilter{}, store.Page{Limit: 5})).Total, int64(69))
		expect(t, "containers that hold a text", sure(c.Containers(ctx, everything(), store.ContainerFilter{Search: "eline0"}, store.Page{Limit: 5})).Total, int64(9))
		expect(t, "a wildcard is text", sure(c.Containers(ctx, everything(), store.ContainerFilter{Search: "line_"}, store.Page{Limit: 5})).Total, int64(0))
		succeed(c.MarkScanned(ctx, c.containers[1], new(int64(1001)), noon()))
		both := sure(c.Datastores(ctx, everything(), "", store.Page{})).Items
		expect(t, "records", []int64{both[0].Records + both[1].Records, both[0].Uncounted + both[1].Uncounted}, []int64{69*70/2 - 3 + 1000, 0})
		for _, d := range sure(c.Datastores(ctx, everything(), "", store.Page{})).Items {
			count := func(outcome scan.Outcome) int64 {
				return sure(c.Checks(ctx, everything(), store.CheckFilter{DatastoreID: d.ID, Outcome: outcome}, store.Page{})).Total
			}
			expect(t, "health", []int64{d.ActiveChecks, d.Passing, d.Failing + d.Warning, d.Erroring}, []int64{count(""), count(scan.Pass), count(scan.Fail), count(scan.Error)})
		}
	})
}

func (c crowd) shows(scope store.Scope, f store.AnomalyFilter, a store.Anomaly) bool {
	lacks := func(word string) bool { return !strings.Contains(strings.ToLower(c.checkOf[a.ID]), word) }
	return (scope.All || slices.Contains(scope.DatastoreIDs, a.DatastoreID)) && slices.Contains(f.Statuses, a.Status) &&
		anyOr(f.DatastoreID, a.DatastoreID) && anyOr(f.ContainerID, a.ContainerID) && anyOr(f.Kind, a.Kind) && anyOr(f.Severity, a.Severity) &&
		anyOr(f.Assignee, a.Assignee) && (f.BeforeID == 0 || a.ID < f.BeforeID) && !slices.ContainsFunc(strings.Fields(strings.ToLower(f.Search)), lacks)
}

func anyOr[T comparable](wanted, got T) bool { return wanted == *new(T) || wanted == got }

func TestALongListIsCountedOnlySoFar(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		c := addContainer(ctx, s.Queries, addDatastore(ctx, s.Queries, "shop"), "orders")
		succeed(s.Write(ctx, func(q *store.Queries) error {
			for range 1100 {
				succeed(q.InsertSchemaChange(ctx, &store.SchemaChange{ContainerID: c.ID, At: noon()}))
			}
			return nil
		}))
		near, far := sure(s.SchemaChanges(ctx, c.ID, store.Page{Limit: 10})), sure(s.SchemaChanges(ctx, c.ID, store.Page{Offset: 90, Limit: 10}))
		expect(t, "totals", []any{near.Total, near.More, far.Total, far.More}, []any{int64(1010), true, int64(1100), false})
	})
}

func TestASkippedCheckKeepsItsLastVerdict(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		id := addCheck(ctx, s.Queries, addContainer(ctx, s.Queries, addDatastore(ctx, s.Queries, "shop"), "orders"), rule.Spec{Rule: "unique", Field: "id"}).ID
		for before, after := range map[scan.Outcome]scan.Outcome{scan.Fail: scan.Fail, scan.Pass: scan.Pass, scan.Error: scan.Skipped} {
			succeed(s.RecordOutcome(ctx, id, before, "", noon()))
			succeed(s.RecordOutcome(ctx, id, scan.Skipped, "", noon()))
			expect(t, "after "+string(before), sure(s.Check(ctx, id)).Outcome, after)
		}
	})
}
