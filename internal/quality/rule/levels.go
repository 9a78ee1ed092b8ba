package rule

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Level holds the limits at which a check warns before it fails. Each stands in for the check's own of that name.
type Level struct {
	Value      *Scalar `json:"value,omitempty"`
	Min        *Scalar `json:"min,omitempty"`
	Max        *Scalar `json:"max,omitempty"`
	Tolerance  *Scalar `json:"tolerance,omitempty"`
	MaxAge     *Scalar `json:"max_age,omitempty"`
	Threshold  *Scalar `json:"threshold,omitempty"`
	Coverage   *Scalar `json:"coverage,omitempty"`
	MaxFailing *Scalar `json:"max_failing,omitempty"`
}

// limitNames are the keys of a Level, in the order of Level.slots.
var limitNames = []string{"value", "min", "max", "tolerance", "max_age", "threshold", "coverage", "max_failing"}

func (l *Level) slots() []**Scalar {
	return []**Scalar{&l.Value, &l.Min, &l.Max, &l.Tolerance, &l.MaxAge, &l.Threshold, &l.Coverage, &l.MaxFailing}
}

// scalars lists the limits that are set. A nil Level has none.
func (l *Level) scalars() (set []*Scalar) {
	if l == nil {
		return nil
	}
	for _, slot := range l.slots() {
		if *slot != nil {
			set = append(set, *slot)
		}
	}
	return set
}

// failLevel gives the check's own limits.
func (s Spec) failLevel() Level {
	own := Level{
		Value: s.Value, Min: s.Min, Max: s.Max, Tolerance: s.Tolerance, Threshold: s.Threshold,
		Coverage: s.Coverage, MaxFailing: s.MaxFailing,
	}
	if s.MaxAge != "" {
		own.MaxAge = &Scalar{Text: s.MaxAge}
	}
	return own
}

func (s Spec) withLimits(l Level) Spec {
	s.Value, s.Min, s.Max, s.Tolerance, s.Threshold = l.Value, l.Min, l.Max, l.Tolerance, l.Threshold
	s.Coverage, s.MaxFailing, s.MaxAge = l.Coverage, l.MaxFailing, cmp.Or(l.MaxAge, &Scalar{}).Text
	return s
}

// AtWarnLevel is the check that fails where this one warns. It has no warn level itself.
func (s Spec) AtWarnLevel() Spec {
	if s.Warn == nil {
		return s
	}
	limits := s.failLevel()
	for i, slot := range limits.slots() {
		*slot = cmp.Or(*s.Warn.slots()[i], *slot)
	}
	s.Warn = nil
	return s.withLimits(limits)
}

// WithWarnLevel undoes AtWarnLevel for a check that has been changed since: the limits that differ from those of s
// become the warn level, and any other change holds for both levels.
func (s Spec) WithWarnLevel(changed Spec) Spec {
	own, warn := s.failLevel(), changed.failLevel()
	for i, slot := range warn.slots() {
		if limit := *own.slots()[i]; limit != nil && *slot != nil && limit.Text == (*slot).Text {
			*slot = nil
		}
	}
	changed.Warn = &warn
	return changed.withLimits(own)
}

// DescribeLevels is Describe, followed by the warn level if there is one.
func (s Spec) DescribeLevels() string {
	if s.Warn == nil {
		return s.Describe()
	}
	var limits []string
	for i, slot := range s.Warn.slots() {
		if *slot != nil {
			limits = append(limits, limitNames[i]+" "+(*slot).String())
		}
	}
	return s.Describe() + ", with a warn level of " + strings.Join(limits, " and ")
}

// The ways in which a limit moves to become stricter.
const (
	notALimit = 0
	upwards   = 1
	downwards = -1
)

// tightens says which way a parameter moves to make a check stricter.
func (s Spec) tightens(param string) int {
	switch param {
	case "min", "coverage":
		return upwards
	case "max", "max_age", "max_failing", "threshold":
		return downwards
	case "value":
		return map[string]int{
			"greater_than": upwards, "min_value": upwards, "min_length": upwards,
			"after_date_time": upwards, "min_partition_size": upwards,
			"less_than": downwards, "max_value": downwards, "max_length": downwards,
			"before_date_time": downwards, "max_partition_size": downwards,
		}[s.Rule]
	case "tolerance":
		if slices.Contains([]string{"ne", "lt", "gt"}, s.Comparison) { // figures that count as equal fail
			return upwards
		}
		return downwards
	}
	return notALimit
}

