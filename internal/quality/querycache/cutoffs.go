package querycache

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A query that compares a field with the clock differs in every scan. But its answer in a file stays the same until
// the clock passes one of that file's values. So a file keeps the gap between its values in which such a cutoff
// fell, and an answer is known by that gap in place of the cutoff.

const (
	// clockReach is how near to now a time must be to be taken for one that follows the clock. A wrong guess costs
	// time, and changes no answer.
	clockReach = 2 * 366 * 24 * time.Hour
	// maxGaps bounds the gaps that are kept of one field in one file.
	maxGaps = 8
)

// cutoff is a time with which a field is compared.
type cutoff struct {
	field   sqlexpr.Expr
	literal sqlexpr.Literal
	micros  int64
	// gapsKey is the column that holds the field's gaps.
	gapsKey string
}

// gap is two times, in microseconds, between which a field has no value.
type gap struct{ After, Before int64 }

// blankCutoffs gives an expression on a view's rows with NULL in place of each cutoff, and adds those to a list.
func (v *view) blankCutoffs(e sqlexpr.Expr, found *[]cutoff) sqlexpr.Expr {
	return sqlexpr.Rewrite(e, func(node sqlexpr.Expr) sqlexpr.Expr {
		call, _ := node.(sqlexpr.Call)
		if call.Fn != sqlexpr.FnLt && call.Fn != sqlexpr.FnLe && call.Fn != sqlexpr.FnGt && call.Fn != sqlexpr.FnGe {
			return nil
		}
		for side := range call.Args {
			if c, ok := v.cutoffOf(call.Args[1-side], call.Args[side]); ok {
				*found, call.Args = append(*found, c), slices.Clone(call.Args)
				call.Args[side] = sqlexpr.Null{Of: c.literal.Type()}
				return call
			}
		}
		return nil
	})
}

func (v *view) cutoffOf(field, bound sqlexpr.Expr) (cutoff, bool) {
	literal, _ := bound.(sqlexpr.Literal)
	if !literal.Type().IsTemporal() || (literal.Type() == schema.TimestampTZ) != (field.Type() == schema.TimestampTZ) {
		return cutoff{}, false
	}
	at, isTime := literal.Value.Time(time.UTC)
	if !isTime || at.Sub(v.cache.options.Now).Abs() > clockReach {
		return cutoff{}, false
	}
	_, isField := v.operandOf(field)
	return cutoff{field, literal, at.UnixMicro(), digest("gaps", field)}, isField
}

// withoutCutoffs blanks the cutoffs in the part of a query that reads the container.
func (c *Cache) withoutCutoffs(q *sqlexpr.Select) (shape *sqlexpr.Select, cutoffs []cutoff) {
	inner := *innermost(q)
	v, _ := c.lookupsOn(inner.From)
	if v == nil {
		return q, nil
	}
	inner.Where, inner.Items = v.blankCutoffs(inner.Where, &cutoffs), slices.Clone(inner.Items)
	for i, item := range inner.Items {
		inner.Items[i].Expr = v.blankCutoffs(item.Expr, &cutoffs)
	}
	return withInnermost(q, &inner), cutoffs
}

// sidesOf stands for the side of each cutoff on which each of a file's values lies.
func (c *Cache) sidesOf(cutoffs []cutoff, f *file) (sides string) {
	for _, each := range cutoffs {
		gaps := c.gapsOf(each, f)
		i := slices.IndexFunc(gaps, func(g gap) bool { return g.After < each.micros && each.micros < g.Before })
		switch {
		case i < 0:
			sides += " at " + each.literal.Value.Text
		case gaps[i].Before == math.MaxInt64:
			sides += " after all"
		case gaps[i].After == math.MinInt64:
			sides += " before all"
		default:
			sides += " after " + strconv.FormatInt(gaps[i].After, 10)
		}
	}
	return sides
}

func (c *Cache) gapsOf(of cutoff, f *file) (gaps []gap) {
	if text := c.kept.get(of.gapsKey, f); text != "" {
		_ = json.Unmarshal([]byte(text), &gaps) // keepGap wrote it
	}
	return gaps
}

// neighbours measure the values on either side of the cutoff.
func (c cutoff) neighbours() []sqlexpr.Expr {
	return []sqlexpr.Expr{
		sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: c.field, Filter: sqlexpr.Test(sqlexpr.FnLe, c.field, c.literal)},
		sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: c.field, Filter: sqlexpr.Test(sqlexpr.FnGt, c.field, c.literal)},
	}
}

// keepGap notes what neighbours found in a file.
func (c *Cache) keepGap(of cutoff, f *file, below, above schema.Value) {
	after, hasAfter := microsOr(below, math.MinInt64)
	before, hasBefore := microsOr(above, math.MaxInt64)
	gaps, found := c.gapsOf(of, f), gap{after, before}
	if !hasAfter || !hasBefore || slices.Contains(gaps, found) {
		return
	}
	text, _ := json.Marshal(append(gaps[max(0, len(gaps)+1-maxGaps):], found)) // numbers always marshal
	c.kept.set(of.gapsKey, f, string(text))
}

// microsOr gives a time in microseconds, or another number for NULL. It is false for a time such as infinity.
func microsOr(v schema.Value, none int64) (int64, bool) {
	if v.IsNull() {
		return none, true
	}
	at, ok := v.Time(time.UTC)
	return at.UnixMicro(), ok
}
