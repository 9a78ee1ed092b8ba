package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// The warehouse has raw tables that get a load a day, staging views, and marts that are built as tables.
const warehouseSchema = `
	CREATE SCHEMA raw; CREATE SCHEMA staging; CREATE SCHEMA marts;
	CREATE TABLE raw.customers (id int, country text, tier text, created_at timestamp);
	CREATE TABLE raw.orders (id int, customer_id int, status text, amount numeric(12, 2), created_at timestamp);
	CREATE TABLE raw.payments (id int, order_id int, method text, cents int, created_at timestamp);
	CREATE TABLE raw.visits (id int, page text, seconds int, created_at timestamp);
	CREATE VIEW staging.customers AS SELECT id AS customer_id, country, tier, created_at AS joined_at FROM raw.customers;
	CREATE VIEW staging.orders AS SELECT id AS order_id, customer_id, status, amount, created_at AS ordered_at FROM raw.orders;
	CREATE VIEW staging.payments AS SELECT id AS payment_id, order_id, method, cents / 100.0 AS paid, created_at AS paid_at FROM raw.payments;
	CREATE VIEW staging.visits AS SELECT id AS visit_id, page, seconds, created_at AS visited_at FROM raw.visits;
	CREATE FUNCTION noise(n int, salt text) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT abs(hashtext(salt || n) / 2) $$`

// warehouseLoad replaces the loads of the days from {first} to {last}. A row's id is its day in thousands.
const warehouseLoad = `
	DELETE FROM raw.customers WHERE id >= {first} * 1000; DELETE FROM raw.orders WHERE id >= {first} * 1000;
	DELETE FROM raw.payments WHERE id >= {first} * 1000; DELETE FROM raw.visits WHERE id >= {first} * 1000;
	CREATE TEMP TABLE slots AS SELECT d, n, d * 1000 + n AS id,
		timestamp '2025-03-01' + d * interval '1 day' + noise(d * 1000 + n, 'at') % 86000 * interval '1 second' AS at
		FROM generate_series({first}, {last}) d, generate_series(1, 220) n;
	INSERT INTO raw.customers SELECT id, (ARRAY['DE', 'FR', 'NL'])[1 + noise(id, 'country') % 3],
		(ARRAY['basic', 'plus'])[1 + noise(id, 'tier') % 2], at FROM slots WHERE n <= 60 + noise(d, 'customers') % 6;
	INSERT INTO raw.orders SELECT id, d * 1000 + 1 + noise(id, 'buyer') % 60,
		(ARRAY['paid', 'paid', 'shipped', 'returned'])[1 + noise(id, 'status') % 4], 20 + noise(id, 'amount') % 8000 / 100.0, at
		FROM slots WHERE n <= 200 + noise(d, 'orders') % 20;
	INSERT INTO raw.payments SELECT id, id, (ARRAY['card', 'bank'])[1 + noise(id, 'method') % 2], 2000 + noise(id, 'cents') % 8000, at
		FROM slots WHERE n <= 180 + noise(d, 'payments') % 20;
	INSERT INTO raw.visits SELECT id, (ARRAY['home', 'cart', 'help'])[1 + noise(id, 'page') % 3], 1 + noise(id, 'seconds') % 300, at
		FROM slots WHERE n <= 150 + noise(d, 'visits') % 15;
	DROP TABLE slots`

type mart struct {
	name, query string
	parents     []string
}

func marts() []mart {
	return []mart{
		{"orders", `SELECT o.order_id, o.customer_id, c.country, o.status, o.amount, o.ordered_at
			FROM staging.orders o LEFT JOIN staging.customers c ON c.customer_id = o.customer_id`,
			[]string{"staging.orders", "staging.customers"}},
		{"revenue", `SELECT CAST(ordered_at AS date) AS day, count(*) AS orders, sum(amount) AS revenue
			FROM marts.orders WHERE status IN ('paid', 'shipped') GROUP BY 1`, []string{"marts.orders"}},
		{"payments", `SELECT p.payment_id, p.order_id, p.method, p.paid, p.paid_at FROM staging.payments p`, []string{"staging.payments"}},
		{"traffic", `SELECT CAST(visited_at AS date) AS day, page, count(*) AS visits, sum(seconds) AS total_seconds
			FROM staging.visits GROUP BY 1, 2`, []string{"staging.visits"}},
	}
}

// warehouseManifest has compiled SQL for every other mart, as a manifest has after a run of some models.
func warehouseManifest() []byte {
	type object = map[string]any
	nodes, sources := object{}, object{}
	for _, table := range []string{"customers", "orders", "payments", "visits"} {
		sources["source.shop.raw."+table] = object{"schema": "raw", "name": table, "meta": object{"owner": table + "-team"}}
		nodes["model.shop.staging."+table] = object{"schema": "staging", "name": table, "depends_on": object{"nodes": []string{"source.shop.raw." + table}}}
	}
	for i, m := range marts() {
		var parents []string
		for _, parent := range m.parents {
			parents = append(parents, "model.shop."+parent)
		}
		node := object{"schema": "marts", "name": m.name, "depends_on": object{"nodes": parents}, "meta": object{"owner": "analytics"}}
		if i%2 == 0 {
			node["compiled_code"] = m.query
		}
		nodes["model.shop.marts."+m.name] = node
	}
	return must(json.Marshal(object{"metadata": object{"project_name": "shop"}, "nodes": nodes, "sources": sources}))
}

