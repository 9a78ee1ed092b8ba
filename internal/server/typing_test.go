package server

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

// shop is a site with two files, a check on each, and an anomaly.
type shop struct {
	*site
	datastore       datastores.Datastore
	orders, anomaly int64
	check           checks.Check
}

func openShop(t *testing.T) shop {
	s := shop{site: startSite(t, Options{})}
	s.datastore = s.addFolder("shop", map[string]string{"orders.csv": "id,total\n1,5\n2,-3\n", "returns.csv": "id\n1\n"})
	s.orders = s.containerID(s.datastore, "orders")
	s.check = s.addCheck(s.orders, "paid", `{"rule": "positive", "field": "total"}`)
	s.addCheck(s.containerID(s.datastore, "returns"), "keyed", `{"rule": "not_null", "field": "id"}`)
	s.run(s.datastore, operation.Settings{Profile: operation.ProfileOff})
	s.anomaly = s.openAnomalies()[0].ID
	return s
}

func (s shop) page(kind string, rest ...any) string {
	ids := map[string]int64{"datastores": s.datastore.ID, "containers": s.orders, "anomalies": s.anomaly, "checks": s.check.ID}
	return fmt.Sprint("/", kind, "/", ids[kind]) + fmt.Sprint(rest...)
}

func (s shop) triage(triage anomalies.Triage) {
	triage.IDs = []int64{s.anomaly}
	s.ok(s.Anomalies.Triage(s.admin, triage))
}

func (b *tab) hasValue(selector, want string) {
	b.t.Helper()
	b.gives("one("+quoted(selector)+")?.value", want)
}

// TestForms shares one site and one browser among its cases, which are costly to start.
func TestForms(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	browser := s.openBrowser()
	browser.visit(s.signInLink("root", auth.Admin))
	for _, c := range []struct {
		name string
		run  func(shop, *tab)
	}{
		{"Enter unassigns nobody", enterUnassignsNobody},
		{"a comment is saved with a status", commentIsSavedWithAStatus},
		{"a form sent twice acts once", formSentTwiceActsOnce},
		{"an old anomaly page undoes nothing", oldAnomalyPageUndoesNothing},
		{"a new token stays on show", newTokenStaysOnShow},
		{"picks outlast going back and closing", pickedChecksReturn},
		{"typing outlasts the page", typingOutlastsThePage},
		{"old forms keep others' changes", oldFormsKeepOthersChanges},
		{"an old schedule or check form asks first", oldWholeFormsAskFirst},
		{"a warn level is saved from the form", warnLevelIsSaved},
		{"errors say what happened", errorsSayWhatHappened},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(s, browser.in(t)) })
	}
}

func enterUnassignsNobody(s shop, b *tab) {
	s.triage(anomalies.Triage{Assignee: new("root")})
	b.visit("/anomalies")
	b.click("tbody .pick input")
	b.press(kb.Enter)
	b.lacks(".result .notice, #toasts .notice")
	b.click(".bulk [name=assignee]")
	b.press(kb.Enter)
	b.sees(".result|Type the name to assign to", "td|root")
	b.click("button|Unassign")
	b.sees("#toasts|updated")
	b.lacks("td|root")
}

func commentIsSavedWithAStatus(s shop, b *tab) {
	b.visit(s.page("anomalies"))
	b.fill("[name=comment]", "Refund")
	b.click("button|Acknowledge")
	b.sees(".timeline li|marked it acknowledged", ".timeline .prose|Refund")
	b.hasValue("[name=comment]", "")
}

// sendTwice sends a request as the page would, and again when the answer has come.
const sendTwice = `(() => {
	for (let i = 0; i < 2; i++) {
		const request = new XMLHttpRequest();
		request.open("POST", %s, false);
		request.setRequestHeader("HX-Request", "true");
		request.setRequestHeader("Assay-Page", pageID);
		request.send();
		if (!request.getResponseHeader("HX-Redirect")) return request.responseText;
	}
	return "sent";
})()`

func formSentTwiceActsOnce(s shop, b *tab) {
	b.visit(s.page("anomalies"))
	b.gives(fmt.Sprintf(sendTwice, quoted(fmt.Sprint("/anomalies/triage?comment=Twice&anomaly=", s.anomaly))), "sent")
	b.gives(fmt.Sprintf(sendTwice, quoted(s.page("containers", "/profile?field=id"))), "sent")
	b.visit(s.page("anomalies"))
	b.counts(".timeline .prose|Twice", 1)
	b.fill("[name=comment]", "Twice")
	b.click("button|Comment")
	b.counts(".timeline .prose|Twice", 2)
	b.visit("/operations?type=profile")
	b.counts("tbody tr", 1)
	b.lacks("#polling")
}

