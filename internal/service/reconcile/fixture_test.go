package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// maxAnomalies is how many open records each check may have.
const maxAnomalies = 3

// fixture is a state with one container and two checks. It alone builds the package's inputs.
type fixture struct {
	t         *testing.T
	state     *store.Store
	container store.Container
	city, zip store.Check
	now       time.Time
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
	var err error
	f.state, err = store.Open(t.Context(), t.TempDir(), "")
	f.must(err)
	t.Cleanup(func() { _ = f.state.Close() })
	datastore := store.Datastore{Name: "shop", Target: "/shop", CreatedAt: f.now}
	f.must(f.state.InsertDatastore(t.Context(), &datastore))
	f.container = store.Container{DatastoreID: datastore.ID, Name: "orders", Status: store.Available, CreatedAt: f.now}
	f.must(f.state.InsertContainer(t.Context(), &f.container))
	f.city, f.zip = f.addCheck("city"), f.addCheck("zip")
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) addCheck(field string) store.Check {
	check := store.Check{
		DatastoreID: f.container.DatastoreID, ContainerID: f.container.ID, Name: field,
		Spec: rule.Spec{Rule: "not_null", Field: field}, Status: store.CheckActive, CreatedAt: f.now, UpdatedAt: f.now,
	}
	f.must(f.state.SaveCheck(f.t.Context(), &check, f.container.Name))
	return check
}

// verdict is what a scan saw through one check. By default it read every row, and may close findings.
type verdict struct {
	check  store.Check
	result scan.CheckResult
	// damage, if set, stands for the check and its result.
	damage *source.Damage
	// partial means that only some rows were read, among them all those of the files in entire.
	partial bool
	entire  []string
	reread  bool
	// repeated counts failing rows that an earlier read may have counted too.
	repeated      int64
	noAutoResolve bool
	foreign       []int64
}

func (v verdict) judgement() reconcile.Judgement {
	judgement := reconcile.Judgement{
		Check: v.check,
		Parts: []reconcile.Part{{Result: v.result, Entire: v.entire, Reread: v.reread, Repeated: v.repeated}},
	}
	if v.damage != nil {
		judgement = reconcile.Damage(*v.damage, v.entire)
	}
	judgement.Whole, judgement.Closes, judgement.Foreign = !v.partial, !v.noAutoResolve, v.foreign
	return judgement
}

// apply reconciles a scan an hour after the last, and gives the standing of its first verdict.
func (f *fixture) apply(verdicts ...verdict) reconcile.Standing {
	f.t.Helper()
	f.now = f.now.Add(time.Hour)
	seen := reconcile.Scan{Container: f.container, At: f.now, MaxAnomalies: maxAnomalies, Examples: 2}
	for _, v := range verdicts {
		seen.Judgements = append(seen.Judgements, v.judgement())
	}
	var standings []reconcile.Standing
	f.must(f.state.Write(f.t.Context(), func(q *store.Queries) (err error) {
		standings, err = reconcile.Apply(f.t.Context(), q, seen)
		return err
	}))
	return standings[0]
}

func passed() scan.CheckResult { return scan.CheckResult{Outcome: scan.Pass, Failing: new(int64(0))} }

// failed is a row rule's failure on so many rows. Each example is a record's digest, or FILE/DIGEST.
func failed(rows int64, examples ...string) scan.CheckResult {
	result := scan.CheckResult{Outcome: scan.Fail, Failing: &rows, Message: "values are missing"}
	for _, name := range examples {
		example := scan.Example{Record: scan.Record{Digest: name}}
		if file, _, inFile := strings.Cut(name, "/"); inFile {
			example.File = file
		}
		result.Examples = append(result.Examples, example)
	}
	return result
}

func (f *fixture) anomaly(id int64) store.Anomaly {
	f.t.Helper()
	anomaly, err := f.state.Anomaly(f.t.Context(), id)
	f.must(err)
	return anomaly
}

func (f *fixture) findings(check store.Check) []store.Finding {
	f.t.Helper()
	findings, err := f.state.FindingsOfCheck(f.t.Context(), check.ID, store.AnomalyStatuses()...)
	f.must(err)
	return findings
}

// setStatus gives an anomaly's findings a status, as a person would.
func (f *fixture) setStatus(anomalyID int64, status store.AnomalyStatus) {
	f.t.Helper()
	findings, err := f.state.FindingsIn(f.t.Context(), anomalyID)
	f.must(err)
	for _, finding := range findings {
		finding.Status, finding.StatusAt = status, f.now
		if status == store.Invalid {
			finding.DismissedFailing = finding.Failing
		}
		f.must(f.state.SaveFinding(f.t.Context(), &finding))
	}
	f.must(f.state.SettleAnomaly(f.t.Context(), anomalyID))
}

// expectFindings compares all findings of a check, each as "ANOMALY WHAT STATUS". WHAT is a record's digest,
// "shape", or "rollup=ROWS".
func (f *fixture) expectFindings(check store.Check, want ...string) {
	f.t.Helper()
	var got []string
	for _, finding := range f.findings(check) {
		what := string(finding.Kind)
		switch finding.Kind {
		case store.Record:
			what = finding.Digest
		case store.RollUp:
			what += fmt.Sprint("=", *finding.Failing)
		}
		got = append(got, fmt.Sprint(finding.AnomalyID, " ", what, " ", finding.Status))
	}
	f.expect("findings of "+check.Name, got, want)
}

// expectHistory compares an anomaly's events, each as "KIND STATUS".
func (f *fixture) expectHistory(anomalyID int64, want ...string) {
	f.t.Helper()
	events, err := f.state.AnomalyEvents(f.t.Context(), anomalyID)
	f.must(err)
	var got []string
	for _, event := range events {
		got = append(got, fmt.Sprint(event.Kind, " ", event.Status))
	}
	f.expect("history", got, want)
}

func (f *fixture) expect(what string, got, want any) {
	f.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
