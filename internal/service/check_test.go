package service_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
)

// ledger puts a file of clean rows that is large enough to infer from.
func (d *desk) ledger(rows int, more ...string) {
	lines := []string{"id,region,amount,contact"}
	for i := range rows {
		lines = append(lines, fmt.Sprintf("%d,%s,%d,user%d@planted.example", i+1, []string{"Quimper", "Zwolle"}[i%2], 10+i%7, i))
	}
	d.put("ledger.csv", append(lines, more...)...)
}

func (d *desk) inferred() []checks.Check {
	return sure(d.Checks.List(d.ctx, store.CheckFilter{Origin: store.Inferred}, store.Page{})).Items
}

func TestACheckIsRefusedWhenItCannotBeRight(t *testing.T) {
	d := atDesk(t)
	d.shop()
	create := func(name string, spec rule.Spec) error {
		return errOf(d.Checks.Create(d.as(auth.Editor), checks.NewCheck{ContainerID: d.container("orders").ID, Name: name, Spec: spec}))
	}
	d.ok(create("ids", specIn("rule: unique, field: id")))
	d.refused(create("IDS", specIn("rule: not_null, field: id")), problem.Conflict)
	d.refused(create("", specIn("rule: unique, field: di")), problem.Invalid, "di")
	d.refused(create("", specIn("rule: positive, field: city")), problem.Invalid, "city")
	d.refused(create("", rule.Spec{Rule: "matches_pattern", Field: "city", Pattern: "(?=a)"}), problem.Invalid, "RE2")
	d.refused(create("", specIn("rule: satisfies_expression, expression: id > 0, native: true")), problem.Forbidden, "admin")
	d.refused(create("", specIn("rule: sql, query: SELECT 1")), problem.Forbidden, "admin")
	other := sure(d.Datastores.Add(d.ctx, datastores.NewDatastore{Target: d.folder + "/customers.csv"}))
	across := "rule: exists_in, field: id, ref: {datastore: " + other.Name + ", container: customers, field: id}"
	d.refused(create("", specIn(across)), problem.Forbidden)
	d.create("orders", across)
	d.same("outcomes", outcomesIn(d.scan()), map[string]string{"orders.ids": "pass", "orders.id_exists_in": "fail"})
}

func TestOnlyActiveChecksAreScanned(t *testing.T) {
	d := atDesk(t)
	d.shop()
	ids := []int64{d.create("orders", "rule: unique, field: id").ID, d.create("orders", "rule: unique, field: id").ID, d.create("orders", "rule: unique, field: id").ID}
	d.ok(d.Checks.SetStatus(d.ctx, ids[1:2], store.CheckDraft, false))
	d.ok(d.Checks.SetStatus(d.ctx, ids[2:], store.CheckArchived, false))
	d.same("outcomes", outcomesIn(d.scan()), map[string]string{"orders.id_unique": "pass"})
	d.same("listed", d.checkNames(store.CheckFilter{}), []string{"id_unique", "id_unique_2"})
	d.same("active", d.container("orders").ActiveChecks, int64(1))
	d.refused(d.Checks.SetStatus(d.ctx, []int64{ids[1], 999}, store.CheckActive, false), problem.NotFound)
	d.same("after a refused bulk change", d.check("orders", "id_unique_2").Status, store.CheckDraft)
}

func TestEditingItsRuleMakesAnInferredCheckAuthored(t *testing.T) {
	d := atDesk(t)
	d.ledger(40)
	d.run(operation.Settings{Type: operation.Profile})
	check := d.inferred()[0]
	labelled := sure(d.Checks.Update(d.ctx, check.ID, checks.CheckChange{Description: new("why"), Tags: &[]string{"core"}, Spec: &check.Spec}))
	d.same("after labels", []any{labelled.Origin, labelled.Evidence, labelled.Revision}, []any{store.Inferred, check.Evidence, check.Revision})
	check.Spec.Severity = rule.Warn
	edited := sure(d.Checks.Update(d.ctx, check.ID, checks.CheckChange{Spec: &check.Spec}))
	d.same("after the rule", []any{edited.Origin, edited.Evidence, edited.Revision, edited.Name}, []any{store.Authored, "", check.Revision + 1, check.Name})
}

func TestACheckArchivedAsInvalidIsNotInferredAgain(t *testing.T) {
	d := atDesk(t)
	d.ledger(200, "201,,10,last@planted.example")
	d.run(operation.Settings{Type: operation.Scan})
	failing := d.anomalies()[0].Checks[0]
	sure(d.Checks.Update(d.ctx, d.check("ledger", failing).ID, checks.CheckChange{Invalid: true}))
	left := d.checkNames(store.CheckFilter{})
	d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileFull})
	d.same("checks", d.checkNames(store.CheckFilter{}), left)
	d.same("anomalies", []int{len(d.anomalies()), len(d.anomalies(store.Invalid))}, []int{0, 1})
}

func TestInferredChecksCanArriveAsDraftsOrWarnings(t *testing.T) {
	t.Parallel()
	exit := map[store.Arrival]int{store.ArriveDraft: 2, store.ArriveWarning: 0} // drafts assert nothing
	for arrival, arrivedSo := range map[store.Arrival]func(checks.Check) bool{
		store.ArriveDraft:   func(c checks.Check) bool { return c.Status == store.CheckDraft },
		store.ArriveWarning: func(c checks.Check) bool { return c.Status == store.CheckActive && c.Spec.Severity == rule.Warn },
	} {
		d := newDesk(t, "")
		d.ledger(200, "201,,10,last@planted.example")
		sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{InferredAs: arrival}}))
		d.same("exit code", d.run(operation.Settings{Type: operation.Scan}).ExitCode(false), exit[arrival])
		if arrived := each(d.inferred(), arrivedSo); len(arrived) == 0 || slices.Contains(arrived, false) {
			t.Errorf("%s: %v", arrival, arrived)
		}
	}
}

func TestChecksAreFilteredAndSearched(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		d.create("customers", "rule: unique, field: id")
		d.create("orders", "rule: not_null, fields: [ID, city]")
		d.create("orders", "rule: satisfies_expression, expression: amount < 100")
		d.scan()
		for _, c := range []struct {
			filter store.CheckFilter
			want   []string
		}{
			{store.CheckFilter{Field: "id"}, []string{"id_unique", "id_city_not_null"}},
			{store.CheckFilter{Field: "amount"}, []string{"amount_satisfies_expression"}},
			{store.CheckFilter{Field: "i"}, nil},
			{store.CheckFilter{Outcome: "fail"}, []string{"id_city_not_null"}},
			{store.CheckFilter{Rule: "unique"}, []string{"id_unique"}},
			{store.CheckFilter{Search: "ORDERS null"}, []string{"id_city_not_null"}},
			{store.CheckFilter{Search: "%"}, nil},
			{store.CheckFilter{ContainerID: d.container("customers").ID}, []string{"id_unique"}},
		} {
			d.same(fmt.Sprintf("%+v", c.filter), d.checkNames(c.filter), c.want)
		}
		d.refused(errOf(d.Checks.List(d.ctx, store.CheckFilter{Outcome: "failed"}, store.Page{})), problem.Invalid, `did you mean "fail"`)
	})
}
