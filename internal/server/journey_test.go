package server

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestFromFirstSignInToASchedule(t *testing.T) {
	t.Parallel()
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE orders (id int PRIMARY KEY, amount int);
		INSERT INTO orders SELECT i, CASE WHEN i IN (3, 5, 8) THEN -i ELSE i END FROM generate_series(1, 12) i`)
	s := startSite(t, Options{})
	b := s.openBrowser()

	b.visit(must(s.accounts.SetupLink(s.admin)))
	b.fill("[name=name]", "root")
	b.fill("[name=password]", password)
	b.fill("[name=again]", "something else"+kb.Enter)
	b.sees("[role=alert]|passwords differ", "[name=again][aria-invalid]")
	b.fill("[name=again]", password+kb.Enter)

	addPostgres(b, must(url.Parse(db.URL)))
	writeCheck(b)
	b.click("#run-scan", "#to-4", "#profiling-on", "#next", "#start")
	b.sees("#status|Success", "td|1 of 1 check", "td .badge|1 failed")
	triage(b)
	if open := s.openAnomalies(); len(open) != 2 || open[0].Status != store.Acknowledged || open[1].Status != store.Acknowledged {
		t.Errorf("after triage, the open anomalies are %+v", open)
	}
	schedule(b)

	b.click("[aria-label='Sign out']")
	b.sees("h1|Sign in")
	b.visit("/schedules")
	b.fill("[name=name]", "root")
	b.fill("[name=password]", password+kb.Enter)
	b.sees("h1|Schedules", "td|Paused")
}

func addPostgres(b *tab, database *url.URL) {
	secret, _ := database.User.Password()
	b.click("a|Add a datastore", ".tile|PostgreSQL")
	for name, text := range map[string]string{
		"name": "shop", "s.host": database.Hostname(), "s.port": database.Port(), "s.user": database.User.Username(),
		"s.password": secret, "s.database": "no_such_database",
	} {
		b.fill(fmt.Sprintf("[name=%q]", name), text)
	}
	b.click("button|Test connection")
	b.sees("[role=alert]|no_such_database")
	b.fill(`[name="s.database"]`, strings.TrimPrefix(database.Path, "/"))
	b.click("button|Test connection")
	b.sees(".notice|It holds 1 container")
	b.click("button|Add datastore")
	b.sees("h1|shop", "section[aria-label=Sync]|Success")
	b.click("td a|orders")
}

func writeCheck(b *tab) {
	b.click("a|New check")
	b.choose(`[name="p.field"]`, "amount")
	b.choose("[name=rule]", "between")
	b.fill(`[name="p.min"]`, "none")
	b.fill(`[name="p.max"]`, "100")
	b.click("button|Trial run")
	b.sees("[role=alert]", `[name="p.min"][aria-invalid]`)
	b.fill(`[name="p.min"]`, "0")
	b.click("button|Trial run")
	b.sees("#trial|3 failing of 12 asserted")
	b.click("button|Save check")
	b.sees("#toasts|Check saved", "main|Not scanned yet")
	b.click(".crumbs a|orders")
}

func triage(b *tab) {
	b.click("a|Open anomalies")
	b.counts("#results tbody tr", 3)
	b.press("j" + kb.Enter)
	b.sees("h1|Record anomaly")
	b.gives(`all("td mark").map((cell) => Number(cell.textContent) < 0)`, []bool{true})
	b.fill("[name=comment]", "A refund, entered by hand.")
	b.click("button|Comment")
	b.sees(".timeline|A refund, entered by hand.")
	b.fill("[name=assignee]", "root"+kb.Enter)
	b.sees(".timeline|assigned it to root")
	b.click("button|Resolve")
	b.sees(".heading .badge|Resolved", "button|Reopen")

	b.click("nav a|Anomalies")
	b.counts("#results tbody tr", 2)
	b.click("[data-pick-all]")
	b.sees(".bulk|2 selected")
	b.click(".bulk button|Acknowledge")
	b.counts("td .badge|Acknowledged", 2)
	b.choose("[name=status]", "resolved")
	b.counts("#results tbody tr", 1)
	b.gives(`new URLSearchParams(location.search).get("status")`, "resolved")
}

func schedule(b *tab) {
	b.click("nav a|Datastores", "td a|shop", "#run-scan", "#to-5", "#when-schedule")
	b.choose("[name=every]", "weekly")
	b.choose("[name=weekday]", "friday")
	b.fill("[name=at]", "06:30")
	b.fill("[name=zone]", "Mars/Olympus")
	b.sees("[role=alert]|no time zone")
	b.fill("[name=zone]", "Asia/Tokyo")
	b.counts("#next-runs .badge|06:30 JST", 3)
	b.click("#start")
	b.sees("[role=alert]|name")
	b.fill("[name=schedule]", "weekly check")
	b.click("#start")
	b.sees("td|weekly check", "td|Every Friday at 06:30 (Asia/Tokyo)")
	b.click("button|Pause")
	b.sees("td|Paused")
}

func TestAnOperationIsFollowedAbortedAndResumed(t *testing.T) {
	t.Parallel()
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE quick (id int); CREATE TABLE pause (seconds int); INSERT INTO pause VALUES (0);
		CREATE VIEW slow AS SELECT seconds AS id FROM pause WHERE pg_sleep(seconds)::text = ''`)
	s := startSite(t, Options{})
	shop := s.addDatastore("shop", db.URL)
	for _, name := range []string{"quick", "slow"} {
		s.addCheck(s.containerID(shop, name), "", `{"rule": "not_null", "field": "id"}`)
	}
	s.run(shop, operation.Settings{Type: operation.Profile, Infer: operation.InferOff})
	db.Exec(t, `UPDATE pause SET seconds = 600`)
	b := s.openBrowser()
	b.visit(s.signInLink("editor", auth.Editor))

	scan := must(s.Operations.Enqueue(s.admin, shop.ID, operation.Settings{Tables: []string{"quick", "slow"}, Infer: operation.InferOff}))
	b.visit(fmt.Sprint("/operations/", scan.ID))
	b.sees("#live|1 of 2 containers done", "#status|Running", "progress")
	b.click("button|Abort")
	b.sees("#status|Aborted")
	db.Exec(t, `UPDATE pause SET seconds = 0`)
	b.click("button|Resume")
	b.sees("#status|Success", "#live|2 of 2 containers done", ".stat|Smart Scan skipped 2", "td|Skipped")
	b.lacks("#polling")
	b.click("button|Rerun")
	b.sees(fmt.Sprint("h1|Scan #", scan.ID+1), "#status|Success")
}
