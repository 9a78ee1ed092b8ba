package rule

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// The ways in which a figure is held against its bounds.
const (
	byItself        = "value"
	byChange        = "change"
	byPercentChange = "percent_change"
	// Learned is the comparison, and the max_age, that follows history.
	Learned = "learned"
)

func limitParams(kind Kind) []Param {
	return []Param{optional("min", kind, "the least that passes"), optional("max", kind, "the most that passes")}
}

func boundsParams() []Param {
	return append(limitParams(ValueKind),
		Param{
			Name: "comparison", Kind: ChoiceKind, Default: byItself,
			Choices: []string{byItself, byChange, byPercentChange, Learned},
			Hint:    "what min and max bound: the figure or its change; learned takes no bounds and follows history",
		},
		optional("window", DurationKind, "take a change against the measurement that is this old, not the last one"))
}

func checkBounds(s Spec) error {
	isChange := s.Comparison == byChange || s.Comparison == byPercentChange
	switch {
	case s.Comparison == Learned && (s.Min != nil || s.Max != nil):
		return refuse("comparison", "a learned band takes no min or max; remove them")
	case s.Window != "" && !isChange:
		return refuse("window", "it goes with comparison change or percent_change")
	}
	return nil
}

func (s Spec) usesHistory() bool {
	return s.Comparison == byChange || s.Comparison == byPercentChange || s.Comparison == Learned || s.MaxAge == Learned
}

// order compares two numbers, or two times. It fails on NaN and on values of different kinds.
func order(a, b schema.Value, zone *time.Location) (int, bool) {
	if x, ok := a.Time(zone); ok {
		y, ok := b.Time(zone)
		return x.Compare(y), ok
	}
	x, finiteA := a.Rat()
	y, finiteB := b.Rat()
	if finiteA && finiteB {
		return x.Cmp(y), true
	}
	rank := func(v schema.Value, finite bool) (int, bool) {
		switch v.Text {
		case schema.Infinity:
			return 1, true
		case schema.NegInfinity:
			return -1, true
		}
		return 0, finite
	}
	rankA, okA := rank(a, finiteA)
	rankB, okB := rank(b, finiteB)
	return rankA - rankB, okA && okB
}

// limits reads the check's min and max for a figure of the given type. One that is absent is NULL.
func (e *Env) limits(of schema.Type) (low, high schema.Value, err error) {
	read := func(param string, scalar *Scalar) (schema.Value, error) {
		if scalar == nil {
			return schema.Value{}, nil
		}
		value, err := sqlexpr.Coerce(scalar.Text, of, e.Data.Zone)
		if err != nil {
			return value, refuse(param, "%w", err)
		}
		return value, nil
	}
	if low, err = read("min", e.Spec.Min); err != nil {
		return low, high, err
	}
	high, err = read("max", e.Spec.Max)
	return low, high, err
}

// within reports whether a figure lies between the check's min and max. NaN does not.
func (e *Env) within(figure schema.Value) (bool, error) {
	low, high, err := e.limits(figure.Type)
	inOrder := func(a, b schema.Value) bool {
		sign, ok := order(a, b, e.Data.Zone)
		return a.IsNull() || b.IsNull() || ok && sign <= 0
	}
	return inOrder(low, figure) && inOrder(figure, high), err
}

// figure is a measured value, and the fields whose values it may reveal. A count reveals none.
type figure struct {
	value   schema.Value
	reveals []string
	// origin says where it came from, when that is worth saying.
	origin string
}

func (f figure) isCount() bool { return len(f.reveals) == 0 }

func (e *Env) shown(f figure) schema.Value {
	if len(f.reveals) == 0 {
		return f.value
	}
	return e.Data.Mask.Derived(f.reveals, f.value)
}

