package mask

import (
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Shape replaces each capital with A, each other letter with a and each digit with 9. ASCII punctuation and white
// space stay, and any other symbol becomes *. The shape of a shape is itself.
func Shape(text string) string { return strings.Map(shapeOfRune, text) }

func shapeOfRune(r rune) rune {
	switch {
	case unicode.IsUpper(r):
		return 'A'
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return 'a'
	case unicode.IsNumber(r):
		return '9'
	case r <= unicode.MaxASCII:
		return r
	}
	return '*'
}

func shapeOf(v schema.Value) schema.Value {
	if v.Type == schema.Boolean {
		return schema.TextValue("aaaa") // the length alone would give the value away
	}
	return schema.TextValue(Shape(v.Text))
}

// span is a range of bytes in a text.
type span struct{ from, to int }

// shapeSpans shapes the parts of text that lie in any of the spans, which may overlap.
func shapeSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	opened := make([]int32, len(text)+1)
	for _, s := range spans {
		opened[s.from]++
		opened[s.to]--
	}
	var shaped strings.Builder
	var depth int32
	for i, r := range text {
		if depth += opened[i]; depth > 0 {
			r = shapeOfRune(r)
		}
		shaped.WriteRune(r)
	}
	return shaped.String()
}
