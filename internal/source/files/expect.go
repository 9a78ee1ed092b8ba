package files

import (
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// expectation is what the queries that follow the next one will read of a feed.
type expectation struct {
	// rereads means that all fields will be read many times.
	rereads bool
	// queries counts those that are known to follow, and fields marks what any of them names. It is nil without one.
	queries int
	fields  []bool
}

// expect implements source.Relation's Expect. A field that it overlooks only has its file parsed once more.
func (f *feed) expect(queries []*sqlexpr.Select) {
	if f.nextReads.queries, f.nextReads.fields = 0, nil; len(queries) < 2 {
		return
	}
	named := map[string]bool{}
	for _, q := range queries[1:] {
		noteColumns(q, named)
	}
	f.nextReads.queries, f.nextReads.fields = len(queries)-1, make([]bool, len(f.Fields))
	for _, column := range f.naming.columns {
		if named[column.Name] && column.face >= writtenFace {
			f.nextReads.fields[column.field] = true
		}
	}
}

// noteColumns adds the names of the columns that a query uses, at any depth.
func noteColumns(q *sqlexpr.Select, named map[string]bool) {
	for _, item := range q.Items {
		noteColumnsOf(item.Expr, named)
	}
	for _, e := range append([]sqlexpr.Expr{q.Where, q.Having}, q.GroupBy...) {
		noteColumnsOf(e, named)
	}
	noteColumnsFrom(q.From, named)
}

func noteColumnsFrom(from sqlexpr.From, named map[string]bool) {
	switch from := from.(type) {
	case sqlexpr.Derived:
		noteColumns(from.Query, named)
	case sqlexpr.Join:
		noteColumnsFrom(from.Left, named)
		noteColumnsOf(from.On, named)
	}
}

func noteColumnsOf(e sqlexpr.Expr, named map[string]bool) {
	for _, column := range sqlexpr.ColumnsIn(e) {
		named[column.Name] = true
	}
}

// columnsToCache picks what a pass caches of a file with the given places and width, or nil for nothing. A plain file
// is neither packed nor JSON, so parsing it again costs about as much as caching a third of its columns.
func (p *pass) columnsToCache(places []place, width int, isPlain bool) (columns columnSet, count int) {
	provenPasses, columnsPerPass := int64(2), width
	if isPlain {
		provenPasses, columnsPerPass = 5, max(1, width/3)
	}
	// A pass that wants to know where rows are fetches examples, which a scan does last.
	cachesAll := p.expected.rereads || p.file < 0 && p.parsedPasses.Load() >= provenPasses
	if p.lastLine > 0 || !cachesAll && p.expected.fields == nil {
		return nil, 0
	}
	columns = make(columnSet, width)
	for _, place := range places {
		if place.column >= 0 && (cachesAll || p.expected.fields[place.field]) {
			columns[place.column], count = true, count+1
		}
	}
	if !cachesAll && count > columnsPerPass*p.expected.queries {
		return nil, 0
	}
	return columns, count
}

// willBeCached reports whether all the feed's cells are as good as sure to come from the cache after the first pass.
func (f *feed) willBeCached() bool {
	const growth = 10 // of a packed file
	return f.nextReads.rereads && f.cache.hasRoom(growth*f.size())
}

// columnSet marks some of a file's columns.
type columnSet []bool

// holds reports whether the set has the columns of all the places.
func (s columnSet) holds(places []place) bool {
	for _, place := range places {
		if place.column >= 0 && !s[place.column] {
			return false
		}
	}
	return true
}

// contains reports whether the set has every column of another.
func (s columnSet) contains(other columnSet) bool {
	for column, marked := range other {
		if marked && !s[column] {
			return false
		}
	}
	return true
}

// span counts the columns up to the last that is in the set.
func (s columnSet) span() int {
	count := len(s)
	for count > 0 && !s[count-1] {
		count--
	}
	return count
}