func oldAnomalyPageUndoesNothing(s shop, b *tab) {
	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: "ana"}))
	b.visit(s.page("anomalies"))
	s.triage(anomalies.Triage{Status: store.Invalid, Assignee: new("ana")})
	b.click("button|Resolve")
	b.sees("#toasts|the anomaly was marked invalid")
	b.click("button|Unassign")
	b.sees(".result|it was assigned to ana")
	b.fill("[name=assignee]", "root"+kb.Enter)
	b.click("button|Replace it with mine")
	b.sees(".timeline li|assigned it to root", ".heading .badge|Invalid")
}

func newTokenStaysOnShow(_ shop, b *tab) {
	b.visit("/tokens")
	b.fill("[name=name]", "ci"+kb.Enter)
	b.sees("#new-tokens pre")
	b.hasValue("[name=name]", "")
	b.press(kb.Enter)
	b.fill("[name=name]", "ci"+kb.Enter)
	b.sees(".result|already a token")
	b.fill("[name=name]", "cron"+kb.Enter)
	b.counts("#new-tokens pre", 2)
	b.gives("(window.confirm = () => true, true)", true)
	b.click("button|Revoke")
	b.sees("#tokens .badge|Revoked")
	b.counts("#new-tokens pre", 2)
}

func pickedChecksReturn(s shop, b *tab) {
	b.visit(s.page("datastores"))
	b.click("#run-scan", "#select-specific", "#select-page", "#next", "#checks-specific", "label|paid", "label|keyed")
	b.click("#back", "label|orders", "#next")
	b.sees("#chip|1 selected")
	b.click("#back", "label|orders", "#next")
	b.sees("#resolves|2 files · 2 checks")
	b.press(kb.Escape)
	b.lacks("dialog")
	b.click("#run-scan", "label|keyed")
	b.sees("#resolves|1 of 2 files · 1 check")
}

func typingOutlastsThePage(s shop, b *tab) {
	b.visit(s.page("containers", "/settings"))
	b.fill("[name=description]", "Kept")
	b.fill("[name=encoding]", "utf-8"+kb.Enter)
	b.sees("#toasts|File settings saved")
	b.hasValue("[name=description]", "Kept")
	b.counts(".result|not saved yet", 1)
	b.click("[data-discard]")
	b.lacks(".result|not saved yet")
	b.hasValue("[name=description]", "")

	b.visit(s.page("containers", "/checks/new"))
	b.choose("[name=rule]", "between")
	b.fill("[name='p.min']", "17")
	b.choose("[name=rule]", "not_null")
	b.lacks("[name='p.min']")
	b.choose("[name=rule]", "between")
	b.hasValue("[name='p.min']", "17")
	b.visit("/")
	b.visit(s.page("containers", "/checks/new"))
	b.hasValue("[name='p.min']", "17")
	b.click("[data-discard]")
	b.lacks("[name='p.min']")

	b.visit("/users")
	b.fill("[name=password]", "hush")
	b.gives(`JSON.stringify(sessionStorage).includes("hush")`, false)
}

