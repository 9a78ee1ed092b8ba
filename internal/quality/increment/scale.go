package increment

import (
	"math/big"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// DefaultLookback is how late a row with an older time may be committed and still be read.
const DefaultLookback = 15 * time.Minute

// scale does the arithmetic of an identifier, which is a time or a batch number.
type scale struct {
	field schema.Field
	zone  *time.Location
	now   time.Time
	// One of the two is the lookback.
	duration time.Duration
	batches  *big.Rat
}

func (r Reader) scale() (scale, error) {
	field, found := r.Container.Field(r.Identifier)
	if !found {
		return scale{}, problem.New(problem.Invalid,
			"the incremental identifier %q is not a field of %s", r.Identifier, r.Container.Name).
			WithCure("choose another, or scan in full")
	}
	s := scale{field: field, zone: r.Zone, now: r.Now, duration: DefaultLookback, batches: new(big.Rat)}
	valid := true
	switch {
	case !field.Type.IsTemporal() && !field.Type.IsNumeric():
		return scale{}, problem.New(problem.Invalid,
			"the incremental identifier %q is of type %s", field.Name, field.Type).
			WithCure("choose a time or a rising number, or scan in full")
	case r.Lookback == "":
	case r.Lookback == "0":
		s.duration = 0
	case field.Type.IsNumeric():
		_, valid = s.batches.SetString(r.Lookback)
		valid = valid && s.batches.Sign() >= 0
	default:
		var err error
		s.duration, err = rule.ParseDuration(r.Lookback)
		valid = err == nil
	}
	if !valid {
		return scale{}, problem.New(problem.Invalid,
			"the lookback %q does not suit the %s field %q", r.Lookback, field.Type, field.Name).
			WithCure("give a duration such as 15m for a time, and a number for a batch number")
	}
	return s, nil
}

func (s scale) column(operands []sqlexpr.Operand) sqlexpr.Expr {
	isIdentifier := func(o sqlexpr.Operand) bool { return o.Field.Name == s.field.Name }
	return operands[slices.IndexFunc(operands, isIdentifier)].Typed
}

// due holds for an identifier that may become a starting point. It is nil where all may.
func (s scale) due(id sqlexpr.Expr) sqlexpr.Expr {
	switch {
	case s.field.Type.IsTemporal():
		return compare(sqlexpr.FnLe, id, schema.TimeValue(s.field.Type, s.now.In(s.zone).Truncate(time.Microsecond)))
	case s.field.Type == schema.Float:
		return sqlexpr.Test(sqlexpr.FnIsFinite, id)
	}
	return nil
}

// holds reports whether a stored value is still one of this identifier's.
func (s scale) holds(value schema.Value) bool {
	if s.field.Type.IsNumeric() {
		_, ok := value.Rat()
		return ok
	}
	_, ok := value.Time(s.zone)
	return ok && value.Type == s.field.Type
}

// lookBack gives the lowest identifier that a row committed late may have.
func (s scale) lookBack(reached schema.Value) schema.Value {
	if number, ok := reached.Rat(); ok {
		return schema.RatValue(number.Sub(number, s.batches))
	}
	clock, _ := reached.Time(time.UTC)
	return schema.TimeValue(s.field.Type, clock.Add(-s.duration-s.repeatedAround(reached)))
}

// repeatedAround is how far the zone's clock is set back near a clock time, which makes later rows look older.
func (s scale) repeatedAround(reached schema.Value) time.Duration {
	if s.field.Type != schema.Timestamp {
		return 0
	}
	const near = 2 * time.Hour
	at, _ := reached.Time(s.zone)
	_, before := at.Add(-near).Zone()
	_, after := at.Add(near).Zone()
	return time.Duration(max(before-after, 0)) * time.Second
}

// compare is nil, meaning every row, for a NULL bound.
func compare(fn sqlexpr.Func, id sqlexpr.Expr, bound schema.Value) sqlexpr.Expr {
	if bound.IsNull() {
		return nil
	}
	return sqlexpr.Test(fn, id, sqlexpr.Lit(bound))
}
