package service_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// everythingShown is the JSON of all that can be read of the container ledger.
func (d *desk) everythingShown() string {
	all := []any{sure(d.Containers.Profiles(d.ctx, d.container("ledger").ID, store.Page{})), sure(d.Apply.Export(d.ctx, d.id))}
	for _, check := range sure(d.Checks.List(d.ctx, store.CheckFilter{Statuses: []store.CheckStatus{store.CheckActive, store.CheckArchived}}, store.Page{})).Items {
		all = append(all, check, sure(d.Checks.History(d.ctx, check.ID, store.Page{})), sure(d.Checks.Measurements(d.ctx, check.ID)))
	}
	for _, a := range d.anomalies(store.AnomalyStatuses()...) {
		all = append(all, sure(d.Anomalies.Get(d.ctx, a.ID)))
	}
	for _, op := range sure(d.Operations.List(d.ctx, store.OperationFilter{}, store.Page{})).Items {
		all = append(all, sure(d.Operations.Result(d.ctx, op.ID)), sure(d.Operations.LogEntries(d.ctx, op.ID)))
	}
	return string(sure(json.Marshal(all)))
}

func TestMaskingLaterPurgesWhatWasStored(t *testing.T) {
	t.Parallel()
	ways := map[string]func(d *desk){
		"a person": func(d *desk) {
			for _, field := range []string{"region", "amount"} {
				sure(d.Containers.UpdateField(d.as(auth.Editor), d.fieldRef("ledger", field), containers.FieldChange{Masked: new(true)}))
			}
		},
		"the datastore": func(d *desk) {
			sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{Sensitive: true}}))
		},
		"a sensitive tag on the fields": func(d *desk) {
			sure(d.Tags.Create(d.ctx, tags.NewTag{Name: "secret", Sensitive: true}))
			sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"secret"}, Fields: []labels.FieldRef{d.fieldRef("ledger", "region"), d.fieldRef("ledger", "amount")}}))
		},
		"a tag on the container that becomes sensitive": func(d *desk) {
			sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"secret"}, Containers: []int64{d.container("ledger").ID}}))
			sure(d.Tags.Update(d.ctx, sure(d.Tags.Find(d.ctx, "secret")).ID, tags.TagChange{Sensitive: new(true)}))
		},
	}
	for name, mask := range ways {
		t.Run(name, func(t *testing.T) {
			d := atDesk(t)
			d.ledger(200, "201,Quimperle,987654321987,last@planted.example")
			d.put("copy.csv", "id,region,amount", "1,Elsewhere,10")
			d.run(operation.Settings{Type: operation.Profile, Tables: []string{"ledger"}})
			d.sync()
			for _, spec := range []string{
				"rule: metric, field: amount, aggregate: max, max: 100", "rule: max_value, field: id, value: 200",
				"rule: unique, field: region",
				"rule: determined_by, field: region, by: [amount]", "rule: volumetric, min: 500, group_by: [region]",
			} {
				d.create("ledger", spec)
			}
			d.create("copy", "rule: data_diff, key: [id], fields: [region], ref: {container: ledger}")
			d.scan()
			planted := []string{"Quimper", "Zwolle", "987654321987"}
			for _, value := range planted {
				d.same(value+" is shown at first", strings.Contains(d.everythingShown(), value), true)
			}
			mask(d)
			for _, when := range []string{"at once", "after the next scan"} {
				shown := d.everythingShown()
				for _, value := range planted {
					if at := strings.Index(shown, value); at >= 0 {
						t.Errorf("%s is shown %s: %s", value, when, shown[max(0, at-300):at+30])
					} else if d.homeHolds(value) {
						t.Errorf("%s is in the state's files %s", value, when)
					}
				}
				d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileFull})
			}
		})
	}
}

func TestMaskingLaterPurgesTheErrorsOfAContainer(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		db := d.database(`CREATE TABLE people (id int, nick text); INSERT INTO people VALUES (1, '1');
			CREATE VIEW ledger AS SELECT * FROM people WHERE nick::int > 0`)
		d.sync()
		d.create("ledger", "rule: not_null, field: id")
		db.Exec(t, `INSERT INTO people VALUES (2, 'Zanzibar')`)
		d.run(operation.Settings{Type: operation.Scan, Tables: []string{"ledger"}})
		d.run(operation.Settings{Type: operation.Profile, Tables: []string{"ledger"}})
		d.same("shown at first", strings.Contains(d.everythingShown(), "Zanzibar"), true)
		sure(d.Containers.UpdateField(d.ctx, d.fieldRef("ledger", "nick"), containers.FieldChange{Masked: new(true)}))
		d.same("shown or stored", []bool{strings.Contains(d.everythingShown(), "Zanzibar"), d.homeHolds("Zanzibar")}, []bool{false, false})
	})
}

