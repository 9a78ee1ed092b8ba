package importer

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// threshold is the range in which another tool wants a figure to lie.
type threshold struct {
	min, max bound
	percent  bool
}

// bound is one end of a range. It is absent when its text is empty.
type bound struct {
	text string
	open bool
}

var errThreshold = errors.New("its threshold is not one range")

// compare narrows the range by an operator and its operand.
func (t *threshold) compare(operator, operand string) error {
	operand = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(operand), "%"))
	switch end := (bound{text: operand, open: len(operator) == 1}); operator {
	case "=", "==":
		t.min, t.max = bound{text: operand}, bound{text: operand}
	case ">", ">=":
		t.min = end
	case "<", "<=":
		t.max = end
	default:
		return errThreshold
	}
	return nil
}

// readThreshold reads the mustBe family of settings, in the spelling that spell gives a snake-case key.
// With openPair, neither of a pair of ends passes.
func readThreshold(args *arguments, spell func(string) string, openPair bool) (threshold, error) {
	var t threshold
	for _, form := range [][2]string{
		{"must_be", "="}, {"must_not_be", "!="}, {"must_be_not_between", "!="}, {"must_not_be_between", "!="},
		{"must_be_greater_than", ">"}, {"must_be_greater_than_or_equal", ">="}, {"must_be_greater_or_equal_to", ">="},
		{"must_be_less_than", "<"}, {"must_be_less_than_or_equal", "<="}, {"must_be_less_or_equal_to", "<="},
	} {
		if value := args.take(spell(form[0])); value != nil {
			if err := t.compare(form[1], value.String()); err != nil {
				return t, err
			}
		}
	}
	return t, t.between(args.take(spell("must_be_between")), openPair)
}

func (t *threshold) between(ends *yamldoc.Node, openPair bool) error {
	operators := map[string]string{
		"greater_than": ">", "greater_than_or_equal": ">=", "less_than": "<", "less_than_or_equal": "<=",
	}
	for _, end := range ends.Pairs() {
		if err := t.compare(operators[end.Key], end.Value.String()); err != nil {
			return err
		}
	}
	if ends != nil && ends.Kind != yamldoc.Map {
		pair := ends.Strings()
		if len(pair) != 2 {
			return errThreshold
		}
		t.min, t.max = bound{pair[0], openPair}, bound{pair[1], openPair}
	}
	return nil
}

func (t threshold) isAbsent() bool { return t.min.text == "" && t.max.text == "" }

func (b bound) rat() (*big.Rat, error) {
	const longest = 40
	if len(b.text) <= longest && !strings.ContainsAny(b.text, "eEpP") {
		if value, ok := new(big.Rat).SetString(b.text); ok {
			return value, nil
		}
	}
	return nil, fmt.Errorf("its threshold %q is not a number", b.text)
}

// whole gives the last whole number inside the bound. Inward is 1 for a lower bound and -1 for an upper one.
func (b bound) whole(inward int64) (*rule.Scalar, error) {
	if b.text == "" {
		return nil, nil
	}
	value, err := b.rat()
	if err != nil {
		return nil, err
	}
	floor := new(big.Int).Div(value.Num(), value.Denom())
	if value.IsInt() && b.open || !value.IsInt() && inward > 0 {
		floor.Add(floor, big.NewInt(inward))
	}
	return number(floor.String()), nil
}

// counts bounds a rule whose figure is a count.
func (t threshold) counts(spec rule.Spec) ([]rule.Spec, error) {
	var minErr, maxErr error
	spec.Min, minErr = t.min.whole(1)
	spec.Max, maxErr = t.max.whole(-1)
	return []rule.Spec{spec}, errors.Join(minErr, maxErr)
}

// aggregate is the rule that an aggregate of a field lies in the range.
func (t threshold) aggregate(o *original, function, field string) ([]rule.Spec, error) {
	if function == "min_length" || function == "max_length" {
		return t.lengths(function, field)
	}
	return one(t.bounding(o, rule.Spec{Rule: "metric", Field: field, Aggregate: function}))
}

