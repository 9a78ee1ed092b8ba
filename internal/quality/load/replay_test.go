package load_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/load/loadtest"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

var now = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

func requestOf(t *testing.T, d *profiletest.Datastore) load.Request {
	read := d.Request(d.Containers[0].Name)
	open := func(paths []string) (*plan.Table, error) {
		read.Files = paths
		return read.Open(t.Context())
	}
	return load.Request{Container: d.Containers[0], Open: open, Mask: d.Mask, Now: now}
}

func planOf(d *profiletest.Datastore, settings load.Settings) load.Plan {
	return infer.PlanLoads(d.Profile(d.Containers[0].Name), settings, now)
}

func folderOf(t *testing.T, feed loadtest.Feed, loads []loadtest.Load) string {
	folder := t.TempDir()
	for _, l := range loads {
		sourcetest.Must(t, feed.Write(folder, l))
	}
	return folder
}

func measureFolder(t *testing.T, p load.Plan, folder string) *load.History {
	h := &load.History{Plan: p}
	sourcetest.Must(t, h.MeasureAll(t.Context(), requestOf(t, profiletest.Open(t, files.Connector, folder))))
	return h
}

// measuredFeed is each load of a feed, measured once as it is and once with its incident.
type measuredFeed struct {
	history       int
	clean, broken *load.History
	incidents     map[string]loadtest.Incident
}

// measureClean measures a feed's loads as they are, by the plan that its history gives.
func measureClean(t *testing.T, feed loadtest.Feed) *load.History {
	p := planOf(profiletest.Open(t, files.Connector, folderOf(t, feed, feed.Loads[:feed.History])), load.Settings{})
	return measureFolder(t, p, folderOf(t, feed, feed.Loads))
}

func measureFeed(t *testing.T, feed loadtest.Feed) measuredFeed {
	m := measuredFeed{history: feed.History, clean: measureClean(t, feed), incidents: map[string]loadtest.Incident{}}
	broken := slices.Clone(feed.Loads[feed.History-3 : feed.History]) // they keep the fields' types
	for i := feed.History; i < len(feed.Loads); i++ {
		if l, changed := feed.Broken(i, feed.IncidentOf(i)); changed {
			broken, m.incidents[l.Name()] = append(broken, l), feed.IncidentOf(i)
		}
	}
	m.broken = measureFolder(t, m.clean.Plan, folderOf(t, feed, broken))
	return m
}

type tally struct{ days, alarms, incidents, caught, inSegment, named, misplaced int }

func (c *tally) add(other tally) {
	*c = tally{
		c.days + other.days, c.alarms + other.alarms, c.incidents + other.incidents, c.caught + other.caught,
		c.inSegment + other.inSegment, c.named + other.named, c.misplaced + other.misplaced,
	}
}

func (c tally) String() string {
	return fmt.Sprintf("caught %d of %d, named %d of %d segments (%d others misplaced), alarms on %d of %d ordinary days",
		c.caught, c.incidents, c.named, c.inSegment, c.misplaced, c.alarms, c.days)
}

// ownFault is the fault that began in a load, or nil.
func ownFault(l *load.Load) *load.Fault {
	if n := len(l.Faults); n > 0 && l.Faults[n-1].Since == l.Name {
		return &l.Faults[n-1]
	}
	return nil
}

// replay judges each load after the history twice: with its incident, which is then forgotten, and as it is.
func (m measuredFeed) replay(log func(format string, args ...any)) (c tally) {
	h := &load.History{Plan: m.clean.Plan, Loads: slices.Clone(m.clean.Loads[:m.history])}
	h.Start()
	for _, l := range m.clean.Loads[m.history:] {
		if incident, planted := m.incidents[l.Name]; planted {
			branch, broken := *h, m.broken.Load(l.Name)
			branch.Loads = slices.Clone(h.Loads)
			branch.Add(broken)
			c.count(incident, l.Name, ownFault(broken), log)
		}
		h.Add(l)
		if c.days++; ownFault(l) != nil {
			c.alarms++
			log("FALSE ALARM %s", ownFault(l).Message)
		}
	}
	return c
}

func (c *tally) count(incident loadtest.Incident, name string, fault *load.Fault, log func(string, ...any)) {
	c.incidents++
	segment := load.Segment{Field: incident.Field, Value: incident.Value}
	if segment.Field != "" {
		c.inSegment++
	}
	if fault == nil {
		log("MISSED %s: %s", name, incident.Name)
		return
	}
	switch c.caught++; {
	case fault.Lead.Segment != segment && fault.Lead.Figure != "share":
		c.misplaced++
		log("MISPLACED %s: %s", incident.Name, fault.Message)
		return
	case segment.Field != "":
		c.named++
	}
	log("caught %s: %s", incident.Name, fault.Message)
}
