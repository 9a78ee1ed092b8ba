package operationtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

// hearsOf delivers what is due, and holds the messages that came to "event container, ...".
func (r *receiver) hearsOf(want ...string) (messages []alert.Message) {
	r.w.t.Helper()
	must(r.w.Alerts.Deliver(r.w.ctx, 0))(r.w.t)
	var got []string
	for len(r.messages) > 0 {
		message := <-r.messages
		var told []string
		for _, incident := range message.Incidents {
			told = append(told, string(incident.Event)+" "+incident.Container)
		}
		got, messages = append(got, strings.Join(told, ", ")), append(messages, message)
	}
	equal(r.w.t, got, want)
	return messages
}

func TestAlertsAreRoutedByOwner(t *testing.T) {
	w := onClinic(t)
	ok(t, w.Owners.Set(w.ctx, owners.OwnerChange{DatastoreID: w.id, Owner: "platform"}))
	ok(t, w.Owners.Set(w.ctx, owners.OwnerChange{ContainerID: w.container("visits").ID, Owner: "billing"}))
	billing := w.listen(alerts.NewAlert{Name: "billing", Owners: []string{"Billing"}})
	platform := w.listen(alerts.NewAlert{Name: "platform", Owners: []string{"platform"}})
	w.spoil(`UPDATE visits SET fee = -777 WHERE id = 1`)
	message := billing.hearsOf("opened visits")[0]
	platform.hearsOf()
	equal(t, message.Incidents[0].Link, "http://127.0.0.1:8470/incidents/1")
	equal(t, strings.Contains(fmt.Sprint(message), "-777"), false)

	w.changeIncident(1, incidents.IncidentChange{Assignee: new("platform")})
	platform.hearsOf("opened visits")
	billing.hearsOf()
	w.spoil(`UPDATE visits SET fee = 1`)
	billing.hearsOf("mended visits")
	platform.hearsOf("mended visits")
}

func TestASnoozedIncidentIsQuietUntilItsTime(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1)).apply(cityCheck)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{})
	r.hearsOf("opened orders")
	past := incidents.IncidentTriage{IDs: []int64{1}, IncidentChange: incidents.IncidentChange{SnoozeUntil: new("2026-05-01")}}
	refused(t, w.Incidents.Triage(w.ctx, past), problem.Invalid, "not in the future")
	w.changeIncident(1, incidents.IncidentChange{SnoozeUntil: new("2026-06-03")})
	w.write("orders.csv", ordersLacking(50))
	w.run(settings{})
	r.hearsOf()
	w.pass(48 * time.Hour)
	w.run(settings{})
	w.run(settings{})
	r.hearsOf("reminder orders")
}

func TestADroppedFieldIsOneMessageThatNamesTheKindOfError(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(0)).
		apply(`orders: {checks: [{name: city, rule: not_null, field: city}, {rule: expected_schema, fields: [id, city]}]}`)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{})
	w.write("orders.csv", "id\n1\n")
	w.run(settings{})
	first := r.hearsOf("opened orders")[0].Changes[0]
	equal(t, first.Event, alert.Errored)
	contains(t, first.Cause, "field")
	w.write("orders.csv", ordersLacking(0))
	w.run(settings{})
	equal(t, r.hearsOf("mended orders")[0].Counts[alert.Recovered], 2)
}

