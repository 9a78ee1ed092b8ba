// Package alert decides what is news, and sends it to Slack, Teams, e-mail, PagerDuty or a webhook. It knows no
// store. A message holds names and counts, never a value from a source.
package alert

import (
	"time"

	"github.com/assay-dq/assay/internal/output/periodic"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Kind says why a message is sent.
type Kind string

// The kinds of message.
const (
	Digest  Kind = "digest"  // all that the first scan found
	Changes Kind = "changes" // what is different since the last message
	Test    Kind = "test"
)

// Event is what happened to a subject.
type Event string

// The events.
const (
	Errored   Event = "error"
	Failed    Event = "failed"
	Grew      Event = "grew"
	Recovered Event = "recovered"
)

// events lists them, the gravest first.
func events() []Event { return []Event{Errored, Failed, Grew, Recovered} }

// IncidentEvent is what happened to an incident.
type IncidentEvent string

// The events of an incident.
const (
	Opened    IncidentEvent = "opened"
	Grown     IncidentEvent = "grew"
	Escalated IncidentEvent = "escalated" // a warning has become a failure
	Eased     IncidentEvent = "eased"     // a failure has become a warning
	Reminder  IncidentEvent = "reminder"  // its snooze has ended
	Mended    IncidentEvent = "mended"    // a scan found the fault gone
	Closed    IncidentEvent = "closed"    // a person closed it, changed its check, or took its container away
)

func (e IncidentEvent) ends() bool { return e == Mended || e == Closed }

// Incident is an incident as a message tells of it.
type Incident struct {
	Event     IncidentEvent `json:"event"`
	ID        int64         `json:"id"`
	Status    string        `json:"status"`
	Severity  rule.Severity `json:"severity"`
	Container string        `json:"container"`
	Summary   string        `json:"summary"`
	Owner     string        `json:"owner,omitempty"`
	Link      string        `json:"link"`
	// Keys holds the key under which it was opened, and those of the incidents that have been merged into it since.
	Keys []string `json:"keys"`
}

// Message is the news of one incident, of what a scan could not evaluate, or of several such.
// Its JSON is the body of a webhook.
type Message struct {
	// ID is the same in each try, so that a receiver can drop a repeat.
	ID          string    `json:"id"`
	Kind        Kind      `json:"type"`
	At          time.Time `json:"timestamp"`
	Alert       string    `json:"alert"`
	Datastore   string    `json:"datastore,omitempty"`
	OperationID int64     `json:"operation_id,omitempty"`
	// DatastoreKey stays when the datastore is renamed.
	DatastoreKey string `json:"datastore_key,omitempty"`
	// ScanLink leads to the operation in the web app.
	ScanLink  string     `json:"operation_link,omitempty"`
	Incidents []Incident `json:"incidents,omitempty"`
	// AllEvaluated means that the last of what could not be evaluated in the datastore can be again.
	AllEvaluated bool `json:"all_evaluated,omitempty"`
	// Counts covers every change, and Changes lists the gravest of them.
	Counts  map[Event]int `json:"counts,omitempty"`
	Changes []Change      `json:"changes,omitempty"`
	// Report is set in a PeriodReport, and ReportLink leads to the like of it in the web app.
	Report     *periodic.Report `json:"report,omitempty"`
	ReportLink string           `json:"report_link,omitempty"`
}

// Subject is what a change is about: a check, else a container, else a schedule, else the whole scan.
type Subject struct {
	Container  string        `json:"container,omitempty"`
	Check      string        `json:"check,omitempty"`
	CheckID    int64         `json:"check_id,omitempty"`
	Rule       string        `json:"rule,omitempty"`
	Severity   rule.Severity `json:"severity"`
	Tags       []string      `json:"tags,omitempty"`
	Schedule   string        `json:"schedule,omitempty"`
	ScheduleID int64         `json:"schedule_id,omitempty"`
	// Owners are those who answer for it, or for anything in it.
	Owners []string `json:"-"`
	// BrokenRows means that it is about the container's lines that are not records.
	BrokenRows bool `json:"broken_rows,omitempty"`
}

// Change is one piece of news.
type Change struct {
	Event Event `json:"event"`
	Subject
	Failing  int64 `json:"failing,omitempty"`
	Asserted int64 `json:"asserted,omitempty"`
	// Cause says what kind of error it is, in words that quote nothing of the source.
	Cause string `json:"cause,omitempty"`
	// FailingBefore is the count last reported of a fault that grew.
	FailingBefore int64 `json:"failing_before,omitempty"`
}