// warnParam describes the warn level of a type with these parameters. It gives none where they hold no limit.
func warnParam(rule string, params []Param) []Param {
	warn := Param{Name: "warn", Kind: LevelKind, Hint: "stricter limits, at which the check warns before it fails"}
	for _, param := range params {
		if (Spec{Rule: rule}).tightens(param.Name) != notALimit {
			warn.Members = append(warn.Members, Param{
				Name: param.Name, Kind: param.Kind, Choices: param.Choices,
				Hint:         "as " + param.Name + ", for a warning",
				takesPercent: param.takesPercent,
			})
		}
	}
	if warn.Members == nil {
		return nil
	}
	return []Param{warn}
}

// checkWarnLevel refuses a warn level that could never be broken before the check fails.
func checkWarnLevel(s Spec) error {
	switch {
	case s.Warn == nil:
		return nil
	case len(s.Warn.scalars()) == 0:
		return refuse("warn", "it holds no limit; give one, or remove it")
	case s.Severity == Warn:
		return refuse("warn", "with severity warn the check never fails, so it has one level; remove either")
	}
	own, canFire := s.effectiveFailLevel(), false
	var idle error
	for i, name := range limitNames {
		limit, warn := *own.slots()[i], *s.Warn.slots()[i]
		if warn == nil {
			continue
		}
		sign, known := compareLimits(warn, limit)
		stricter := sign * s.tightens(name)
		if !known || stricter > 0 {
			canFire = true
			continue
		}
		idle = refuse("warn."+name, "%s could never warn, since the check fails first at %s %s; "+
			"make the warn level the stricter one, or use severity: warn for a check that only warns",
			warn, name, limit)
		if stricter < 0 && (name == "min" || name == "max") {
			return idle
		}
	}
	if !canFire {
		return idle
	}
	return inWarnLevel(Validate(s.AtWarnLevel()))
}

// effectiveFailLevel is failLevel with the limits that hold when none is written.
func (s Spec) effectiveFailLevel() Level {
	own, zero := s.failLevel(), &Scalar{Text: "0"}
	own.Tolerance = cmp.Or(own.Tolerance, zero)
	if s.Coverage == nil && s.MaxFailing == nil || s.toleratesNothing() {
		own.Coverage, own.MaxFailing = &Scalar{Text: "1"}, zero
	}
	if t, _ := Lookup(s.Rule); own.Threshold == nil {
		if param, _ := t.Param("threshold"); param.Default != "" {
			own.Threshold = &Scalar{Text: param.Default}
		}
	}
	return own
}

// compareLimits orders two limits that are both numbers, percentages, durations or times. 0 goes with any but a time.
func compareLimits(a, b *Scalar) (sign int, known bool) {
	if a == nil || b == nil {
		return 0, false
	}
	isZero := func(s *Scalar) bool { return s.number() != nil && s.number().Sign() == 0 }
	for _, read := range []func(*Scalar) *big.Rat{(*Scalar).number, (*Scalar).percent, (*Scalar).nanoseconds} {
		x, y := read(a), read(b)
		switch {
		case x != nil && y != nil:
			return x.Cmp(y), true
		case x != nil && isZero(b):
			return x.Sign(), true
		case y != nil && isZero(a):
			return -y.Sign(), true
		}
	}
	x, errA := sqlexpr.Coerce(a.Text, schema.TimestampTZ, time.UTC)
	y, errB := sqlexpr.Coerce(b.Text, schema.TimestampTZ, time.UTC)
	if errA != nil || errB != nil {
		return 0, false
	}
	return order(x, y, time.UTC)
}

func (s *Scalar) nanoseconds() *big.Rat {
	length, err := ParseDuration(s.Text)
	if err != nil {
		return nil
	}
	return big.NewRat(int64(length), 1)
}

// inWarnLevel places an error of the check at its warn level under the key warn.
func inWarnLevel(err error) error {
	wrong, isParam := errors.AsType[*ParamError](err)
	switch {
	case !isParam:
		return err
	case slices.Contains(limitNames, wrong.Param):
		return &ParamError{Param: "warn." + wrong.Param, Err: wrong.Err}
	}
	return &ParamError{Param: "warn", Err: fmt.Errorf("at this level, %w", err)}
}
