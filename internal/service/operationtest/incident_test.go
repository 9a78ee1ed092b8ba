package operationtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// incidents lists those of some statuses, the open ones by default, oldest first.
func (w *workspace) incidents(statuses ...store.AnomalyStatus) []incidents.Incident {
	w.t.Helper()
	list := must(w.Incidents.List(w.ctx, store.IncidentFilter{Statuses: statuses}, store.Page{}))(w.t).Items
	slices.Reverse(list)
	return list
}

// expectIncidents holds the open incidents to "container > affected", in any order.
func (w *workspace) expectIncidents(want ...string) {
	w.t.Helper()
	got := lists.Map(w.incidents(), func(i incidents.Incident) string {
		return strings.TrimSuffix(i.Container+" > "+strings.Join(i.Affected, " "), " > ")
	})
	slices.Sort(got)
	equal(w.t, got, want)
}

func (w *workspace) changeIncident(id int64, change incidents.IncidentChange) {
	w.t.Helper()
	ok(w.t, w.Incidents.Triage(w.ctx, incidents.IncidentTriage{IDs: []int64{id}, IncidentChange: change}))
}

// A clinic has no times and no inferred checks, so that only lineage, fields, rows and scans tell its faults apart.
const clinicTables = `
	CREATE TABLE patients AS SELECT n AS id, 'p' || n AS name, 30 + n % 40 AS age FROM generate_series(1, 50) n;
	CREATE TABLE visits AS SELECT n AS id, 1 + n % 50 AS patient_id, 'ward' AS unit, 10 + n % 9 AS fee FROM generate_series(1, 200) n;
	CREATE TABLE scripts AS SELECT n AS id, 1 + n % 50 AS patient_id FROM generate_series(1, 100) n;
	CREATE TABLE beds AS SELECT n AS id, 1 AS size FROM generate_series(1, 20) n;
	CREATE VIEW stays AS SELECT v.id AS stay_id, v.fee AS price, v.unit, p.age FROM visits v LEFT JOIN patients p ON p.id = v.patient_id;
	CREATE MATERIALIZED VIEW bills AS SELECT stay_id, price FROM stays;
	CREATE VIEW small_beds AS SELECT id, size FROM beds WHERE id <= 10; CREATE VIEW large_beds AS SELECT id, size FROM beds WHERE id > 10`

const clinicChecks = `
	patients: {key: [id], checks: [{rule: volumetric, min: 45}, {rule: between, field: age, min: 0, max: 120}]},
	visits: {key: [id], checks: [{rule: positive, field: fee}, {rule: not_null, field: unit}, {rule: not_null, field: patient_id},
		{rule: exists_in, field: patient_id, ref: {container: patients, field: id}}, {rule: expected_schema, fields: [id, patient_id, unit, fee]}]},
	scripts: {checks: [{rule: exists_in, field: patient_id, ref: {container: patients, field: id}}]},
	stays: {key: [stay_id], checks: [{rule: positive, field: price}, {rule: not_null, field: age}, {rule: max_value, field: age, value: 120}]},
	bills: {key: [stay_id], checks: [{rule: positive, field: price}]},
	small_beds: {checks: [{rule: positive, field: size}]}, large_beds: {checks: [{rule: positive, field: size}]}`

func onClinic(t *testing.T) *workspace {
	w := onPostgres(t, clinicTables).apply(clinicChecks)
	w.run(settings{})
	w.expectIncidents()
	return w
}

func (w *workspace) spoil(statements string) {
	w.t.Helper()
	w.pass(time.Hour)
	w.db.Exec(w.t, statements)
	w.run(settings{})
}

