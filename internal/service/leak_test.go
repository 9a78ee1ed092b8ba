package service_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

var smartScan = operation.Settings{Type: operation.Scan}

func (d *desk) setMasked(container, field string, masked bool) {
	sure(d.Containers.UpdateField(d.ctx, d.fieldRef(container, field), containers.FieldChange{Masked: &masked}))
}

func (d *desk) maskedFields(container string) string {
	var names []string
	for _, field := range d.container(container).Fields {
		if field.Masked {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, " ")
}

// expectGone fails for each value that is shown or that lies in the state's files.
func (d *desk) expectGone(values ...string) {
	d.t.Helper()
	shown := d.everythingShown()
	for _, value := range values {
		if at := strings.Index(shown, value); at >= 0 {
			d.t.Errorf("%s is shown: %s", value, shown[max(0, at-200):at+len(value)])
		} else if d.homeHolds(value) {
			d.t.Errorf("%s is in the state's files", value)
		}
	}
}

func (d *desk) expectShown(values ...string) {
	d.t.Helper()
	for _, value := range values {
		d.same(value+" is shown", strings.Contains(d.everythingShown(), value), true)
	}
}

func TestViewsMaskWhatTheyTakeFromMaskedFields(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		db := d.database(`CREATE TABLE staff (id int, dept text, salary int); INSERT INTO staff VALUES (1, 'Sales', -7351977);
			CREATE VIEW ledger AS SELECT id, dept, salary AS pay FROM staff;
			CREATE MATERIALIZED VIEW yearly AS SELECT dept, pay * 10 AS total FROM ledger;
			CREATE VIEW depts AS SELECT upper(dept) AS name FROM staff`)
		d.sync()
		d.create("ledger", "rule: positive, field: pay")
		d.create("yearly", "rule: positive, field: total")
		d.run(smartScan)
		d.expectShown("7351977")
		d.setMasked("staff", "salary", true)
		d.expectGone("7351977")

		db.Exec(t, `CREATE VIEW later AS SELECT * FROM yearly;
			CREATE FUNCTION top() RETURNS int LANGUAGE sql AS 'SELECT max(salary) FROM staff';
			CREATE VIEW unsure AS SELECT id, top() FROM staff;
			CREATE OR REPLACE VIEW depts AS SELECT salary::text AS name FROM staff WHERE false`)
		d.run(smartScan)
		d.expectGone("7351977")
		d.expectShown("Sales")
		views := []string{"ledger", "yearly", "later", "unsure", "depts"}
		d.same("masked", each(views, d.maskedFields), []string{"pay", "total", "total", "top", "name"})
		d.same("why", d.field("later", "total").MaskedBecause, "it may show staff.salary, which is masked")

		d.setMasked("staff", "salary", false)
		d.same("masked afterwards", each(views, d.maskedFields), make([]string, len(views)))
	})
}

