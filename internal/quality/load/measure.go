package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// maxGroups bounds the groups that a query may give for each load, on average.
	maxGroups = 4 * MaxSegments
	// maxLabel is how many characters of a value are kept as its name.
	maxLabel = 100
)

var errTooManyGroups = errors.New("a field has too many values to group by")

// reader measures some loads of one container.
type reader struct {
	ctx  context.Context
	zone *time.Location
	now  time.Time
	gate *mask.Gate
	selection
	subjects   []subject
	dimensions []dimension
	// surrogate names a key that the engine keeps unique, and in which copies of a row therefore differ.
	surrogate []string
	// expectedRows is about how many rows it reads, and maxRows bounds the rows that a grouped query may give.
	expectedRows int64
	maxRows      int
	prefetched   prefetch
	// planned, if set, is given each query in place of the source.
	planned func(name string, query metric.Query)
}

// dimension is a Dimension with the expression that gives its values.
type dimension struct {
	Dimension
	value sqlexpr.Expr
}

// selection is the rows of some loads.
type selection struct {
	table   *plan.Table
	where   sqlexpr.Expr
	lookups []metric.Lookup
	// key tells the loads apart, and is nil where there is only one. nameOf gives the load of a key's value.
	key    sqlexpr.Expr
	nameOf func(key schema.Value) string
	names  []string
}

// grouped builds a query in two steps: values for each row, and then aggregates for each load and group.
type grouped struct {
	inputs, keys []sqlexpr.Item
}

func (s selection) groupBy(values ...sqlexpr.Expr) grouped {
	if s.key != nil {
		values = append([]sqlexpr.Expr{s.key}, values...)
	}
	keys := metric.Items("assay_key", values)
	return grouped{inputs: slices.Clone(keys), keys: keys}
}

func (s selection) query(g grouped, then func(rows sqlexpr.From) *sqlexpr.Select) metric.Query {
	if len(g.inputs) == 0 {
		g.inputs = []sqlexpr.Item{{Expr: sqlexpr.Int(1), As: "assay_one"}}
	}
	return metric.Query{Base: sqlexpr.Select{Items: g.inputs, Where: s.where}, Lookups: s.lookups, Then: then}
}

// loadOf takes the load's name off the front of a row.
func (s selection) loadOf(row []schema.Value) (name string, rest []schema.Value) {
	if s.key == nil {
		return s.names[0], row
	}
	return s.nameOf(row[0]), row[1:]
}

// tally gathers one load's figures from the groups that queries give.
type tally struct {
	figures
	// segments holds, for each dimension or category, the parts by value. NULL is the key of the rest.
	segments map[string]map[schema.Value]*part
	// hidden marks the columns whose numbers masking would hide.
	hidden map[int]bool
}

func (t *tally) segment(field string, value schema.Value) *part {
	if t.segments[field] == nil {
		t.segments[field] = map[schema.Value]*part{}
	}
	if t.segments[field][value] == nil {
		t.segments[field][value] = &part{}
	}
	return t.segments[field][value]
}

type tallies map[string]*tally

func (r *reader) newTallies() tallies {
	all := tallies{}
	for _, name := range r.names {
		t := &tally{segments: map[string]map[schema.Value]*part{}, hidden: map[int]bool{}}
		for _, s := range r.subjects {
			t.columns = append(t.columns, column{name: s.Name, role: s.Role})
		}
		t.whole.cells = make([]cell, len(r.subjects))
		all[name] = t
	}
	return all
}

// measureBriefly takes the few figures that a chart of old loads needs, with no segments.
func (r *reader) measureBriefly() (tallies, error) {
	all := r.newTallies()
	return all, r.measureCells(all, cellRequest{to: len(r.subjects), whole: true, brief: true})
}

// measure takes the figures that add up, for each load and segment.
func (r *reader) measure() (tallies, error) {
	all, err := r.measureSegments()
	if !errors.Is(err, errTooManyGroups) {
		return all, err
	}
	r.prefetched = nil // it has other groups
	for i, d := range r.dimensions {
		known := sqlexpr.If(metric.AmongTuples([]sqlexpr.Expr{d.value}, singletons(d.Known)), d.value, nil)
		r.dimensions[i].value, r.dimensions[i].Query = known, i
	}
	return r.measureSegments()
}

func singletons(values []schema.Value) [][]schema.Value {
	return slices.Collect(slices.Chunk(values, 1))
}

func (r *reader) measureSegments() (tallies, error) {
	all := r.newTallies()
	segments := 1
	byQuery := map[int][]dimension{}
	for _, d := range r.dimensions {
		byQuery[d.Query], segments = append(byQuery[d.Query], d), segments+len(d.Known)
	}
	detailed := min(len(r.subjects), maxDetailedFields, maxSegmentCells/segments)
	if len(byQuery) == 0 {
		detailed = 0
	}
	for i, query := range slices.Sorted(maps.Keys(byQuery)) {
		request := cellRequest{to: detailed, dimensions: byQuery[query], whole: i == 0}
		if err := r.measureCells(all, request); err != nil {
			return nil, err
		}
	}
	if detailed == len(r.subjects) && len(byQuery) > 0 {
		return all, nil
	}
	return all, r.measureCells(all, cellRequest{from: detailed, to: len(r.subjects), whole: true})
}