// warehouseChecks are those that a dbt project would have. Assay infers the rest.
const warehouseChecks = `
version: 1
containers:
  raw.orders:
    checks:
      - {rule: exists_in, field: customer_id, ref: {container: raw.customers, field: id}}
      - {rule: expected_values, field: status, values: [paid, shipped, returned]}
  staging.orders:
    checks: [{rule: unique, field: order_id}, {rule: not_null, field: amount}]
  marts.orders:
    checks: [{rule: unique, field: order_id}, {rule: not_null, field: country}, {rule: positive, field: amount}]
  marts.revenue:
    checks: [{rule: between, field: revenue, min: 6000, max: 14000}]
  marts.payments:
    checks: [{rule: between, field: paid, min: 0, max: 500}]
`

const historyDays = 60

type warehouse struct {
	*site
	db *testengine.Database
	id int64
	// day is that of the newest load, counted from 0.
	day      int
	messages chan alert.Message
}

// newWarehouse loads the history, and scans it once.
func newWarehouse(t *testing.T) *warehouse {
	w := &warehouse{site: startSite(t, Options{}), db: testengine.Postgres(t), day: historyDays - 1, messages: make(chan alert.Message, 100)}
	w.db.Exec(t, warehouseSchema)
	w.load(0)
	for _, m := range marts() {
		w.db.Exec(t, fmt.Sprintf("CREATE TABLE marts.%s AS %s", m.name, m.query))
	}
	w.id = w.addDatastore("warehouse", w.db.URL).ID
	file := must(checkfile.Parse("checks.yaml", []byte(warehouseChecks)))
	must(w.Apply.Files(w.admin, w.id, apply.ApplyRequest{Files: []checkfile.File{file}}))
	must(w.Lineage.Import(w.admin, w.id, warehouseManifest()))
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var message alert.Message
		if json.NewDecoder(request.Body).Decode(&message) == nil {
			w.messages <- message
		}
	}))
	t.Cleanup(receiver.Close)
	destination := alert.Destination{Channel: alert.Webhook, URL: receiver.URL, Secret: "secret-for-signing"}
	must(w.Alerts.Create(w.admin, alerts.NewAlert{Name: "team", Destination: destination}))
	if open, sent := w.scan(); len(open)+len(sent) > 0 {
		t.Fatalf("the sound warehouse has the incidents %s", w.describe(open))
	}
	return w
}

// exec runs statements in which {today} is the first id of the newest load.
func (w *warehouse) exec(statements string) {
	w.db.Exec(w.t, strings.ReplaceAll(statements, "{today}", fmt.Sprint(w.day*1000)))
}

// load writes sound loads from a day up to the newest.
func (w *warehouse) load(first int) {
	w.exec(strings.NewReplacer("{first}", fmt.Sprint(first), "{last}", fmt.Sprint(w.day)).Replace(warehouseLoad))
}

func (w *warehouse) buildMarts() {
	for _, m := range marts() {
		w.exec(fmt.Sprintf("TRUNCATE marts.%s; INSERT INTO marts.%[1]s %s", m.name, m.query))
	}
}

// scan looks at some tables, or all, on the morning after the newest load. It gives the open incidents and the
// messages that were sent.
func (w *warehouse) scan(tables ...string) (open []incidents.Incident, sent []alert.Message) {
	morning := time.Date(2025, time.March, 2+w.day, 6, 0, 0, 0, time.UTC)
	w.run(must(w.Datastores.Get(w.admin, w.id)), operation.Settings{AsOf: morning.Format(time.DateTime), Tables: tables})
	for must(w.Alerts.List(w.admin))[0].Waiting > 0 { // the server's own sender may hold one
		must(w.Alerts.Deliver(w.admin, 0))
	}
	for len(w.messages) > 0 {
		sent = append(sent, <-w.messages)
	}
	return must(w.Incidents.List(w.admin, store.IncidentFilter{}, store.Page{})).Items, sent
}

func (w *warehouse) describe(open []incidents.Incident) string {
	var text strings.Builder
	for _, incident := range open {
		fmt.Fprintf(&text, "\n#%d %s %s (%d anomalies)", incident.ID, incident.Severity, incident.Summary, len(incident.Anomalies))
		for _, f := range must(w.Incidents.Get(w.admin, incident.ID)).Failures {
			fmt.Fprintf(&text, "\n    %s / %s: %.150s", f.Container, f.Check, f.Message)
		}
	}
	return text.String()
}