func oldFormsKeepOthersChanges(s shop, b *tab) {
	changeOrders := func(change containers.ContainerChange) { must(s.Containers.Update(s.admin, s.orders, change)) }
	b.visit(s.page("containers", "/settings"))
	changeOrders(containers.ContainerChange{Key: &[]string{"id"}})
	b.fill("[name=description]", "Mine")
	b.click("form[action$=settings] .primary")
	b.sees("#toasts|Settings saved", "[name=key][value=id]:checked")

	changeOrders(containers.ContainerChange{FileSettings: &schema.FileSettings{Encoding: "utf-8", NullValues: []string{"N/A", "-"}}})
	b.fill("[name=separator]", "comma"+kb.Enter)
	b.sees("#toasts|File settings saved")
	b.hasValue("[name=null_values]", "N/A\n-")

	changeOrders(containers.ContainerChange{Loads: &load.Settings{Off: true}})
	b.click("#loads .primary")
	b.sees("#toasts|Load settings saved", "[name=judged]:not(:checked)")

	b.visit(s.page("datastores", "/settings"))
	must(s.Datastores.Update(s.admin, s.datastore.ID, datastores.DatastoreChange{Options: &store.DatastoreOptions{Exclude: []string{"*_tmp"}}}))
	b.fill("[name=connections]", "3"+kb.Enter)
	b.sees("#toasts|Settings saved")
	b.hasValue("[name=exclude]", "*_tmp")

	tag := must(s.Tags.Create(s.admin, tags.NewTag{Name: "money"}))
	b.visit(fmt.Sprint("/tags?edit=", tag.ID))
	must(s.Tags.Update(s.admin, tag.ID, tags.TagChange{Name: new("finance")}))
	b.fill("[name=description]", "Ledgers"+kb.Enter)
	b.sees("td|Ledgers", ".tag|finance")

	b.visit(s.page("checks"))
	s.ok(s.Owners.Set(s.admin, owners.OwnerChange{CheckID: s.check.ID, Owner: "billing"}))
	b.fill("[name=owner]", "sales"+kb.Enter)
	b.sees(`.result|"owner" was changed to "billing"`)
	b.click("button|Discard mine")
	b.hasValue("[name=owner]", "billing")

	// A draft that is restored still knows what it was typed over.
	b.visit(s.page("containers", "/field?name=total"))
	b.fill("[name=description]", "Net")
	total := labels.FieldRef{ContainerID: s.orders, Field: "total"}
	must(s.Containers.UpdateField(s.admin, total, containers.FieldChange{Description: new("Gross")}))
	b.visit(s.page("containers", "/field?name=total"))
	b.click("button|Save")
	b.sees(`.result|"description" was changed to "Gross"`)
	b.click("button|Replace it with mine")
	b.sees("#toasts|Field saved")
	b.hasValue("[name=description]", "Net")
	b.lacks(".result|not saved yet")
}

func oldWholeFormsAskFirst(s shop, b *tab) {
	nightly := schedules.ScheduleInput{Name: "nightly", Rule: recur.Rule{Every: recur.Daily, At: "03:00"}, Paused: true}
	schedule := must(s.Schedules.Create(s.admin, s.datastore.ID, nightly))
	moveTo := func(at string) { nightly.Rule.At = at; must(s.Schedules.Update(s.admin, schedule.ID, nightly)) }
	page := fmt.Sprint("/schedules/", schedule.ID)
	b.visit(page)
	moveTo("04:00")
	b.click("button|Save schedule")
	b.sees(".result|04:00")
	b.visit(page)
	b.click("#run-scan", "#to-5")
	moveTo("05:00")
	b.click("#start")
	b.sees("#scan-result|05:00")
	b.click("button|Replace it with mine")
	b.sees("#toasts|Schedule saved", "td|04:00")

	b.visit(s.page("checks", "/edit"))
	b.fill("[name=description]", "Mine")
	s.ok(s.Checks.SetStatus(s.admin, []int64{s.check.ID}, store.CheckDraft, false))
	b.click("button|Save check")
	b.sees(".result|is draft")
	b.click("button|Replace it with mine")
	b.sees("#toasts|Check saved", "dd|Mine")

	b.visit("/audit")
	b.sees(`td|in shop; status: "active" -> "draft"`, `td|name: "money" -> "finance"`, `td|at: "03:00" -> "04:00"`, "td|connections: 2 -> 3")
}

// errorsSayWhatHappened comes last, as it stops the server.
func errorsSayWhatHappened(s shop, b *tab) {
	b.requestsMayFail.Store(true)
	b.visit(s.signInLink("eve", auth.Editor))
	b.visit(s.page("containers", "/field?name=total"))
	b.fill("[name=description]", "Typed")
	s.ok(s.accounts.UpdateUser(s.admin, "eve", auth.UserChange{Role: new(auth.Viewer)}))
	b.click("button|Save")
	b.sees(".result|needs the editor role")

	s.ok(s.accounts.UpdateUser(s.admin, "eve", auth.UserChange{Disabled: new(true)}))
	b.click("button|Save")
	b.sees(".result|your session has ended", ".result a[target=_blank]")

	b.gives(`(one("[name=description]").value = "x".repeat(9 << 20), one("[name=description]").hidden = true)`, true)
	b.click("button|Save")
	b.sees(".result|larger than 8 MiB")

	b.gives(`one("[name=description]").value = "Typed"`, "Typed")
	s.stop()
	b.click("button|Save")
	b.sees(".result|No answer came from the server")
	b.hasValue("[name=description]", "Typed")
}
