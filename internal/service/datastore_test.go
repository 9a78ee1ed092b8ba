package service_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func (d *desk) datastoreNames() []string {
	return each(sure(d.Datastores.List(d.ctx, "", store.Page{})).Items, func(x datastores.Datastore) string { return x.Name })
}

func TestATargetIsRegisteredOnceHoweverItIsSpelled(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.put("orders.csv", "id", "1")
		first := d.id
		for _, target := range []string{d.folder + "/", d.folder + "/../shop", "shop", "SHOP"} {
			d.same(target, d.take(target).ID, first)
		}
		d.folder, d.id = filepath.Join(t.TempDir(), "shop"), 0
		d.put("orders.csv", "id", "1")
		d.take(filepath.Join(d.folder, "orders.csv"))
		d.same("names", d.datastoreNames(), []string{"orders", "shop", "shop-2"})
	})
}

func TestAFolderThatIsHereWinsOverADatastoreOfItsName(t *testing.T) {
	d := newDesk(t, "")
	d.put("orders.csv", "id", "1")
	here := t.TempDir()
	d.folder = filepath.Join(here, "shop")
	d.put("orders.csv", "id", "2")
	t.Chdir(here)
	d.same("datastore", d.take("shop").Name, "shop-2")
}

func TestATargetThatCannotBeUsedIsNotRegistered(t *testing.T) {
	d := atDesk(t)
	d.put("orders.csv", "id", "1")
	for target, cause := range map[string]string{
		filepath.Join(t.TempDir(), "absent"): "absent",
		t.TempDir():                          "no ",
		testengine.Postgres(t).URL:           "holds no table",
		"shpo":                               `did you mean the datastore "shop"`,
	} {
		d.refused(errOf(d.Datastores.Resolve(d.ctx, datastores.Target{Text: target})), problem.NotFound, cause)
	}
	d.refused(errOf(d.Datastores.Resolve(d.ctx, datastores.Target{Text: " "})), problem.Invalid)
	d.same("names", d.datastoreNames(), []string{"shop"})
}

func TestAPasswordIsSealedAndIsNoPartOfTheIdentity(t *testing.T) {
	const password = "p@$$%#/planted"
	d, db := atDesk(t), testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE orders (id int)`)
	user, target := db.User(t, password)
	registered := d.take(target)
	with := func(who *url.Userinfo) string {
		address := sure(url.Parse(target))
		address.User = who
		return address.String()
	}
	d.same("without a password", d.take(with(url.User(user))).ID, registered.ID)
	d.refused(errOf(d.Datastores.Resolve(d.ctx, datastores.Target{Text: with(url.UserPassword(user, "wrong"))})), problem.Unauthenticated)
	d.same("containers by the stored password", sure(d.Datastores.Test(d.ctx, d.id)), 1)

	db.Exec(t, `ALTER ROLE `+user+` PASSWORD 'changed-planted'`)
	d.refused(errOf(d.Datastores.Test(d.ctx, d.id)), problem.Unauthenticated)
	d.same("by name", sure(d.Datastores.Resolve(d.ctx, datastores.Target{Text: registered.Name, Password: "changed-planted"})).ID, registered.ID)
	d.same("containers by the new password", sure(d.Datastores.Test(d.ctx, d.id)), 1)

	if shown := string(sure(json.Marshal(sure(d.Datastores.Get(d.ctx, d.id))))); strings.Contains(shown, "planted") || d.homeHolds("planted") {
		t.Errorf("the password is in the state or in %s", shown)
	}
}

func TestTheHomeIsPrivate(t *testing.T) {
	d := atDesk(t)
	d.shop()
	d.ok(filepath.WalkDir(d.config.Home, func(path string, entry os.DirEntry, err error) error {
		if err == nil && sure(entry.Info()).Mode().Perm()&0o077 != 0 {
			t.Errorf("others may use %s", path)
		}
		return err
	}))
}

func TestDatastoreSettings(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		d.same("defaults", sure(d.Datastores.Get(d.ctx, d.id)).Options, store.DatastoreOptions{
			Zone: "UTC", InferredAs: store.ArriveActive, Connections: 2, QueryTimeoutSeconds: 1800, LockTimeoutSeconds: 2, EstimateAbove: 10_000_000,
		})
		for _, wrong := range []store.DatastoreOptions{
			{Zone: "Mars/Olympus"}, {Zone: "Local"}, {Connections: -1}, {LockTimeoutSeconds: -1}, {QueryTimeoutSeconds: 1e300},
			{Include: []string{"[a"}}, {InferredAs: "drafts"},
		} {
			d.refused(errOf(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Options: &wrong})), problem.Invalid)
		}
		for _, name := range []string{"", "a/b", " a", "a\nb"} {
			d.refused(errOf(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Name: &name})), problem.Invalid)
		}
		d.refused(errOf(d.Datastores.Add(d.ctx, datastores.NewDatastore{Target: d.folder})), problem.Conflict, `already the datastore "shop"`)
		d.refused(errOf(d.Datastores.Add(d.ctx, datastores.NewDatastore{Name: "Shop", Target: d.folder + "/orders.csv"})), problem.Conflict, "named")
		renamed := sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Name: new("store"), Options: &store.DatastoreOptions{Zone: "Asia/Tokyo"}}))
		d.same("changed", []string{renamed.Name, renamed.Options.Zone}, []string{"store", "Asia/Tokyo"})
	})
}

func TestAMovedDatastoreKeepsItsChecks(t *testing.T) {
	d := atDesk(t)
	d.shop()
	d.create("orders", "rule: unique, field: id")
	moved := filepath.Join(t.TempDir(), "elsewhere")
	d.ok(os.Rename(d.folder, moved))
	d.refused(errOf(d.Datastores.Update(d.as(auth.Admin), d.id, datastores.DatastoreChange{Target: moved})), problem.Forbidden)
	sure(d.Datastores.Update(d.ctx, d.id, datastores.DatastoreChange{Target: moved}))
	d.same("outcomes", outcomesIn(d.scan()), map[string]string{"orders.id_unique": "pass"})
}

func TestRemovingADatastoreForgetsAllOfIt(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		d.scan(checksOn("a.yaml", "orders", "{rule: positive, field: amount, tags: [billing]}"))
		d.ok(d.Datastores.Remove(d.ctx, d.id))
		overview := sure(d.Overview.Get(d.ctx))
		d.same("left", []int{len(overview.Datastores), len(d.anomalies()), len(d.checkNames(store.CheckFilter{})), len(d.containerNames(store.ContainerFilter{}))}, []int{0, 0, 0, 0})
		d.same("the source", len(sure(os.ReadDir(d.folder))), 2)
	})
}

func TestARehearsalStoresNothing(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		rehearsal := sure(d.Sandbox(d.ctx))
		sure(rehearsal.Datastores.Resolve(d.ctx, datastores.Target{Text: d.folder + "/orders.csv"}))
		sure(rehearsal.Checks.Create(d.ctx, checks.NewCheck{ContainerID: d.container("orders").ID, Spec: specIn("rule: unique, field: id")}))
		d.ok(rehearsal.Close())
		d.same("datastores", d.datastoreNames(), []string{"shop"})
		d.same("checks", d.checkNames(store.CheckFilter{}), []string{})
	})
}
