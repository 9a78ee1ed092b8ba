package rule

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxComparedGroups bounds each side of a comparison by group, since both are held in memory.
const maxComparedGroups = 100_000

func checkComparedGroups(s Spec) error {
	if theirs := s.Ref.GroupBy; len(theirs) > 0 && len(theirs) != len(s.GroupBy) {
		return refuse("ref.group_by", "it names %s and group_by names %d; name as many on each side",
			console.Count(int64(len(theirs)), "field"), len(s.GroupBy))
	}
	return nil
}

// comparedGroup is one group with its figure on each side. Index 0 is the judged container, and 1 its ref.
type comparedGroup struct {
	key []schema.Value
	// figures is nil for a side that lacks the group.
	figures [2]*sideFigure
}

// groupComparison is an aggregation_comparison with group_by.
type groupComparison struct {
	*Env
	sides  [2]*Side
	paired []pairing
	// groups are in the order of their keys, the judged container's first.
	groups []*comparedGroup
	byKey  map[string]*comparedGroup
	// empty holds each side's figure on no rows.
	empty   [2]sideFigure
	misfits int64
}

func (e *Env) compareGroups() (Verdict, error) {
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	mine, err := e.sideFormula(e.Data, in, "expression", e.Spec.Expression)
	if err != nil {
		return Verdict{}, err
	}
	own, err := e.Data.operands("group_by", e.Spec.GroupBy)
	if err != nil {
		return Verdict{}, err
	}
	ref, refScope, err := e.ref()
	if err != nil {
		return Verdict{}, err
	}
	theirs, err := e.sideFormula(ref, refScope, "ref.expression", e.Spec.refExpression())
	if err != nil {
		return Verdict{}, err
	}
	refNames := e.Spec.Ref.GroupBy
	if len(refNames) == 0 {
		refNames = e.Spec.GroupBy
	}
	others, err := ref.operands("ref.group_by", refNames)
	if err != nil {
		return Verdict{}, err
	}
	c := &groupComparison{Env: e, sides: [2]*Side{e.Data, ref}, byKey: map[string]*comparedGroup{}}
	for i := range own {
		c.paired = append(c.paired, pair(c.sides, own[i], others[i]))
	}
	for side, f := range []formula{mine, theirs} {
		if err := c.read(side, f); err != nil {
			return Verdict{}, err
		}
	}
	if c.misfits > 0 {
		return e.misfitVerdict(c.misfits), nil
	}
	return c.verdict()
}

// byDay reports whether a date is paired with a time or a date, so that both are grouped by their day.
func (p pairing) byDay() bool { return !p.asText && p.has(schema.Date) }

func (p pairing) groupKey(side int) sqlexpr.Expr {
	key := p.expr(side)
	if p.byDay() && key.Type() != schema.Date {
		return sqlexpr.Cast{Value: sqlexpr.ToClock(key, p.zones[side]), To: schema.Date}
	}
	return key
}

// groupName is a text that two values of groupKey share exactly when they are one group.
func (p pairing) groupName(side int, v schema.Value) schema.Value {
	if v.IsNull() || p.byDay() {
		return v
	}
	return schema.TextValue(p.normal(side, v))
}

// read measures all of one side's groups in one query.
func (c *groupComparison) read(side int, f formula) error {
	var keys []sqlexpr.Expr
	fits := f.bound.Fits
	for _, p := range c.paired {
		keys, fits = append(keys, p.groupKey(side)), sqlexpr.And(fits, p.fits(side))
	}
	exprs := f.exprs(fits)
	results, err := c.measure(f.side, metric.Query{Base: sqlexpr.Select{
		Items: metric.Items("assay_item", slices.Concat(keys, withoutNil(exprs))), Where: f.in.rows,
		GroupBy: keys, OrderBy: metric.Ascending(keys...), Limit: maxComparedGroups + 1,
	}})
	if err != nil {
		return err
	}
	if len(results[0].Rows) > maxComparedGroups {
		return tooManyGroups(maxComparedGroups)
	}
	c.empty[side] = f.onNoRows()
	names := make([]schema.Value, len(keys))
	for _, row := range results[0].Rows {
		for i, p := range c.paired {
			names[i] = p.groupName(side, row[i])
		}
		name := TupleName(names)
		group := c.byKey[name]
		if group == nil {
			group = &comparedGroup{key: row[:len(keys)]}
			c.byKey[name], c.groups = group, append(c.groups, group)
		}
		if group.figures[side] != nil {
			return refuse("group_by", "two groups of %s stand for one of the other side; give the fields one type",
				f.side.Container.Name)
		}
		found := f.figure(spreadOver(exprs, row[len(keys):]))
		group.figures[side], c.misfits = &found, c.misfits+found.misfits
	}
	return nil
}

