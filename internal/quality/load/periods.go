package load

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/stats"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// axis is the field of a table whose periods or batches are the loads.
type axis struct {
	plan  Plan
	field sqlexpr.Expr
	// key has one value for each load.
	key  sqlexpr.Expr
	zone *time.Location
}

func axisOf(p Plan, table *plan.Table, zone *time.Location, now time.Time) (axis, error) {
	operand, ok := operandOf(table, p.By)
	if !ok || operand.Field.Doubt != "" || operand.Field.Type.IsTemporal() != (p.Kind == ByTime) {
		return axis{}, problem.New(problem.Invalid,
			"the field %q, which tells the loads apart, is gone or has another type", p.By).
			WithCure("name another under the container's loads")
	}
	a := axis{plan: p, field: operand.Typed, key: operand.Typed, zone: zone}
	if p.Kind == ByTime {
		a.key = sqlexpr.Fn(sqlexpr.FnTruncate, schema.Timestamp,
			onClock(table, a.field, zone, now), sqlexpr.Str(string(p.Every)))
	}
	return a, nil
}

func operandOf(table *plan.Table, name string) (sqlexpr.Operand, bool) {
	for _, operand := range table.Relation.Operands {
		if operand.Field.Name == name {
			return operand, true
		}
	}
	return sqlexpr.Operand{}, false
}

// loadOf describes the load that a value of the key stands for.
func (a axis) loadOf(key schema.Value) Load {
	if a.plan.Kind == ByBatch {
		n, _ := key.Int()
		return Load{Name: strconv.FormatInt(n, 10), Order: n}
	}
	start, _ := key.Time(time.UTC)
	return a.plan.Every.load(start)
}

func (a axis) nameOf(key schema.Value) string { return a.loadOf(key).Name }

func (p Period) load(start time.Time) Load {
	return Load{Name: p.name(start), Order: start.Unix(), At: start}
}

func (a axis) bound(fn sqlexpr.Func, l Load) sqlexpr.Expr {
	if a.plan.Kind == ByBatch {
		return sqlexpr.Test(fn, a.field, sqlexpr.Int(l.Order))
	}
	return sqlexpr.Test(fn, a.field, sqlexpr.Lit(timeValue(a.field.Type(), l.At, a.zone)))
}

func (a axis) after(l Load) Load {
	if a.plan.Kind == ByBatch {
		return Load{Order: l.Order + 1}
	}
	return a.plan.Every.load(a.plan.Every.next(l.At))
}

// between holds for the rows from one load to another. It compares the bare field, so that an index can serve it.
func (a axis) between(first, last Load) sqlexpr.Expr {
	return sqlexpr.And(a.bound(sqlexpr.FnGe, first), a.bound(sqlexpr.FnLt, a.after(last)))
}

// among holds for the rows of some loads, in order. It spans gaps in which no other load of the history lies.
func (a axis) among(loads []Load, h *History) sqlexpr.Expr {
	var ranges []sqlexpr.Expr
	first := 0
	for i, l := range loads {
		endsRange := i == len(loads)-1 || slices.ContainsFunc(h.Loads, func(other *Load) bool {
			return other.Order > l.Order && other.Order < loads[i+1].Order
		})
		if endsRange {
			ranges, first = append(ranges, a.between(loads[first], l)), i+1
		}
	}
	return sqlexpr.Or(ranges...)
}

// listPeriods counts the rows of the loads that may have changed, and gives those that are to be measured.
func (u *update) listPeriods() ([]found, error) {
	table, err := u.Open(nil)
	if err != nil {
		return nil, err
	}
	a, err := axisOf(u.Plan, table, u.Zone, u.Now)
	if err != nil {
		return nil, err
	}
	watched, window := u.watched(a)
	listed, err := u.prefetchPeriods(table, a, watched, window)
	if err != nil {
		return nil, err
	}
	listsAll := window == nil
	if !listsAll && (u.hasBackfill(listed, watched) || mayHaveLost(listed, watched)) {
		if listed, err = u.census(table, a, nil); err != nil {
			return nil, err
		}
		listsAll = true
	}
	if listsAll {
		u.emptyLost(listed)
	}
	listed = listed[max(0, len(listed)-u.Plan.Depth()):]
	for l := range watched {
		if !slices.ContainsFunc(listed, func(now found) bool { return now.Name == l.Name }) {
			u.withdraw(l)
		}
	}
	u.noteOtherRows(listed)
	stamp := stampOf(u.Container.Files)
	if stamp != "" && stamp == u.Stamp { // the same files hold the same rows
		clear(watched)
	}
	u.Stamp = stamp
	oldest := ""
	if len(listed) > 0 {
		oldest = listed[0].Name
	}
	return slices.DeleteFunc(listed, func(now found) bool {
		l := u.Load(now.Name)
		if l == nil {
			return len(u.Loads) > 0 && now.Order < u.Loads[0].Order && u.Needs() == 0
		}
		// The oldest load shrinks when old rows are deleted.
		return !watched[l] && (now.Rows == l.Rows || now.Name == oldest && now.Rows < l.Rows)
	}), nil
}