func TestTheErrorsOfAViewHideTheMaskedFieldsThatItMayRead(t *testing.T) {
	for masked, shown := range map[string]string{"people": "id", "ledger": "nick"} {
		t.Run("a field of "+masked, func(t *testing.T) {
			atBothDesks(t, func(t *testing.T, d *desk) {
				d.database(`CREATE TABLE people (id int, nick text); INSERT INTO people VALUES (1, 'Zanzibar');
					CREATE VIEW ledger AS SELECT ` + shown + `, nick::int AS n FROM people`)
				d.sync()
				d.create("ledger", "rule: positive, field: n")
				scan := operation.Settings{Type: operation.Scan, Tables: []string{"ledger"}, Profile: operation.ProfileFull}
				d.run(scan)
				d.same("shown at first", strings.Contains(d.everythingShown(), "Zanzibar"), true)
				sure(d.Containers.UpdateField(d.ctx, d.fieldRef(masked, "nick"), containers.FieldChange{Masked: new(true)}))
				d.same("shown or stored", []bool{strings.Contains(d.everythingShown(), "Zanzibar"), d.homeHolds("Zanzibar")}, []bool{false, false})
				if scan.Profile = operation.ProfileOff; !strings.Contains(d.run(scan).Containers[0].Checks[0].Message, `"Aaaaaaaa"`) {
					t.Error("the next error does not show the value's shape")
				}
			})
		})
	}
}

func TestMaskingLaterPurgesWhatAssayCopiedIntoAPersonsChecks(t *testing.T) {
	d := atDesk(t)
	d.ledger(200, "201,Zwolle,10,last@planted.example")
	d.run(operation.Settings{Type: operation.Profile})
	edited := d.check("ledger", "region_expected_values")
	edited.Spec.Severity = rule.Warn
	sure(d.Checks.Update(d.ctx, edited.ID, checks.CheckChange{Spec: &edited.Spec}))
	listed := d.create("ledger", "rule: expected_values, field: region, values: [Atlantis]")
	moved := d.create("ledger", "rule: metric, field: amount, aggregate: max, max: 1")
	d.ledger(200, "201,Zwolle,987654321987,last@planted.example")
	d.scan()
	sure(d.Checks.Update(d.ctx, moved.ID, checks.CheckChange{Spec: new(specIn("rule: metric, field: id, aggregate: max, max: 1"))}))
	rollUp := sure(d.Anomalies.List(d.ctx, store.AnomalyFilter{CheckID: listed.ID, Kind: store.Shape}, store.Page{})).Items[0]
	d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{rollUp.ID}, Comment: "Is Zwolle new?"}))
	d.same("accepted", len(sure(d.Accept.Anomaly(d.ctx, rollUp.ID))[0].Spec.Values) > 1, true)

	for _, field := range []string{"region", "amount"} {
		sure(d.Containers.UpdateField(d.ctx, d.fieldRef("ledger", field), containers.FieldChange{Masked: new(true)}))
	}
	for _, value := range []string{"Zwolle", "Quimper", "987654321987"} {
		d.same(value+" is shown or stored", []bool{strings.Contains(d.everythingShown(), value), d.homeHolds(value)}, []bool{false, false})
	}
	after := sure(d.Checks.Get(d.ctx, listed.ID))
	d.same("the person's rule", []any{after.Status, after.Spec}, []any{store.CheckActive, listed.Spec})
	d.same("the edited inferred rule", sure(d.Checks.Get(d.ctx, edited.ID)).Status, store.CheckArchived)
	d.same("the comment", strings.Contains(d.everythingShown(), "Is Aaaaaa new?"), true)
}

func TestMaskingLaterLeavesNothingInTheGapsOfTheStatesPages(t *testing.T) {
	d := atDesk(t)
	lines := []string{"id,code,amount"}
	for n := range 400 {
		lines = append(lines, fmt.Sprintf("%d,Planted%s,%d", n, strings.Repeat("x", n*7%90), -n%7))
	}
	d.put("ledger.csv", lines...)
	d.sync()
	d.create("ledger", "rule: not_negative, field: amount")
	for _, most := range []int{100, 250, 400} {
		d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileOff, MaxAnomalies: &most})
		ids := each(d.anomalies(), func(a anomalies.Anomaly) int64 { return a.ID })
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: ids, Status: store.Acknowledged}))
	}
	sure(d.Store().DB().ExecContext(d.ctx, "DELETE FROM anomaly_events"))
	sure(d.Containers.UpdateField(d.ctx, d.fieldRef("ledger", "code"), containers.FieldChange{Masked: new(true)}))
	d.same("stored", d.homeHolds("Planted"), false)
	var free int
	d.ok(d.Store().DB().QueryRowContext(d.ctx, "PRAGMA freelist_count").Scan(&free))
	d.same("free pages, which a file that was written anew does not have", free, 0)
}

