package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// PagerDutyURL is where the Events API v2 takes events, outside the EU region.
const PagerDutyURL = "https://events.pagerduty.com/v2/enqueue"

// maxPagerDutySummary keeps a summary within the 1,024 characters that PagerDuty takes.
const maxPagerDutySummary = 1000

// pagerDutyEvent is one request of the Events API v2. Events with one DedupKey concern one of its alerts.
type pagerDutyEvent struct {
	RoutingKey string            `json:"routing_key"`
	Action     string            `json:"event_action"`
	DedupKey   string            `json:"dedup_key"`
	Payload    *pagerDutyPayload `json:"payload,omitempty"`
	Client     string            `json:"client,omitempty"`
	Links      []pagerDutyLink   `json:"links,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string            `json:"summary"`
	Source    string            `json:"source"`
	Severity  string            `json:"severity"`
	Timestamp time.Time         `json:"timestamp"`
	Component string            `json:"component,omitempty"`
	Group     string            `json:"group,omitempty"`
	Details   map[string]string `json:"custom_details"`
}

type pagerDutyLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

// pagerDutyEvents triggers and resolves an alert with each incident. All that cannot be evaluated in a datastore
// shares one more.
func pagerDutyEvents(routingKey string, message Message) (events []pagerDutyEvent) {
	resolve := func(key string) {
		events = append(events, pagerDutyEvent{RoutingKey: routingKey, Action: "resolve", DedupKey: key})
	}
	trigger := func(key, severity string, about Incident) {
		event := pagerDutyTrigger(message, severity, about)
		event.RoutingKey, event.DedupKey = routingKey, key
		events = append(events, event)
	}
	if message.Kind == Test {
		trigger("assay-test-"+message.ID, "info", Incident{})
		resolve("assay-test-" + message.ID)
	}
	for _, incident := range message.Incidents {
		switch {
		case incident.Event.ends():
			for _, key := range incident.Keys {
				resolve(key)
			}
		default:
			trigger(incident.Keys[0], pagerDutySeverity(incident.Severity), incident)
		}
	}
	errorKey := "assay-unevaluated-" + message.DatastoreKey
	isErrored := func(c Change) bool { return c.Event == Errored }
	if i := slices.IndexFunc(message.Changes, isErrored); i >= 0 && len(message.Incidents) == 0 {
		trigger(errorKey, pagerDutySeverity(message.Changes[i].Severity), Incident{})
	}
	if message.AllEvaluated {
		resolve(errorKey)
	}
	return events
}

func pagerDutyTrigger(message Message, severity string, about Incident) pagerDutyEvent {
	lines := message.lines()
	event := pagerDutyEvent{Action: "trigger", Client: "Assay", Payload: &pagerDutyPayload{
		Summary: console.Cut(message.Title(), maxPagerDutySummary), Source: cmp.Or(message.Datastore, "Assay"),
		Severity:  severity,
		Timestamp: message.At, Component: about.Container, Group: about.Owner,
		Details: map[string]string{"details": strings.Join(lists.Map(lines, line.String), "\n")},
	}}
	for _, l := range lines {
		if l.link != "" {
			event.Links = append(event.Links, pagerDutyLink{l.link, l.text})
		}
	}
	return event
}

func pagerDutySeverity(severity rule.Severity) string {
	if severity == rule.Warn {
		return "warning"
	}
	return "error"
}
