package dialect

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// lexicon is how an engine writes names, text and comments.
type lexicon struct {
	nameQuotes string // the opening and the closing one
	// escapedNames means that a backslash is an escape in a quoted name.
	escapedNames bool
	tripleQuotes bool   // three quotes open a text in which one does not end it
	textPrefix   string // such as the N of N'text'
	// awkward lists the characters, besides NUL, that are never put between quotes. It holds the backslash
	// wherever a setting decides whether that is an escape.
	awkward string
	// character is the template of the awkward character with the code $1, and joinText joins it to its neighbours.
	character, joinText string
	// escapedText, if set, is the template for text with a backslash, which is doubled in $1.
	escapedText string
	noNUL       bool // text cannot hold NUL
	noEmptyText bool // the empty text is NULL
	onlyASCII   bool // the database's character set would change other characters
	maxText     int  // the longest constant in bytes; 0 means any

	// lineComments start a comment, as -- does.
	lineComments []string
	// spacedComments means that -- starts a comment only before white space.
	spacedComments bool
	// pivotQueries means that PIVOT and UNPIVOT start a query, as SELECT does.
	pivotQueries bool
}

func (r *renderer) literal(v schema.Value) fragment {
	switch v.Type {
	case "":
		return atom("NULL")
	case schema.Integer, schema.Decimal:
		return r.exactNumber(v)
	case schema.Float:
		return r.float(v)
	case schema.Boolean:
		return r.boolean(v.Bool())
	case schema.Date, schema.Time, schema.Timestamp, schema.TimestampTZ:
		return r.moment(v)
	case schema.Binary:
		digits := strings.TrimPrefix(v.Text, "0x")
		if _, err := hex.DecodeString(digits); err != nil {
			return r.malformed(v)
		}
		return r.typed(v.Type, digits)
	case schema.UUID:
		if r.literals[v.Type] != "" {
			return r.typed(v.Type, v.Text)
		}
	}
	return r.text(v.Text)
}

func (r *renderer) malformed(v schema.Value) fragment {
	return r.fail(problem.New(problem.Invalid, "a constant is not a valid %s", v.Type))
}

func (r *renderer) typed(t schema.Type, text string) fragment {
	if r.literals[t] == "" {
		return r.unsupported("this %s constant", t)
	}
	if strings.ContainsAny(text, "'\\\x00") {
		return r.malformed(schema.Value{Type: t})
	}
	constant := r.fill(r.literals[t], atom("'"+text+"'"))
	if keyword, ok := strings.CutSuffix(r.literals[t], " $1"); ok && isOperand(keyword) {
		constant.compound = false
	}
	return constant
}

func (r *renderer) boolean(b bool) fragment {
	switch {
	case !r.noBooleans:
		return atom(strings.ToUpper(strconv.FormatBool(b)))
	case b:
		return atom("1")
	}
	return atom("0")
}

func signed(number string) fragment { return fragment{sql: number, compound: number[0] == '-'} }

func (r *renderer) exactNumber(v schema.Value) fragment {
	number, ok := v.Rat()
	if !ok {
		return r.float(v)
	}
	places, _ := number.FloatPrec()
	if _, fraction, found := strings.Cut(v.Text, "."); found && strings.Trim(fraction, "0123456789") == "" {
		places = len(fraction)
	}
	digits := strings.TrimLeft(number.FloatString(places), "-0")
	if !r.longNumbers && len(strings.Replace(digits, ".", "", 1)) > r.maxDigits {
		return r.unsupported("a number of so many digits")
	}
	const maxIntegerBits = 127
	if r.longNumbers && places == 0 && number.Num().BitLen() > maxIntegerBits {
		return r.float(v) // no exact value comes near it, so rounding changes no comparison
	}
	if places == 0 && !number.Num().IsInt64() && r.literals[schema.Integer] != "" {
		return r.typed(schema.Integer, number.Num().String())
	}
	if places > 0 && r.exactDecimal != "" {
		return r.fill(r.exactDecimal, r.quoted(number.FloatString(places)), atom(strconv.Itoa(places)))
	}
	return signed(number.FloatString(places))
}

func (r *renderer) float(v schema.Value) fragment {
	f, ok := v.Float()
	if !ok {
		return r.malformed(v)
	}
	text := schema.FloatValue(f).Text
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return r.typed(schema.Float, text)
	case r.finiteFloat != "":
		return fragment{sql: r.fill(r.finiteFloat, atom(text)).sql, compound: math.Signbit(f)}
	case !strings.Contains(text, "e"):
		text += "e0"
	}
	return signed(text)
}

func (r *renderer) moment(v schema.Value) fragment {
	written := v.Type
	if written == schema.TimestampTZ {
		written = schema.Timestamp
	}
	t, ok := v.Time(time.UTC)
	if v.Type == schema.Time {
		var err error
		t, err = time.Parse(schema.TimeLayout, v.Text)
		ok = err == nil
	}
	if !ok {
		// A value beyond the calendar of Go, such as infinity, goes back to the engine as the engine wrote it.
		return r.typed(v.Type, v.Text)
	}
	if year := t.UTC().Year(); v.Type != schema.Time && r.lastYear > 0 && (year < r.firstYear || year > r.lastYear) {
		return r.unsupported("a time in the year %d", year)
	}
	step := time.Duration(math.Pow10(9 - r.timeDigits))
	return r.typed(v.Type, schema.TimeValue(written, t.UTC().Truncate(step)).Text)
}

func (l lexicon) canHold(s string) bool {
	isRefused := (l.noNUL && strings.ContainsRune(s, 0)) || (l.noEmptyText && s == "") ||
		(l.maxText > 0 && len(s) > l.maxText) ||
		(l.onlyASCII && utf8.RuneCountInString(s) < len(s))
	return utf8.ValidString(s) && !isRefused
}

func (r *renderer) text(s string) fragment {
	if !r.canHold(s) {
		return r.unsupported("this text constant")
	}
	if r.escapedText != "" && strings.Contains(s, `\`) && !strings.ContainsAny(s, r.awkward+"\x00") {
		return atom(r.fill(r.escapedText, r.quoted(strings.ReplaceAll(s, `\`, `\\`))).sql)
	}
	return r.joined(r.pieces(s))
}

// pieces splits text into quoted runs and awkward characters.
func (r *renderer) pieces(s string) []fragment {
	awkward := r.awkward + "\x00"
	if r.escapedText != "" {
		awkward += `\`
	}
	var pieces []fragment
	for {
		i := strings.IndexAny(s, awkward)
		if i < 0 {
			break
		}
		if i > 0 {
			pieces = append(pieces, r.quoted(s[:i]))
		}
		if r.character == "" {
			return []fragment{r.unsupported("this text constant")}
		}
		pieces, s = append(pieces, r.fill(r.character, atom(strconv.Itoa(int(s[i]))))), s[i+1:]
	}
	if s != "" || len(pieces) == 0 {
		pieces = append(pieces, r.quoted(s))
	}
	return pieces
}

// joined joins by halves, so that the SQL nests no deeper than the logarithm of the number of pieces.
func (r *renderer) joined(pieces []fragment) fragment {
	if len(pieces) == 1 {
		return pieces[0]
	}
	half := len(pieces) / 2
	return r.fill(r.joinText, r.joined(pieces[:half]), r.joined(pieces[half:]))
}

func (r *renderer) quoted(s string) fragment {
	return atom(r.textPrefix + "'" + strings.ReplaceAll(s, "'", "''") + "'")
}
