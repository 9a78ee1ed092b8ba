package rule

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func comparisonRules() []Type {
	refFields := optional("fields", FieldsKind, "its names for the fields, in the same order, where they differ")
	maxDifferences := optional("max_failing", CountKind, "the number of differences to allow")
	return []Type{
		{
			Name: "aggregation_comparison", Scope: WholeContainer,
			Summary: "An aggregate of this container compares as stated with one of another, in any datastore.",
			Params: []Param{
				required("expression", ExpressionKind, "the aggregate, such as sum(amount)"),
				required("comparison", ChoiceKind, "how it must compare with the other").
					of("eq", "ne", "lt", "lte", "gt", "gte"),
				refParam(optional("expression", ExpressionKind, "its aggregate; by default the same one"),
					optional("group_by", FieldsKind,
						"its names for the fields of group_by, in the same order, where they differ")),
				numberToleranceParam("the difference up to which the two count as equal: " +
					"a number, or a percentage of the ref's figure such as 0.5%"),
				groupByParam(),
			},
			Example: "expression: sum(total), comparison: eq, ref: {container: order_lines, expression: sum(price)}",
			says: func(s Spec) string {
				if share, ok := s.rowShare(); ok {
					return s.rowCountWords(share)
				}
				return fmt.Sprintf("%s must %s %s of %s%s",
					s.Expression, comparisonWords(s.Comparison), s.refExpression(), s.Ref, s.toleranceWords())
			},
			check: checkComparedGroups,
			judge: aggregationComparison, judgesGroups: true,
		},
		{
			Name: "is_replica_of", Scope: WholeContainer,
			Summary: "Both containers hold the same rows, repeats counted.",
			Params: []Param{
				refParam(refFields), optional("fields", FieldsKind, "the fields to compare; by default all"),
				maxDifferences,
			},
			Example: "ref: {datastore: primary, container: orders}",
			says: func(s Spec) string {
				return fmt.Sprintf("the rows must be those of %s%s", s.Ref, s.exceptionWords("difference"))
			},
			check: func(s Spec) error { return s.Ref.matches(s.Fields) },
			judge: compareRows, judgesLevels: true,
		},
		{
			Name: "data_diff", Scope: WholeContainer,
			Summary: "No row is added, removed or changed against another container. " +
				"A NULL or repeated key is a difference.",
			Params: []Param{
				refParam(refFields), required("key", FieldsKind, "the fields that pair the rows"),
				optional("fields", FieldsKind, "the fields to compare; by default all"),
				toleranceParam(), maxDifferences,
			},
			Example: "key: [id], ref: {datastore: primary, container: orders}, tolerance: 0.001",
			says: func(s Spec) string {
				return fmt.Sprintf("the rows must match those of %s by %s%s",
					s.Ref, joinNames(s.Key), s.exceptionWords("difference"))
			},
			check: func(s Spec) error { return s.Ref.matches(s.Fields) },
			judge: compareRows, judgesLevels: true,
		},
	}
}

func (s Spec) refExpression() string {
	if s.Ref.Expression == "" {
		return s.Expression
	}
	return s.Ref.Expression
}

// sideFigure is one side's aggregate, masked and not.
type sideFigure struct {
	value, shown schema.Value
	misfits      int64
	// exact is the value before any rounding. It is nil for a float, and for what is no number.
	exact *big.Rat
}

// formula is one side's aggregate expression over the rows of a scope.
type formula struct {
	side  *Side
	in    scope
	bound sqlexpr.Bound
	// reveals names the fields whose values the figure may reveal. A count reveals none.
	reveals []string
	isCount bool
}

func (e *Env) sideFormula(side *Side, in scope, param, text string) (formula, error) {
	bound, err := e.bind(side, param, text, asAggregate)
	f := formula{side: side, in: in, bound: bound, reveals: expressionFields(text)}
	if e.Spec.Native { // nothing says which fields native SQL reads, so it may reveal any
		f.reveals = side.Container.FieldNames()
	}
	aggregate, isAggregate := bound.Expr.(sqlexpr.Aggregate)
	f.isCount = isAggregate && aggregate.Fn == sqlexpr.Count
	return f, err
}

// exprs are the aggregates that figure needs: the rows where fits does not hold, the formula, and the two parts of
// a quotient of exact numbers, which an engine would divide through a float. Those that it does not need are nil.
func (f formula) exprs(fits sqlexpr.Expr) []sqlexpr.Expr {
	exprs := []sqlexpr.Expr{f.in.unusable(fits), zeroSums(f.bound.Expr), nil, nil}
	if top, bottom, isQuotient := sqlexpr.Undivided(f.bound.Expr); isQuotient {
		exprs[2], exprs[3] = zeroSums(top), zeroSums(bottom)
	}
	return exprs
}

func (f formula) figure(values []schema.Value) sideFigure {
	found := sideFigure{misfits: count(values[0]), value: values[1], exact: exactly(values[1])}
	if x, y := exactly(values[2]), exactly(values[3]); x != nil && y != nil && y.Sign() != 0 {
		found.exact = x.Quo(x, y)
		nearest, _ := found.exact.Float64()
		found.value = schema.FloatValue(nearest)
		if _, ends := found.exact.FloatPrec(); ends {
			found.value = schema.RatValue(found.exact)
		}
	}
	if found.shown = found.value; !f.isCount {
		found.shown = f.side.Mask.Derived(f.reveals, found.value)
	}
	return found
}

