package load

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Counting a load's values and repeated rows takes far more than its other figures, so it has bounds of its own.
const (
	// MaxCountedRows is the size of the largest load in which they are counted.
	MaxCountedRows = 2_000_000
	// countedCells is how many cells of the past a first scan counts them in, if that gives minCounted loads.
	countedCells = 1_000_000
	minCounted   = MinHistory + 4
)

// Request is what one scan brings to a History.
type Request struct {
	Container schema.Container
	// Open gives the table of some of the container's files, or with nil of all its rows.
	Open func(files []string) (*plan.Table, error)
	// Filter, if set, gives the condition on a table's rows that count.
	Filter func(table *plan.Table) (sqlexpr.Expr, error)
	// Fields narrows the fields that are judged; nil means all.
	Fields []string
	Zone   *time.Location
	Mask   *mask.Gate
	Now    time.Time

	Sensitivity Sensitivity
	Calendar    string
	// Lookback widens the window in which a table's loads are measured again.
	Lookback time.Duration
	// Rows is the container's number of rows, where the scan knows it anyway.
	Rows *int64
	// Closed reports whether a person has closed the anomaly of a fault, so that its loads need not be read again.
	Closed func(since string) bool
}

// update is one scan's work on a History.
type update struct {
	ctx context.Context
	Request
	*History
	// clock is Now as the datastore's clocks show it.
	clock   time.Time
	changed map[*Load]bool
	// edited holds the faults of the loads whose values have changed while their rows stayed.
	edited     map[*Load][]Fault
	prefetched prefetch
}

// found is a load as the source has it now.
type found struct {
	Load
	// files are set for a load of files.
	files []string
}

// Update measures the loads that are new or may have changed, and judges them. After an error the history is not
// to be stored.
func (h *History) Update(ctx context.Context, request Request) error {
	request.Zone = cmp.Or(request.Zone, time.UTC)
	u := &update{
		ctx: ctx, Request: request, History: h, clock: clockTime(request.Now, request.Zone),
		changed: map[*Load]bool{}, edited: map[*Load][]Fault{},
	}
	if err := u.measureNews(); err != nil {
		return err
	}
	h.sort()
	u.addMissingLoads()
	u.markPartial()
	u.followSettings()
	if h.Started {
		h.review(u.changed, request.Fields)
		u.noteRewrites()
	} else {
		h.start(request.Fields)
	}
	h.Trim(h.Plan.Depth())
	return nil
}

// Trim keeps the newest loads, and older ones in which a fault stands.
func (h *History) Trim(keep int) {
	old := len(h.Loads) - keep
	h.Loads = slices.DeleteFunc(h.Loads, func(l *Load) bool {
		old--
		return old >= 0 && (l.Verdict != Faulty || l.continuesFault())
	})
}

// followSettings has the current loads judged again when the sensitivity or the calendar has changed.
func (u *update) followSettings() {
	h, request := u.History, u.Request
	if h.Sensitivity == request.Sensitivity && h.Calendar == request.Calendar {
		return
	}
	h.Sensitivity, h.Calendar = request.Sensitivity, request.Calendar
	for _, l := range h.Loads {
		if l.Verdict == Faulty || slices.Contains(h.Current, l.Name) {
			u.changed[l] = true
		}
	}
}

func (u *update) measureNews() error {
	if u.Plan.Kind == ByScan {
		return u.measureSnapshot()
	}
	list := u.listChangedPeriods
	if u.Plan.Kind == ByFile || u.Plan.Kind == ByFileDate {
		list = u.listFiles
	}
	due, err := list()
	if err != nil {
		return err
	}
	old := u.countOld(due)
	if err := u.measure(due[:old], true); err != nil {
		return err
	}
	return u.measure(due[old:], false)
}

// countOld says how many of the loads that a first scan finds are only measured briefly: those before the baseline.
// Large loads have sure figures, so that half a baseline is enough to start with.
func (u *update) countOld(due []found) int {
	const detailedCells = 2_000_000
	if u.Started {
		return 0
	}
	window, cells := u.Plan.window()+2, int64(0)
	for i, l := range slices.Backward(due) {
		cells += l.Rows * int64(len(u.Container.Fields))
		if later := len(due) - 1 - i; later == window || later >= window/2 && cells > detailedCells {
			return i + 1
		}
	}
	return 0
}

func (u *update) measure(due []found, brief bool) error {
	if len(due) == 0 {
		return nil
	}
	r, err := u.readerOf(due)
	if err != nil {
		return err
	}
	read := r.measure
	if brief {
		read = r.measureBriefly
	}
	all, err := read()
	if err == nil && !brief {
		err = u.count(due, all)
	}
	if err != nil {
		return err
	}
	for _, each := range due {
		each.Brief = brief
		u.keep(each, r.finish(all[each.Name]))
	}
	return nil
}

