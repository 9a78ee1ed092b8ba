package operationtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

// receiver is the far end of an alert. It refuses messages while refusal holds a status.
type receiver struct {
	w        *workspace
	refusal  atomic.Int32
	messages chan alert.Message
}

func (w *workspace) listen(wanted alerts.NewAlert) *receiver {
	r := &receiver{w: w, messages: make(chan alert.Message, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		var message alert.Message
		if status := r.refusal.Load(); status != 0 {
			answer.WriteHeader(int(status))
		} else if json.NewDecoder(request.Body).Decode(&message) == nil {
			r.messages <- message
		}
	}))
	w.t.Cleanup(server.Close)
	wanted.Destination = alert.Destination{Channel: alert.Webhook, URL: server.URL + "/secret-path", Secret: "secret-for-signing"}
	must(w.Alerts.Create(w.ctx, wanted))(w.t)
	return r
}

// hears delivers what is due, and holds the messages that came to "kind: event subject count, ...".
func (r *receiver) hears(want ...string) {
	r.w.t.Helper()
	must(r.w.Alerts.Deliver(r.w.ctx, 0))(r.w.t)
	var got []string
	for len(r.messages) > 0 {
		message := <-r.messages
		var changes []string
		for _, c := range message.Changes {
			changes = append(changes, fmt.Sprintf("%s %s/%s %d", c.Event, c.Container, c.Check, c.Failing))
		}
		got = append(got, string(message.Kind)+": "+strings.Join(changes, ", "))
	}
	equal(r.w.t, got, want)
}

func ordersLacking(cities int) string { return "id,city\n1,Oslo\n" + strings.Repeat("2,\n", cities) }

const cityCheck = `orders: {checks: [{name: city, rule: not_null, field: city}]}`

func TestAnAlertTellsOnlyWhatIsNews(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(2)).apply(cityCheck)
	r := w.listen(alerts.NewAlert{Name: "all"})
	for _, step := range []struct {
		text string
		want []string
	}{
		{ordersLacking(2), []string{"digest: failed orders/city 2"}},
		{ordersLacking(2), nil},
		{ordersLacking(19), nil},
		{ordersLacking(20), []string{"changes: grew orders/city 20"}},
		{ordersLacking(30), nil},
		{"id\n1\n", []string{"changes: error orders/city 0"}},
		{"id\n1\n", nil},
		{ordersLacking(0), []string{"changes: recovered orders/city 0"}},
		{ordersLacking(0) + "3,Rome\n4,Rome,more\n", []string{"changes: failed orders/ 1"}},
		{ordersLacking(0), []string{"changes: recovered orders/ 0"}},
	} {
		w.write("orders.csv", step.text)
		w.run(settings{})
		r.hears(step.want...)
	}
	ok(t, os.Rename(w.folder, w.folder+"-away"))
	for range 2 {
		_, _ = w.try(settings{})
	}
	r.hears("changes: error / 0")
	ok(t, os.Rename(w.folder+"-away", w.folder))
	w.run(settings{})
	r.hears("changes: recovered / 0")
}