func TestAChangedQueryIsMaskedAnew(t *testing.T) {
	d := atDesk(t)
	d.put("staff.csv", "id,salary", "1,7351977")
	d.sync()
	d.setMasked("staff", "salary", true)
	ledger := sure(d.Containers.Define(d.ctx, containers.NewContainer{DatastoreID: d.id, Name: "ledger", Query: "select id as n from staff"}))
	sure(d.Containers.Update(d.ctx, ledger.ID, containers.ContainerChange{Query: new("select salary as n from staff")}))
	d.run(smartScan)
	d.expectGone("7351977")

	_, err := d.Containers.Define(d.ctx, containers.NewContainer{DatastoreID: d.id, Name: "big", Query: "select nope from staff"})
	if want := `the query of "big" cannot run: Referenced column "nope" not found`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestMaskingFindsARefHoweverItIsSpelled(t *testing.T) {
	t.Parallel()
	for _, masked := range []string{"customers", "ledger"} {
		d := newDesk(t, "")
		d.database(`CREATE TABLE customers (id int, name text); INSERT INTO customers VALUES (1, 'Zanzibar');
			CREATE TABLE ledger (id int, name text); INSERT INTO ledger VALUES (1, 'Other')`)
		d.sync()
		d.create("ledger", "rule: data_diff, key: [id], ref: {container: public.customers}")
		d.run(operation.Settings{Type: operation.Scan, Profile: operation.ProfileOff})
		d.expectShown("Zanzibar")
		d.setMasked(masked, "name", true)
		d.expectGone("Zanzibar")
	}
}

func TestAnotherDatastoresValuesAreShownOnlyToThoseWhoMaySeeIt(t *testing.T) {
	d := atDesk(t)
	d.put("ledger.csv", "id,pay", "1,20")
	folder := t.TempDir()
	d.ok(os.WriteFile(filepath.Join(folder, "t.csv"), []byte("id,pay\n1,975\n2,Zanzibar\n"), 0o600))
	d.ok(os.WriteFile(filepath.Join(folder, "u.csv"), []byte("id,pay\n1,97531864209\n"), 0o600))
	other := sure(d.Datastores.Add(d.ctx, datastores.NewDatastore{Name: "b", Target: folder}))
	d.sync()
	diff := d.create("ledger", "rule: data_diff, key: [id], fields: [id], ref: {datastore: b, container: t}")
	d.create("ledger", "rule: data_diff, key: [id], ref: {datastore: b, container: u}")
	d.create("ledger", "rule: aggregation_comparison, expression: max(pay), comparison: eq, ref: {datastore: b, container: u}")
	d.run(smartScan)

	shownTo := func(ctx context.Context) string {
		defer func(admin context.Context) { d.ctx = admin }(d.ctx)
		d.ctx = ctx
		return d.everythingShown()
	}
	both := auth.WithPrincipal(t.Context(), auth.Principal{Name: "both", Role: auth.None, Grants: map[int64]auth.Role{d.id: auth.Viewer, other.ID: auth.Viewer}})
	for _, when := range []string{"at first", "after an edit"} {
		for _, value := range []string{"97531864209", "97,531,864,209", "removed"} {
			d.same(value+" to a viewer of both "+when, strings.Contains(shownTo(both), value), true)
			d.same(value+" to a viewer of one "+when, strings.Contains(shownTo(d.as(auth.Viewer)), value), false)
		}
		sure(d.Checks.Update(d.ctx, diff.ID, checks.CheckChange{Spec: new(specIn("rule: not_null, field: id"))}))
	}
}

func TestAFoldersNameIsMaskedWithItsField(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.put("ledger/patient=Zanzibar/p.csv", "id,n", "1,-1", "2,5,too,many")
		d.put("ledger/patient=Quim & Per/p.csv", "id,n", "3,-2")
		d.put("ledger/patient=Timbuktu/p.csv", "id,n", "4,-3")
		d.sync()
		d.create("ledger", "rule: positive, field: n")
		d.create("ledger", "rule: min_partition_size, value: 5")
		d.run(smartScan)
		d.expectShown("Zanzibar")
		ids := func() []int64 { return each(d.anomalies(), func(a anomalies.Anomaly) int64 { return a.ID }) }
		before := ids()

		d.setMasked("ledger", "patient", true)
		d.expectGone("Zanzibar", "Quim", "Timbuktu")
		d.run(smartScan)
		d.run(operation.Settings{Type: operation.Scan, Incremental: true})
		d.expectGone("Zanzibar", "Quim", "Timbuktu")
		d.expectShown("ledger/patient=Aaaaaaaa~")
		d.same("open anomalies", ids(), before)

		d.put("ledger/patient=Timbuktu/p.csv", "id,n", "4,30")
		d.run(operation.Settings{Type: operation.Scan, Incremental: true})
		d.same("open after one file is mended", len(ids()), len(before)-1)
		d.same("files", strings.Contains(fmt.Sprint(d.container("ledger").Files), "Zanzibar"), false)
	})
}

func (d *desk) tiers(more ...string) {
	lines := []string{"id,tier,salary"}
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("%d,%s,%d", i+1, []string{"gold", "silver", "bronze"}[i%3], 40000+i*7))
	}
	d.put("ledger.csv", append(lines, more...)...)
}

func TestUnmaskingBringsBackTheChecksThatMaskingArchived(t *testing.T) {
	d := atDesk(t)
	d.tiers()
	d.run(smartScan)
	d.tiers("301,platnum,41000")
	d.same("at first", outcomesIn(d.run(smartScan))["ledger.tier_expected_values"], "fail")

	ctx, report := purge.Track(d.ctx, true)
	sure(d.Containers.UpdateField(ctx, d.fieldRef("ledger", "tier"), containers.FieldChange{Masked: new(true)}))
	d.same("archived", report.Archived, []string{"ledger:tier_expected_values"})
	d.expectGone("platnum", "bronze")

	d.setMasked("ledger", "tier", false)
	d.same("afterwards", outcomesIn(d.run(smartScan))["ledger.tier_expected_values"], "fail")
	d.same("open anomalies", len(d.anomalies()), 1)
}

