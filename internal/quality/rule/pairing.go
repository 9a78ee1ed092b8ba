package rule

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// pairing is a field of each of two containers whose values are compared. Index 0 is the judged container,
// and 1 its ref.
type pairing struct {
	operands [2]sqlexpr.Operand
	zones    [2]*time.Location
	// asText says that the types have nothing in common, so that the values are compared as written.
	asText bool
	// coarse says that times are compared at the coarser of the two precisions, as copies of a row are.
	coarse bool
}

func pair(sides [2]*Side, mine, theirs sqlexpr.Operand) pairing {
	a, b := mine.Comparable().Type(), theirs.Comparable().Type()
	countable := func(t schema.Type) bool { return t.IsNumeric() || t == schema.Boolean }
	alike := a == b || countable(a) && countable(b) || a.IsTemporal() && b.IsTemporal()
	return pairing{operands: [2]sqlexpr.Operand{mine, theirs}, zones: [2]*time.Location{sides[0].Zone, sides[1].Zone}, asText: !alike}
}

// pairs matches the named fields of two sides by position.
func pairs(sides [2]*Side, param string, mine, theirs []string) ([]pairing, error) {
	left, err := sides[0].operands(param, mine)
	if err != nil {
		return nil, err
	}
	right, err := sides[1].operands("ref", theirs)
	if err != nil {
		return nil, err
	}
	paired := make([]pairing, len(left))
	for i := range left {
		paired[i] = pair(sides, left[i], right[i])
	}
	return paired, nil
}

func (p pairing) expr(side int) sqlexpr.Expr {
	if p.asText {
		return p.operands[side].Written
	}
	return p.operands[side].Comparable()
}

// fits is nil where the side's values cannot misfit, or are compared as written anyway.
func (p pairing) fits(side int) sqlexpr.Expr {
	if p.asText {
		return nil
	}
	return fitting(p.operands[side])
}

// direct reports whether SQL's own equality gives the same answer as comparing normal forms.
func (p pairing) direct() bool {
	a, b := p.expr(0).Type(), p.expr(1).Type()
	switch {
	case a.IsTemporal() || a == schema.Time:
		return a == b && (!p.coarse || a == schema.Date || p.operands[0].Field.Scale == p.operands[1].Field.Scale)
	case p.operands[0].Field.Type == schema.JSON && p.operands[1].Field.Type == schema.JSON:
		return false
	}
	return a == b || a != schema.Float && b != schema.Float && a.IsNumeric() && b.IsNumeric()
}

// normal is a text that two values share exactly when they count as equal: numbers whatever their type and
// scale, times whatever their zone, JSON whatever its spacing.
func (p pairing) normal(side int, v schema.Value) string {
	switch {
	case p.asText:
		return v.Text
	case v.Type == schema.Boolean && v.Bool():
		return "1"
	case v.Type == schema.Boolean:
		return "0"
	case v.Type.IsNumeric():
		return normalNumber(v)
	case v.Type.IsTemporal():
		return p.normalInstant(side, v)
	case v.Type == schema.Time:
		whole, fraction, _ := strings.Cut(v.Text, ".")
		return whole + "." + strings.TrimRight(fraction[:min(len(fraction), p.scale())], "0")
	case p.operands[0].Field.Type == schema.JSON && p.operands[1].Field.Type == schema.JSON:
		return normalJSON(v.Text)
	}
	return v.Text
}

// scale is the digits after the second that count.
func (p pairing) scale() int {
	const finest = 9
	if !p.coarse {
		return finest
	}
	return min(p.operands[0].Field.Scale, p.operands[1].Field.Scale, finest)
}

func normalNumber(v schema.Value) string {
	text := v.Text
	if strings.ContainsAny(text, "eE") {
		if exact, ok := v.Rat(); ok {
			return schema.RatValue(exact).Text
		}
	}
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "-0" {
		return "0"
	}
	return text
}

func (p pairing) normalInstant(side int, v schema.Value) string {
	at, ok := v.Time(p.zones[side])
	if !ok {
		return v.Text // infinity
	}
	for other, operand := range p.operands {
		if operand.Field.Type == schema.Date && (p.coarse || p.operands[1-other].Field.Type == schema.Date) {
			if v.Type == schema.TimestampTZ {
				at = at.In(p.zones[other])
			}
			return at.Format(time.DateOnly)
		}
	}
	unit := time.Second
	for range p.scale() {
		unit /= 10
	}
	at = at.Truncate(unit)
	return strconv.FormatInt(at.Unix(), 10) + "." + strconv.Itoa(at.Nanosecond())
}

func normalJSON(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil || decoder.More() {
		return text
	}
	normal, err := json.Marshal(document)
	if err != nil {
		return text
	}
	return string(normal)
}
