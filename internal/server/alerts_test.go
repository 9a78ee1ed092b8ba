package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/server/api"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/service/auth"
)

// hookURL is that of a webhook which takes every message.
func (s *site) hookURL() string {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	s.t.Cleanup(receiver.Close)
	return receiver.URL + "/secret-path"
}

func (s *site) addAlert(name string) int64 {
	return must(s.Alerts.Create(s.admin, alerts.NewAlert{Name: name, Destination: alert.Destination{Channel: alert.Slack, URL: s.hookURL()}})).ID
}

func TestAnAlertIsAddedOnItsPageAndItsURLIsNeverShown(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	b := s.openBrowser()
	b.visit(s.signInLink("root", auth.Admin))
	b.visit("/alerts?channel=webhook")
	b.fill("[name=name]", "tickets")
	b.fill("[name=url]", s.hookURL())
	b.click("button|Add alert")
	b.sees("[role=alert]|signing secret")
	b.fill("[name=secret]", "secret-for-signing-messages")
	b.click("button|Add alert")
	b.click("td button|Test")
	b.sees("body|Test message sent")

	b.click("td a|Edit")
	b.choose("[name=severity]", "error")
	b.click("button|Save")
	b.sees("td|Errors only")

	shop := s.addFolder("shop", map[string]string{"orders.csv": "id,city\n1,\n"})
	s.addCheck(s.containerID(shop, "orders"), "city", `{"rule": "not_null", "field": "city"}`)
	s.run(shop, operation.Settings{Infer: operation.InferOff})
	must(s.Alerts.Deliver(s.admin, 0))
	b.visit("/alerts")
	b.sees("td a|first scan of shop: 1 failing")

	person, program := s.userClient("other", auth.Admin), s.tokenClient(auth.NewToken{Name: "ci", Role: auth.Admin})
	for _, r := range []reply{person.get("/alerts"), person.get("/alerts/1"), person.get("/audit"), program.get(api.Prefix + "/alerts"), program.get(api.Prefix + "/alerts/deliveries")} {
		if r.expect(http.StatusOK, "tickets"); strings.Contains(r.body, "secret-") {
			t.Errorf("%s shows a secret", r.request)
		}
	}
}
