package service_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

func TestApplyingAFileTwiceChangesNothing(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		file := checksFile("a.yaml", "containers:", "  Orders:", "    tags: [billing]", "    key: [ID]", "    incremental: id", "    null_values: [n/a]",
			"    fields:", "      city: {tags: [geo], masked: true}", "    checks:",
			"      - {name: ids, rule: unique, field: id, tags: [nightly]}", "      - {rule: between, field: amount, min: 0, max: 1.50}")
		d.same("first", d.apply(file), []string{"changed orders", "changed orders", "added orders.ids", "added orders.amount_between"})
		d.same("second", d.apply(file), []string{})
		c := d.container("orders")
		d.same("settings", []any{c.Key, c.Identifier, c.FileSettings.NullValues, d.field("orders", "city").Masked}, []any{[]string{"id"}, "id", []string{"n/a"}, true})
		d.same("tags", tagsShown(d.check("orders", "ids").Tags), []string{"billing (inherited)", "nightly"})
	})
}

func TestASettingEndsWhenItsLineIsRemoved(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.ledger(40, "40,Zwolle,10,last@planted.example")
		d.run(operation.Settings{Type: operation.Profile, Infer: operation.InferOff})
		about := func(name, settings string) checkfile.File {
			return checksFile(name, "containers: {ledger: {"+settings+"}}")
		}
		d.apply(about("b.yaml", "trim: true"), about("a.yaml", "trim: true, null_values: [n/a], date_order: dmy, types: {id: integer, amount: text}, "+
			"key: [ID], incremental: id, lookback: 2, description: Sales, fields: {contact: {masked: false, description: Mail}, region: {masked: true}}"))
		settings := d.container("ledger").FileSettings
		settings.DateOrder = "mdy"
		sure(d.Containers.Update(d.ctx, d.container("ledger").ID, containers.ContainerChange{FileSettings: &settings}))

		mistaken := about("a.yaml", "checks: [{rule: unique, field: nope}]")
		d.refused(errOf(d.Apply.Files(d.ctx, d.id, apply.ApplyRequest{Files: []checkfile.File{mistaken}})), problem.Invalid)
		d.same("after a refused file", d.container("ledger").FileSettings, settings)

		d.same("differences", d.apply(about("a.yaml", "types: {id: integer}")), []string{"changed ledger"})
		d.same("again", d.apply(about("a.yaml", "types: {id: integer}")), []string{})
		c, contact := d.container("ledger"), d.field("ledger", "contact")
		d.same("the other file's, the person's and the kept one", c.FileSettings,
			schema.FileSettings{Trim: new(true), DateOrder: "mdy", Types: map[string]schema.Type{"id": schema.Integer}})
		d.same("the rest", []any{len(c.Key), c.IdentifierChosen, c.Lookback, c.Description, contact.Description}, []any{0, false, "", "", ""})
		d.same("masked", []bool{contact.Masked, d.field("ledger", "region").Masked}, []bool{true, true})

		d.apply(checksFile("a.yaml", "containers: {}"))
		d.same("once the container is left out", d.container("ledger").FileSettings, schema.FileSettings{Trim: new(true), DateOrder: "mdy"})
	})
}

func TestReorderingAFileKeepsEachChecksHistory(t *testing.T) {
	d := atDesk(t)
	d.shop()
	low, high, positive := "{rule: max_value, field: amount, value: 50}", "{rule: max_value, field: amount, value: 90}", "{rule: positive, field: amount}"
	d.scan(checksOn("a.yaml", "orders", low, high, positive))
	anomaly := d.anomalies()[0].ID
	d.same("reordered", d.apply(checksOn("a.yaml", "orders", "{rule: unique, field: id} # new", positive, high, low)), []string{"added orders.id_unique"})
	d.same("one of two that tie is edited", d.apply(checksOn("a.yaml", "orders", "{rule: unique, field: id}", positive, strings.Replace(high, "90", "95", 1), low)),
		[]string{"changed orders.amount_max_value_2"})
	d.same("one is named", d.apply(checksOn("a.yaml", "orders", "{rule: unique, field: id}", "{name: paid, rule: positive, field: amount}", low)),
		[]string{"archived orders.amount_max_value_2", "changed orders.paid"})
	d.scan()
	d.same("anomalies", each(d.anomalies(), func(a anomalies.Anomaly) any { return []any{a.ID, a.Checks} }), []any{[]any{anomaly, []string{"paid"}}})
}

