package increment

import (
	"cmp"
	"context"
	"math/big"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// identified is a container whose rows are told apart by an identifier.
type identified struct {
	Reader
	scale
	from sqlexpr.From
	id   sqlexpr.Expr
}

func (r Reader) identified(ctx context.Context) (identified, error) {
	scale, err := r.scale()
	if err != nil {
		return identified{}, err
	}
	relation, err := r.Session.Relation(ctx, r.Container, source.Read{Files: r.Files})
	if err != nil {
		return identified{}, err
	}
	return identified{Reader: r, scale: scale, from: relation.From, id: scale.column(relation.Operands)}, nil
}

// span is the rows whose identifier lies from low to high, with those that have none. A NULL end is open.
type span struct{ low, high schema.Value }

func (s span) over(id sqlexpr.Expr) sqlexpr.Expr {
	between := sqlexpr.And(compare(sqlexpr.FnGe, id, s.low), compare(sqlexpr.FnLe, id, s.high))
	if between == nil {
		return nil
	}
	return sqlexpr.Or(between, sqlexpr.IsNull(id))
}

func (c identified) after(ctx context.Context, from Point) (Window, error) {
	if from.Identifier != c.field.Name || !from.Reached.IsNull() && !c.holds(from.Reached) {
		from = Point{}
	}
	var stored schema.Value
	if !from.Reached.IsNull() {
		stored = c.lookBack(from.Reached)
	}
	if c.Since != "" {
		return c.since(ctx, from, stored)
	}
	window, isFresh, err := c.read(ctx, from, stored, compare(sqlexpr.FnGt, c.id, from.Reached))
	if err != nil || isFresh || from.Identifier == "" {
		return window, err
	}
	// No row lies past the starting point, but one may have joined those that are read again.
	rows := window.Next.Tally.Rows
	if from.Tally.From != stored {
		rows, err = c.count(ctx, span{low: from.Tally.From}.over(c.id))
	}
	window.NothingNew = rows <= from.Tally.Rows || window.Empty
	return window, err
}

// since reads from the threshold, and moves the stored point only if that leaves no row unread.
func (c identified) since(ctx context.Context, from Point, stored schema.Value) (Window, error) {
	threshold, err := sqlexpr.Coerce(c.Since, c.field.Type, c.Zone)
	if err != nil {
		return Window{}, problem.New(problem.Invalid, "the threshold does not suit the identifier %q: %w",
			c.field.Name, err)
	}
	window, _, err := c.read(ctx, from, threshold, compare(sqlexpr.FnGe, c.id, threshold))
	if err != nil {
		return Window{}, err
	}
	unread, err := oneRow(ctx, c.Session, &sqlexpr.Select{
		Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, From: c.from, Limit: 1,
		Where: sqlexpr.And(compare(sqlexpr.FnGe, c.id, stored), compare(sqlexpr.FnLt, c.id, threshold)),
	})
	if !unread[0].IsNull() {
		window.Next = from
	}
	window.NothingNew, window.Overlaps = window.Empty, true
	return window, err
}

// read plans the window that starts at low. Only fresh rows count against the limit. isFresh says whether
// the window holds a row past the starting point.
func (c identified) read(
	ctx context.Context, from Point, low schema.Value, fresh sqlexpr.Expr,
) (window Window, isFresh bool, err error) {
	high, err := c.cut(ctx, fresh)
	if err != nil {
		return Window{}, false, err
	}
	covered := span{low, high}
	unreached := sqlexpr.And(c.due(c.id), compare(sqlexpr.FnGt, c.id, from.Reached))
	row, err := oneRow(ctx, c.Session, &sqlexpr.Select{From: c.from, Where: covered.over(c.id), Items: []sqlexpr.Item{
		{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: c.id, Filter: unreached}},
		{Expr: sqlexpr.CountWhere(nil)},
	}})
	if err != nil {
		return Window{}, false, err
	}
	top := row[0]
	if high.IsNull() { // with a cut, other rows lie beyond the top, so it is no stray
		top, err = c.settled(ctx, top, from.Reached)
	}
	rows, _ := row[1].Int()
	window = Window{
		Within: func(relation *source.Relation) sqlexpr.Expr { return covered.over(c.column(relation.Operands)) },
		Empty:  rows == 0 && !low.IsNull(), Behind: !high.IsNull(), Whole: covered == span{},
		Next: Point{Identifier: c.field.Name, Reached: cmp.Or(top, from.Reached), Tally: Tally{From: low, Rows: rows}},
	}
	if from.Identifier != "" {
		window.Again = func(relation *source.Relation) sqlexpr.Expr {
			id := c.column(relation.Operands)
			return sqlexpr.And(covered.over(id),
				sqlexpr.Or(sqlexpr.IsNull(id), compare(sqlexpr.FnLe, id, from.Reached), sqlexpr.Not(c.due(id))))
		}
		window.Tallied = func(relation *source.Relation) sqlexpr.Expr {
			return span{from.Tally.From, from.Reached}.over(c.column(relation.Operands))
		}
		window.Shifted = func(ctx context.Context) (bool, error) {
			rows, err := c.count(ctx, span{from.Tally.From, from.Reached}.over(c.id))
			return rows != from.Tally.Rows, err
		}
	}
	return window, !top.IsNull(), err
}