// verdictOn words the verdict on a figure, and keeps the figure as history unless it is masked.
func (e *Env) verdictOn(f figure, passes bool, detail string) Verdict {
	verdict := Verdict{Failed: !passes, Observed: e.shown(f), Origin: f.origin}
	verdict.Message = fmt.Sprintf("%s; found %s%s", e.Spec.Describe(), readable(verdict.Observed, f.isCount()), detail)
	if verdict.Observed == f.value && f.value.Type.IsNumeric() {
		verdict.Measurement = &band.Point{At: e.Now, Value: f.value, Rejected: !passes}
	}
	return verdict
}

// judgeFigure holds a figure against the check's bounds.
func (e *Env) judgeFigure(f figure) (Verdict, error) {
	if f.value.IsNull() {
		return Verdict{Skipped: true, Message: "there are no values to measure"}, nil
	}
	if !e.Spec.usesHistory() {
		passes, err := e.within(f.value)
		verdict := e.verdictOn(f, passes, "")
		if verdict.Measurement != nil {
			verdict.Band = &band.Range{Low: e.Spec.Min.float(), High: e.Spec.Max.float()}
		}
		return verdict, err
	}
	if e.shown(f) != f.value {
		return Verdict{}, problem.New(problem.Invalid,
			"the figure comes from a masked field, so no history of it is kept").
			WithCure("use fixed bounds, or unmask the field")
	}
	if _, finite := f.value.Rat(); !finite {
		return e.verdictOn(f, false, ""), nil
	}
	if e.Spec.Comparison == Learned {
		return e.judgeLearned(f), nil
	}
	return e.judgeChange(f)
}

// unjudged keeps a figure as history although there is nothing yet to hold it against.
func (e *Env) unjudged(f figure, why string) Verdict {
	verdict := e.verdictOn(f, true, "")
	verdict.Skipped, verdict.Message = true, why
	return verdict
}

func (e *Env) measuredAt() time.Time { return cmp.Or(e.MeasuredAt, e.Now) }

func (e *Env) judgeLearned(f figure) Verdict {
	kind := band.Figure{
		IsCount:   f.isCount() && e.Spec.Aggregate != "null_percent",
		IsPerLoad: !e.MeasuredAt.IsZero(),
		Among:     e.among(),
	}
	expected, err := kind.Learn(e.History, e.measuredAt())
	if err != nil {
		return e.unjudged(f, err.Error())
	}
	found, _ := f.value.Float()
	isWithin := *expected.Low <= found && found <= *expected.High
	verdict := e.verdictOn(f, isWithin, ", expected "+bandWords(expected, found, kind.IsCount))
	if kind.IsCount {
		verdict.Message = cmp.Or(e.growthMessage(f, expected), verdict.Message)
	}
	verdict.Band = &expected
	return verdict
}

func (e *Env) judgeChange(f figure) (Verdict, error) {
	age, _ := ParseDuration(e.Spec.Window)
	var before *big.Rat
	for _, point := range slices.Backward(e.History) {
		if value, ok := point.Value.Rat(); ok && !point.Rejected && !point.At.After(e.measuredAt().Add(-age)) {
			before = value
			break
		}
	}
	if before == nil {
		return e.unjudged(f, "too little history: there is no earlier measurement to take the change against"), nil
	}
	difference, _ := f.value.Rat()
	difference.Sub(difference, before)
	change := schema.RatValue(difference)
	if e.Spec.Comparison == byPercentChange {
		change = percentOf(difference, before)
	}
	passes, err := e.within(change)
	return e.verdictOn(f, passes, e.Spec.changeDetail(f, change, before)), err
}

func percentOf(difference, before *big.Rat) schema.Value {
	switch {
	case difference.Sign() == 0:
		return schema.IntValue(0)
	case before.Sign() == 0:
		return schema.FloatValue(math.Inf(difference.Sign()))
	}
	share := new(big.Rat).Quo(difference, new(big.Rat).Abs(before))
	return schema.RatValue(share.Mul(share, big.NewRat(100, 1)))
}
