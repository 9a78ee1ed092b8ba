package alert

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// State is how a subject stands.
type State string

// The states.
const (
	Sound       State = "sound"
	Failing     State = "failing"
	Unevaluated State = "unevaluated"
	Retired     State = "retired" // a check that is no longer scanned
)

// Observation is how a scan left one subject.
type Observation struct {
	Subject
	State State
	// Failing and Asserted count rows, and are 0 where none were counted.
	Failing, Asserted int64
}

// Route says which subjects an alert hears of. An empty list admits all.
type Route struct {
	Tags       []string
	Severities []rule.Severity
}

func (r Route) admits(s Subject) bool {
	tagged := slices.ContainsFunc(s.Tags, func(tag string) bool { return slices.Contains(r.Tags, tag) })
	return (len(r.Tags) == 0 || tagged) && (len(r.Severities) == 0 || slices.Contains(r.Severities, s.Severity))
}

// Memory is what one alert was last told of one datastore. The zero value has been told nothing.
type Memory struct {
	// Scanned means that the first scan is past.
	Scanned bool `json:"scanned"`
	// Troubles holds the subjects that are not sound.
	Troubles map[string]Trouble `json:"troubles"`
	// Undelivered holds the recoveries of messages that never arrived. The next message repeats them.
	Undelivered []Change `json:"undelivered,omitempty"`
}

// Trouble is a subject as it was last reported.
type Trouble struct {
	State   State `json:"state"`
	Failing int64 `json:"failing,omitempty"`
}

const (
	growthWorthTelling = 10
	mostChanges        = 200
)

// Hear takes in a scan and gives its news, if there is any. The caller fills in what the message is about.
func (m *Memory) Hear(route Route, observations []Observation) (message Message, isNews bool) {
	if m.Troubles == nil {
		m.Troubles = map[string]Trouble{}
	}
	message = Message{Kind: Changes, Counts: map[Event]int{}}
	wasScanned := m.Scanned
	for _, seen := range observations {
		if seen.State == Retired || !route.admits(seen.Subject) {
			delete(m.Troubles, seen.key())
			continue
		}
		m.Scanned = m.Scanned || seen.CheckID != 0
		if change, changed := m.note(seen); changed {
			message.Counts[change.Event]++
			message.Changes = append(message.Changes, change)
		}
	}
	m.repeatRecoveries(&message)
	if m.Scanned && !wasScanned {
		message.Kind = Digest
	}
	slices.SortStableFunc(message.Changes, gravestFirst)
	message.Changes = message.Changes[:min(len(message.Changes), mostChanges)]
	return message, len(message.Changes) > 0
}

// Lose takes back a message that never arrived. Its recoveries come with the next one. If it told of a trouble,
// the next one is a digest of all troubles.
func (m *Memory) Lose(message Message) {
	for _, change := range message.Changes {
		if change.Event == Recovered {
			m.Undelivered = append(m.Undelivered, change)
		} else {
			m.Scanned = false
		}
	}
	if m.Scanned {
		return
	}
	for key := range m.Troubles {
		m.Troubles[key] = Trouble{} // any state is news again, a recovery too
	}
}

// repeatRecoveries adds the undelivered recoveries that still hold and that the message lacks.
func (m *Memory) repeatRecoveries(message *Message) {
	for _, recovery := range m.Undelivered {
		key := recovery.key()
		_, troubled := m.Troubles[key]
		listed := slices.ContainsFunc(message.Changes, func(change Change) bool { return change.key() == key })
		if !troubled && !listed {
			message.Counts[Recovered]++
			message.Changes = append(message.Changes, recovery)
		}
	}
	m.Undelivered = nil
}

func (m *Memory) note(seen Observation) (Change, bool) {
	key := seen.key()
	told, troubled := m.Troubles[key]
	change := Change{Subject: seen.Subject, Failing: seen.Failing, Asserted: seen.Asserted}
	switch {
	case seen.State == Sound:
		delete(m.Troubles, key)
		return Change{Event: Recovered, Subject: seen.Subject}, troubled
	case seen.State != told.State && seen.State == Failing:
		change.Event = Failed
	case seen.State != told.State:
		change.Event = Errored
	case told.Failing == 0: // the first count of a known fault is only the base for later ones
	case seen.Failing >= growthWorthTelling*told.Failing:
		change.Event, change.FailingBefore = Grew, told.Failing
	default:
		return change, false
	}
	m.Troubles[key] = Trouble{seen.State, seen.Failing}
	return change, change.Event != ""
}

func (s Subject) key() string {
	switch {
	case s.CheckID != 0:
		return fmt.Sprint("check ", s.CheckID)
	case s.ScheduleID != 0:
		return fmt.Sprint("schedule ", s.ScheduleID)
	case s.BrokenRows:
		return "rows " + s.Container
	}
	return "container " + s.Container
}

func gravestFirst(a, b Change) int {
	return cmp.Or(
		cmp.Compare(slices.Index(events(), a.Event), slices.Index(events(), b.Event)),
		cmp.Compare(a.Severity, b.Severity), // "error" sorts before "warn"
		cmp.Compare(b.Failing, a.Failing),
	)
}
