package scan

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Examples are the first failing rows, so where failures are spread evenly the start of a container holds them all.
// They are sought there first. A check that does not find its rows there reads again, so a wrong guess
// changes no result.

const (
	// spareRows is how many unwanted rows of a file are worth fetching to save reading it again.
	spareRows = 5000
	// A guess is made only where it spares a good part of a table, and a wrong one keeps the scan within four reads.
	maxShare       = 0.6
	maxReadsBefore = 2
	minKeySpan     = 10_000
)

// likelyShare is the part of a container, from its start, that should hold every trial's examples.
func (f fetch) likelyShare(trials []*trial) float64 {
	const margin = 1.25
	var share float64
	for _, t := range trials {
		share = max(share, margin*float64(f.wanted(t))/float64(t.verdict.Failures.Count))
	}
	return share
}

// likelyEnough is how many failing rows that part of a file has. A limit ends the read there. It always lets at
// least one trial have its rows.
func (f fetch) likelyEnough(trials []*trial) int {
	share := f.likelyShare(trials)
	var rows, wanted int
	for _, t := range trials {
		failures := t.verdict.Failures
		rows += int(min(float64(failures.Picked), math.Ceil(share*float64(failures.Count))))
		wanted += f.wanted(t)
	}
	return min(rows, wanted+spareRows)
}

// keySpan is the lowest and the highest value of a key.
type keySpan struct {
	key       sqlexpr.Expr
	low, high float64
}

// measureKeys has the counting pass note the span of a table's key, if that is one integer.
func (r *run) measureKeys(measure measurer) {
	table, err := r.rowLocal.table()
	if err != nil || r.Examples == 0 || table.Relation.Place != nil {
		return
	}
	key := named(table.Relation.Operands, r.Key)
	if len(key) != 1 || key[0].Field.Type != schema.Integer {
		return
	}
	end := func(fn sqlexpr.Aggregator) metric.Metric {
		return metric.Aggregate{Expr: sqlexpr.Aggregate{Fn: fn, Arg: key[0].Typed}, Window: r.maxWindow()}
	}
	results, err := measure(table, []metric.Metric{end(sqlexpr.Min), end(sqlexpr.Max)})
	if err != nil || results[0].Err != nil || results[1].Err != nil {
		return
	}
	r.keys = &keySpan{key: key[0].Typed}
	r.keys.low, _ = results[0].Value().Float()
	r.keys.high, _ = results[1].Value().Float()
}

// likelyKeys holds on that part of a table or a file, which an index or statistics let the source read alone, and
// with all its threads. It is nil where no guess is worth making.
func (f fetch) likelyKeys(trials []*trial) sqlexpr.Expr {
	share, keys := f.likelyShare(trials), f.keys
	place := f.table.Relation.Place
	if place != nil && place.Index != nil && f.table == f.rowLocal.opened && !f.windowed() {
		keys = &keySpan{key: place.Index, high: float64(f.records)}
	}
	if keys == nil || keys.high-keys.low < minKeySpan || share > maxShare || f.table.Reads() > maxReadsBefore {
		return nil
	}
	last := keys.low + max(share*(keys.high-keys.low), minKeySpan/10)
	if math.Abs(last) >= math.MaxInt64 {
		return nil
	}
	return sqlexpr.Test(sqlexpr.FnLe, keys.key, sqlexpr.Int(int64(last)))
}

// knownPlaces is a cheap condition that holds on every trial's examples, or nil where the counting pass found none.
// A source tests it before it joins or matches patterns.
func knownPlaces(trials []*trial) sqlexpr.Expr {
	var places []sqlexpr.Expr
	known := false
	for _, t := range trials {
		failures := t.verdict.Failures
		place := failures.Within
		switch {
		case place != nil:
			known = true
		case len(failures.Examples.Lookups) > 0:
			return nil
		default:
			place = failures.Examples.Where
		}
		if !slices.ContainsFunc(places, func(other sqlexpr.Expr) bool { return sqlexpr.Equal(other, place) }) {
			places = append(places, place)
		}
	}
	if !known {
		return nil
	}
	return sqlexpr.Or(places...)
}
