package server

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// dialogSite holds 24 containers in one datastore: a_orders with checks, a_secret that cannot be read, a_view, and
// t01 to t21. Another datastore holds a file.
type dialogSite struct {
	*site
	shop, folder datastores.Datastore
}

func startDialogSite(t *testing.T) dialogSite {
	db := testengine.Postgres(t)
	reader, target := db.User(t, "reader-password")
	db.Exec(t, `CREATE TABLE a_orders (id int PRIMARY KEY, amount int, updated_at timestamptz);
		INSERT INTO a_orders SELECT i, i, now() FROM generate_series(1, 30) i;
		CREATE TABLE a_secret (id int);
		CREATE VIEW a_view AS SELECT id FROM a_orders`)
	for i := 1; i <= 21; i++ {
		db.Exec(t, fmt.Sprintf(`CREATE TABLE t%02d (id int)`, i))
	}
	db.Exec(t, `GRANT SELECT ON ALL TABLES IN SCHEMA public TO `+reader+`; REVOKE ALL ON a_secret FROM `+reader)

	s := dialogSite{site: startSite(t, Options{})}
	s.shop, s.folder = s.addDatastore("shop", target), s.addFolder("exports", map[string]string{"people.csv": "id\n1\n"})
	orders := s.containerID(s.shop, "a_orders")
	tagged := []int64{
		s.addCheck(orders, "has_id", `{"rule": "not_null", "field": "id"}`).ID,
		s.addCheck(orders, "has_rows", `{"rule": "volumetric", "min": 1}`).ID,
	}
	s.addCheck(orders, "positive", `{"rule": "positive", "field": "amount"}`)
	must(s.Tags.Create(s.admin, tags.NewTag{Name: "nightly", Color: "#aa3366"}))
	must(s.Tags.Create(s.admin, tags.NewTag{Name: "unused", Color: "#118844"}))
	must(s.Tags.Edit(s.admin, tags.TagEdit{Add: []string{"nightly"}, Checks: tagged}))
	s.run(s.shop, operation.Settings{Tables: []string{"a_orders"}, Infer: operation.InferOff})
	return s
}

func (s dialogSite) open(b *tab) {
	b.t.Helper()
	b.visit(fmt.Sprint("/datastores/", s.shop.ID))
	b.click(`section[aria-label=Scan] button|Run`)
	b.atStep(1)
}

func (b *tab) atStep(step int) {
	b.t.Helper()
	b.sees(fmt.Sprintf("dialog[open] #step-%d", step), fmt.Sprintf("#to-%d[aria-current=step]", step))
}

func (b *tab) picked(want ...string) {
	b.t.Helper()
	b.gives(`all("[name=pick]:checked").map((box) => box.value)`, append([]string{}, want...))
}

func pick(value string) string { return fmt.Sprintf("[name=pick][value=%q]", value) }

func TestScanDialog(t *testing.T) {
	t.Parallel()
	s := startDialogSite(t)
	browser := s.openBrowser()
	browser.visit(s.signInLink("editor", auth.Editor))
	for _, statement := range []struct {
		name string
		test func(dialogSite, *tab)
	}{
		{"opens at step 1 with five steps and the live count", dialogOpens},
		{"opens from a container at step 2 with Back disabled", dialogOpensFromContainer},
		{"going back is always allowed and going on needs a valid step", dialogNavigates},
		{"switching the option wipes the selection", dialogWipesSelection},
		{"a row shows what is known and an unloadable one is disabled", dialogDescribesRows},
		{"picks survive paging and searching", dialogKeepsPicks},
		{"search is debounced by 500 ms", dialogDebouncesSearch},
		{"quick clicks are all kept", dialogKeepsQuickClicks},
		{"tags have their colours and may match nothing", dialogListsTags},
		{"neither category disables Next with an alert", dialogNeedsCategory},
		{"help says table view or file", dialogNamesTheKind},
		{"Specific after Tag opens with the tagged checks ticked", dialogTicksTaggedChecks},
		{"Metadata alone greys and resets the read settings", dialogGreysReadSettings},
		{"Smart Scan is offered only with profiling", dialogOffersSmartScan},
		{"what is run is what was chosen", dialogRunsTheChoice},
		{"variables are given one on each line", dialogTakesVariables},
		{"changing a schedule keeps what the dialog does not show", dialogEditsSchedule},
	} {
		t.Run(statement.name, func(t *testing.T) { statement.test(s, browser.in(t)) })
	}
}

