package operationtest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// onTroubledShop has an incident in orders, a check of stock that cannot be evaluated, and a sound table.
func onTroubledShop(t *testing.T) (*workspace, *pager) {
	w := onFiles(t, "orders.csv", ordersLacking(1), "stock.csv", "id,n\n1,1\n", "sound.csv", "id\n1\n").
		apply(cityCheck + `, stock: {checks: [{name: n, rule: not_null, field: n}]}, sound: {checks: [{rule: not_null, field: id}]}`)
	p := w.page()
	w.write("stock.csv", "id\n1\n")
	w.run(settings{})
	p.hasOpen(2)
	return w, p
}

func (w *workspace) archive(container, check string) {
	w.t.Helper()
	ok(w.t, w.Checks.SetStatus(w.ctx, []int64{w.check(container, check).ID}, store.CheckArchived, false))
}

func TestWhatIsRemovedLeavesNothingOpenInPagerDuty(t *testing.T) {
	removeAlert := func(w *workspace) { equal(w.t, must(w.Alerts.Delete(w.ctx, 1))(w.t), "") }
	removeDatastore := func(w *workspace) { ok(w.t, w.Datastores.Remove(w.ctx, w.id)) }
	mend := func(w *workspace) {
		w.write("orders.csv", ordersLacking(0))
		w.write("stock.csv", "id,n\n1,1\n")
		w.run(settings{})
	}
	for name, remove := range map[string]func(*workspace){
		"the datastore":                      removeDatastore,
		"the alert":                          removeAlert,
		"the datastore, while resolves wait": func(w *workspace) { mend(w); removeDatastore(w) },
		"the alert, while resolves wait":     func(w *workspace) { mend(w); removeAlert(w) },
		"the checks":                         func(w *workspace) { w.archive("orders", "city"); w.archive("stock", "n") },
		"the containers": func(w *workspace) {
			ok(w.t, os.Remove(filepath.Join(w.folder, "orders.csv")))
			ok(w.t, os.Remove(filepath.Join(w.folder, "stock.csv")))
			w.run(settings{})
			ok(w.t, w.Containers.Remove(w.ctx, w.container("orders").ID))
			ok(w.t, w.Containers.Remove(w.ctx, w.container("stock").ID))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := onTroubledShop(t)
			remove(w)
			p.hasOpen(0)
		})
	}
}

func TestRemovingOneOfTwoErrorsResolvesNothing(t *testing.T) {
	w, p := onTroubledShop(t)
	ok(t, os.Remove(filepath.Join(w.folder, "sound.csv")))
	w.run(settings{})
	w.archive("stock", "n")
	p.hasOpen(2)
	ok(t, w.Containers.Remove(w.ctx, w.container("sound").ID))
	p.hasOpen(1)
}

func TestAGoneTableIsToldOnceAndFailsEveryScan(t *testing.T) {
	w := twoTables(t)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{})
	ok(t, os.Remove(filepath.Join(w.folder, "b.csv")))
	for range 3 {
		w.expect(settings{}, 2, "a_id pass 1/0", "b_id error")
		w.run(settings{Type: operation.Sync})
	}
	r.hears("changes: error b/ 0")
	w.archive("b", "b_id")
	w.expect(settings{}, 0, "a_id pass 1/0")
	r.hears()
}

func TestAMisspeltContainerIsResolvedWithItsChecksFile(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(0))
	p := w.page()
	scanWith := func(containers string) {
		request := runner.RunRequest{Settings: settings{Profile: operation.ProfileOff}, Files: w.checksFile(containers)}
		must(w.Operations.Run(w.ctx, w.id, request))(t)
	}
	scanWith(cityCheck + `, ordres: {checks: [{rule: not_null, field: id}]}`)
	w.run(settings{})
	p.hasOpen(1)
	scanWith(cityCheck)
	p.hasOpen(0)
}

func TestARemovalGoesThroughWhenPagerDutyRefuses(t *testing.T) {
	refusing := func(t *testing.T) *workspace {
		w, _ := onTroubledShop(t)
		server := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(server.Close)
		must(w.Alerts.Update(w.ctx, 1, alerts.AlertUpdate{URL: &server.URL, Secret: new("0123456789abcdef0123456789abcdef")}))(t)
		return w
	}
	t.Run("of the alert", func(t *testing.T) {
		w := refusing(t)
		contains(t, must(w.Alerts.Delete(w.ctx, 1))(t), "could not be resolved")
		equal(t, len(must(w.Alerts.List(w.ctx))(t)), 0)
	})
	t.Run("of the datastore", func(t *testing.T) {
		w := refusing(t)
		ok(t, w.Datastores.Remove(w.ctx, w.id))
		equal(t, must(w.Alerts.Deliver(w.ctx, 0))(t)[0].Status, store.GivenUp)
	})
}