func TestAnomaliesAreGroupedByTheirCause(t *testing.T) {
	t.Parallel()
	const negativeFees, refresh = `UPDATE visits SET fee = -1 WHERE id <= 30`, `REFRESH MATERIALIZED VIEW bills`
	for name, c := range map[string]struct{ scans, want []string }{
		"a field that is renamed on the way": {[]string{negativeFees + ";" + refresh}, []string{"visits > bills stays"}},
		"a table that is built later":        {[]string{negativeFees, refresh}, []string{"visits > bills stays"}},
		"a fault that goes on":               {[]string{negativeFees, `UPDATE visits SET fee = 0 WHERE id = 99`}, []string{"visits > stays"}},
		"a cause that is mended before its effect shows": {
			[]string{negativeFees, refresh + `; UPDATE visits SET fee = 5`}, []string{"visits > bills stays"},
		},
		"rows that others refer to": {[]string{`DELETE FROM patients WHERE id > 40`}, []string{"patients > scripts stays visits"}},
		"two faults that meet in a view": {
			[]string{negativeFees + `; UPDATE patients SET age = 999 WHERE id = 45`}, []string{"patients > stays", "visits > stays"},
		},
		"two faults in other rows and fields of one table": {
			[]string{negativeFees + `; UPDATE visits SET unit = NULL WHERE id = 150`}, []string{"visits", "visits > stays"},
		},
		"the same rows in two fields": {[]string{`UPDATE visits SET fee = -1, unit = NULL WHERE id = 7`}, []string{"visits > stays"}},
		"many checks at once": {
			[]string{`INSERT INTO visits VALUES (201, 1, NULL, 5), (202, NULL, 'a', 5), (203, 1, 'a', -5)`}, []string{"visits > stays"},
		},
		"a later fault beside an old one": {
			[]string{negativeFees, `UPDATE visits SET unit = NULL WHERE id = 150`}, []string{"visits", "visits > stays"},
		},
		"other rows of the same field downstream": {
			[]string{`UPDATE visits SET fee = -1 WHERE id = 1; ` + refresh + `; UPDATE visits SET fee = 3 - id WHERE id IN (1, 9)`},
			[]string{"bills", "visits > stays"},
		},
		"views of a table that has no checks": {[]string{`UPDATE beds SET size = 0 WHERE id IN (1, 11, 12)`}, []string{"large_beds > small_beds"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := onClinic(t)
			for _, statements := range c.scans {
				w.spoil(statements)
			}
			w.expectIncidents(c.want...)
		})
	}
}

func TestAnIncidentEndsAndReturns(t *testing.T) {
	t.Parallel()
	for engine, stateURL := range map[string]func(*testing.T) string{
		"sqlite": func(*testing.T) string { return "" }, "postgres": func(t *testing.T) string { return testengine.Postgres(t).URL },
	} {
		t.Run(engine, func(t *testing.T) {
			w := newWorkspace(t, stateURL(t))
			w.folder = t.TempDir()
			scan := func(lacking int) []string {
				w.write("orders.csv", ordersLacking(lacking))
				result := w.run(settings{})
				var states []string
				for _, incident := range result.Incidents {
					states = append(states, fmt.Sprint(incident.ID, " ", incident.State()))
				}
				return states
			}
			w.write("orders.csv", ordersLacking(0))
			w.register(w.folder).apply(cityCheck)
			equal(t, scan(2), []string{"1 new"})
			equal(t, w.incidents()[0].Summary, "orders has 2 rows with no city since 2026-06-01.")

			w.changeIncident(1, incidents.IncidentChange{Status: store.Acknowledged, SnoozeUntil: new("2h")})
			equal(t, scan(3), []string{"1 snoozed"})
			equal(t, len(w.incidents(store.Snoozed)), 1)
			equal(t, len(w.incidents(store.OpenStatuses()...)), 0)
			w.pass(2 * time.Hour)
			equal(t, len(w.incidents(store.Acknowledged)), 1)

			// A person's word that it is mended does not hold against the next scan.
			w.changeIncident(1, incidents.IncidentChange{Status: store.Resolved})
			equal(t, len(w.anomalies()), 0)
			equal(t, scan(3), []string{"1 active"})
			equal(t, scan(0), []string{"1 mended"})
			equal(t, scan(0), nil)
			equal(t, scan(3), []string{"2 new"})
			equal(t, w.incidents(store.Resolved)[0].Anomalies, w.incidents()[0].Anomalies)

			ok(t, os.Rename(filepath.Join(w.folder, "orders.csv"), filepath.Join(w.folder, "other.csv")))
			w.run(settings{Type: operation.Sync})
			ok(t, w.Containers.Remove(w.ctx, w.container("orders").ID))
			equal(t, len(w.incidents(incidents.Statuses()...)), 0)
		})
	}
}

