package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Locus says where a fault lies.
type Locus struct {
	// Load is the date or name of its load.
	Load string `json:"load,omitempty"`
	// Where is its segment, and empty when it is everywhere.
	Where []Segment `json:"where,omitempty"`
	// Also lists the other segments that the message on a load tells of.
	Also []Segment `json:"also,omitempty"`
	// Gathering says how a row check's failing rows gather there.
	Gathering string `json:"gathering,omitempty"`
}

// Reveals reports whether the locus holds a value of a masked field.
func (l Locus) Reveals(gate *mask.Gate) bool {
	return slices.ContainsFunc(slices.Concat(l.Where, l.Also), func(s Segment) bool { return gate.Masked(s.Field) })
}

// Locator tells which load and segments a row belongs to.
type Locator struct {
	plan Plan
	zone *time.Location
	// loadOfFile is set where files make the loads.
	loadOfFile map[string]string
}

// Locator gives the locator of a container's rows. It is nil where there are neither loads nor segments.
func (p Plan) Locator(container schema.Container, zone *time.Location) *Locator {
	if p.Kind == "" || len(p.Dimensions) == 0 && p.Kind == ByScan {
		return nil
	}
	locator := &Locator{plan: p, zone: cmp.Or(zone, time.UTC), loadOfFile: map[string]string{}}
	if p.Kind == ByFile || p.Kind == ByFileDate {
		for _, l := range loadsOfFiles(p.Kind, container.Files) {
			for _, path := range l.files {
				locator.loadOfFile[path] = l.Name
			}
		}
	}
	return locator
}

// LoadOfFile names the load that a file belongs to, where files make the loads.
func (l *Locator) LoadOfFile(path string) string { return l.loadOfFile[path] }

// Tally counts one check's failing rows by load and by segment.
type Tally struct {
	*Locator
	rows     int64
	loads    map[string]int64
	segments map[Segment]int64
}

// NewTally starts to count failing rows.
func (l *Locator) NewTally() *Tally {
	return &Tally{Locator: l, loads: map[string]int64{}, segments: map[Segment]int64{}}
}

// Add counts a failing row, which has been masked, and the file that it came from.
func (t *Tally) Add(row schema.Row, file string) {
	t.rows++
	if name := t.loadOf(row, file); name != "" {
		t.loads[name]++
	}
	for _, d := range t.plan.Dimensions {
		value, _ := row.Get(d.Field)
		if segment := (Segment{d.Field, value.Text}); !value.IsNull() &&
			(t.segments[segment] > 0 || len(t.segments) < maxSegmentCells) {
			t.segments[segment]++
		}
	}
}

func (l *Locator) loadOf(row schema.Row, file string) string {
	plan := l.plan
	value, _ := row.Get(plan.By)
	switch at, isTime := value.Time(l.zone); {
	case plan.Kind == ByBatch:
		return value.Text
	case plan.Kind == ByTime && isTime:
		return plan.Every.name(plan.Every.Start(clockTime(at, l.zone)))
	}
	return l.loadOfFile[file]
}

// Locus says where the rows gather: in the segment and the load that hold most of them, if those hold a much
// smaller share of all rows. Those shares come from a history, so they cost no read. The check's own fields are
// no explanation.
func (t *Tally) Locus(h *History, own []string) Locus {
	if len(h.Loads) == 0 {
		return Locus{}
	}
	failing := t.rows
	var locus Locus
	var notes []string
	best := 1.0
	byName := func(a, b Segment) int { return cmp.Compare(a.String(), b.String()) }
	for _, segment := range slices.SortedFunc(maps.Keys(t.segments), byName) {
		rows := t.segments[segment]
		if slices.Contains(own, segment.Field) || 2*rows < failing {
			continue
		}
		some, all := h.rowsOf(segment)
		isOneKey := rows == failing && some > 0 && h.Plan.isKey(segment.Field) // a key has no more than one row to show
		if (isOneKey || gathers(rows, failing, some, all)) && float64(some)/float64(all) < best {
			best, locus.Where = float64(some)/float64(all), []Segment{segment}
			const note = "%s of them have %s, which has %s of all rows"
			notes = []string{fmt.Sprintf(note, console.Percent(rows, failing), segment, console.Percent(some, all))}
		}
	}
	var all int64
	for _, l := range h.Loads {
		all += l.Rows
	}
	for name, rows := range t.loads {
		// A load that has not been measured yet is taken to be of the usual size.
		some := all / int64(len(h.Loads))
		if l := h.Load(name); l != nil {
			some = l.Rows
		}
		if gathers(rows, failing, some, all) && h.Plan.Kind != ByScan {
			locus.Load = name
			notes = append(notes, fmt.Sprintf("%s of them are in the load %s", console.Percent(rows, failing), name))
		}
	}
	locus.Gathering = strings.Join(notes, "; ")
	return locus
}

// gathers reports whether most failing rows lie in a part that has few of all rows, by more than chance would have it.
func gathers(rows, failing, some, all int64) bool {
	const minRows, maxRows, minSurprise = 3, 0.75, 12
	if some == 0 || rows < minRows {
		return false
	}
	found, usual := float64(rows)/float64(failing), float64(some)/float64(all)
	surprise := 2 * float64(failing) * (divergence(found, usual) + divergence(1-found, 1-usual))
	return found >= maxRows && usual <= 0.6*found && surprise >= minSurprise
}

// rowsOf counts a segment's rows and all rows, in the newest loads that were divided.
func (h *History) rowsOf(segment Segment) (some, all int64) {
	loads := h.Loads[max(0, len(h.Loads)-h.Plan.window()):]
	if h.Plan.Kind == ByScan {
		loads = loads[len(loads)-1:]
	}
	for _, l := range loads {
		if p := l.figures().segment(segment, false); p != nil {
			some, all = some+int64(p.rows), all+l.Rows
		}
	}
	return some, all
}
