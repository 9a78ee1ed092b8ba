package server

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/incidents"
)

// fault spoils the newest load, before the marts are built or, in a mart, after.
type fault struct{ name, table, statement string }

func warehouseFaults() []fault {
	return []fault{
		{"missing amounts", "raw.orders", `UPDATE raw.orders SET amount = NULL WHERE id > {today} AND id % 2 = 0`},
		{"loaded twice", "raw.orders", `INSERT INTO raw.orders SELECT * FROM raw.orders WHERE id > {today}`},
		{"another unit", "raw.payments", `UPDATE raw.payments SET cents = cents * 100 WHERE id > {today}`},
		{"customers cut short", "raw.customers", `DELETE FROM raw.customers WHERE id > {today} + 15`},
		{"a new status", "raw.orders", `UPDATE raw.orders SET status = 'PAID' WHERE id > {today} AND status = 'paid'`},
		{"a feed that stops", "raw.visits", `DELETE FROM raw.visits WHERE id > {today} - 1000`},
		{"a join that fans out", "marts.orders", `INSERT INTO marts.orders SELECT * FROM marts.orders WHERE order_id > {today} AND country = 'DE'`},
		{"unknown customers", "raw.orders", `UPDATE raw.orders SET customer_id = customer_id + 500 WHERE id > {today} AND id % 5 = 0`},
		{"missing countries", "raw.customers", `UPDATE raw.customers SET country = NULL WHERE id > {today} AND id % 3 = 0`},
		{"a load that is wrong in many ways", "raw.orders", `UPDATE raw.orders SET
			amount = CASE WHEN id % 4 = 0 THEN -amount ELSE amount END, status = CASE WHEN id % 4 = 1 THEN '?' ELSE status END,
			customer_id = CASE WHEN id % 4 <> 2 THEN customer_id END WHERE id > {today}`},
	}
}

// nextLoads brings two more loads, the newest with some faults, and builds the marts.
func (w *warehouse) nextLoads(faults ...fault) {
	w.day += 2
	w.load(w.day - 1)
	for _, f := range faults {
		if strings.HasPrefix(f.table, "raw.") {
			w.exec(f.statement)
		}
	}
	w.buildMarts()
	for _, f := range faults {
		if strings.HasPrefix(f.table, "marts.") {
			w.exec(f.statement)
		}
	}
}

// expect holds the open incidents to the tables that they name, and the messages to their events.
func (w *warehouse) expect(step string, open []incidents.Incident, sent []alert.Message, tables []string, events ...alert.IncidentEvent) {
	w.t.Helper()
	named := lists.Map(open, func(i incidents.Incident) string { return i.Container })
	slices.Sort(named)
	var told []alert.IncidentEvent
	for _, message := range sent {
		if len(message.Incidents) != 1 {
			w.t.Fatalf("%s: a message is not about one incident: %+v", step, message)
		}
		told = append(told, message.Incidents[0].Event)
	}
	if !slices.Equal(named, tables) || !slices.Equal(told, events) {
		w.t.Errorf("%s: got incidents in %v with the messages %v, want %v with %v%s", step, named, told, tables, events, w.describe(open))
	}
}

// mend loads the newest days again, and expects so many incidents to be reported as mended.
func (w *warehouse) mend(step string, count int) {
	w.t.Helper()
	w.load(w.day - 1)
	w.buildMarts()
	open, sent := w.scan()
	w.expect(step+", mended", open, sent, nil, slices.Repeat([]alert.IncidentEvent{alert.Mended}, count)...)
}

func TestEachFaultOfAWarehouseIsOneIncidentAndOneAlert(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	for _, f := range warehouseFaults() {
		w.nextLoads(f)
		open, sent := w.scan()
		w.expect(f.name, open, sent, []string{f.table}, alert.Opened)
		w.mend(f.name, 1)
	}
}

func TestUnrelatedFaultsInOneScanStayApart(t *testing.T) {
	t.Parallel()
	w, faults := newWarehouse(t), warehouseFaults()
	// The second pair meets in a mart, and the third has a reference between its tables.
	for _, pair := range [][2]fault{{faults[0], faults[5]}, {faults[8], faults[4]}, {faults[1], faults[2]}} {
		step := pair[0].name + " and " + pair[1].name
		w.nextLoads(pair[:]...)
		open, sent := w.scan()
		w.expect(step, open, sent, []string{pair[0].table, pair[1].table}, alert.Opened, alert.Opened)
		w.mend(step, 2)
	}
}

func TestAFaultThatIsSeenOverSeveralScansIsOneIncident(t *testing.T) {
	t.Parallel()
	w, faults := newWarehouse(t), warehouseFaults()
	w.nextLoads(faults[1])
	open, sent := w.scan("marts.orders", "marts.revenue")
	w.expect("the marts first", open, sent, []string{"marts.orders"}, alert.Opened)
	open, sent = w.scan()
	w.expect("then their cause", open, sent, []string{"raw.orders"})
	w.mend("downstream first", 1)

	// The marts are built before the fault comes, and again after a scan has seen it.
	w.nextLoads()
	w.exec(faults[2].statement)
	open, sent = w.scan()
	w.expect("the raw table first", open, sent, []string{"raw.payments"}, alert.Opened)
	w.buildMarts()
	open, sent = w.scan()
	w.expect("then its mart", open, sent, []string{"raw.payments"})
	if !slices.Contains(open[0].Affected, "marts.payments") {
		t.Errorf("it affects only %v", open[0].Affected)
	}
	w.mend("upstream first", 1)
}

func TestAnAlertsLinkLeadsToTheFailingRows(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.nextLoads(warehouseFaults()[4])
	_, sent := w.scan()
	incident := sent[0].Incidents[0]
	if incident.Owner != "orders-team" || strings.Contains(sent[0].Title(), "PAID") {
		t.Errorf("the message is %+v", sent[0])
	}
	b := w.openBrowser()
	b.visit(w.signInLink("ana", auth.Triager))
	path, isOurs := strings.CutPrefix(incident.Link, b.url)
	if !isOurs {
		t.Fatalf("the link %s does not lead to %s", incident.Link, b.url)
	}
	b.visit(path) // the first click
	b.sees(".summary|"+incident.Summary, "#cause td.offending|PAID", ".lineage .failing|marts.orders")
	b.click("#failures a.strong|marts.orders") // the second, for the rows of a table that it affects
	b.sees("td.offending|PAID")
}