// onNoRows is 0 for a sum or a count, and NULL for any other formula.
func (f formula) onNoRows() sideFigure {
	aggregate, ok := f.bound.Expr.(sqlexpr.Aggregate)
	if ok && (aggregate.Fn == sqlexpr.Sum || aggregate.Fn == sqlexpr.Count) {
		return sideFigure{value: schema.IntValue(0), exact: new(big.Rat)}
	}
	return sideFigure{}
}

// passes judges one group. No tolerance makes up for a group that one side lacks.
func (c *groupComparison) passes(group *comparedGroup) (bool, error) {
	judge, figures := *c.Env, c.empty
	for side, found := range group.figures {
		if found == nil {
			judge.Spec.Tolerance = nil
			continue
		}
		figures[side] = *found
	}
	if figures[0].value.IsNull() || figures[1].value.IsNull() {
		onBothSides := group.figures[0] != nil && group.figures[1] != nil
		return onBothSides && figures[0].value.IsNull() && figures[1].value.IsNull() && c.Spec.allowsOrder(0), nil
	}
	return judge.comparesSo(figures[0], figures[1], c.sides[1])
}

func (c *groupComparison) verdict() (Verdict, error) {
	if len(c.groups) == 0 {
		return Verdict{Skipped: true, Message: "neither side has a group to compare"}, nil
	}
	var verdict Verdict
	var failing int64
	var lacking [2]int64
	for _, group := range c.groups {
		passes, err := c.passes(group)
		if err != nil {
			return Verdict{}, err
		}
		if passes {
			continue
		}
		if side := slices.Index(group.figures[:], nil); side >= 0 {
			lacking[side]++
		}
		if failing++; len(verdict.Examples) < c.Examples {
			verdict.Examples = append(verdict.Examples, c.example(group))
		}
	}
	groups := console.Count(int64(len(c.groups)), "group")
	verdict.Failed, verdict.Observed, verdict.Message = failing > 0, schema.IntValue(failing), "holds for "+groups
	if verdict.Failed {
		verdict.Message = fmt.Sprintf("%s; fails for %s of %s", c.Spec.Describe(), console.Number(failing), groups)
	}
	for side, words := range []string{"only in the ref", "only here"} {
		if lacking[side] > 0 {
			verdict.Message += fmt.Sprintf(", %s %s", console.Number(lacking[side]), words)
		}
	}
	return verdict, nil
}

func (c *groupComparison) example(group *comparedGroup) schema.Row {
	var row schema.Row
	for i, p := range c.paired {
		row = append(row, schema.Cell{Field: p.operands[0].Field.Name, Value: p.masked(c.sides, group.key[i])})
	}
	change := "differs"
	var figures [2]sideFigure
	for side, found := range group.figures {
		if found == nil {
			change = []string{"only in the ref", "only here"}[side]
			continue
		}
		figures[side] = *found
	}
	mine, theirs := c.shownTogether(figures[0], figures[1])
	return append(row,
		schema.Cell{Field: "_observed", Value: mine},
		schema.Cell{Field: "_observed (ref)", Value: theirs},
		schema.Cell{Field: "_change", Value: schema.TextValue(change)})
}

// masked hides a value that both sides may hold if either of them masks it.
func (p pairing) masked(sides [2]*Side, v schema.Value) schema.Value {
	for side, operand := range p.operands {
		if shown := sides[side].Mask.Value(operand.Field.Name, v); shown != v {
			return shown
		}
	}
	return v
}
