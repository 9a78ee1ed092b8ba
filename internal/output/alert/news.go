package alert

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// IncidentState is how an incident stands.
type IncidentState struct {
	Incident
	Open bool
	// Mended means that a scan found its fault gone.
	Mended bool
	// IsNew means that the scan opened it, and was not the datastore's first.
	IsNew        bool
	MergedInto   int64
	SnoozedUntil time.Time
	// Failures has a Failed change for each check that is open in it, and Containers names all that it involves.
	Failures   []Change
	Containers []string
}

// Report is how a datastore stands after a scan, or after a person has changed an incident.
type Report struct {
	// OfScan is false between scans, when there are no Observations.
	OfScan       bool
	Observations []Observation
	// Incidents holds, by id, the open ones and those that the alert was told of. One that has been deleted is missing.
	Incidents map[int64]IncidentState
	// Removed holds the subjects that could not be evaluated, and that scans take no more.
	Removed []Subject
	// ChecksFiles names the files of which a scan has tried every container.
	ChecksFiles string
	// IsLast means that the alert will hear no more of the datastore, so that all which it was told of ends.
	IsLast bool
	Now    time.Time
}

const (
	// maxMessages is how many incidents get messages of their own at once. More than that share one.
	maxMessages = 10
	maxChanges  = 200
)

// Hear takes in a report and gives its news: a message for each incident, and one for what could not be evaluated.
// An alert's first scan sends one digest of what was already wrong. The caller fills in what each message is about.
func (m *Memory) Hear(channel Channel, route Route, report Report) []Message {
	wasScanned := m.Scanned
	hadErrors := m.hasErrors() || m.LostAllEvaluated || report.OfScan && len(m.Undelivered) > 0
	m.forgetRemoved(report)
	var news scanNews
	if report.OfScan {
		news = m.observe(route, report.Observations)
	}
	news.allEvaluated, m.LostAllEvaluated = hadErrors && !m.hasErrors(), false
	m.followMerges(report.Incidents)
	messages := m.endings(report)
	if report.OfScan || m.Scanned {
		messages = append(messages, m.beginnings(route, report, news.grown)...)
	}
	messages = addErrors(messages, news, report.Incidents)
	if channel != PagerDuty { // which keeps each incident apart by itself
		messages = bundle(messages, m.Scanned && !wasScanned, report.Incidents)
	} else if len(messages) == 0 && news.allEvaluated { // that is no news to people, but it resolves an alert there
		messages = []Message{{AllEvaluated: true}}
	}
	for i := range messages {
		messages[i].finish()
	}
	return messages
}

// followMerges passes what was told of a merged incident to the one that took it in, which is no news.
func (m *Memory) followMerges(incidents map[int64]IncidentState) {
	for _, id := range slices.Sorted(maps.Keys(m.Incidents)) {
		into, exists := incidents[incidents[id].MergedInto]
		if !exists {
			continue
		}
		from, told := m.Incidents[id], m.Incidents[into.ID]
		keys := slices.Concat(told.Incident.Keys, from.Incident.Keys)
		told.Incident, told.At = into.Incident, cmp.Or(told.At, from.At)
		told.Failures = append(told.Failures, from.Failures...)
		told.Incident.Keys = keys
		delete(m.Incidents, id)
		m.remember(told)
	}
}

// endings gives a message for each incident that was told and is open no longer, whoever owns it now.
func (m *Memory) endings(report Report) (messages []Message) {
	for _, id := range slices.Sorted(maps.Keys(m.Incidents)) {
		state, exists := report.Incidents[id]
		if state.Open {
			continue
		}
		told := m.Incidents[id]
		delete(m.Incidents, id)
		ended := told.Incident
		ended.Event, ended.Status = Closed, "removed"
		if exists {
			ended.Status, ended.Summary, ended.Owner = state.Status, state.Summary, state.Owner
			ended.Container = cmp.Or(state.Container, ended.Container) // all of its anomalies may have moved to another
		}
		if state.Mended {
			ended.Event = Mended
		}
		message := Message{Incidents: []Incident{ended}}
		for _, subject := range told.Failures {
			if !m.handOver(subject, report.Incidents) {
				message.add(Change{Event: Recovered, Subject: subject})
			}
		}
		messages = append(messages, message)
	}
	return messages
}

// handOver reports whether a subject still fails in another incident that has been told, as after a split. That one
// then reports its recovery.
func (m *Memory) handOver(subject Subject, incidents map[int64]IncidentState) bool {
	for _, id := range slices.Sorted(maps.Keys(m.Incidents)) {
		if told := m.Incidents[id]; hasSubject(incidents[id].Failures, subject) {
			told.Failures = append(told.Failures, subject)
			m.remember(told)
			return true
		}
	}
	return false
}