// cut is the identifier of the last fresh row within the limit, or NULL when all of them are within it.
func (c identified) cut(ctx context.Context, fresh sqlexpr.Expr) (schema.Value, error) {
	if c.Limit == 0 {
		return schema.Value{}, nil
	}
	pending := sqlexpr.And(sqlexpr.IsNotNull(c.id), fresh, c.due(c.id))
	item := sqlexpr.Item{Expr: c.id, As: "identifier"}
	first := &sqlexpr.Select{
		Items: []sqlexpr.Item{item}, From: c.from, Where: pending,
		OrderBy: []sqlexpr.Order{{Expr: c.id}}, Limit: int(c.Limit),
	}
	last, err := oneRow(ctx, c.Session, &sqlexpr.Select{
		Items: []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: item.Column()}}},
		From:  sqlexpr.Derived{Query: first},
	})
	if err != nil || last[0].IsNull() {
		return schema.Value{}, err
	}
	beyond, err := oneRow(ctx, c.Session, &sqlexpr.Select{
		Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, From: c.from, Limit: 1,
		Where: sqlexpr.And(compare(sqlexpr.FnGt, c.id, last[0]), c.due(c.id)),
	})
	if err != nil || beyond[0].IsNull() {
		return schema.Value{}, err
	}
	return last[0], nil
}

// settled steps down from batch numbers that stand far above all others, which would blind later reads as
// a time in the future would. It gives NULL when no number above floor is left.
func (c identified) settled(ctx context.Context, top, floor schema.Value) (schema.Value, error) {
	const maxStrays = 4
	for range maxStrays {
		if top.IsNull() || top == floor || !c.field.Type.IsNumeric() || !floor.IsNull() && !isStray(top, floor) {
			break
		}
		below, err := oneRow(ctx, c.Session, &sqlexpr.Select{
			Items: []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: c.id}}}, From: c.from,
			Where: sqlexpr.And(compare(sqlexpr.FnLt, c.id, top), compare(sqlexpr.FnGt, c.id, floor), c.due(c.id)),
		})
		if err != nil || !isStray(top, cmp.Or(below[0], floor)) {
			return top, err
		}
		top = below[0]
	}
	return top, nil
}

// isStray reports whether top is more than twice the number below it, and not merely because both are small.
func isStray(top, below schema.Value) bool {
	const minGap = 100
	high, isNumber := top.Rat()
	low, hasBelow := below.Rat()
	if !isNumber || !hasBelow {
		return false
	}
	gap := high.Sub(high, low)
	return gap.Cmp(big.NewRat(minGap, 1)) > 0 && gap.Cmp(low.Abs(low)) > 0
}

func (c identified) count(ctx context.Context, where sqlexpr.Expr) (int64, error) {
	query := &sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.CountWhere(nil)}}, From: c.from, Where: where}
	row, err := oneRow(ctx, c.Session, query)
	rows, _ := row[0].Int()
	return rows, err
}
