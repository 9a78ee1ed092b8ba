// Package alert decides what is news, and sends it to Slack, Teams, e-mail or a webhook. It knows no store.
// A message holds names and counts, never a value from a source.
package alert

import (
	"fmt"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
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

// Message is one operation's news. Its JSON is the body of a webhook.
type Message struct {
	// ID is the same in each try, so that a receiver can drop a repeat.
	ID          string    `json:"id"`
	Kind        Kind      `json:"type"`
	At          time.Time `json:"timestamp"`
	Alert       string    `json:"alert"`
	Datastore   string    `json:"datastore,omitempty"`
	OperationID int64     `json:"operation_id,omitempty"`
	// Counts covers every change, and Changes lists the gravest of them.
	Counts  map[Event]int `json:"counts,omitempty"`
	Changes []Change      `json:"changes,omitempty"`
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
	// BrokenRows means that it is about the container's lines that are not records.
	BrokenRows bool `json:"broken_rows,omitempty"`
}

// Change is one piece of news.
type Change struct {
	Event Event `json:"event"`
	Subject
	Failing  int64 `json:"failing,omitempty"`
	Asserted int64 `json:"asserted,omitempty"`
	// FailingBefore is the count last reported of a fault that grew.
	FailingBefore int64 `json:"failing_before,omitempty"`
}

// Limits that keep a message within what Slack and Teams take.
const (
	mostLines   = 15
	longestName = 80
)

// shown makes a name one short line.
func shown(name string) string { return console.Cut(console.Safe(name), longestName) }

// Title sums the message up in one line.
func (m Message) Title() string {
	if m.Kind == Test {
		return "Assay: a test of the alert " + shown(m.Alert)
	}
	words := map[Event]string{Errored: "not evaluated", Failed: "failing", Grew: "ten times worse", Recovered: "recovered"}
	var counts []string
	for _, event := range events() {
		if n := m.Counts[event]; n > 0 {
			counts = append(counts, console.Number(n)+" "+words[event])
		}
	}
	about := shown(m.Datastore)
	if m.Kind == Digest {
		about = "first scan of " + about
	}
	return "Assay: " + about + ": " + strings.Join(counts, ", ")
}

// lines is the body of the message for people.
func (m Message) lines() []string {
	if m.Kind == Test {
		return []string{"It works. A message comes here when a check changes state, or a fault grows tenfold."}
	}
	var lines []string
	for _, change := range m.Changes[:min(len(m.Changes), mostLines)] {
		lines = append(lines, change.line())
	}
	unlisted := -len(lines)
	for _, n := range m.Counts {
		unlisted += n
	}
	if unlisted > 0 {
		lines = append(lines, "And "+console.Number(unlisted)+" more.")
	}
	return append(lines, fmt.Sprintf("For rows and causes, open operation %d in the web app, or run: assay operation show %[1]d", m.OperationID))
}

func (c Change) line() string {
	label := map[Event]string{Errored: "Not evaluated", Failed: "Failing", Grew: "Ten times worse", Recovered: "Recovered"}[c.Event]
	if c.Severity == rule.Warn {
		label += " (warning)"
	}
	line := label + ": " + c.name()
	switch {
	case c.Failing > 0 && c.Asserted > 0:
		line += ", " + console.Number(c.Failing) + " of " + console.Count(c.Asserted, "row")
	case c.Failing > 0:
		line += ", " + console.Count(c.Failing, "row")
	}
	if c.Event == Grew {
		line += ", up from " + console.Number(c.FailingBefore)
	}
	return line
}

func (s Subject) name() string {
	switch {
	case s.Check != "":
		return shown(s.Container) + " / " + shown(s.Check)
	case s.BrokenRows:
		return "broken rows in " + shown(s.Container)
	case s.Container != "":
		return "all of " + shown(s.Container)
	case s.Schedule != "":
		return "the schedule " + shown(s.Schedule)
	}
	return "the whole scan"
}