// beginnings gives a message for each open incident that is new to the alert, has grown, has changed its severity, or
// has come out of a snooze.
func (m *Memory) beginnings(route Route, report Report, grown []Change) (messages []Message) {
	for _, id := range slices.Sorted(maps.Keys(report.Incidents)) {
		state := report.Incidents[id]
		failures := route.failuresOf(state)
		if !state.Open || !route.admitsOwner(state.Owner) || state.SnoozedUntil.After(report.Now) {
			continue
		}
		told, isTold := m.Incidents[id]
		incident := state.Incident
		message := Message{Changes: failures}
		regraded, changes := told.regrade(state, failures)
		switch {
		case !isTold:
			incident.Event = Opened
		case regraded != "":
			incident.Event, incident.Keys, message.Changes = regraded, told.Incident.Keys, changes
		case told.At.Before(state.SnoozedUntil):
			incident.Event, incident.Keys = Reminder, told.Incident.Keys
		default:
			incident.Event, incident.Keys = Grown, told.Incident.Keys
			message.Changes = slices.DeleteFunc(slices.Clone(grown), func(c Change) bool {
				return !hasSubject(failures, c.Subject) || !holdsMostOf(c.Subject, state, report.Incidents)
			})
		}
		if len(message.Changes) == 0 {
			continue
		}
		told.Incident, told.At = incident, report.Now
		for _, change := range message.Changes {
			if !slices.ContainsFunc(told.Failures, func(s Subject) bool { return s.key() == change.key() }) {
				told.Failures = append(told.Failures, change.Subject)
			}
		}
		m.remember(told)
		message.Incidents = []Incident{incident}
		messages = append(messages, message)
	}
	return messages
}

// holdsMostOf reports whether no other incident has more of a subject's failing rows. Its growth is that one's news.
func holdsMostOf(subject Subject, state IncidentState, incidents map[int64]IncidentState) bool {
	rowsIn := func(state IncidentState) int64 {
		if i := slices.IndexFunc(state.Failures, func(c Change) bool { return c.key() == subject.key() }); i >= 0 {
			return state.Failures[i].Failing
		}
		return 0
	}
	own := rowsIn(state)
	for _, other := range incidents {
		if rowsIn(other) > own {
			return false
		}
	}
	return true
}

// addErrors puts what could not be evaluated into the message about its container's incident, as a dropped field
// both fails one check and keeps others from running. The rest shares one message.
func addErrors(messages []Message, news scanNews, incidents map[int64]IncidentState) []Message {
	var rest Message
	for _, change := range news.errors {
		i := slices.IndexFunc(messages, func(m Message) bool {
			about := m.Incidents[0]
			return slices.Contains(incidents[about.ID].Containers, change.Container) &&
				about.Event.ends() == (change.Event == Recovered)
		})
		if i >= 0 {
			messages[i].add(change)
		} else {
			rest.Changes = append(rest.Changes, change)
		}
	}
	if len(rest.Changes) > 0 {
		messages = append(messages, rest)
	}
	if len(messages) > 0 {
		messages[len(messages)-1].AllEvaluated = news.allEvaluated
	}
	return messages
}

// bundle joins the messages that would be a flood: in an alert's first scan those about what was already wrong, and
// all of them when there are very many.
func bundle(messages []Message, isFirstScan bool, incidents map[int64]IncidentState) (bundled []Message) {
	var joined Message
	for _, message := range messages {
		isOld := len(message.Incidents) == 0 || !incidents[message.Incidents[0].ID].IsNew
		if isFirstScan {
			message.Kind, joined.Kind = Digest, Digest
		}
		if len(messages) <= maxMessages && (!isFirstScan || !isOld) {
			bundled = append(bundled, message)
			continue
		}
		joined.Incidents = append(joined.Incidents, message.Incidents...)
		joined.Changes = append(joined.Changes, message.Changes...)
		joined.AllEvaluated = joined.AllEvaluated || message.AllEvaluated
	}
	if len(joined.Incidents)+len(joined.Changes) > 0 {
		bundled = append(bundled, joined)
	}
	return bundled
}

func (m *Message) add(change Change) {
	if !hasSubject(m.Changes, change.Subject) {
		m.Changes = append(m.Changes, change)
	}
}

// finish counts a message's changes, and keeps the gravest.
func (m *Message) finish() {
	m.Kind, m.Counts = cmp.Or(m.Kind, Changes), map[Event]int{}
	for _, change := range m.Changes {
		m.Counts[change.Event]++
	}
	slices.SortStableFunc(m.Changes, gravestFirst)
	m.Changes = m.Changes[:min(len(m.Changes), maxChanges)]
}
