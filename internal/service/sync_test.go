package service_test

import (
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func (d *desk) schemaHistory(container string) []string {
	return each(sure(d.Containers.SchemaHistory(d.ctx, d.container(container).ID, store.Page{})).Items, func(c store.SchemaChange) string {
		return strings.TrimSpace(string(c.Kind) + " " + c.Field)
	})
}

func reportedNames(result report.Result) []string {
	return each(result.Containers, func(c report.Container) string { return c.Name })
}

func (d *desk) containerCount() int64 { return sure(d.Datastores.Get(d.ctx, d.id)).ContainerCount }

func TestSyncRecordsWhatWasAddedRemovedAndRetyped(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		db := d.database(`CREATE TABLE orders (id int, note text, amount int)`)
		d.sync()
		d.sync()
		db.Exec(t, `ALTER TABLE orders DROP note, ADD city text, ALTER amount TYPE numeric(8,2); CREATE VIEW cities AS SELECT city FROM orders`)
		d.scan()
		d.same("history", d.schemaHistory("orders"), []string{"field_removed note", "field_added city", "field_retyped amount", "container_added"})
		d.same("count", d.containerCount(), int64(2))
		d.same("kind", d.container("cities").Kind, schema.View)
	})
}

func TestAMissingFieldsChecksReportItUntilItReturns(t *testing.T) {
	d := atDesk(t)
	db := d.database(`CREATE TABLE orders (id int, note text)`)
	d.sync()
	d.create("orders", "rule: not_null, field: note")
	db.Exec(t, `ALTER TABLE orders DROP note`)
	if check := d.scan().Containers[0].Checks[0]; check.Outcome != "error" || !strings.Contains(check.Message, "note") {
		t.Errorf("without the field: %s, %s", check.Outcome, check.Message)
	}
	d.same("missing", d.field("orders", "note").Missing, true)
	db.Exec(t, `ALTER TABLE orders ADD note text`)
	d.same("outcomes", outcomesIn(d.scan()), map[string]string{"orders.note_not_null": "pass"})
	d.same("missing", d.field("orders", "note").Missing, false)
	d.same("fields", len(d.container("orders").Fields), 2)
}

func TestAContainerThatIsGoneIsReportedByEveryScanAndKeepsItsChecks(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		d.create("orders", "rule: unique, field: id")
		d.ok(os.Remove(filepath.Join(d.folder, "orders.csv")))
		d.same("first scan", reportedNames(d.scan()), []string{"customers", "orders"})
		d.same("second scan", reportedNames(d.scan()), []string{"customers", "orders"})
		d.same("status", d.container("orders").Status, store.Inaccessible)
		d.same("count", d.containerCount(), int64(1))
		named, err := d.Operations.Run(d.ctx, d.id, runner.RunRequest{Settings: operation.Settings{Type: operation.Scan, Tables: []string{"orders"}}})
		if err == nil && named.ExitCode(false) != 2 {
			t.Error("naming it is no error")
		}
		d.put("orders.csv", "id,city,amount", "1,Rome,10")
		d.same("outcomes", outcomesIn(d.scan()), map[string]string{"orders.id_unique": "pass"})
		d.same("history", d.schemaHistory("orders"), []string{"container_returned", "container_removed", "container_added"})
	})
}

func TestOnlyAContainerThatIsGoneCanBeRemoved(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		d.create("orders", "rule: positive, field: amount")
		d.scan()
		id := d.container("orders").ID
		d.refused(d.Containers.Remove(d.ctx, id), problem.Conflict, "exclude")
		d.ok(os.Remove(filepath.Join(d.folder, "orders.csv")))
		d.sync()
		d.ok(d.Containers.Remove(d.ctx, id))
		left := sure(d.Datastores.Get(d.ctx, d.id))
		d.same("roll-ups", []int64{left.OpenAnomalies, left.ActiveChecks, left.Failing, left.Erroring}, []int64{0, 0, 0, 0})
	})
}

func TestACorruptFileIsUnloadableUntilASyncOpensIt(t *testing.T) {
	d := atDesk(t)
	d.shop()
	d.put("events.jsonl.gz", "this is not gzip")
	d.sync()
	broken := d.container("events")
	if broken.Status != store.Unloadable || !strings.Contains(broken.Cause, "events.jsonl.gz") {
		t.Errorf("got %s: %s", broken.Status, broken.Cause)
	}
	d.run(operation.Settings{Type: operation.Scan, Tables: []string{"orders"}, Profile: operation.ProfileOff})
	d.same("after a listing alone", d.container("events").Status, store.Unloadable)
	file := sure(os.Create(filepath.Join(d.folder, "events.jsonl.gz")))
	packer := gzip.NewWriter(file)
	d.ok(errors.Join(errOf(packer.Write([]byte(`{"id": 1}`))), packer.Close(), file.Close()))
	d.sync()
	d.same("after a sync", d.container("events").Status, store.Available)
}

