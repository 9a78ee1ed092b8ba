package service_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/containers"
)

func TestTablesThatShareRowsShareMasks(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		db := d.database(`CREATE TABLE ledger (id int, salary int); CREATE TABLE guests () INHERITS (ledger);
			CREATE TABLE staff () INHERITS (ledger); CREATE TABLE chiefs (bonus int) INHERITS (staff);
			INSERT INTO chiefs VALUES (1, -7351977, 1)`)
		d.sync()
		d.create("ledger", "rule: positive, field: salary")
		d.scan()
		d.expectShown("7351977")
		d.setMasked("staff", "salary", true)
		d.scan()
		d.expectGone("7351977")
		tables := []string{"ledger", "staff", "chiefs", "guests"}
		d.same("masked", each(tables, d.maskedFields), []string{"salary", "salary", "salary", ""})

		db.Exec(t, `ALTER TABLE guests INHERIT staff; CREATE VIEW pay AS SELECT id, salary AS n FROM ledger`)
		d.sync()
		d.same("masked later", each([]string{"guests", "pay"}, d.maskedFields), []string{"salary", "n"})
		d.setMasked("staff", "salary", false)
		d.same("masked afterwards", each(tables, d.maskedFields), make([]string, len(tables)))
	})
}

func TestWhatAUsersFunctionGivesIsMasked(t *testing.T) {
	d := atDesk(t)
	d.database(`CREATE TABLE staff (id int, salary int); INSERT INTO staff VALUES (1, 7351977);
		CREATE TABLE ledger (id int, dept text); INSERT INTO ledger VALUES (1, 'Sales');
		CREATE FUNCTION pay(int) RETURNS int LANGUAGE sql AS 'SELECT salary FROM staff WHERE id = $1';
		CREATE FUNCTION quote(int) RETURNS int LANGUAGE sql AS 'SELECT pay($1)'`)
	d.sync()
	d.setMasked("staff", "salary", true)
	const query = "select upper(dept) as dept, pay(id) as n, quote(id) as q, " +
		"table_to_xml('staff', true, true, '')::text as doc from ledger"
	sure(d.Containers.Define(d.ctx, containers.NewContainer{DatastoreID: d.id, Name: "paid", Query: query}))
	d.create("ledger", fmt.Sprintf("rule: sql, name: paid, query: %q", query))
	d.scan()
	d.expectGone("7351977")
	d.expectShown("SALES")
	d.same("masked", d.maskedFields("paid"), "n q doc")
}

func TestErrorsMaskTheFoldersOfBrokenFiles(t *testing.T) {
	t.Parallel()
	for _, masksFirst := range []bool{true, false} {
		d := newDesk(t, "")
		lines := []string{"id,created_at"}
		for day := 10; day < 29; day++ {
			lines = append(lines, fmt.Sprintf("%d,2026-03-%[1]d", day))
		}
		d.put("visits/patient=Timbuktu/p1.csv", lines...)
		d.put("visits/patient=Zanzibar/p2.csv.gz", "\x1f\x8b\x08")
		d.put("ledger.csv", "id", "10")
		d.sync()
		d.create("ledger", "rule: exists_in, field: id, ref: {container: visits, field: id}")
		d.create("ledger", "rule: sql, name: visited, query: select id from visits")
		if masksFirst {
			d.setMasked("visits", "patient", true)
		}
		d.scan()
		d.setMasked("visits", "patient", true)
		d.expectGone("Zanzibar")
		d.scan()
		d.expectGone("Zanzibar")
		d.expectShown("visits/patient=Aaaaaaaa~")

		_, err := d.Loads.Measure(d.ctx, d.container("visits").ID)
		if err == nil || !strings.Contains(err.Error(), "visits/patient=Aaaaaaaa~") {
			t.Errorf("got %v, want an error that names the masked folder", err)
		}
	}
}

func TestCommentsDoNotQuoteAnotherContainersMaskedValues(t *testing.T) {
	d := atDesk(t)
	d.put("staff.csv", "name,salary", "Zanzibar,-7351977")
	d.put("ledger.csv", "id,n", "1,-1")
	d.sync()
	d.create("ledger", "rule: positive, field: n")
	d.scan()
	onLedger := d.anomalies()[0].ID
	d.create("staff", "rule: positive, field: salary")
	d.scan()
	comment := func(when string) {
		d.ok(d.Anomalies.Triage(d.ctx, anomalies.Triage{IDs: []int64{onLedger}, Comment: when + ": Zanzibar has -7,351,977, not 1234567"}))
	}
	comment("before")
	d.setMasked("staff", "name", true)
	d.setMasked("staff", "salary", true)
	comment("after")
	d.expectGone("Zanzibar", "7,351,977")
	d.expectShown("before: Aaaaaaaa has -9,999,999, not 1234567", "after: Aaaaaaaa has -9,999,999, not 1234567")
}