func TestAnEditedAlertKeepsItsSecretAndItsMemory(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1), "stock.csv", "id,n\n1,\n").
		apply(cityCheck + `, stock: {checks: [{rule: not_null, field: n, severity: warn}]}`)
	r := w.listen(alerts.NewAlert{Name: "all", Severities: []rule.Severity{rule.Error}})
	w.run(settings{})
	r.hearsOf("opened orders")
	must(w.Alerts.Update(w.ctx, 1, alerts.AlertUpdate{Name: new("team"), Severities: &[]rule.Severity{rule.Error, rule.Warn}}))(t)
	w.run(settings{})
	equal(t, r.hearsOf("opened stock")[0].Alert, "team")

	mail := alert.Destination{Channel: alert.Email, URL: "smtp://me@127.0.0.1:1", Secret: "password", From: "a@example.com", To: []string{"b@example.com"}}
	id := must(w.Alerts.Create(w.ctx, alerts.NewAlert{Name: "mail", Destination: mail}))(t).ID
	equal(t, must(w.Alerts.Update(w.ctx, id, alerts.AlertUpdate{To: &[]string{"c@example.com"}}))(t).Recipients, []string{"c@example.com"})
	_, err := w.Alerts.Update(w.ctx, id, alerts.AlertUpdate{URL: new("smtp://me@127.0.0.1:2")})
	refused(t, err, problem.Invalid, "give the secret again")
}

// pager stands in for PagerDuty's Events API v2. It refuses what that API's schema does, and keeps the open alerts.
type pager struct {
	w      *workspace
	events chan pagerEvent
	open   map[string]string
}

type pagerEvent struct {
	RoutingKey string `json:"routing_key"`
	Action     string `json:"event_action"`
	DedupKey   string `json:"dedup_key"`
	Payload    struct{ Summary, Source, Severity string }
	Links      []struct{ Href string }
}

func (w *workspace) page() *pager {
	const routingKey = "0123456789abcdef0123456789abcdef"
	p := &pager{w: w, events: make(chan pagerEvent, 100), open: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		var e pagerEvent
		err := json.NewDecoder(request.Body).Decode(&e)
		isWhole := e.Payload.Summary != "" && e.Payload.Source != "" && strings.Contains("critical error warning info", e.Payload.Severity)
		if err != nil || e.RoutingKey != routingKey || e.DedupKey == "" || e.Action != "resolve" && (e.Action != "trigger" || !isWhole) {
			answer.WriteHeader(http.StatusBadRequest)
			return
		}
		p.events <- e
		answer.WriteHeader(http.StatusAccepted)
	}))
	w.t.Cleanup(server.Close)
	destination := alert.Destination{Channel: alert.PagerDuty, URL: server.URL + "/v2/enqueue", Secret: routingKey + "\n"}
	ok(w.t, w.Alerts.Test(w.ctx, must(w.Alerts.Create(w.ctx, alerts.NewAlert{Name: "pager", Destination: destination}))(w.t).ID))
	return p
}

func (p *pager) hasOpen(want int) {
	p.w.t.Helper()
	equal(p.w.t, must(p.w.Alerts.Deliver(p.w.ctx, 0))(p.w.t), nil)
	for len(p.events) > 0 {
		if e := <-p.events; e.Action == "trigger" {
			p.open[e.DedupKey] = e.Payload.Summary
		} else {
			delete(p.open, e.DedupKey)
		}
	}
	equal(p.w.t, len(p.open), want)
}

func TestPagerDutyIsTriggeredAndResolvedWithTheIncident(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1), "stock.csv", "id,n\n1,\n").
		apply(cityCheck + `, stock: {checks: [{rule: not_null, field: n}]}`)
	p := w.page()
	p.hasOpen(0)
	w.run(settings{})
	p.hasOpen(2)
	must(w.Incidents.Merge(w.ctx, []int64{1, 2}))(t)
	p.hasOpen(2)
	w.triage(store.Resolved, w.anomalies()...)
	p.hasOpen(0)
	w.run(settings{})
	p.hasOpen(len(w.incidents()))

	w.write("orders.csv", ordersLacking(0))
	w.write("stock.csv", "id,n\n1,1\n")
	w.run(settings{})
	p.hasOpen(0)
	ok(t, os.Rename(w.folder, w.folder+"-away"))
	_, _ = w.try(settings{})
	p.hasOpen(1)
	ok(t, os.Rename(w.folder+"-away", w.folder))
	w.run(settings{})
	p.hasOpen(0)
}