func TestAPersonsMergeAndSplitOutlastScans(t *testing.T) {
	w := onClinic(t)
	w.spoil(`UPDATE visits SET fee = -1 WHERE id = 1; UPDATE patients SET age = -1 WHERE id = 45`)
	open := w.incidents()
	merged := must(w.Incidents.Merge(w.ctx, []int64{open[0].ID, open[1].ID}))(t)
	equal(t, len(merged.Anomalies), 3)
	refused(t, w.Incidents.Triage(w.ctx, incidents.IncidentTriage{IDs: []int64{open[1].ID}, IncidentChange: incidents.IncidentChange{Comment: "x"}}),
		problem.Conflict, fmt.Sprint("act on incident ", merged.ID))
	w.run(settings{})
	equal(t, len(w.incidents()), 1)

	_, err := w.Incidents.Split(w.ctx, merged.ID, merged.Anomalies)
	refused(t, err, problem.Invalid, "not all")
	inView := merged.Failures[slices.IndexFunc(merged.Failures, func(f incidents.Failure) bool { return f.Container == "stays" })]
	equal(t, must(w.Incidents.Split(w.ctx, merged.ID, inView.Anomalies))(t).Container, "stays")
	w.spoil(`UPDATE visits SET fee = -1 WHERE id = 2`)
	equal(t, len(w.incidents()), 2)
}

func TestAnIncidentOutlivesTheContainerOfItsCause(t *testing.T) {
	w := onClinic(t)
	w.spoil(`UPDATE visits SET fee = -1 WHERE id = 1`)
	w.exec(`ALTER TABLE visits RENAME TO calls`)
	w.run(settings{Type: operation.Sync})
	ok(t, w.Containers.Remove(w.ctx, w.container("visits").ID))
	ok(t, w.Incidents.Flush(w.ctx))
	w.expectIncidents("stays")
	contains(t, w.incidents()[0].Summary, "stays has 1 row with price too low")
}

func TestMaskingLeavesNoValueInAnIncident(t *testing.T) {
	w := onFiles(t, "people.csv", "id,name\n1,Zanzibar\n2,Oslo\n").apply(`people: {checks: [{rule: expected_values, field: name, values: [Oslo]}]}`)
	w.run(settings{})
	w.changeIncident(1, incidents.IncidentChange{Comment: "Who is Zanzibar?"})
	shown := func() string {
		return fmt.Sprintf("%+v", *must(w.Incidents.Get(w.ctx, 1))(t).Cause) + fmt.Sprint(must(w.Incidents.Get(w.ctx, 1))(t))
	}
	equal(t, strings.Count(shown(), "Zanzibar"), 2)
	name := labels.FieldRef{ContainerID: w.container("people").ID, Field: "name"}
	must(w.Containers.UpdateField(w.ctx, name, containers.FieldChange{Masked: new(true)}))(t)
	w.changeIncident(1, incidents.IncidentChange{Comment: "Zanzibar again"})
	equal(t, strings.Count(shown(), "Zanzibar"), 0)
}

func TestABadCellAndTheNullsThatViewsMakeOfItAreOneIncident(t *testing.T) {
	const tables = `
		CREATE TABLE raw AS SELECT n AS id, (10 + n)::text AS amt, 5 AS qty FROM generate_series(1, 50) n;
		CREATE TABLE names AS SELECT n AS id, 'n' || n AS label FROM generate_series(1, 50) n;
		CREATE VIEW priced AS SELECT id AS line, CASE WHEN amt ~ '^[0-9]+$' THEN amt::int END AS price FROM raw;
		CREATE VIEW shares AS SELECT 100 / nullif(qty, 0) AS part FROM raw;
		CREATE VIEW named AS SELECT r.qty, upper(n.label) AS title FROM raw r LEFT JOIN names n USING (id)`
	const checks = `raw: {checks: [{rule: matches_pattern, field: amt, pattern: '^[0-9]+$'}, {rule: positive, field: qty}]},
		priced: {checks: [{rule: not_null, field: price}]}, shares: {checks: [{rule: not_null, field: part}]},
		named: {checks: [{rule: not_null, field: title}]}`
	const badText = `UPDATE raw SET amt = 'abc' WHERE id = 7`
	for name, c := range map[string]struct {
		fault       string
		isFirstScan bool
		want        []string
	}{
		"a cast":                 {badText, false, []string{"raw > priced"}},
		"a cast in a first scan": {badText, true, []string{"raw > priced"}},
		"a division":             {`UPDATE raw SET qty = 0 WHERE id = 7`, false, []string{"raw > shares"}},
		"a join's own fault":     {`UPDATE raw SET qty = -1 WHERE id = 7; DELETE FROM names WHERE id = 9`, false, []string{"named", "raw"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := onPostgres(t, tables).apply(checks)
			if !c.isFirstScan {
				w.run(settings{})
			}
			w.spoil(c.fault)
			w.expectIncidents(c.want...)
		})
	}
}