func TestAFileOwnsOnlyItsOwnChecks(t *testing.T) {
	d := atDesk(t)
	d.shop()
	d.create("orders", "rule: not_null, field: id")
	positive := "{name: paid, rule: positive, field: amount}"
	d.scan(checksOn("a.yaml", "orders", positive))
	id := d.check("orders", "paid").ID
	d.same("a name that is taken", d.apply(checksOn("b.yaml", "orders", "{name: paid, rule: unique, field: id}")), []string{"added orders.paid_2"})
	d.same("again", d.apply(checksOn("b.yaml", "orders", "{name: paid, rule: unique, field: id}")), []string{})
	d.same("moved on", d.apply(checksOn("a.yaml", "customers", "{rule: unique, field: id}")), []string{"added customers.id_unique", "archived orders.paid"})
	d.same("left", d.checkNames(store.CheckFilter{}), []string{"id_not_null", "paid_2", "id_unique"})
	d.same("open anomalies", len(d.anomalies()), 0)
	d.scan(checksOn("a.yaml", "orders", positive))
	d.same("back again", []any{d.check("orders", "paid").ID, len(d.anomalies()), len(d.anomalies(store.Discarded))}, []any{id, 1, 0})
}

func TestAFileOwnsOnlyTheTagsThatItPut(t *testing.T) {
	d := atDesk(t)
	d.shop()
	d.apply(checksFile("a.yaml", "containers:", "  orders:", "    tags: [billing]", "    fields:", "      city: {tags: [geo]}"))
	sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"mine"}, Containers: []int64{d.container("orders").ID}}))
	d.apply(checksOn("a.yaml", "orders", "{rule: unique, field: id}"))
	d.same("tags", tagsShown(d.field("orders", "city").Tags), []string{"mine (inherited)"})
}

func TestApplyRefusesEveryMistakeWithItsLineAndStoresNothing(t *testing.T) {
	d := atDesk(t)
	d.shop()
	file := checksFile("a.yaml", "containers:", "  orders:", "    null_values: [n/a]", "    checks:", "      - {rule: unique, field: id}",
		"      - {rule: not_null, field: ctiy}", "      - {rule: positive, field: city}",
		"      - {rule: exists_in, field: id, ref: {container: custmers, field: id}}", "  odrers:", "    checks: [{rule: unique, field: id}]")
	d.refused(errOf(d.Apply.Files(d.ctx, d.id, apply.ApplyRequest{Files: []checkfile.File{file}})), problem.Invalid,
		"a.yaml:7", `"city"`, "a.yaml:8", "a.yaml:9", `"customers"`, "a.yaml:10", `did you mean "orders"`)
	d.same("checks", d.checkNames(store.CheckFilter{}), []string{})
	d.same("settings", d.container("orders").FileSettings.NullValues, []string{})
}

func TestInAScanAMistakeCostsOnlyItself(t *testing.T) {
	d := atDesk(t)
	d.shop()
	result := d.scan(checksFile("a.yaml", "containers:", "  orders:", "    checks:", "      - {rule: unique, field: id}", "      - {rule: not_null, field: ctiy}",
		"  customers:", "    fields: {nme: {masked: true}}", "    checks: [{rule: min_length, field: name, value: 9}]", "  absent:", "    checks: [{rule: unique, field: id}]"))
	errors := map[string]string{}
	for _, c := range result.Containers {
		errors[c.Name] = string(c.Error)
		for _, check := range c.Checks {
			errors[check.Name] = check.At + " " + check.Message
		}
	}
	for name, place := range map[string]string{"ctiy_not_null": "a.yaml:6", "customers": "a.yaml:8", "absent": "a.yaml:10"} {
		if !strings.Contains(errors[name], place) {
			t.Errorf("%s: %q lacks %s", name, errors[name], place)
		}
	}
	d.same("the sound check", outcomesIn(result)["orders.id_unique"], "pass")
	d.same("a name that a misspelt mask would have hidden is stored", d.homeHolds("Adalbert"), false)
}

