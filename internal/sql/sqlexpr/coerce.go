package sqlexpr

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// groupedGrammar is a number with its thousands set apart as YAML allows: 1_000_000.
const groupedGrammar = `[+-]?[0-9]{1,3}(_[0-9]{3})+([.][0-9]+)?`

type grammars struct{ number, grouped, yes, no, uuid *regexp.Regexp }

var compiled = sync.OnceValue(func() grammars {
	compile := func(grammar string) *regexp.Regexp { return regexp.MustCompile(whole(grammar)) }
	return grammars{
		compile(decimalGrammar), compile(groupedGrammar),
		compile(trueGrammar), compile(falseGrammar), compile(uuidGrammar),
	}
})

// Coerce reads a parameter for a field of the given type, and gives a value that compares with the field.
// Nothing is rounded, so an Integer field may get a Decimal, and a Date field a Timestamp. A type that is
// compared by its text gets text. A time without an offset is on the clock of zone.
func Coerce(text string, to schema.Type, zone *time.Location) (schema.Value, error) {
	if to == schema.Text || to.IsOpaque() {
		return schema.TextValue(text), nil
	}
	value, example := coerce(strings.TrimSpace(text), to, orUTC(zone))
	if value.IsNull() {
		return value, problem.New(problem.Invalid, "%q is not %s", text, describe(to)).
			WithCure("write it like %s", example)
	}
	return value, nil
}

func orUTC(zone *time.Location) *time.Location {
	if zone == nil {
		return time.UTC
	}
	return zone
}

// coerce gives NULL for text that does not fit, and an example of text that does.
func coerce(text string, to schema.Type, zone *time.Location) (value schema.Value, example string) {
	switch {
	case to.IsNumeric():
		return number(text, to), "42 or -1.5"
	case to.IsTemporal():
		return moment(text, to, zone), "2026-01-31, 2026-01-31 14:30:00 or 2026-01-31T14:30:00Z"
	case to == schema.Time:
		if t, ok := parseTime(text, time.UTC, time.TimeOnly, "15:04"); ok {
			value = schema.TimeValue(to, t)
		}
		return value, "14:30:00"
	case to == schema.Boolean:
		if yes := compiled().yes.MatchString(text); yes || compiled().no.MatchString(text) {
			value = schema.BoolValue(yes)
		}
		return value, "true or false"
	}
	if to == schema.UUID && compiled().uuid.MatchString(text) {
		value = schema.Value{Type: to, Text: strings.ToLower(text)}
	}
	return value, "123e4567-e89b-12d3-a456-426614174000"
}

