package server

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/store"
)

func TestAnIncidentIsWorkedThroughOnItsPage(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	shop := s.addFolder("shop", map[string]string{"orders.csv": "id,amount\n1,-5\n2,3\n", "stock.csv": "id,n\n1,\n2,4\n"})
	s.addCheck(s.containerID(shop, "orders"), "amount", `{"rule": "min_value", "field": "amount", "value": 0}`)
	s.addCheck(s.containerID(shop, "stock"), "n", `{"rule": "not_null", "field": "n"}`)
	s.run(shop, operation.Settings{Infer: operation.InferOff})
	b := s.openBrowser()
	b.visit(s.signInLink("ana", auth.Admin))

	manifest := filepath.Join(t.TempDir(), "manifest.json")
	s.ok(os.WriteFile(manifest, []byte(`{"nodes": {"seed.shop.orders": {"name": "orders", "meta": {"owner": "sales"}}}}`), 0o600))
	b.visit("/datastores/1/lineage")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=manifest]"), []string{manifest}))
	b.click("button|Import")
	b.sees("td|sales")

	b.visit("/incidents")
	b.click("[data-pick-all]", "button|Merge")
	b.sees("#failures|orders / amount", "#failures|stock / n")
	b.click(`[aria-label="Select orders / amount"]`, "button|Split into a new incident")
	b.sees("h1|Incident #3", ".facts|sales")

	b.fill("#comment", "It is a refund")
	b.click("button|Acknowledge")
	b.sees(".timeline|It is a refund", ".badge|Acknowledged")
	b.fill("[name=until]", "2d")
	b.click("button|Snooze")
	b.sees(".badge|Snoozed")
	b.visit("/incidents")
	b.counts("tbody tr", 1)
	b.click("a|1 snoozed", "td a|orders has 1 row", "a|Accept the new normal")
	b.sees("code|value: 0 ->")
	b.click("button|Accept")
	b.sees(".badge|Resolved")
}

func TestAnOldIncidentPageDoesNotUndoAClosing(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	shop := s.addFolder("shop", map[string]string{"orders.csv": "id,amount\n1,-5\n2,3\n"})
	s.addCheck(s.containerID(shop, "orders"), "amount", `{"rule": "positive", "field": "amount"}`)
	s.run(shop, operation.Settings{Infer: operation.InferOff})
	b := s.openBrowser()
	b.visit(s.signInLink("ana", auth.Admin))
	b.visit("/incidents/1")
	invalid := incidents.IncidentChange{Status: store.Invalid}
	s.ok(s.Incidents.Triage(s.admin, incidents.IncidentTriage{IDs: []int64{1}, IncidentChange: invalid}))
	b.click("button|Resolve")
	b.sees("body|the incident was marked invalid")
}
