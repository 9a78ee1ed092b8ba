package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// scanHistory is random scans of one container, an hour apart, and all the results that they stored.
type scanHistory struct {
	datastore store.Datastore
	container store.Container
	checks    []store.Check
	results   []store.CheckResult
}

func addScans(t *testing.T, q *store.Queries, scans int) (h scanHistory) {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	h.datastore = addDatastore(ctx, q, "d")
	h.container = addContainer(ctx, q, h.datastore, "c")
	for i := range 11 { // so that one id begins with another
		h.checks = append(h.checks, addCheck(ctx, q, h.container, rule.Spec{Rule: "not_null", Field: fmt.Sprint("f", i)}))
	}
	outcomes, previous := append(slices.Repeat([]scan.Outcome{scan.Pass}, 12), scan.Fail, scan.Error, scan.Skipped, scan.Skipped), map[int64]scan.Outcome{}
	for hour := range scans {
		at := noon().Add(time.Duration(hour) * time.Hour)
		op := store.Operation{DatastoreID: h.datastore.ID, Type: operation.Scan, CreatedAt: at, StartedAt: at, EndedAt: at}
		succeed(q.AddOperation(ctx, &op))
		succeed(q.AddUnits(ctx, []store.Unit{{OperationID: op.ID, DatastoreID: op.DatastoreID, ContainerID: h.container.ID}}))
		var results []store.CheckResult
		for _, check := range h.checks[random.IntN(2):] {
			outcome := outcomes[random.IntN(len(outcomes))]
			results = append(results, store.CheckResult{
				OperationID: op.ID, ContainerID: h.container.ID, CheckID: check.ID, Revision: int64(hour / 10), At: at, Outcome: outcome, Previous: previous[check.ID],
				Verdict: scan.CheckResult{Outcome: outcome, Message: fmt.Sprint("+ secret\n", random.IntN(2)), Asserted: new(int64(hour / 3))},
			})
			previous[check.ID] = outcome
		}
		succeed(q.AddUnitResults(ctx, sure(q.Units(ctx, op.ID, store.Page{})).Items[0].ID, results))
		h.results = append(h.results, results...)
	}
	return h
}

func (h scanHistory) where(test func(store.CheckResult) bool) []store.CheckResult {
	return slices.DeleteFunc(slices.Clone(h.results), func(r store.CheckResult) bool { return !test(r) })
}

func expectResults(t *testing.T, what string, got, want []store.CheckResult) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(store.CheckResult{}, "ID"), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// expectWhole asks every question about results, and answers it from the plain list.
func (h scanHistory) expectWhole(t *testing.T, q *store.Queries) {
	t.Helper()
	ctx, middle := t.Context(), h.results[len(h.results)/2]
	ofOperation := h.where(func(r store.CheckResult) bool { return r.OperationID == middle.OperationID })
	expectResults(t, "an operation", sure(q.OperationResults(ctx, middle.OperationID)), ofOperation)
	expectResults(t, "a container", sure(q.ContainerResults(ctx, middle.OperationID, h.container.ID)), ofOperation)
	tallies := sure(q.CheckTallies(ctx, store.Period{DatastoreID: h.datastore.ID, Since: middle.At, Until: middle.At.AddDate(1, 0, 0)}))
	for i, check := range h.checks {
		own := h.where(func(r store.CheckResult) bool { return r.CheckID == check.ID })
		slices.Reverse(own)
		expectResults(t, "a history", sure(q.CheckHistory(ctx, check.ID, store.Page{})).Items, own)
		page := sure(q.CheckHistory(ctx, check.ID, store.Page{Offset: 2, Limit: 3}))
		expectResults(t, "a page", page.Items, own[2:5])
		expect(t, "its total", page.Total, int64(len(own)))

		var passed int64
		var judged []store.CheckResult
		for _, r := range own {
			expect(t, "passed since", sure(q.PassedSince(ctx, check.ID, r.At)), passed > 0 || !r.At.After(middle.At) &&
				slices.ContainsFunc(own, func(later store.CheckResult) bool { return later.Outcome == scan.Pass && later.At.After(r.At) }))
			if r.Outcome == scan.Pass && !r.At.Before(middle.At) {
				passed++
			}
			if (r.Outcome == scan.Pass || r.Outcome == scan.Fail) && !r.At.After(middle.At) {
				judged = append(judged, r)
			}
		}
		expect(t, "passes", tallies[i].Passed, passed)
		expect(t, "onset", sure(q.OnsetOf(ctx, check.ID, middle.At)), store.Onset{
			Since: middle.At, FirstScan: judged[0].OperationID, PriorScan: judged[1].OperationID, FailedBefore: judged[1].Outcome == scan.Fail,
		})
	}
}

func TestPackedResultsReadAsTheyWereStored(t *testing.T) {
	onBothEngines(t, func(t *testing.T, at place) {
		s, ctx := at.open(t), t.Context()
		var h scanHistory
		succeed(s.Write(ctx, func(q *store.Queries) error { h = addScans(t, q, 24); return nil }))
		h.expectWhole(t, s.Queries)

		hide := func(r store.CheckResult) scan.CheckResult {
			r.Verdict.Message = strings.ReplaceAll(r.Verdict.Message, "secret", "hidden")
			return r.Verdict
		}
		succeed(s.Write(ctx, func(q *store.Queries) error { return q.RewriteVerdicts(ctx, h.checks[0].ID, hide) }))
		for i, r := range h.results {
			if r.CheckID == h.checks[0].ID {
				h.results[i].Verdict = hide(r)
			}
		}
		h.expectWhole(t, s.Queries)

		before := noon().Add(5 * time.Hour)
		expect(t, "pruned", sure(s.PruneOperations(ctx, before)), int64(5))
		h.results = h.where(func(r store.CheckResult) bool { return !r.At.Before(before) })
		copied := place{home: t.TempDir()}.open(t)
		succeed(s.CopyTo(ctx, copied))
		h.expectWhole(t, copied.Queries)

		sure(s.PruneOperations(ctx, noon().AddDate(1, 0, 0)))
		var sets int
		succeed(s.DB().QueryRow(`SELECT count(*) FROM result_sets`).Scan(&sets))
		expect(t, "sets that are left", sets, 0)
	})
}

func TestAUnitsSummaryComesBackWhole(t *testing.T) {
	s, ctx := place{home: t.TempDir()}.open(t), t.Context()
	h := addScans(t, s.Queries, 1)
	usual := store.UnitSummary{ContainerStatus: "available", Records: 3, Checks: 2, ActiveChecks: 4, ProfileID: 5, ProfileReason: "new", SavedSeconds: 0.5, Key: []string{"id"}}
	rare := usual
	rare.Notes, rare.Reused = []string{"a note"}, scan.Reused{Files: 1, Records: 3}
	for i, summary := range []store.UnitSummary{{}, usual, rare} {
		succeed(s.AddUnits(ctx, []store.Unit{{OperationID: h.results[0].OperationID, ContainerID: h.container.ID, Summary: summary}}))
		expect(t, "summary", sure(s.Units(ctx, h.results[0].OperationID, store.Page{})).Items[i+1].Summary, summary)
	}
}
