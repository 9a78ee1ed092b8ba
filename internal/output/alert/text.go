package alert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Limits that keep a message within what Slack, Teams and PagerDuty take.
const (
	maxLines          = 15
	maxNameLength     = 80
	maxSentenceLength = 700
)

// shown makes a name one short line.
func shown(name string) string { return console.Cut(console.Safe(name), maxNameLength) }

// line is one line of a message for people. Where it has a link, its text is Assay's own.
type line struct{ text, link string }

func (l line) String() string {
	if l.link == "" {
		return l.text
	}
	return l.text + ": " + l.link
}

// isAboutOne reports whether the message is that of one incident.
func (m Message) isAboutOne() bool { return len(m.Incidents) == 1 }

// Title sums the message up in one line.
func (m Message) Title() string {
	about := shown(m.Datastore)
	switch {
	case m.Kind == Test:
		return "Assay: a test of the alert " + shown(m.Alert)
	case m.Kind == Digest:
		about = "first scan of " + about
	case m.Kind == PeriodReport:
		return "Assay: the report on " + about
	case m.isAboutOne():
		return "Assay: " + about + ": " + m.Incidents[0].sentence()
	case m.AllEvaluated && len(m.Incidents)+len(m.Changes) == 0:
		return "Assay: " + about + ": nothing is left that cannot be evaluated"
	}
	words := map[Event]string{
		Errored: "not evaluated", Failed: "failing", Grew: "ten times worse", Recovered: "recovered",
	}
	var counts []string
	for _, event := range events() {
		if n := m.Counts[event]; n > 0 {
			counts = append(counts, console.Number(n)+" "+words[event])
		}
	}
	title := "Assay: " + about + ": " + strings.Join(counts, ", ")
	switch {
	case m.isAboutOne():
		title += ": " + m.Incidents[0].sentence()
	case len(m.Incidents) > 0:
		title += ", in " + console.Count(len(m.Incidents), "incident")
	}
	return title
}

func (i Incident) sentence() string {
	lead := map[IncidentEvent]string{
		Escalated: "From a warning to a failure: ", Eased: "From a failure to a warning: ",
		Grown: "Ten times worse: ", Reminder: "Still open after its snooze: ",
		Mended: "Mended: ", Closed: "Closed as " + i.Status + ": ",
	}[i.Event]
	if i.Event == Opened && i.Severity == rule.Warn {
		lead = "Warning: "
	}
	return lead + console.Cut(console.Safe(i.Summary), maxSentenceLength)
}

func (i Incident) linkLine() line {
	return line{fmt.Sprint("Open incident ", i.ID), i.Link}
}

// body is the title and the lines.
func (m Message) body() []line { return append([]line{{text: m.Title()}}, m.lines()...) }

// lines is what follows the title.
func (m Message) lines() []line {
	if m.Kind == Test {
		return []line{{
			text: "It works. A message comes here when an incident opens or is mended, " +
				"and when a check cannot be evaluated.",
		}}
	}
	if m.Kind == PeriodReport {
		return m.reportLines()
	}
	var lines []line
	listed := m.Incidents[:min(len(m.Incidents), maxLines)]
	for _, incident := range listed {
		if !m.isAboutOne() {
			lines = append(lines, line{text: incident.sentence()})
		} else if incident.Owner != "" {
			lines = append(lines, line{text: "Owner: " + shown(incident.Owner)})
		}
		lines = append(lines, incident.linkLine())
	}
	if unlisted := len(m.Incidents) - len(listed); unlisted > 0 {
		lines = append(lines, line{text: "And " + console.Count(unlisted, "more incident") + "."})
	}
	changes := m.changeLines()
	if len(changes) == 0 && m.isAboutOne() || m.OperationID == 0 {
		return lines
	}
	command := fmt.Sprint("For rows and causes, run: assay operation show ", m.OperationID)
	link := line{fmt.Sprint("Open scan ", m.OperationID), m.ScanLink}
	return append(slices.Concat(lines, changes), line{text: command}, link)
}

// changeLines lists the changes that no incident's sentence tells.
func (m Message) changeLines() (lines []line) {
	unlisted := 0
	for event, n := range m.Counts {
		if m.lists(event) {
			unlisted += n
		}
	}
	for _, change := range m.Changes {
		if m.lists(change.Event) && len(lines) < maxLines {
			lines, unlisted = append(lines, line{text: change.line()}), unlisted-1
		}
	}
	if unlisted > 0 {
		lines = append(lines, line{text: "And " + console.Number(unlisted) + " more."})
	}
	return lines
}

func (m Message) lists(event Event) bool {
	return len(m.Incidents) == 0 || event == Errored || event == Grew
}

func (c Change) line() string {
	labels := map[Event]string{
		Errored: "Not evaluated", Failed: "Failing", Grew: "Ten times worse", Recovered: "Recovered",
	}
	label := labels[c.Event]
	if c.Severity == rule.Warn {
		label += " (warning)"
	}
	text := label + ": " + c.name()
	switch {
	case c.Cause != "":
		text += ", because " + c.Cause
	case c.Failing > 0 && c.Asserted > 0:
		text += ", " + console.Number(c.Failing) + " of " + console.Count(c.Asserted, "row")
	case c.Failing > 0:
		text += ", " + console.Count(c.Failing, "row")
	}
	if c.Event == Grew {
		text += ", up from " + console.Number(c.FailingBefore)
	}
	return text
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