// cellRequest asks for the cells of a range of subjects, in each segment of some dimensions.
type cellRequest struct {
	from, to   int
	dimensions []dimension
	// whole means that the groups are also added up into the whole load.
	whole bool
	brief bool
}

// name tells the request's query from a reader's others.
func (c cellRequest) name() string {
	fields := lists.Map(c.dimensions, func(d dimension) string { return d.Field })
	return fmt.Sprintf("cells from %d by %q, brief %t", c.from, fields, c.brief)
}

// measureCells sends one query, or more where the engine limits a query's columns.
func (r *reader) measureCells(all tallies, request cellRequest) error {
	var probes []*probe
	items := len(request.dimensions) + 2
	for i := request.from; i < request.to; i++ {
		p := r.probeOf(r.subjects[i], i, request.brief)
		if items += max(len(p.aggregates), len(p.inputs)); items > r.table.Dialect.MaxItems && len(probes) > 0 {
			if err := r.readCells(all, request, probes); err != nil {
				return err
			}
			request.from = i
			return r.measureCells(all, request)
		}
		probes = append(probes, p)
	}
	return r.readCells(all, request, probes)
}

func valuesOf(dimensions []dimension) []sqlexpr.Expr {
	values := make([]sqlexpr.Expr, len(dimensions))
	for i, d := range dimensions {
		values[i] = d.value
	}
	return values
}

func (r *reader) readCells(all tallies, request cellRequest, probes []*probe) error {
	g := r.groupBy(valuesOf(request.dimensions)...)
	items := append(metric.Passed(g.keys...), sqlexpr.Item{Expr: sqlexpr.CountWhere(nil)})
	for i, p := range probes {
		g.inputs = append(g.inputs, p.inputs...)
		for j, aggregate := range p.aggregates {
			items = append(items, sqlexpr.Item{Expr: aggregate})
			for _, t := range all {
				t.columns[request.from+i].measured |= 1 << p.stats[j] &^ (1 << largest)
			}
		}
	}
	room := r.maxRows
	query := r.query(g, func(rows sqlexpr.From) *sqlexpr.Select {
		return &sqlexpr.Select{Items: items, From: rows, GroupBy: metric.Columns(g.keys), Limit: room + 1}
	})
	group := part{cells: make([]cell, request.from+len(probes))}
	return r.stream(request.name(), query, func(row []schema.Value) error {
		if room--; room < 0 {
			return errTooManyGroups
		}
		name, row := r.loadOf(row)
		t := all[name]
		if t == nil {
			return nil
		}
		keys, values := row[:len(request.dimensions)], row[len(request.dimensions):]
		if request.from == 0 { // a later query for more fields must not count the rows again
			group.rows = number(values[0])
		}
		r.fillCells(t, group.cells, request.from, probes, values[1:])
		if request.whole {
			t.whole.add(&group)
		}
		for i, d := range request.dimensions {
			t.segment(d.Field, keys[i]).add(&group)
		}
		return nil
	})
}

func (r *reader) fillCells(t *tally, cells []cell, from int, probes []*probe, values []schema.Value) {
	for i, p := range probes {
		for j, s := range p.stats {
			if s != largest {
				cells[from+i][s] = number(values[j])
			} else if r.gate.Hides(r.subjects[from+i].Name, values[j]) {
				t.hidden[from+i] = true
			}
		}
		values = values[len(p.stats):]
	}
}

// number reads an aggregate. That of no rows, and the deviation of one, are 0.
func number(v schema.Value) float64 {
	if f, ok := v.Float(); ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return f
	}
	return 0
}

// finish turns a tally into figures that may be stored.
func (r *reader) finish(t *tally) *figures {
	f := t.figures
	f.divisions = nil
	for _, field := range slices.Sorted(maps.Keys(t.segments)) {
		f.divisions = append(f.divisions, r.divide(field, t.segments[field]))
	}
	for i := range t.hidden {
		f.forgetValues(i)
	}
	for _, p := range f.parts() {
		for i := range p.cells {
			p.cells[i].dropRoundingError()
		}
	}
	f.mask(r.gate)
	return &f
}

// dropRoundingError clears the tiny deviation that engines work out for values that are all the same.
func (c *cell) dropRoundingError() {
	for _, mean := range []stat{valueMean, sizeMean} {
		if c[mean+1] < 1e-7*math.Abs(c[mean]) {
			c[mean+1] = 0
		}
	}
}

// divide keeps the largest segments of a field whose values may be shown, and adds up the others.
func (r *reader) divide(field string, parts map[schema.Value]*part) division {
	values := slices.SortedFunc(maps.Keys(parts), func(a, b schema.Value) int {
		return cmp.Or(cmp.Compare(parts[b].rows, parts[a].rows), cmp.Compare(a.Text, b.Text))
	})
	d, kept := division{field: field}, map[string]*part{}
	for _, value := range values {
		if value.IsNull() || len(kept) == MaxSegments || len(value.Text) > 2*maxLabel || r.gate.Hides(field, value) {
			d.rest.add(parts[value])
		} else {
			kept[value.Text] = parts[value]
		}
	}
	d.values = slices.Sorted(maps.Keys(kept))
	for _, value := range d.values {
		d.parts = append(d.parts, *kept[value])
	}
	return d
}

func label(text string) string { return console.Cut(text, maxLabel) }
