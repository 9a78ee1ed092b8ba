package rule

import (
	"math/big"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// A tolerance is a Scalar that holds a number, a duration or a percentage. A percentage is of the size of the
// reference, which is the figure that the check's own is held against. So it allows no difference from 0.

func toleranceParam() Param {
	return optional("tolerance", ValueKind,
		"the difference to allow: a number, a percentage of what the value is compared with such as 0.5%, "+
			"or for times a duration such as 5m")
}

// numberToleranceParam is the tolerance of a rule that compares only numbers with one.
func numberToleranceParam(hint string) Param {
	return Param{Name: "tolerance", Kind: NumberKind, Hint: hint, takesPercent: true}
}

func (s Spec) toleranceWords() string {
	if s.Tolerance == nil {
		return ""
	}
	return " within " + s.Tolerance.String()
}

// percent gives 0.005 for 0.5%. It is nil for an absent scalar, and for one that is no percentage.
func (s *Scalar) percent() *big.Rat {
	if s == nil {
		return nil
	}
	digits, isPercent := strings.CutSuffix(s.Text, "%")
	number := (&Scalar{Text: strings.TrimSpace(digits)}).number()
	if !isPercent || number == nil {
		return nil
	}
	return number.Quo(number, big.NewRat(100, 1))
}

// margin is the difference from a reference that a tolerance allows. It is nil for a duration, and for no tolerance.
func (s *Scalar) margin(reference *big.Rat) *big.Rat {
	if share := s.percent(); share != nil {
		return share.Abs(share.Mul(share, reference))
	}
	return s.number()
}

// isWithin reports whether a number differs from a reference by no more than the tolerance, which may be nil.
func isWithin(number, reference *big.Rat, tolerance *Scalar) bool {
	difference, margin := new(big.Rat).Sub(number, reference), tolerance.margin(reference)
	return difference.Sign() == 0 || margin != nil && difference.Abs(difference).Cmp(margin) <= 0
}

// closeTo is isWithin for two values. It is false unless both are finite numbers.
func closeTo(value, reference schema.Value, tolerance *Scalar) bool {
	x, finiteX := value.Rat()
	y, finiteY := reference.Rat()
	return finiteX && finiteY && isWithin(x, y, tolerance)
}

func checkTolerance(tolerance *Scalar) error {
	if tolerance == nil {
		return nil
	}
	if _, isVariable := variableIn(tolerance.Text); isVariable {
		return nil
	}
	for _, amount := range []*big.Rat{tolerance.number(), tolerance.percent(), tolerance.nanoseconds()} {
		if amount != nil && amount.Sign() >= 0 {
			return nil
		}
	}
	return refuse("tolerance",
		"%s is neither a number, 0 or more, nor a percentage such as 0.5%%, nor a duration such as 5m",
		tolerance)
}
