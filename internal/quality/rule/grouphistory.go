package rule

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/stats"
)

const (
	// maxLearnedGroups bounds the groups of a check that keeps a history for each.
	maxLearnedGroups = 1000
	// forgetAfter is how long a group that comes and goes may stay away before its history is dropped.
	forgetAfter = 35 * 24 * time.Hour
)

// groupFigure is one group's part of a scan's measurement, whose band.Point.Detail is a JSON list of them.
type groupFigure struct {
	// Key holds the group's values, not masked, with nil for NULL.
	Key []*string `json:"k"`
	// Rows counts those in the check's filter.
	Rows   int64  `json:"n,omitempty"`
	Value  string `json:"v,omitempty"`
	Failed bool   `json:"f,omitempty"`
	// Absent means that the group was not there. It is listed only where that failed.
	Absent bool `json:"a,omitempty"`
}

func storedKey(values []schema.Value) []*string {
	return lists.Map(values, func(v schema.Value) *string {
		switch {
		case v.IsNull():
			return nil
		case v.Type.IsNumeric():
			return new(normalNumber(v))
		}
		return &v.Text
	})
}

func (f groupFigure) values() []schema.Value {
	return lists.Map(f.Key, func(text *string) schema.Value {
		if text == nil {
			return schema.Value{}
		}
		return schema.TextValue(*text)
	})
}

func (f groupFigure) name() string { return TupleName(f.values()) }

// groupPast is what earlier scans saw of one group.
type groupPast struct {
	key    []*string
	points []band.Point
	// rows holds its number of rows in each scan that saw it.
	rows     []float64
	lastSeen time.Time
	// comesAndGoes means that it has been absent without that being a fault.
	comesAndGoes bool
	// sinceFirstScan means that it has been there from the start.
	sinceFirstScan bool
	// lastFailed means that its latest figure is no baseline unless a person accepts it.
	lastFailed bool
	hasPassed  bool
}

// groupHistories splits a check's history by group.
func (e *Env) groupHistories() map[string]*groupPast {
	pasts, isFirst := map[string]*groupPast{}, true
	for _, point := range e.History {
		var figures []groupFigure
		if json.Unmarshal(point.Detail, &figures) != nil {
			continue
		}
		// Only undoing an acceptance rejects a measurement in which no group failed.
		undone := point.Rejected && !slices.ContainsFunc(figures, func(f groupFigure) bool { return f.Failed })
		listed := make(map[string]bool, len(figures))
		for _, f := range figures {
			name := f.name()
			if pasts[name] == nil {
				pasts[name] = &groupPast{key: f.Key, sinceFirstScan: isFirst, lastSeen: point.At}
			}
			listed[name] = true
			if f.Absent && f.Failed && point.Accepted {
				delete(pasts, name)
				continue
			}
			pasts[name].add(point, f, undone)
		}
		for name, past := range pasts {
			if !listed[name] { // its absence was no fault
				past.add(point, groupFigure{Absent: true, Value: e.absentValue()}, undone)
			}
			if past.comesAndGoes && point.At.Sub(past.lastSeen) > forgetAfter {
				delete(pasts, name)
			}
		}
		isFirst = false
	}
	return pasts
}

// absentValue is the figure of a group that is not there, if it has one.
func (e *Env) absentValue() string {
	if e.Spec.Rule == "volumetric" {
		return "0"
	}
	return ""
}

func (p *groupPast) add(scan band.Point, f groupFigure, undone bool) {
	failed := f.Failed || undone && p.lastFailed
	p.lastFailed = failed
	if !f.Absent {
		p.rows, p.lastSeen = append(p.rows, float64(f.Rows)), scan.At
		p.hasPassed = p.hasPassed || !failed
	}
	p.comesAndGoes = p.comesAndGoes || f.Absent && !failed
	if f.Value != "" {
		value := schema.Value{Type: schema.Decimal, Text: f.Value}
		p.points = append(p.points, band.Point{
			At: scan.At, Value: value, Rejected: failed && !scan.Accepted, Accepted: failed && scan.Accepted,
		})
	}
}

// mustBeThere reports whether the group's absence is a fault by itself. In a window of time or in one file, a group
// must first have been seen often, and with more rows than chance could take away.
func (p *groupPast) mustBeThere(ofOneLoad bool) bool {
	const fewRows = 15
	switch {
	case p.comesAndGoes:
		return false
	case !ofOneLoad:
		return p.sinceFirstScan || len(p.rows) >= band.MinHistory
	case len(p.rows) < band.MinHistory:
		return false
	}
	mean, variance := stats.MeanAndVariance(p.rows)
	comesByChance := variance > mean/4 // rows that come independently have a variance of at least their mean
	return mean >= fewRows || !comesByChance
}

// judgeAbsent judges a group that earlier scans saw and this one does not.
func (e *Env) judgeAbsent(past *groupPast) (Verdict, error) {
	switch learns := e.Spec.usesHistory(); {
	case learns && past.mustBeThere(e.isOfOneLoad()), !learns && past.hasFallenToNothing(e.group.hasNew):
		last := past.lastSeen.In(e.Data.Zone).Format("2006-01-02 15:04")
		return Verdict{Failed: true, Message: "the group has vanished; it was last seen on " + last}, nil
	case learns && e.absentValue() != "":
		return e.judgeFigure(figure{value: schema.IntValue(0)})
	}
	return Verdict{Skipped: true, Message: "there are no values to measure"}, nil
}

// isOfOneLoad reports whether each scan measures other rows: those of a window of time, or of one file.
func (e *Env) isOfOneLoad() bool { return e.isOfOneFile() || e.Spec.FiltersByClock() }

func (e *Env) isOfOneFile() bool {
	return !e.MeasuredAt.IsZero() || e.Data.Container.Settings.Files == schema.LatestFile
}

// groupMeasurement is the measurement that holds every group's figure. Its own value is their number of rows.
func (e *Env) groupMeasurement(figures []groupFigure) *band.Point {
	point := &band.Point{At: e.Now, Detail: encoded(figures)}
	var rows int64
	for _, f := range figures {
		rows, point.Rejected = rows+f.Rows, point.Rejected || f.Failed
	}
	point.Value = schema.IntValue(rows)
	return point
}