func TestADryRunOfApplyGivesTheDifference(t *testing.T) {
	d := atDesk(t)
	d.shop()
	d.apply(checksOn("a.yaml", "orders", "{rule: max_value, field: amount, value: 50}"))
	applied := sure(d.Apply.Files(d.ctx, d.id, apply.ApplyRequest{DryRun: true, Files: []checkfile.File{checksOn("a.yaml", "orders", "{rule: max_value, field: amount, value: 60}")}}))
	d.same("difference", applied.Differences, []apply.Difference{
		{Action: apply.Changed, Container: "orders", Check: "amount_max_value", Details: []string{"value: 50 -> 60"}, At: "a.yaml:5"},
	})
	d.same("stored", d.check("orders", "amount_max_value").Spec.Value.Text, "50")
}

func TestAFileGivesAnEditorNoMoreRights(t *testing.T) {
	d := atDesk(t)
	d.shop()
	for _, file := range []checkfile.File{
		checksOn("a.yaml", "orders", "{rule: satisfies_expression, expression: id > 0, native: true}"),
		checksFile("a.yaml", "containers:", "  orders:", "    fields: {city: {masked: false}}"),
		checksFile("a.yaml", "containers:", "  all:", "    query: SELECT * FROM orders"),
		checksFile("a.yaml", "templates:", "  - {name: t, containers: ['*'], checks: [{rule: satisfies_expression, expression: id > 0, native: true}]}"),
	} {
		d.refused(errOf(d.Apply.Files(d.as(auth.Editor), d.id, apply.ApplyRequest{Files: []checkfile.File{file}})), problem.Forbidden, "admin")
	}
}

func TestAnExportComesBackAsTheSameChecks(t *testing.T) {
	d := atDesk(t)
	d.ledger(40)
	d.run(operation.Settings{Type: operation.Profile})
	d.create("ledger", "rule: max_value, field: amount, value: 1000")
	before := d.checkNames(store.CheckFilter{})
	var text bytes.Buffer
	d.ok(checkfile.Write(&text, sure(d.Apply.Export(d.ctx, d.id))))
	file := sure(checkfile.Parse("all.yaml", text.Bytes()))
	d.apply(file)
	d.same("checks", d.checkNames(store.CheckFilter{}), before)
	d.same("second", d.apply(file), []string{})

	other := newDesk(t, "")
	other.take(d.folder)
	other.apply(file)
	d.same("checks elsewhere", other.checkNames(store.CheckFilter{}), before)
}

func TestATemplateReachesWhatArrivesLater(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		file := checksFile("a.yaml", "templates:", "  - {name: keys, containers: ['*'], exclude: [customers], fields: ['*id'], checks: [{rule: not_null}]}",
			"  - {name: size, tags: [core], checks: [{rule: volumetric, min: 1}]}")
		d.same("now", d.apply(file), []string{"added orders.id_not_null"})
		d.put("refunds.csv", "order_id,note", ",x")
		sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"core"}, Containers: []int64{d.container("customers").ID}}))
		d.same("later", outcomesIn(d.scan()), map[string]string{"orders.id_not_null": "pass", "refunds.order_id_not_null": "fail", "customers.volumetric": "pass"})
		d.apply(checksOn("a.yaml", "orders", "{rule: unique, field: id}"))
		d.same("without the templates", outcomesIn(d.scan()), map[string]string{"orders.id_unique": "pass"})
	})
}
