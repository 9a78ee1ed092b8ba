package alert

import (
	"cmp"
	"slices"
	"time"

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
	// Cause says what kind of error left it unevaluated.
	Cause string
	// ChecksFiles is set where checks files do not fit a container, and names them as a Report does.
	ChecksFiles string
}

// Memory is what one alert was last told of one datastore. The zero value has been told nothing.
type Memory struct {
	// Scanned means that the first scan is past.
	Scanned bool `json:"scanned"`
	// Troubles holds the subjects that are not sound.
	Troubles map[string]Trouble `json:"troubles"`
	// Incidents holds, by id, those that it has been told of and that were open then.
	Incidents map[int64]Told `json:"incidents,omitempty"`
	// Undelivered holds the recoveries of messages that never arrived. The next message repeats them.
	Undelivered []Change `json:"undelivered,omitempty"`
	// LostAllEvaluated means that a message with AllEvaluated never arrived.
	LostAllEvaluated bool `json:"lost_all_evaluated,omitempty"`
}

// Trouble is a subject as it was last seen.
type Trouble struct {
	State   State `json:"state"`
	Failing int64 `json:"failing,omitempty"`
	// ChecksFiles is the Observation's. The container need not exist, so only a scan with those files can end it.
	ChecksFiles string `json:"checks_files,omitempty"`
}

// Told is an incident as it was last reported.
type Told struct {
	Incident Incident `json:"incident"`
	// Failures are what was reported as failed, and so will be reported as recovered.
	Failures []Subject `json:"failures"`
	At       time.Time `json:"at"`
}

// growthWorthTelling is how many times its reported size a fault must reach to be news again.
const growthWorthTelling = 10

// scanNews is what is new in a scan's observations, apart from checks that begin or cease to fail. Incidents tell that.
type scanNews struct {
	// errors holds the subjects that cannot be evaluated, and those that can be again.
	errors []Change
	grown  []Change
	// allEvaluated means that the last subject which could not be evaluated can be again, or is scanned no more.
	allEvaluated bool
}

func (m *Memory) observe(route Route, observations []Observation) (news scanNews) {
	if m.Troubles == nil {
		m.Troubles = map[string]Trouble{}
	}
	for _, seen := range observations {
		m.Scanned = m.Scanned || seen.CheckID != 0
		// A failure is followed whoever owns its check, as its incident may be another's.
		if seen.State == Retired || !route.admitsCheck(seen.Subject) ||
			seen.State == Unevaluated && !route.admits(seen.Subject) {
			delete(m.Troubles, seen.key())
			continue
		}
		before, troubled := m.Troubles[seen.key()]
		switch change := m.note(seen); {
		case change.Event == Grew:
			news.grown = append(news.grown, change)
		case change.Event == Errored, change.Event != "" && troubled && before.State != Failing:
			news.errors = append(news.errors, change)
		}
	}
	for _, recovery := range m.Undelivered {
		if _, troubled := m.Troubles[recovery.key()]; !troubled && !hasSubject(news.errors, recovery.Subject) {
			news.errors = append(news.errors, recovery)
		}
	}
	m.Undelivered = nil
	return news
}

func (m *Memory) hasErrors() bool {
	for _, trouble := range m.Troubles {
		if trouble.State != Failing {
			return true
		}
	}
	return false
}

// note records an observation, and gives the change that it is. That has no Event if nothing has changed.
func (m *Memory) note(seen Observation) Change {
	key := seen.key()
	told, troubled := m.Troubles[key]
	change := Change{Subject: seen.Subject, Failing: seen.Failing, Asserted: seen.Asserted, Cause: seen.Cause}
	switch {
	case seen.State == Sound && troubled:
		delete(m.Troubles, key)
		return Change{Event: Recovered, Subject: seen.Subject}
	case seen.State == Sound:
		return Change{}
	case seen.State != told.State && seen.State == Failing:
		change.Event = Failed
	case seen.State != told.State:
		change.Event = Errored
	case told.Failing == 0: // the first count of a known fault is only the base for later ones
	case seen.Failing >= growthWorthTelling*told.Failing:
		change.Event, change.FailingBefore = Grew, told.Failing
	default:
		return Change{}
	}
	m.Troubles[key] = Trouble{State: seen.State, Failing: seen.Failing, ChecksFiles: seen.ChecksFiles}
	return change
}

// Adopt takes an open incident as told if one of its failures was, before there were incidents.
func (m *Memory) Adopt(incident IncidentState, now time.Time) {
	told := Told{Incident: incident.Incident, At: now}
	for _, failure := range incident.Failures {
		// Rows that cannot be read were reported as trouble with their container, where a whole file was broken.
		_, asContainer := m.Troubles[Subject{Container: failure.Container}.key()]
		if m.Troubles[failure.key()].State != "" || failure.BrokenRows && asContainer {
			told.Failures = append(told.Failures, failure.Subject)
		}
	}
	if len(told.Failures) > 0 {
		m.remember(told)
	}
}

func (m *Memory) remember(told Told) {
	if m.Incidents == nil {
		m.Incidents = map[int64]Told{}
	}
	m.Incidents[told.Incident.ID] = told
}

// Lose takes back a message that never arrived, so that the next scan's news repeats it: its recoveries as they
// were, and anything else in a digest.
func (m *Memory) Lose(message Message) {
	m.LostAllEvaluated = m.LostAllEvaluated || message.AllEvaluated
	var recoveries []Change
	for _, change := range message.Changes {
		if change.Event == Recovered {
			recoveries = append(recoveries, change)
			continue
		}
		m.Scanned = false
		if _, troubled := m.Troubles[change.key()]; troubled && change.Event == Errored {
			m.Troubles[change.key()] = Trouble{} // any state is news again, a recovery too
		}
	}
	for _, incident := range message.Incidents {
		known, isTold := m.Incidents[incident.ID]
		switch {
		case incident.Event == Opened:
			delete(m.Incidents, incident.ID)
		case incident.Event == Escalated && isTold:
			known.Incident.Severity = rule.Warn
			m.remember(known)
		case incident.Event.ends() && !isTold:
			told := Told{Incident: incident, At: message.At}
			for _, recovery := range recoveries {
				told.Failures = append(told.Failures, recovery.Subject)
			}
			recoveries = nil
			m.remember(told)
		}
	}
	m.Undelivered = append(m.Undelivered, recoveries...)
}

func hasSubject(changes []Change, subject Subject) bool {
	return slices.ContainsFunc(changes, func(change Change) bool {
		return change.CheckID == subject.CheckID && (subject.CheckID != 0 || change.key() == subject.key())
	})
}

func gravestFirst(a, b Change) int {
	return cmp.Or(
		cmp.Compare(slices.Index(events(), a.Event), slices.Index(events(), b.Event)),
		cmp.Compare(a.Severity, b.Severity), // "error" sorts before "warn"
		cmp.Compare(b.Failing, a.Failing),
	)
}
