package rule

import (
	"encoding/binary"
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
	// asText says that the types or the currencies have nothing in common, so that the values are compared as written.
	asText bool
	// copied says that one side is a copy of the other, which may hold a typed value or a document as text.
	copied bool
	// embedded says that the embedded engine reads a side, as it does files and SQLite.
	embedded [2]bool
	// coarse says that times are compared at the coarser of the two precisions.
	coarse bool
	// rounds says that the finer time is then rounded, and not cut.
	rounds bool
}

func pair(sides [2]*Side, mine, theirs sqlexpr.Operand) pairing {
	a, b := mine.Comparable().Type(), theirs.Comparable().Type()
	countable := func(t schema.Type) bool { return t.IsNumeric() || t == schema.Boolean }
	alike := a == b || countable(a) && countable(b) || a.IsTemporal() && b.IsTemporal()
	if mine.Currency != "" && theirs.Currency != "" && mine.Currency != theirs.Currency {
		alike = false
	}
	zones := [2]*time.Location{sides[0].Zone, sides[1].Zone}
	return pairing{operands: [2]sqlexpr.Operand{mine, theirs}, zones: zones, asText: !alike}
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

func (p *pairing) has(t schema.Type) bool {
	return p.operands[0].Field.Type == t || p.operands[1].Field.Type == t
}

// isNested reports whether the values are compared as JSON documents.
func (p *pairing) isNested() bool {
	bothJSON := p.operands[0].Field.Type == schema.JSON && p.operands[1].Field.Type == schema.JSON
	return bothJSON || p.copied && (p.has(schema.JSON) || p.has(schema.Array))
}

// differsInPrecision reports whether one side may hold the other's times rounded.
func (p *pairing) differsInPrecision() bool {
	isTime := p.has(schema.Time) || p.has(schema.Timestamp) || p.has(schema.TimestampTZ)
	scalesDiffer := p.operands[0].Field.Scale != p.operands[1].Field.Scale
	return p.coarse && isTime && !p.asText && !p.has(schema.Date) && scalesDiffer
}

func (p *pairing) expr(side int) sqlexpr.Expr {
	if p.asText && p.has(schema.UUID) && p.has(schema.Text) {
		return sqlexpr.Fn(sqlexpr.FnLower, schema.Text, p.operands[side].Written)
	}
	if p.asText {
		return p.operands[side].Written
	}
	return p.operands[side].Comparable()
}

// fits is nil where the side's values cannot misfit, or are compared as written anyway.
func (p *pairing) fits(side int) sqlexpr.Expr {
	if p.asText {
		return nil
	}
	return fitting(p.operands[side])
}

// direct reports whether SQL's own equality gives the same answer as comparing normal forms.
func (p *pairing) direct() bool {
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
func (p *pairing) normal(side int, v schema.Value) string {
	switch {
	case p.isNested():
		return p.normalDocument(side, v.Text)
	case p.asText && p.copied:
		return p.normalText(side, v.Text)
	case p.asText:
		return v.Text
	case v.Type == schema.Boolean && v.Bool():
		return "1"
	case v.Type == schema.Boolean:
		return "0"
	case v.Type.IsNumeric():
		return p.normalNumber(side, v)
	case v.Type.IsTemporal():
		return p.normalInstant(side, v)
	case v.Type == schema.Time:
		return p.normalTimeOfDay(v)
	}
	return v.Text
}

// normalText reads a copy that was kept as text, such as t for true, as the type that the other side has.
// Whole numbers stay as they are written, since 007 is a code.
func (p *pairing) normalText(side int, text string) string {
	typed := 0
	if p.operands[0].Field.Type == schema.Text {
		typed = 1
	}
	as := p.operands[typed].Field.Type
	if !p.has(schema.Text) || as == schema.Integer || as.IsOpaque() {
		return text
	}
	value, err := sqlexpr.Coerce(text, as, p.zones[side])
	if err != nil {
		return "?" + text
	}
	if p.comparesWrittenDigits() {
		value = withWrittenDigits(value, text, false)
	}
	if as.IsNumeric() {
		return p.normalNumber(side, value)
	}
	return value.Text
}

// reduced gives a time at the precision that counts.
func (p *pairing) reduced(at time.Time) time.Time {
	unit := time.Second
	for range p.scale() {
		unit /= 10
	}
	if p.rounds {
		return at.Round(unit)
	}
	return at.Truncate(unit)
}

func (p *pairing) normalTimeOfDay(v schema.Value) string {
	text := v.Text
	if rest, isEndOfDay := strings.CutPrefix(text, "24:"); isEndOfDay && p.rounds {
		text = "00:" + rest
	}
	at, err := time.Parse(schema.TimeLayout, text)
	if err != nil {
		return text
	}
	return p.reduced(at).Format(schema.TimeLayout)
}

// scale is the digits after the second that count.
func (p *pairing) scale() int {
	const microseconds, finest = 6, 9
	a, b := p.operands[0], p.operands[1]
	coarser := min(a.Field.Scale, b.Field.Scale, finest)
	keepsAnyDigits := coarser == microseconds && a.Unrounded != nil && b.Unrounded != nil
	if !p.coarse || keepsAnyDigits {
		return finest
	}
	return coarser
}

func normalNumber(v schema.Value) string {
	text := v.Text
	if strings.Contains(text, "e") || strings.Contains(text, "E") {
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

// sharesClock reports whether the two fields' times are equal exactly when their canonical texts are.
func (p *pairing) sharesClock() bool {
	a, b := p.operands[0].Field.Type, p.operands[1].Field.Type
	return a == b && (a != schema.Timestamp || p.zones[0].String() == p.zones[1].String())
}

// normalClock is normalInstant for fields that share a clock. Most times have no digits to lose, and need no parsing.
func (p *pairing) normalClock(v schema.Value) string {
	_, fraction, _ := strings.Cut(v.Text, ".")
	if len(strings.TrimSuffix(fraction, "Z")) <= p.scale() {
		return v.Text
	}
	if at, ok := v.Time(time.UTC); ok {
		return schema.TimeValue(v.Type, p.reduced(at)).Text
	}
	return v.Text
}

func (p *pairing) normalInstant(side int, v schema.Value) string {
	if p.sharesClock() {
		return p.normalClock(v)
	}
	at, ok := v.Time(p.zones[side])
	if !ok {
		return v.Text // infinity
	}
	for other := range p.operands {
		if p.operands[other].Field.Type == schema.Date && (p.coarse || p.operands[1-other].Field.Type == schema.Date) {
			if v.Type == schema.TimestampTZ {
				at = at.In(p.zones[other])
			}
			return at.Format(time.DateOnly)
		}
	}
	at = p.reduced(at)
	return strconv.FormatInt(at.Unix(), 10) + "." + strconv.Itoa(at.Nanosecond())
}

// misfit is the text of a value that is not of its field's type, and NULL for the others. It is nil where fits is.
func (p *pairing) misfit(side int) sqlexpr.Expr {
	if p.fits(side) == nil {
		return nil
	}
	return misfitText(p.operands[side])
}

// appendNormal adds a value, which may be NULL, to the normal form of a row.
func (p *pairing) appendNormal(to []byte, side int, v schema.Value) []byte {
	if v.IsNull() {
		return append(to, 0)
	}
	normal := p.normal(side, v)
	return append(binary.AppendUvarint(to, uint64(len(normal))+1), normal...)
}