// watched gives the known loads that are measured again, and the condition for their rows and all later ones.
func (u *update) watched(a axis) (map[*Load]bool, sqlexpr.Expr) {
	known := slices.DeleteFunc(slices.Clone(u.Loads), func(l *Load) bool { return l.At.After(u.clock) })
	watched := map[*Load]bool{}
	var open []Load
	var late *Load
	for i, l := range known {
		isLate := len(known)-i <= LateLoads || !l.At.IsZero() && a.after(*l).At.After(u.clock.Add(-u.Lookback))
		switch {
		case isLate || late != nil:
			watched[l], late = true, cmp.Or(late, l)
		case l.Verdict == Withdrawn && len(known)-i <= recent || u.isOpen(l):
			watched[l], open = true, append(open, *l)
		}
	}
	if late == nil || u.Needs() > 0 { // while the history is short, older rows may still be filled in
		return watched, nil
	}
	return watched, sqlexpr.Or(a.among(open, u.History), a.bound(sqlexpr.FnGe, *late))
}

func (u *update) isOpen(l *Load) bool {
	return l.Verdict == Faulty && slices.ContainsFunc(l.Faults, func(f Fault) bool {
		return !f.Accepted && (u.Closed == nil || !u.Closed(f.Since))
	})
}

// census lists the newest loads within a condition, oldest first.
func (u *update) census(table *plan.Table, a axis, within sqlexpr.Expr) ([]found, error) {
	where, err := u.censusRows(table, a, within)
	if err != nil {
		return nil, err
	}
	var rows [][]schema.Value
	censusQuery := selection{key: a.key, where: where}.census(u.Plan.Depth())
	err = table.Stream(u.ctx, censusQuery, func(row []schema.Value) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	return a.listed(rows), err
}

// censusRows holds for the rows within a condition that are in a load. Those dated after the current period are not.
func (u *update) censusRows(table *plan.Table, a axis, within sqlexpr.Expr) (sqlexpr.Expr, error) {
	filter, err := u.filterOf(table)
	upToNow := sqlexpr.IsNotNull(a.field)
	if u.Plan.Kind == ByTime {
		upToNow = a.bound(sqlexpr.FnLt, a.after(u.Plan.Every.load(u.Plan.Every.Start(u.clock))))
	}
	return sqlexpr.And(within, upToNow, filter), err
}

// census is the query for the key and the number of rows of each load: of so many newest ones, or with 0 of all.
func (s selection) census(newest int) metric.Query {
	g := s.groupBy()
	return s.query(g, func(rows sqlexpr.From) *sqlexpr.Select {
		counts := &sqlexpr.Select{
			Items: append(metric.Passed(g.keys...), sqlexpr.Item{Expr: sqlexpr.CountWhere(nil)}),
			From:  rows, GroupBy: metric.Columns(g.keys),
		}
		if newest > 0 {
			counts.OrderBy, counts.Limit = []sqlexpr.Order{{Expr: g.keys[0].Column(), Desc: true}}, newest
		}
		return counts
	})
}

// listed turns the rows of a census into loads, oldest first.
func (a axis) listed(census [][]schema.Value) []found {
	listed := make([]found, len(census))
	for i, row := range census {
		listed[i].Load = a.loadOf(row[0])
		listed[i].Rows = int64(number(row[1]))
	}
	slices.SortFunc(listed, func(p, q found) int { return cmp.Compare(p.Order, q.Order) })
	return listed
}

// hasBackfill reports whether the table's size shows that rows have come or gone outside the watched loads.
func (u *update) hasBackfill(listed []found, watched map[*Load]bool) bool {
	if u.Rows == nil || u.OtherRows == nil {
		return false
	}
	others := *u.Rows
	for _, now := range listed {
		others -= now.Rows
	}
	for _, l := range u.Loads {
		if !watched[l] && l.Verdict != Withdrawn {
			others -= l.Rows
		}
	}
	return others != *u.OtherRows
}

func (u *update) noteOtherRows(listed []found) {
	if u.Rows == nil || u.Filter != nil {
		return
	}
	others, counted := *u.Rows, map[string]bool{}
	for _, now := range listed {
		others, counted[now.Name] = others-now.Rows, true
	}
	for _, l := range u.Loads {
		if !counted[l.Name] && l.Verdict != Withdrawn {
			others -= l.Rows
		}
	}
	u.OtherRows = &others
}

// addMissingLoads gives a load of no rows to each period that a new load has skipped, in a feed that never skipped one.
func (u *update) addMissingLoads() {
	const maxMissing, minSteady = 7, 21
	every := u.Plan.Every
	if u.Plan.Kind == ByFileDate {
		every = Day
	}
	if !u.Started || every == "" {
		return
	}
	steady := 0
	for i := 1; i < len(u.Loads); i++ {
		l, next := u.Loads[i], every.next(u.Loads[i-1].At)
		if !next.Before(l.At) {
			steady++
			continue
		}
		// A feed of a few rows a load may have none by chance.
		if steady < min(i-1, u.Plan.window()) || steady < minSteady || l.Verdict != "" || u.Loads[i-1].Rows < 10 {
			steady = 0
			continue
		}
		for n := 0; n < maxMissing && next.Before(l.At); n, next = n+1, every.next(next) {
			u.keep(found{Load: every.load(next)}, &figures{})
		}
		break
	}
	u.sort()
}

// markPartial decides whether the newest load is still filling. All others are complete.
func (u *update) markPartial() {
	present := slices.DeleteFunc(slices.Clone(u.Loads), func(l *Load) bool { return l.Verdict == Withdrawn })
	for i, l := range present {
		isNewest := i == len(present)-1
		if partial := isNewest && u.isFilling(l, present[:i]); partial != l.Partial {
			l.Partial, u.changed[l] = partial, true
		}
		if isNewest && !l.Partial && l.FirstRows == 0 && u.Plan.Kind == ByTime {
			l.FirstRows = l.Rows
		}
	}
}

func (u *update) isFilling(l *Load, before []*Load) bool {
	if l.Verdict != "" && !l.Partial {
		return false
	}
	if u.Plan.Kind == ByFileDate {
		return u.clock.Before(l.At.Add(day)) && u.hasSeveralFilesADate() || u.isStillWritten(l, before)
	}
	if u.Plan.Kind != ByTime {
		return false
	}
	end := u.Plan.Every.next(l.At)
	switch {
	case u.clock.Before(end):
		return !u.hasArrivedAtOnce(l, before)
	case !u.stopsEarly(l, before):
		return false
	}
	// The last rows of a period come a little after its end.
	if u.clock.Before(end.Add(end.Sub(l.At) / 8)) {
		return true
	}
	// Old data that stopped in mid-period before the first scan is an extract, and was not cut short.
	wasThere := !u.Started || l.Partial && !u.changed[l] && before[len(before)-1].Name == u.First
	isOld := u.clock.After(u.Plan.Every.next(u.Plan.Every.next(end)))
	return wasThere && isOld && !u.windowTo(l, u.Plan.window()).hasShareOfRows(0.9)
}

// timeCell gives the stats of the field that tells loads apart.
func (u *update) timeCell(l *Load) cell {
	f := l.figures()
	if i := f.column(u.Plan.By); i >= 0 && i < len(f.whole.cells) {
		return f.whole.cells[i]
	}
	return cell{}
}

func (u *update) usually(before []*Load, of func(c cell) float64) float64 {
	var values []float64
	for _, l := range before[max(0, len(before)-2*recent):] {
		values = append(values, of(u.timeCell(l)))
	}
	return stats.Median(values)
}

// hasArrivedAtOnce reports whether a load is all there because the rows of each load bear one time of day, and
// those of this one have had time to be written.
func (u *update) hasArrivedAtOnce(l *Load, before []*Load) bool {
	const minutes = 0.25
	c := u.timeCell(l)
	span := u.usually(before, func(c cell) float64 { return c[most] - c[least] })
	age := hoursSince1970(u.clock) - c[valueMean]
	return u.Plan.Every == Day && c[sizeCount] > 0 && c[most] > 0 && span < minutes && age > 1
}

// stopsEarly reports whether a load's rows end well before those of the loads before it did.
func (u *update) stopsEarly(l *Load, before []*Load) bool {
	if len(before) == 0 {
		return false
	}
	if c := u.timeCell(l); u.Plan.Every == Day && c[sizeCount] > 0 {
		return c[most] < u.usually(before, func(c cell) float64 { return c[most] })-1
	}
	return float64(l.Rows) < 0.8*u.usually(before, func(c cell) float64 { return c[present] })
}