func TestATableWithoutTheRightToReadItIsUnloadable(t *testing.T) {
	d, db := atDesk(t), testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE orders (id int)`)
	user, target := db.User(t, "secret")
	db.Exec(t, `CREATE TABLE wages (id int); REVOKE ALL ON wages FROM `+user)
	d.take(target)
	d.sync()
	d.same("status", d.container("wages").Status, store.Unloadable)
	db.Exec(t, `GRANT SELECT ON wages TO `+user)
	d.sync()
	d.same("status with the right", d.container("wages").Status, store.Available)
}

func TestTheSyncOfARunOpensOnlyTheFilesThatItNeeds(t *testing.T) {
	d := atDesk(t)
	d.put("orders.csv", "id,customer", "1,1")
	d.put("customers.csv", "id", "1")
	d.put("notes.csv", "id", "1")
	d.scan(checksOn("a.yaml", "orders", "{rule: exists_in, field: customer, ref: {container: customers, field: id}}"))
	fields := func() []int64 {
		return []int64{d.container("orders").FieldCount, d.container("customers").FieldCount, d.container("notes").FieldCount}
	}
	d.same("fields after a scan", fields(), []int64{2, 1, 0})
	d.sync()
	d.same("fields after a sync", fields(), []int64{2, 1, 1})
}

func TestAContainerIsChangedUntilItIsProfiledAgain(t *testing.T) {
	d := atDesk(t)
	db := d.database(`CREATE TABLE orders (id int); INSERT INTO orders VALUES (1)`)
	profile := operation.Settings{Type: operation.Profile, Infer: operation.InferOff}
	d.run(profile)
	db.Exec(t, `ALTER TABLE orders ALTER id SET NOT NULL`)
	d.sync()
	d.same("status", d.container("orders").Status, store.Changed)
	d.run(profile)
	d.same("status", d.container("orders").Status, store.Available)
}

func TestAPersonsIdentifierOutlastsTheProposal(t *testing.T) {
	d := atDesk(t)
	db := d.database(`CREATE TABLE a (id int, created_at timestamptz, "LastModified" timestamp, note text);
		CREATE TABLE b (id int, batch_id int, batch_size int); CREATE TABLE c (id int, ordered_at timestamp, updated_by int, next_update date)`)
	d.sync()
	d.same("proposals", []string{d.container("a").Identifier, d.container("b").Identifier, d.container("c").Identifier}, []string{"LastModified", "batch_id", ""})
	change := func(name string, change containers.ContainerChange) error {
		return errOf(d.Containers.Update(d.ctx, d.container(name).ID, change))
	}
	d.ok(change("a", containers.ContainerChange{Identifier: new("ID"), Lookback: new("2")}))
	d.ok(change("b", containers.ContainerChange{Identifier: new("")}))
	db.Exec(t, `ALTER TABLE a ADD loaded_at timestamp; ALTER TABLE b ADD updated_at timestamp`)
	d.sync()
	d.same("choices", []string{d.container("a").Identifier, d.container("b").Identifier}, []string{"id", ""})
	d.refused(change("a", containers.ContainerChange{Identifier: new("note")}), problem.Invalid, "modification time")
	d.refused(change("a", containers.ContainerChange{Lookback: new("15m")}), problem.Invalid, "number of batches")
	d.refused(change("a", containers.ContainerChange{Key: &[]string{"nte"}}), problem.Invalid, `did you mean "note"`)
	d.refused(change("a", containers.ContainerChange{FileSettings: &schema.FileSettings{Encoding: "utf-8"}}), problem.Invalid, "not a file")
	d.ok(change("a", containers.ContainerChange{ProposeIdentifier: true, Lookback: new("")}))
	d.same("proposal again", d.container("a").Identifier, "loaded_at")
}

const twoSchemas = `CREATE SCHEMA sales; CREATE TABLE orders (id int); CREATE TABLE tmp_x (id int);
	CREATE TABLE sales.orders (id int); INSERT INTO sales.orders VALUES (NULL)`

func TestADatastoreIsNarrowedBySchemasAndGlobsAndNamesStay(t *testing.T) {
	d := atDesk(t)
	d.database(twoSchemas)
	narrowed := func(options store.DatastoreOptions) []string {
		sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Options: &options}))
		d.same("exit code", d.sync().ExitCode(false), 0)
		d.same("count", d.containerCount(), int64(len(d.containerNames(store.ContainerFilter{}))))
		return d.containerNames(store.ContainerFilter{})
	}
	d.scan(checksOn("a.yaml", "tmp_x", "{rule: volumetric, min: 1}"))
	d.same("exclude", narrowed(store.DatastoreOptions{Exclude: []string{"TMP_*"}}), []string{"orders", "sales.orders"})
	d.same("what is excluded does not count", sure(d.Datastores.Get(d.ctx, d.id)).Failing, int64(0))
	d.same("include", narrowed(store.DatastoreOptions{Include: []string{"public.*"}}), []string{"orders", "tmp_x"})
	d.same("until it is back", sure(d.Datastores.Get(d.ctx, d.id)).Failing, int64(1))
	d.same("schema", narrowed(store.DatastoreOptions{Schemas: []string{"sales"}}), []string{"sales.orders"})
	d.same("all", narrowed(store.DatastoreOptions{}), []string{"orders", "sales.orders", "tmp_x"})
	d.same("history", d.schemaHistory("orders"), []string{"container_added"})
}

func TestARunsSchemaResolvesBareNamesAndLosesNothing(t *testing.T) {
	d := atDesk(t)
	d.database(twoSchemas)
	file := checksOn("a.yaml", "orders", "{rule: not_null, field: id}")
	in := func(name string) map[string]string {
		return outcomesIn(d.run(operation.Settings{Type: operation.Scan, Schemas: []string{name}}, file))
	}
	d.same("sales", in("sales"), map[string]string{"orders.id_not_null": "fail"})
	d.same("public", in("public"), map[string]string{"orders.id_not_null": "pass"})
	d.same("all", outcomesIn(d.scan()), map[string]string{"orders.id_not_null": "pass", "sales.orders.id_not_null": "fail"})
	d.same("the default schema by name", d.container("public.orders").Name, "orders")
}

func TestASchemaOutsideTheDatastoreIsReadOnlyWhenARunNamesIt(t *testing.T) {
	d := atDesk(t)
	d.database(twoSchemas)
	sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Options: &store.DatastoreOptions{Schemas: []string{"public"}}}))
	for range 2 {
		d.same("named", reportedNames(d.run(operation.Settings{Type: operation.Sync, Schemas: []string{"sales"}})), []string{"orders"})
		d.same("not named", reportedNames(d.sync()), []string{"orders", "tmp_x"})
	}
	d.same("history", d.schemaHistory("sales.orders"), []string{"container_added"})
}

func TestAPersonDefinesAPatternByGlob(t *testing.T) {
	d := atDesk(t)
	d.put("in/north.csv", "id", "1")
	d.put("in/south.csv", "id", "1")
	define := func(name, glob string) (containers.ContainerDetail, error) {
		return d.Containers.Define(d.as(auth.Editor), containers.NewContainer{DatastoreID: d.id, Name: name, FileSettings: schema.FileSettings{Glob: glob}})
	}
	d.same("files", sure(define("regions", "in/*.csv")).FileCount, 2)
	d.refused(errOf(define("regions", "in/n*.csv")), problem.Conflict)
	if _, err := define("nothing", "out/*.csv"); err == nil {
		t.Error("a glob that fits no file was taken")
	}
	d.refused(errOf(d.Containers.Find(d.ctx, d.id, "nothing")), problem.NotFound)
	d.create("regions", "rule: unique, field: id")
	result := d.scan()
	d.same("outcomes", outcomesIn(result), map[string]string{"regions.id_unique": "fail"})
	d.same("exit code", result.ExitCode(false), 1)
}

func TestFileSettingsReachTheNextRun(t *testing.T) {
	d := atDesk(t)
	d.put("orders.csv", "id,city", "1,N/A")
	d.sync()
	d.create("orders", "rule: not_null, field: city")
	d.same("a marker is a value", outcomesIn(d.scan()), map[string]string{"orders.city_not_null": "pass"})
	id := d.container("orders").ID
	d.refused(errOf(d.Containers.Update(d.ctx, id, containers.ContainerChange{FileSettings: &schema.FileSettings{DateOrder: "dym"}})), problem.Invalid)
	sure(d.Containers.Update(d.ctx, id, containers.ContainerChange{FileSettings: &schema.FileSettings{NullValues: []string{"N/A"}}}))
	d.same("until it is named", outcomesIn(d.scan()), map[string]string{"orders.city_not_null": "fail"})
}

func TestOnlyAnAdminDefinesAComputedContainer(t *testing.T) {
	d := atDesk(t)
	d.database(`CREATE TABLE orders (id int); INSERT INTO orders VALUES (1), (2)`)
	wanted := containers.NewContainer{DatastoreID: d.id, Name: "pairs", Query: "SELECT a.id FROM orders a, orders b"}
	d.refused(errOf(d.Containers.Define(d.as(auth.Editor), wanted)), problem.Forbidden)
	id := sure(d.Containers.Define(d.ctx, wanted)).ID
	d.refused(errOf(d.Containers.Update(d.as(auth.Editor), id, containers.ContainerChange{Query: new("SELECT 1 AS id")})), problem.Forbidden)
	d.create("pairs", "rule: unique, field: id")
	d.same("outcomes", outcomesIn(d.scan()), map[string]string{"pairs.id_unique": "fail"})
	wanted.Name, wanted.Query = "broken", "SELECT * FROM absent"
	if _, err := d.Containers.Define(d.ctx, wanted); err == nil {
		t.Error("a query that the source rejects was taken")
	}
	d.same("containers", d.containerNames(store.ContainerFilter{}), []string{"orders", "pairs"})
}