// countable picks the loads that are within the bounds for counting their values.
func (u *update) countable(due []found, rowsOf func(found) int64) []found {
	var counted []found
	var cells int64
	for _, each := range slices.Backward(due) {
		rows := rowsOf(each)
		cells += rows * int64(min(len(u.Container.Fields), maxDetailedFields))
		if !u.Started && cells > countedCells && len(counted) >= minCounted {
			break
		}
		if rows > 0 && rows <= MaxCountedRows {
			counted = append(counted, each)
		}
	}
	slices.Reverse(counted)
	return counted
}

// count adds the distinct values and repeated rows of the loads that are within the bounds.
func (u *update) count(due []found, all tallies) error {
	rowsOf := func(l found) int64 { return int64(all[l.Name].whole.rows) }
	counted := u.countable(due, rowsOf)
	if len(counted) == 0 {
		return nil
	}
	r, err := u.readerOf(counted)
	if err != nil {
		return err
	}
	for _, each := range counted {
		r.expectedRows += rowsOf(each)
	}
	if err := r.countValues(all); err != nil {
		return err
	}
	return r.countRepeats(all)
}

// keep stores a load's figures, unless they are what they were.
func (u *update) keep(now found, measured *figures) {
	fresh := now.Load
	fresh.setFigures(measured)
	l := u.Load(now.Name)
	if l == nil {
		u.Loads, u.changed[&fresh] = append(u.Loads, &fresh), true
		return
	}
	l.Stamp = now.Stamp
	fields, rows := l.figures().differences(fresh.figures())
	if len(fields) == 0 && !rows && l.Verdict != Withdrawn {
		return
	}
	if !rows && l.Verdict == Faulty && (u.Plan.Kind == ByTime || u.Plan.Kind == ByBatch) {
		u.edited[l] = l.Faults
	}
	if l.Verdict == Withdrawn {
		l.Verdict = Good
	}
	l.Figures, l.Rows, l.Brief, l.unpacked, u.changed[l] = fresh.Figures, fresh.Rows, fresh.Brief, fresh.unpacked, true
}

// noteRewrites looks for the sign of a field that is filled in after its row arrives: a fault has healed in place
// in one load, just as the next one shows it.
func (u *update) noteRewrites() {
	newest := u.Newest()
	if newest == nil || newest.Verdict != Faulty || u.edited[newest] != nil {
		return
	}
	lead := newest.Faults[len(newest.Faults)-1].Lead
	name := cmp.Or(lead.Field, lead.Segment.Field)
	i := slices.IndexFunc(u.Plan.Fields, func(f Field) bool { return f.Name == name })
	for l, faults := range u.edited {
		if i < 0 || l.Verdict != Good || !slices.ContainsFunc(faults, func(f Fault) bool { return f.Lead == lead }) {
			continue
		}
		if u.Plan.Fields[i].Rewrites++; u.Plan.Fields[i].IsRewritten() {
			u.judge(newest, u.Request.Fields)
		}
		return
	}
}

// measureSnapshot measures a container that is replaced whole. Data that differs from the last load is a new one.
func (u *update) measureSnapshot() error {
	now := found{Load: Load{
		Name:  u.clock.Format(time.DateTime),
		Order: u.Now.UnixMilli(),
		At:    u.clock.Truncate(time.Second),
	}}
	var last *Load
	if len(u.Loads) > 0 {
		last = u.Loads[len(u.Loads)-1]
	}
	if now.Stamp = stampOf(u.Container.Files); last != nil && now.Stamp != "" && now.Stamp == last.Stamp {
		return nil
	}
	if err := u.prefetchSnapshot(now, last); err != nil {
		return err
	}
	r, err := u.readerOf([]found{now})
	if err != nil {
		return err
	}
	all, err := r.measure()
	if err != nil {
		return err
	}
	if last != nil {
		now.setFigures(r.finish(all[now.Name]))
		if fields, rows := last.figures().differences(now.figures()); len(fields) == 0 && !rows {
			last.Stamp = now.Stamp
			return nil
		}
		now.Order = max(now.Order, last.Order+1)
	}
	if err := u.count([]found{now}, all); err != nil {
		return err
	}
	measured := r.finish(all[now.Name])
	for n := 2; u.Load(now.Name) != nil; n++ {
		now.Name = numberedName(u.clock.Format(time.DateTime), n)
	}
	u.keep(now, measured)
	return nil
}
