package querycache

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// span is the least and the greatest value of an expression in a file. The zero span is unknown, and may hold anything.
type span struct {
	known bool
	// low and high are NULL where the file has no value.
	low, high schema.Value
}

func spanOfValue(v schema.Value) span { return span{true, v, v} }

func (s span) mayOverlap(other span) bool {
	if s.known && s.low.IsNull() || other.known && other.low.IsNull() {
		return false
	}
	return !s.known || !other.known || !isBelow(s.high, other.low) && !isBelow(other.high, s.low)
}

func isBelow(a, b schema.Value) bool {
	order, ok := compare(a, b)
	return ok && a.Type == b.Type && order < 0
}

// extremes measure the span of an expression.
func extremes(e sqlexpr.Expr) []sqlexpr.Expr {
	return []sqlexpr.Expr{sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: e}, sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: e}}
}

// spansOf gives the kept span of an expression in any file.
func (c *Cache) spansOf(e sqlexpr.Expr) func(*file) span {
	keys := lists.Map(extremes(e), totalKey)
	return func(f *file) span {
		low, high := c.kept.get(keys[0], f), c.kept.get(keys[1], f)
		return span{low != "" && high != "", decodeValue(low), decodeValue(high)}
	}
}

// narrower gives a condition as it stands in one file, or nil where no row of the file can meet it.
type narrower func(*file) sqlexpr.Expr

// narrowerOf leaves out of a condition's lists what a file cannot hold: other files' paths, and keys outside its
// span. The result then stays the same when a list gains values from other files. It is nil if there is no such list.
func (v *view) narrowerOf(condition sqlexpr.Expr) narrower {
	switch e := condition.(type) {
	case sqlexpr.In:
		return v.listNarrower(e)
	case sqlexpr.Call:
		if e.Fn == sqlexpr.FnAnd || e.Fn == sqlexpr.FnOr {
			return v.junctionNarrower(e)
		}
	}
	return nil
}

func (v *view) listNarrower(list sqlexpr.In) narrower {
	spanIn := v.cache.spansOf(list.Value)
	if sqlexpr.Equal(list.Value, v.relation.Place.File) {
		spanIn = func(f *file) span { return spanOfValue(schema.TextValue(f.path)) }
	} else if !v.isExactKey(list.Value) {
		return nil
	}
	return func(f *file) sqlexpr.Expr {
		within := spanIn(f)
		isOutside := func(value schema.Value) bool { return !within.mayOverlap(spanOfValue(value)) }
		left := slices.DeleteFunc(slices.Clone(list.List), isOutside)
		if len(left) == 0 {
			return nil
		}
		return sqlexpr.In{Value: list.Value, List: left}
	}
}

func (v *view) junctionNarrower(junction sqlexpr.Call) narrower {
	narrowers := lists.Map(junction.Args, v.narrowerOf)
	if !slices.ContainsFunc(narrowers, func(n narrower) bool { return n != nil }) {
		return nil
	}
	return func(f *file) sqlexpr.Expr {
		args := slices.Clone(junction.Args)
		for i, narrow := range narrowers {
			if narrow != nil {
				args[i] = narrow(f)
			}
			if args[i] == nil && junction.Fn == sqlexpr.FnAnd {
				return nil
			}
		}
		if junction.Fn == sqlexpr.FnAnd {
			return sqlexpr.And(args...)
		}
		return sqlexpr.Or(args...)
	}
}