func dialogOpens(s dialogSite, b *tab) {
	s.open(b)
	b.gives(`all(".stepper button").map((step) => step.textContent)`,
		[]string{"1 Select Tables", "2 Select Check Categories", "3 Read Settings", "4 Scan Settings", "5 Schedule Options"})
	b.counts("[type=radio][name=select]", 3)
	b.sees("#select-all:checked", "label:has(#select-all)|24 tables", "#back:disabled")
	b.sees("#resolves|24 tables · 3 checks · about 30 records")
	b.press(kb.Escape)
	b.lacks("dialog")

	b.visit(fmt.Sprint("/datastores/", s.shop.ID, "/scan"))
	b.atStep(1)
}

func dialogOpensFromContainer(s dialogSite, b *tab) {
	b.visit(fmt.Sprint("/containers/", s.containerID(s.shop, "a_orders")))
	b.click("#run-scan")
	b.atStep(2)
	b.counts(".stepper li", 5)
	b.sees("#back:disabled", "#resolves|1 table · 3 checks")
	b.click("#to-5")
	b.holds("#command pre", "assay scan shop --table a_orders")
}

func dialogNavigates(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific")
	b.sees("#picks", "#next:disabled", "#to-3:disabled")
	b.click(pick("t01"), "#next")
	b.atStep(2)
	b.click("#next")
	b.fill("#input-limit", "ten")
	b.sees("#next:disabled", `[role=alert]|"ten" is not a whole number`)
	b.click("#back")
	b.atStep(2)
	b.click("#to-5")
	b.atStep(3)
	b.click("#to-1")
	b.picked("t01")
}

func dialogWipesSelection(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific", pick("t01"))
	b.sees("#chip|1 selected")
	b.click("#select-tag", "[name=tag][value=nightly]")
	b.sees("#next:enabled")
	b.click("#select-specific")
	b.sees("#picks")
	b.picked()
	b.lacks("#chip")
	b.click("#select-tag")
	b.sees("#tags")
	b.lacks("dialog [name=tag]:checked")
}

func dialogDescribesRows(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific")
	cells := func(name string) string {
		return `[...one(` + quoted("#picks tr:has("+pick(name)+")") + `).cells].slice(2).map((cell) => cell.querySelector("time") ? "a time" : cell.textContent)`
	}
	b.gives(cells("a_orders"), []string{"a time", "30", "3", "3"})
	b.gives(cells("t01"), []string{"Never", "Not profiled", "0"})
	b.sees("tr:has(" + pick("a_orders") + `) [role=img][title="Incremental identifier: updated_at"]`)
	b.counts("#picks [role=img]", 1)
	b.sees(pick("a_secret")+":disabled", "tr:has("+pick("a_secret")+`)[aria-disabled][title*="SELECT"]`)
}

func dialogKeepsPicks(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific")
	b.holds("#range", "1-10 of 24")
	b.click("#select-page")
	b.sees("#chip|9 selected") // the unloadable one is left out
	b.click("#next-page")
	b.holds("#range", "11-20 of 24")
	b.picked()
	b.click(pick("t08"))
	b.sees("#chip|10 selected")

	b.fill("#search", "t2")
	b.holds("#range", "1-2 of 2")
	b.click("#select-page")
	b.sees("#chip|12 selected")
	b.fill("#search", "")
	b.holds("#range", "1-10 of 24")
	b.counts("[name=pick]:checked", 9)
	b.click("#deselect-page")
	b.sees("#chip|3 selected", "#resolves|3 tables")
	b.click("#next-page")
	b.picked("t08")

	b.click("#chip button|Clear selection")
	b.lacks("#chip")
	b.picked()
	b.sees("#next:disabled")
}