func number(text string, to schema.Type) schema.Value {
	if compiled().grouped.MatchString(text) {
		text = strings.ReplaceAll(text, "_", "")
	}
	isFinite := compiled().number.MatchString(text)
	if isFinite && to != schema.Float {
		exact, _ := new(big.Rat).SetString(text)
		return schema.RatValue(exact)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || (!isFinite && strings.ContainsAny(text, "0123456789")) {
		return schema.Value{}
	}
	return schema.FloatValue(f)
}

func moment(text string, to schema.Type, zone *time.Location) schema.Value {
	text = strings.Replace(strings.ToUpper(text), "T", " ", 1)
	layouts := []string{time.DateOnly, time.DateTime, "2006-01-02 15:04"}
	if t, ok := parseTime(text, time.UTC, layouts...); ok {
		return convertMoment(schema.TimeValue(schema.Timestamp, t), to, zone)
	}
	for _, layout := range layouts[1:] {
		zoned := []string{layout + "Z07:00", layout + "Z0700", layout + "Z07", layout + " Z07:00", layout + " Z0700"}
		if t, ok := parseTime(text, time.UTC, zoned...); ok {
			return convertMoment(schema.TimeValue(schema.TimestampTZ, t), to, zone)
		}
	}
	return schema.Value{}
}

func parseTime(text string, zone *time.Location, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// convertMoment gives the same point in time in a form that compares with type to. Only midnight is a Date.
func convertMoment(v schema.Value, to schema.Type, zone *time.Location) schema.Value {
	if to != schema.TimestampTZ && v.Type != schema.TimestampTZ {
		zone = time.UTC // a clock time stays as it is, even one that the zone skips
	}
	t, ok := v.Time(zone)
	if !ok {
		return v
	}
	t = t.In(zone)
	if hour, minute, second := t.Clock(); to == schema.Date && hour+minute+second+t.Nanosecond() > 0 {
		to = schema.Timestamp
	}
	return schema.TimeValue(to, t)
}

// Align makes two expressions comparable, or says why they are not. It changes a constant where it can, so that
// a column is compared as it stands.
func Align(a, b Expr, zone *time.Location) (Expr, Expr, error) {
	_, aIsNull := a.(Null)
	if aIsNull || (isConstant(a) && (!isConstant(b) || a.Type() == schema.Text)) {
		b, a, err := alignSecond(b, a, orUTC(zone))
		return a, b, err
	}
	return alignSecond(a, b, orUTC(zone))
}

// alignSecond aligns two expressions, of which the second is the constant if either is.
func alignSecond(a, b Expr, zone *time.Location) (Expr, Expr, error) {
	left, right := a.Type(), b.Type()
	constant, isConstant := b.(Literal)
	isText := func(t schema.Type) bool { return t == schema.Text || t.IsOpaque() }
	if _, isNull := b.(Null); isNull || right == "" {
		return a, Null{Of: left}, nil
	}
	switch {
	case isText(left) && isText(right):
		return AsText(a), AsText(b), nil
	case left == right:
		return a, b, nil
	case isConstant && (right == schema.Text || (left == schema.Boolean && right == schema.Integer)):
		value, err := Coerce(constant.Value.Text, constantType(a), zone)
		return a, Lit(value), err
	case constantType(a) == schema.Float && right.IsNumeric() && isConstant:
		return a, AsFloat(b), nil
	case left.IsNumeric() && right.IsNumeric():
		return a, b, nil
	case left.IsTemporal() && right.IsTemporal() && isConstant:
		return a, Lit(convertMoment(constant.Value, left, zone)), nil
	case left.IsTemporal() && right.IsTemporal():
		if left == schema.TimestampTZ || right == schema.TimestampTZ {
			return ToInstant(a, zone), ToInstant(b, zone), nil
		}
		return a, b, nil
	case (left == schema.UUID && right == schema.Text) || (left == schema.Text && right == schema.UUID):
		return AsText(a), AsText(b), nil
	}
	return nil, nil, problem.New(problem.Invalid, "%s cannot be compared with %s", describe(left), describe(right)).
		WithCure("put text in single quotes, or convert one side with CAST")
}

// constantType is the type in which a constant is held against e.
func constantType(e Expr) schema.Type {
	if isQuotient(e) {
		return schema.Decimal
	}
	return e.Type()
}

// ToInstant reads a date or a clock time in zone. An instant stays as it is.
func ToInstant(e Expr, zone *time.Location) Expr {
	if e.Type() == schema.TimestampTZ {
		return e
	}
	return changeZone(FnToInstant, schema.TimestampTZ, e, orUTC(zone))
}

// ToClock gives an instant's time on the clock of zone. A date or a clock time stays as it is.
func ToClock(e Expr, zone *time.Location) Expr {
	if e.Type() != schema.TimestampTZ {
		return e
	}
	return changeZone(FnToClock, schema.Timestamp, e, orUTC(zone))
}

func changeZone(fn Func, to schema.Type, e Expr, zone *time.Location) Expr {
	if constant, ok := e.(Literal); ok {
		return Lit(convertMoment(constant.Value, to, zone))
	}
	return Fn(fn, to, e, Str(zone.String()))
}

// describe names a type as a message does.
func describe(t schema.Type) string {
	switch {
	case t.IsNumeric():
		return "a number"
	case t == schema.Text:
		return "text"
	case t == schema.Timestamp || t == schema.TimestampTZ:
		return "a timestamp"
	case t == schema.Time:
		return "a time of day"
	case t.IsOpaque():
		return "a value of type " + string(t)
	}
	return "a " + string(t)
}