func TestAnUnconfirmedPurgeChangesNothing(t *testing.T) {
	d := atDesk(t)
	d.tiers()
	d.run(smartScan)
	sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"plain"}, Datastores: []int64{d.id}}))
	sure(d.Tags.Create(d.ctx, tags.NewTag{Name: "secret", Sensitive: true}))
	ctx, _ := purge.Track(d.ctx, false)
	for _, err := range []error{
		errOf(d.Tags.Update(ctx, sure(d.Tags.Find(d.ctx, "plain")).ID, tags.TagChange{Sensitive: new(true)})),
		errOf(d.Tags.Edit(ctx, tags.TagEdit{Add: []string{"secret"}, Datastores: []int64{d.id}})),
		errOf(d.Datastores.Update(ctx, d.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{Sensitive: true}})),
	} {
		if _, ok := errors.AsType[*purge.UnconfirmedError](err); !ok || !strings.Contains(err.Error(), "ledger:tier_expected_values") {
			t.Errorf("got %v, want a question that names the check", err)
		}
	}
	d.expectShown("bronze")
	d.same("masked", d.maskedFields("ledger"), "")
}

func TestCommentsDoNotQuoteMaskedValues(t *testing.T) {
	t.Parallel()
	const comment = "Please check with billing: platnum, not Silver, earns 73519 and row 12 earns 41099."
	const want = "Please check with billing: aaaaaaa, not Aaaaaa, earns 99999 and row 12 earns 99999."
	for _, when := range []string{"before masking", "after masking", "when masked from the start"} {
		d := newDesk(t, "")
		d.tiers("301,platnum,-73519")
		d.sync()
		d.create("ledger", "rule: positive, field: salary")
		mask := func() {
			d.setMasked("ledger", "tier", true)
			d.setMasked("ledger", "salary", true)
		}
		if when == "when masked from the start" {
			mask()
		}
		d.run(smartScan)
		if when == "after masking" {
			mask()
		}
		id := d.anomalies()[0].ID
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{id}, Comment: comment}))
		mask()
		var got string
		for _, event := range sure(d.Anomalies.Get(d.ctx, id)).History {
			if event.Kind == store.EventComment {
				got = event.Text
			}
		}
		d.same(when, got, want)
	}
}

func TestOnlyWhatTheSourceSaidOfItsDataIsShaped(t *testing.T) {
	d := atDesk(t)
	d.database(`CREATE TABLE staff (nick text); INSERT INTO staff VALUES ('Zanzibar');
		CREATE FUNCTION refuse(nick text) RETURNS int LANGUAGE plpgsql
			AS $$BEGIN RAISE insufficient_privilege USING MESSAGE = 'not for "' || nick || '"'; END$$;
		CREATE VIEW ledger AS SELECT refuse(nick) AS n FROM staff`)
	d.sync()
	d.setMasked("staff", "nick", true)
	d.create("ledger", "rule: positive, field: n")
	d.scan()
	d.expectGone("Zanzibar")
	d.expectShown("the account lacks a right: not for")

	_, err := d.Containers.Define(d.ctx, containers.NewContainer{DatastoreID: d.id, Name: "big", Query: "select nope from staff"})
	if want := `column "nope" does not exist`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestMaskingTheFieldThatCutsLoadsPurgesTheirNames(t *testing.T) {
	for name, isCutAnew := range map[string]bool{"while it cuts them": false, "once another field does": true} {
		t.Run(name, func(t *testing.T) {
			d := atDesk(t)
			lines := []string{"day,batch,amount"}
			deliver := func(day int, amount string) {
				for row := range 50 {
					lines = append(lines, fmt.Sprintf("1987-03-%02d,%d,%s%d", day, day, amount, row%7))
				}
				d.put("ledger.csv", lines...)
			}
			cutBy := func(field string) {
				d.apply(checksFile("c", "containers:", "  ledger:", "    loads: {by: "+field+"}", "    checks: [{rule: load_drift}, {rule: max_value, field: amount, value: 99}]"))
				d.scan()
			}
			for day := 1; day <= 20; day++ {
				deliver(day, "1")
			}
			cutBy("day")
			deliver(21, "9000")
			d.scan()
			d.same("the load has a finding", d.homeHolds(":1987-03-21"), true)
			if isCutAnew {
				cutBy("batch")
			}
			d.setMasked("ledger", "day", true)
			d.expectGone("1987-03-20", "1987-03-21")
		})
	}
}

func TestTheFoldersOfAMaskedFieldNameNoLoads(t *testing.T) {
	d := atDesk(t)
	deliver := func(day int) {
		d.put(fmt.Sprintf("ledger/day=1987-03-%d/part.csv", day), "amount", "1", "2", "3")
	}
	for day := 10; day <= 25; day++ {
		deliver(day)
	}
	d.sync()
	check := d.create("ledger", "rule: load_drift")
	d.scan()
	d.expectShown("the load 1987-03-25")
	d.setMasked("ledger", "day", true)
	d.expectGone("1987-03-24", "1987-03-25")
	for day := 26; day <= 27; day++ {
		deliver(day)
		d.scan()
	}
	d.expectGone("1987-03-25", "1987-03-27")
	d.same("loads, one for each scan", len(sure(d.Store().LoadHistory(d.ctx, check.ID)).Loads), 2)
}