// bounding bounds a rule whose figure need not be whole.
func (t threshold) bounding(o *original, spec rule.Spec) rule.Spec {
	if t.min.text != "" {
		spec.Min = number(t.min.text)
	}
	if t.max.text != "" {
		spec.Max = number(t.max.text)
	}
	if t.min.open || t.max.open {
		o.differs("a figure equal to the threshold passes")
	}
	return spec
}

// lengthRange holds the length of each value in the range.
func (t threshold) lengthRange(field string) ([]rule.Spec, error) {
	shortest, minErr := t.min.whole(1)
	longest, maxErr := t.max.whole(-1)
	specs := []rule.Spec{{Rule: "min_length", Field: field, Value: shortest},
		{Rule: "max_length", Field: field, Value: longest}}
	return slices.DeleteFunc(specs, func(spec rule.Spec) bool { return spec.Value == nil }), errors.Join(minErr, maxErr)
}

func (t threshold) lengths(ruleName, field string) ([]rule.Spec, error) {
	wanted, other, inward := t.min, t.max, int64(1)
	if ruleName == "max_length" {
		wanted, other, inward = t.max, t.min, -1
	}
	if other.text != "" {
		return nil, errors.New("a length can only be bounded for every row")
	}
	length, err := wanted.whole(inward)
	return []rule.Spec{{Rule: ruleName, Field: field, Value: length}}, err
}

// tolerate turns a bound on the faulty rows into what row rules or a query allow. No threshold tolerates none.
func (t threshold) tolerate(o *original, specs ...rule.Spec) ([]rule.Spec, error) {
	if t.isAbsent() {
		return specs, nil
	}
	most, err := t.max.rat()
	if err != nil || t.min.text != "" && (t.min.open || strings.Trim(t.min.text, "0.") != "") {
		return nil, errors.New("its threshold asks for some faulty rows")
	}
	if most.Sign() == 0 || !t.percent && t.max.open && most.Cmp(big.NewRat(1, 1)) <= 0 {
		return specs, nil
	}
	if !t.percent {
		return t.tolerateRows(o, specs)
	}
	if len(specs) > 1 {
		o.differs("each of its conditions tolerates that share on its own")
	}
	if specs[0].Rule == "unique" {
		o.differs("every row of a repeated key counts towards the share, the first too")
	} else if specs[0].Rule != "not_null" {
		o.differs("the share is taken of the rows that are not NULL")
	}
	if t.max.open {
		o.differs("a share equal to the threshold passes")
	}
	coverage := new(big.Rat).Sub(big.NewRat(1, 1), most.Quo(most, big.NewRat(100, 1)))
	for i := range specs {
		specs[i].Coverage = number(schema.RatValue(coverage).Text)
	}
	return specs, nil
}

func (t threshold) tolerateRows(o *original, specs []rule.Spec) ([]rule.Spec, error) {
	if len(specs) > 1 {
		o.differs("each of its conditions tolerates that many rows on its own")
	}
	if specs[0].Rule == "unique" {
		o.differs("every row of a repeated key counts towards the threshold, the first too")
	}
	rows, err := t.max.whole(-1)
	for i := range specs {
		specs[i].MaxFailing = rows
	}
	return specs, err
}

// missing bounds the rows in which a field is NULL or one of the markers.
func (t threshold) missing(o *original, field string, markers *yamldoc.Node) ([]rule.Spec, error) {
	if len(scalars(markers)) > 0 {
		return t.tolerate(o, on("not_null", field), o.notIn(field, scalars(markers)))
	}
	specs, err := t.tolerate(o, on("not_null", field))
	if err != nil && !t.percent {
		return t.counts(rule.Spec{Rule: "metric", Field: field, Aggregate: "null_count"})
	}
	return specs, err
}

// age writes an amount of a unit of time as a duration.
func age(amount, unit string) (string, error) {
	if weeks, err := strconv.Atoi(amount); err == nil && strings.HasPrefix(strings.ToLower(unit), "week") {
		return strconv.Itoa(7*weeks) + "d", nil
	}
	units := map[string]string{"second": "s", "minute": "m", "min": "m", "hour": "h", "h": "h", "day": "d", "d": "d"}
	short, known := units[strings.TrimSuffix(strings.ToLower(unit), "s")]
	if !known {
		return "", fmt.Errorf("its unit %q is not seconds, minutes, hours, days or weeks", unit)
	}
	return amount + short, nil
}