func dialogDebouncesSearch(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific", "#search")
	// The keys are sent in one go, so that a slow machine cannot put half a second between them.
	b.gives(`(() => {
		window.waits = [];
		const box = one("#search"), typed = performance.now();
		document.addEventListener("htmx:beforeSend", (e) => e.target.closest("dialog") && waits.push(performance.now() - typed));
		for (const key of "t21") {
			box.value += key;
			box.dispatchEvent(new Event("input", {bubbles: true}));
		}
		return true;
	})()`, true)
	b.holds("#range", "1-1 of 1")
	b.gives(`waits.map((ms) => ms >= 495)`, []bool{true})
	b.gives(`[document.activeElement.id, document.activeElement.value]`, []string{"search", "t21"})
}

func dialogKeepsQuickClicks(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific")
	b.sees("#picks")
	b.gives(`all("[name=pick][value^=t]").map((box) => box.click()).length`, 7)
	b.sees("#chip|7 selected")
	b.gives(`(one("#next").click(), one("#next").click(), true)`, true)
	b.atStep(2)
}

func dialogListsTags(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-tag")
	b.gives(`all("#tags .tag").map((tag) => [tag.textContent.trim(), getComputedStyle(tag.querySelector("circle")).fill])`,
		[][]string{{"nightly", "rgb(170, 51, 102)"}, {"unused", "rgb(17, 136, 68)"}})
	b.sees("#next:disabled")
	b.click("[name=tag][value=unused]")
	b.sees("#resolves|0 tables · 0 checks", "#tags .notice|match nothing", "#next:enabled")
}

func dialogNeedsCategory(s dialogSite, b *tab) {
	s.open(b)
	b.click("#next")
	b.counts("#step-2 [type=checkbox]:checked", 2)
	b.click("#metadata-on")
	b.sees("#resolves|2 checks")
	b.click("#integrity-on")
	b.sees("#next:disabled", "#back:enabled", "#step-2 [role=alert]|at least one check category")
	b.click("#metadata-on")
	b.sees("#next:enabled", "#resolves|1 check · no records")
	b.lacks("dialog [role=alert]")
}

func dialogNamesTheKind(s dialogSite, b *tab) {
	for noun, container := range map[string]int64{
		"table": s.containerID(s.shop, "t01"), "view": s.containerID(s.shop, "a_view"), "file": s.containerID(s.folder, "people"),
	} {
		b.visit(fmt.Sprint("/containers/", container))
		b.click("#run-scan")
		b.counts("#step-2 .options small|each "+noun, 2)
	}
	b.visit(fmt.Sprint("/datastores/", s.folder.ID, "/scan"))
	b.click("#next")
	b.counts("#step-2 .options small|each file", 2)
}

func dialogTicksTaggedChecks(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-tag", "[name=tag][value=nightly]", "#next", "#checks-specific")
	b.picked("a_orders:has_id", "a_orders:has_rows")
	b.click(pick("a_orders:has_rows"), "#to-5")
	b.holds("#command pre", "assay scan shop --tag nightly --check a_orders:has_id")

	s.open(b)
	b.click("#next", "#checks-specific")
	b.counts("[name=pick]", 3)
	b.picked()
	b.sees("#next:disabled")
}

