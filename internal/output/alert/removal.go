package alert

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// key identifies a subject in a Memory.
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

// subjectOf gives as much of a subject as its key holds.
func subjectOf(key string) Subject {
	kind, name, _ := strings.Cut(key, " ")
	id, _ := strconv.ParseInt(name, 10, 64) // a container has a name instead
	switch kind {
	case "check":
		return Subject{CheckID: id}
	case "schedule":
		return Subject{ScheduleID: id}
	}
	return Subject{Container: name, BrokenRows: kind == "rows"}
}

// Unevaluated lists the subjects that could not be evaluated when they were last seen.
func (m *Memory) Unevaluated() (subjects []Subject) {
	for key, trouble := range m.Troubles {
		if trouble.State != Failing {
			subjects = append(subjects, subjectOf(key))
		}
	}
	return subjects
}

// forgetRemoved drops the troubles that no scan will see recover, so that they keep nothing open.
func (m *Memory) forgetRemoved(report Report) {
	removed := map[string]bool{}
	for _, subject := range report.Removed {
		removed[subject.key()] = true
	}
	for key, trouble := range m.Troubles {
		if trouble.ChecksFiles != "" {
			removed[key] = trouble.ChecksFiles == report.ChecksFiles
		}
	}
	for _, seen := range report.Observations {
		delete(removed, seen.key())
	}
	maps.DeleteFunc(m.Troubles, func(key string, _ Trouble) bool { return removed[key] || report.IsLast })
}

// Endings gives only what a message tells of ends: that of incidents, and that of what could not be evaluated. It
// reports false if that is nothing.
func (m Message) Endings() (Message, bool) {
	m.Incidents = slices.DeleteFunc(slices.Clone(m.Incidents), func(i Incident) bool { return !i.Event.ends() })
	m.Changes, m.Counts = nil, nil
	return m, len(m.Incidents) > 0 || m.AllEvaluated
}