func TestAComputedContainerMasksWhatItTakesFromMaskedFields(t *testing.T) {
	const queries = `containers: {whole: {query: "SELECT * FROM ledger", checks: [{rule: max_value, field: id, value: 1}]},
  made: {query: "SELECT id, upper(region) || region AS place FROM ledger", checks: [{rule: max_value, field: id, value: 1}]},
  other: {query: "SELECT amount * 2 AS twice FROM ledger"}}`
	for _, when := range []string{"before", "after"} {
		t.Run(when, func(t *testing.T) {
			d := atDesk(t)
			d.ledger(40)
			d.sync()
			scan := func() {
				d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileFull}, checksFile("a.yaml", queries))
			}
			if when == "after" {
				scan()
			}
			sure(d.Containers.UpdateField(d.ctx, d.fieldRef("ledger", "region"), containers.FieldChange{Masked: new(true)}))
			scan()
			d.same("shown or stored", []bool{strings.Contains(d.everythingShown(), "Zwolle"), d.homeHolds("Zwolle")}, []bool{false, false})
			d.same("the rest", []bool{d.field("whole", "amount").Masked, d.field("made", "id").Masked, d.field("other", "twice").Masked}, []bool{false, false, false})
		})
	}
}

func TestMaskingTheIdentifierPurgesWhereAReadBegan(t *testing.T) {
	d := atDesk(t)
	db := d.database(`CREATE TABLE ledger (amount int, updated_at timestamp); INSERT INTO ledger VALUES (1, '1987-06-05 12:00')`)
	d.sync()
	d.create("ledger", "rule: positive, field: amount")
	incremental := operation.Settings{Type: operation.Scan, Profile: operation.ProfileOff, Incremental: true}
	d.run(incremental)
	db.Exec(t, `INSERT INTO ledger VALUES (-1, '2001-01-01')`)
	d.run(incremental)
	d.same("stored at first", d.homeHolds("1987-06-05"), true)
	sure(d.Containers.UpdateField(d.ctx, d.fieldRef("ledger", "updated_at"), containers.FieldChange{Masked: new(true)}))
	d.same("stored", d.homeHolds("1987-06-05"), false)
}

func TestAScanSaysWhichFieldsItCouldNotProfile(t *testing.T) {
	d := atDesk(t)
	d.database(`CREATE TABLE raw (id int, n text); INSERT INTO raw VALUES (1, 'x'); CREATE VIEW typed AS SELECT id, n::int FROM raw`)
	notes := d.run(operation.Settings{Type: operation.Scan, Tables: []string{"typed"}}).Containers[0].Notes
	d.same(strings.Join(notes, "; "), strings.HasPrefix(notes[0], "n could not be profiled"), true)
}

func TestPersonalDataIsTaggedAndMaskedUntilAnAdminUnmasksIt(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.ledger(40, "40,Zwolle,10,last@planted.example")
		d.run(operation.Settings{Type: operation.Profile, Infer: operation.InferOff})
		d.create("ledger", "rule: unique, field: id")
		d.scan()
		contact := d.field("ledger", "contact")
		d.same("found", []any{contact.Masked, contact.Holds, tagsShown(contact.Tags)}, []any{true, "email", []string{"email"}})
		d.same("shown", strings.Contains(d.everythingShown(), "planted"), false)
		unmask := containers.FieldChange{Masked: new(false)}
		d.refused(errOf(d.Containers.UpdateField(d.as(auth.Editor), d.fieldRef("ledger", "contact"), unmask)), problem.Forbidden)
		sure(d.Containers.UpdateField(d.as(auth.Admin), d.fieldRef("ledger", "contact"), unmask))
		d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileFull, Infer: operation.InferOff})
		d.same("shown once unmasked", strings.Contains(d.everythingShown(), "last@planted.example"), true)
	})
}

func TestOnlyAnAdminEndsWhatASensitiveTagMasks(t *testing.T) {
	d := atDesk(t)
	d.shop()
	editor := auth.WithPrincipal(d.ctx, auth.Principal{Name: "editor", Role: auth.Editor})
	tag := sure(d.Tags.Create(editor, tags.NewTag{Name: "secret", Sensitive: true}))
	city := []labels.FieldRef{d.fieldRef("orders", "city")}
	sure(d.Tags.Edit(editor, tags.TagEdit{Add: []string{"secret"}, Fields: city}))
	d.refused(errOf(d.Tags.Edit(editor, tags.TagEdit{Remove: []string{"secret"}, Fields: city})), problem.Forbidden)
	d.refused(errOf(d.Tags.Update(editor, tag.ID, tags.TagChange{Sensitive: new(false)})), problem.Forbidden)
	d.refused(d.Tags.Delete(editor, tag.ID), problem.Forbidden)
	d.refused(errOf(d.Containers.UpdateField(d.ctx, city[0], containers.FieldChange{Masked: new(false)})), problem.Conflict, `its tag "secret" is sensitive`)
	d.same("masked", d.field("orders", "city").Masked, true)
}