func dialogGreysReadSettings(s dialogSite, b *tab) {
	s.open(b)
	b.click("#to-3")
	b.sees("#reading-full:checked", "#input-since:disabled")
	b.click("#reading-incremental")
	b.fill("#input-since", "2026-01-01")
	b.fill("#input-limit", "5")
	b.click("#back", "#integrity-on", "#next")
	b.atStep(3)
	b.sees("#step-3 .notice|Metadata alone", "#reading-full:checked")
	b.lacks("#reading input:enabled")
	const inputs = `[one("#input-since").value, one("#input-limit").value, getComputedStyle(one("#reading")).opacity]`
	b.gives(inputs, []string{"", "", "0.5"})

	b.click("#back", "#integrity-on", "#next")
	b.sees("#reading-incremental:enabled", "#input-limit:enabled", "#reading-full:checked")
	b.gives(inputs, []string{"", "", "1"})
	b.lacks("#step-3 .notice")
}

func dialogOffersSmartScan(s dialogSite, b *tab) {
	s.open(b)
	b.click("#to-4")
	b.sees("#profiling-on:checked", "#smart-on:checked", "label|Smart Scan", "#resolve-on:checked")
	b.click("#profiling-on")
	b.lacks("#smart-on")
	b.click("#next")
	b.holds("#command pre", "assay scan shop --profile off")
	b.click("#back", "#profiling-on")
	b.sees("#smart-on:checked")
	b.click("#smart-on", "#next")
	b.holds("#command pre", "assay scan shop --profile full")
}

func dialogRunsTheChoice(s dialogSite, b *tab) {
	s.open(b)
	b.click("#select-specific", pick("a_orders"))
	for range 2 {
		b.sees("#resolves|1 table · 3 checks · about 30 records")
		b.click("#next")
	}
	b.click("#reading-incremental")
	b.fill("#input-limit", "1000")
	b.click("#next")
	b.fill("#input-examples", "3")
	b.click("#resolve-on", "#profiling-on", "#next")
	const command = "assay scan shop --table a_orders --incremental --limit 1000 --examples 3 --no-auto-resolve --profile off"
	b.holds("#command pre", command)
	b.sees("#resolves|1 table · 3 checks")
	b.click("#start|Run Now")
	b.sees("#status|Success", "td|3 of 3 checks")
	ran := must(s.Operations.List(s.admin, store.OperationFilter{}, store.Page{Limit: 1})).Items[0]
	if got := ran.Settings.CommandLine("shop"); got != command || ran.Actor != "editor" {
		b.t.Errorf("%s ran %s", ran.Actor, got)
	}
}

func dialogTakesVariables(s dialogSite, b *tab) {
	s.open(b)
	b.click("#to-4")
	b.fill("#input-vars", "north")
	b.sees("#next:disabled", "[role=alert]|name=value")
	b.fill("#input-vars", "region = north\r")
	b.sees("#next:enabled")
	b.press("cap=5")
	b.click("#next")
	b.holds("#command pre", "assay scan shop --var cap=5 --var region=north")
}

func dialogEditsSchedule(s dialogSite, b *tab) {
	before := must(s.Schedules.Create(s.admin, s.shop.ID, schedules.ScheduleInput{
		Name: "monthly", Paused: true, Rule: recur.Rule{Every: recur.Monthly, Day: 3, At: "04:00", Zone: "Asia/Tokyo"},
		Settings: operation.Settings{Tags: []string{"nightly"}, Checks: []string{"a_orders:has_id"}, Exclude: []string{"t*"}, Limit: 7, Vars: map[string]string{"code": " x "}},
	}))
	b.visit(fmt.Sprint("/schedules/", before.ID))
	b.click("#run-scan", "#next")
	b.picked("a_orders:has_id")
	b.click("#next")
	b.fill("#input-limit", "8")
	b.click("#to-5", "#start|Save schedule")
	b.sees("#toasts|Schedule saved")

	after := must(s.Schedules.Get(s.admin, before.ID))
	want := must(before.Settings.Resolve())
	want.Limit = 8
	if diff := cmp.Diff(want.CommandLine("shop"), after.CommandLine); diff != "" || after.Rule != before.Rule || !after.Paused {
		b.t.Errorf("the schedule is now %+v\n%s", after, diff)
	}
}