func TestAnIncrementalScanDoesNotCallAFaultMended(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE orders (id int PRIMARY KEY, city text); INSERT INTO orders VALUES (1, NULL)`).
		apply(`orders: {incremental: id, checks: [{name: city, rule: not_null, field: city}]}`)
	r := w.listen(alerts.NewAlert{Name: "all"})
	w.run(settings{Incremental: true})
	w.exec(`INSERT INTO orders VALUES (2, 'Oslo')`)
	w.run(settings{Incremental: true})
	w.run(settings{Incremental: true})
	r.hears("digest: failed orders/city 1")
	w.exec(`DROP TABLE orders; CREATE TABLE other (id int)`)
	w.run(settings{})
	r.hears("changes: error orders/ 0")
}

func TestAlertsAreRoutedByTagAndSeverity(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(2), "stock.csv", "id,n\n1,\n").apply(`
		orders: {tags: [billing], checks: [{name: city, rule: not_null, field: city}, {name: id, rule: between, field: id, min: 0, max: 1, severity: warn}]},
		stock: {checks: [{name: n, rule: not_null, field: n}]}`)
	billing := w.listen(alerts.NewAlert{Name: "billing", Tags: []string{"billing"}})
	grave := w.listen(alerts.NewAlert{Name: "grave", Severities: []rule.Severity{rule.Error}})
	w.run(settings{})
	billing.hears("digest: failed orders/city 2, failed orders/id 2")
	grave.hears("digest: failed orders/city 2, failed stock/n 1")

	ok(t, w.Tags.Delete(w.ctx, must(w.Tags.Find(w.ctx, "billing"))(t).ID))
	w.run(settings{})
	billing.hears()
	contains(t, must(w.Alerts.List(w.ctx))(t)[0].Problem, "deleted")
}

func TestTheQueueRetriesInOrderAndSendsOnce(t *testing.T) {
	t.Parallel()
	for engine, stateURL := range map[string]func(*testing.T) string{
		"sqlite": func(*testing.T) string { return "" }, "postgres": func(t *testing.T) string { return testengine.Postgres(t).URL },
	} {
		t.Run(engine, func(t *testing.T) {
			w := newWorkspace(t, stateURL(t))
			w.folder = t.TempDir()
			w.write("orders.csv", ordersLacking(1))
			r := w.register(w.folder).apply(cityCheck).listen(alerts.NewAlert{Name: "all"})
			r.refusal.Store(http.StatusServiceUnavailable)
			w.run(settings{})
			w.write("orders.csv", ordersLacking(0))
			w.run(settings{})
			for _, wait := range []time.Duration{time.Second, 4 * time.Second, 16 * time.Second} {
				w.pass(time.Minute)
				left := must(w.Alerts.Deliver(w.ctx, 0))(t)
				equal(t, len(left), 1)
				equal(t, left[0].NextTry.Sub(w.pass(0)).Round(time.Second), wait)
			}
			r.refusal.Store(0)
			r.hears()
			equal(t, must(w.Alerts.List(w.ctx))(t)[0].Waiting, 2)

			w.pass(time.Minute)
			var senders sync.WaitGroup
			for range 4 {
				other := w.reopen()
				senders.Go(func() {
					if _, err := other.Alerts.Deliver(w.ctx, 0); err != nil {
						t.Error(err)
					}
				})
			}
			senders.Wait()
			r.hears("digest: failed orders/city 1", "changes: recovered orders/city 0")
		})
	}
}

func TestNewsThatNeverArrivedComesInTheNextDigest(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1)).apply(cityCheck)
	r := w.listen(alerts.NewAlert{Name: "all"})
	r.refusal.Store(http.StatusNotFound)
	w.run(settings{})
	equal(t, must(w.Alerts.Deliver(w.ctx, 0))(t)[0].Status, store.GivenUp)
	r.refusal.Store(0)
	w.run(settings{})
	r.hears("digest: failed orders/city 1")
}

func TestAlertsAreSealedAndTravelWithTheStateButNotIntoADryRun(t *testing.T) {
	w := onFiles(t, "orders.csv", ordersLacking(1)).apply(cityCheck)
	r := w.listen(alerts.NewAlert{Name: "all"})
	rehearsal := must(w.Sandbox(w.ctx))(t)
	defer rehearsal.Close()
	must(rehearsal.Operations.Run(w.ctx, w.id, runner.RunRequest{Settings: settings{Profile: operation.ProfileOff}}))(t)
	must(rehearsal.Alerts.Deliver(w.ctx, 0))(t)
	r.hears()

	w.run(settings{})
	backup := filepath.Join(t.TempDir(), "backup")
	ok(t, w.Backup(w.ctx, backup))
	equal(t, strings.Contains(string(must(os.ReadFile(backup))(t)), "secret-"), false)
	w.config.Home = t.TempDir()
	must(service.Restore(w.ctx, w.config, backup))(t)
	moved := testengine.Postgres(t).URL
	ok(t, w.reopen().MoveState(w.ctx, moved))
	w.config.StateURL = moved
	w.Workspace = w.reopen()
	w.run(settings{})
	r.hears("digest: failed orders/city 1")
}