func (e *Env) sideAggregate(side *Side, in scope, param, text string) (sideFigure, error) {
	f, err := e.sideFormula(side, in, param, text)
	if err != nil {
		return sideFigure{}, err
	}
	if e.Spec.Native {
		return e.nativeAggregate(f)
	}
	values, err := e.aggregate(side, in, f.exprs(f.bound.Fits)...)
	if err != nil {
		return sideFigure{}, err
	}
	return f.figure(values), nil
}

// exactly is nil for all but a finite integer or decimal.
func exactly(v schema.Value) *big.Rat {
	if number, finite := v.Rat(); finite && v.Type != schema.Float {
		return number
	}
	return nil
}

// nativeAggregate needs a query of its own, since a filter cannot be put inside native text.
func (e *Env) nativeAggregate(f formula) (sideFigure, error) {
	query := sqlexpr.Select{Items: []sqlexpr.Item{{Expr: f.bound.Expr}}, Where: f.in.rows, Limit: 2}
	results, err := e.measure(f.side, metric.Query{Base: query})
	if err != nil {
		return sideFigure{}, err
	}
	if len(results[0].Rows) != 1 {
		return sideFigure{}, refuse("expression", "it gives no single value; use an aggregate such as sum(...)")
	}
	return f.figure([]schema.Value{{}, results[0].Value(), {}, {}}), nil
}

// zeroSums makes the sum of no rows 0.
func zeroSums(e sqlexpr.Expr) sqlexpr.Expr {
	return sqlexpr.Rewrite(e, func(node sqlexpr.Expr) sqlexpr.Expr {
		if aggregate, ok := node.(sqlexpr.Aggregate); ok && aggregate.Fn == sqlexpr.Sum {
			return sqlexpr.Fn(sqlexpr.FnCoalesce, aggregate.Type(), aggregate, sqlexpr.Int(0))
		}
		return nil
	})
}

func aggregationComparison(e *Env) (Verdict, error) {
	if len(e.Spec.GroupBy) > 0 {
		return e.compareGroups()
	}
	if share, ok := e.Spec.rowShare(); ok {
		return e.compareRowCounts(share)
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	mine, err := e.sideAggregate(e.Data, in, "expression", e.Spec.Expression)
	if err != nil {
		return Verdict{}, err
	}
	ref, refScope, err := e.ref()
	if err != nil {
		return Verdict{}, err
	}
	theirs, err := e.sideAggregate(ref, refScope, "ref.expression", e.Spec.refExpression())
	switch {
	case err != nil:
		return Verdict{}, err
	case mine.misfits+theirs.misfits > 0:
		return e.misfitVerdict(mine.misfits + theirs.misfits), nil
	case mine.value.IsNull() || theirs.value.IsNull():
		return Verdict{Skipped: true, Message: "one side has no values to measure"}, nil
	}
	passes, err := e.comparesSo(mine, theirs, ref)
	mine.shown, theirs.shown = e.shownTogether(mine, theirs)
	isCount := strings.HasPrefix(strings.ToLower(e.Spec.Expression), "count(")
	message := fmt.Sprintf("%s; found %s against %s",
		e.Spec.Describe(), readable(mine.shown, isCount), readable(theirs.shown, isCount))
	if pace, ok := e.Spec.pace(); ok {
		message = pace.message(mine.shown, theirs.shown)
	}
	return Verdict{Failed: !passes, Observed: mine.shown, Message: message}, err
}

// shownTogether gives two figures as they may be shown. If the own one is masked, an equal one would give it away.
func (e *Env) shownTogether(mine, theirs sideFigure) (own, other schema.Value) {
	if mine.shown != mine.value && theirs.shown == theirs.value {
		return mine.shown, e.Data.Mask.Derived(e.Data.Container.FieldNames(), theirs.value)
	}
	return mine.shown, theirs.shown
}

func (e *Env) comparesSo(own, other sideFigure, ref *Side) (bool, error) {
	if own.exact != nil && other.exact != nil {
		sign := own.exact.Cmp(other.exact)
		if isWithin(own.exact, other.exact, e.Spec.Tolerance) {
			sign = 0
		}
		return e.Spec.allowsOrder(sign), nil
	}
	mine, theirs := own.value, other.value
	if at, ok := theirs.Time(ref.Zone); ok && theirs.Type == schema.Timestamp {
		theirs = schema.TimeValue(schema.TimestampTZ, at)
	}
	sign, ordered := order(mine, theirs, e.Data.Zone)
	switch {
	case e.Spec.Tolerance.percent() != nil && !mine.Type.IsNumeric():
		return false, refuse("tolerance", "a percentage is for numbers, and the expression gives %s", mine.Type)
	case mine.Type.IsNumeric() && theirs.Type.IsNumeric(), mine.Type.IsTemporal() && theirs.Type.IsTemporal():
	case mine.Type == theirs.Type:
		sign, ordered = strings.Compare(mine.Text, theirs.Text), true
	default:
		return false, refuse("ref.expression", "it gives %s, which cannot be compared with %s", theirs.Type, mine.Type)
	}
	if closeTo(mine, theirs, e.Spec.Tolerance) {
		sign = 0
	}
	return ordered && e.Spec.allowsOrder(sign), nil
}

// allowsOrder reports whether the check's comparison holds between two figures whose difference has this sign.
func (s Spec) allowsOrder(sign int) bool {
	passing := []string{"eq", "lte", "gte"}
	if sign < 0 {
		passing = []string{"ne", "lt", "lte"}
	} else if sign > 0 {
		passing = []string{"ne", "gt", "gte"}
	}
	return slices.Contains(passing, s.Comparison)
}

// ComparesRows reports whether the check passes only where two containers have equal rows.
func (s Spec) ComparesRows() bool { return s.Rule == "data_diff" || s.Rule == "is_replica_of" }
