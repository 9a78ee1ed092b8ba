package suspect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/typo"
)

// oddity is something that a slip leaves in a text. It counts only in a column that hardly has it.
type oddity struct {
	weight float64
	reason string
	// occurs tests a text's shape, in which A, a and 9 stand for capitals, small letters and digits.
	occurs func(shape string) bool
	// related, if set, is a wider test that must be as rare.
	related func(shape string) bool
}

func oddities() []oddity {
	contains := func(parts ...string) func(string) bool {
		return func(shape string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(shape, part) })
		}
	}
	hasOneSmallLetter := func(shape string) bool { return strings.Count(shape, "a") == 1 && len(shape) > 2 }
	startsWordOddly := func(shape string) bool { return strings.Contains(" "+shape, " aA") }
	endsInSymbols := func(shape string) bool { return len(shape)-len(strings.TrimRight(shape, "*#~^@$%&")) > 1 }
	return []oddity{
		{0.7, "it has a single small letter, in a field that has none", hasOneSmallLetter, contains("a")},
		{0.65, "a word in it starts with a small letter before a capital", startsWordOddly, nil},
		{0.5, "it has a letter inside a number", contains("9a9"), contains("9a", "a9")},
		{0.5, "it has a digit inside a word", contains("a9a"), contains("9a", "a9")},
		{0.7, "it ends in symbols that the field's other values lack", endsInSymbols, nil},
	}
}

// strayCharacters finds the characters that are out of place in their column.
func (a *analysis) strayCharacters(c *column) {
	const maxShare = 0.06
	if c.isProse() {
		return
	}
	shapes := make([]string, len(c.Texts))
	for code, text := range c.Texts {
		shapes[code] = mask.Shape(text)
	}
	for _, odd := range oddities() {
		var codes []int
		rows, related := 0, 0
		for code, shape := range shapes {
			switch {
			case odd.occurs(shape) && c.counts[code] <= 3:
				codes, rows = append(codes, code), rows+c.counts[code]
			case odd.occurs(shape), odd.related != nil && odd.related(shape):
				related += c.counts[code]
			}
		}
		if share(rows+related, c.present) > maxShare || related > 2*rows {
			continue
		}
		for _, code := range codes {
			a.addToValue(c, code, clue{source: characters, weight: odd.weight, reason: odd.reason})
		}
	}
}

// layoutOf is a text's shape with each run of letters as one, so that only digits and marks keep their number.
func layoutOf(text string) string {
	var layout []rune
	for _, r := range text {
		switch {
		case unicode.IsDigit(r):
			layout = append(layout, '9')
		case !unicode.IsLetter(r):
			layout = append(layout, r)
		case len(layout) == 0 || layout[len(layout)-1] != 'a':
			layout = append(layout, 'a')
		}
	}
	return string(layout)
}

// outlineOf is a layout with each run of digits as one too.
func outlineOf(layout string) string {
	return string(slices.CompactFunc([]rune(layout), func(x, y rune) bool { return x == '9' && y == '9' }))
}

// oddShapes finds the codes, dates and the like that are one slip away from a layout that many rows have.
func (a *analysis) oddShapes(c *column) {
	layouts, rows := make([]string, len(c.Texts)), map[string]int{}
	for code, text := range c.Texts {
		layouts[code] = layoutOf(text)
		rows[layouts[code]] += c.counts[code]
	}
	var usual []term
	covered := 0
	for layout, n := range rows {
		if n >= 8 && share(n, c.present) >= 0.03 {
			usual, covered = append(usual, term{layout, []rune(layout), n}), covered+n
		}
	}
	regularity := ramp(share(covered, c.present), 0.75, 0.93)
	if regularity == 0 {
		return
	}
	usual = commonestTerms(usual)
	for code, layout := range layouts {
		if share(rows[layout], c.present) >= 0.03 || c.counts[code] > 3 {
			continue
		}
		weight := regularity * layoutWeight(term{layout, []rune(layout), rows[layout]}, usual)
		a.addToValue(c, code, clue{
			source: shape,
			weight: weight,
			reason: "its digits and marks are laid out unlike the other values'",
		})
	}
}

// layoutWeight says how much a rare layout looks like a damaged usual one.
func layoutWeight(rare term, usual []term) (weight float64) {
	for _, other := range usual {
		// Words come in any number, with any marks between them.
		if other.count < 10*rare.count || strings.Count(other.text, "9") < 2*strings.Count(other.text, "a") {
			continue
		}
		edit, ok := typo.OneEdit(other.runes, rare.runes)
		switch {
		case !ok:
			weight = max(weight, 0.3/float64(rare.count))
		case outlineOf(other.text) != outlineOf(rare.text) || edit.IsSwap():
			weight = max(weight, 0.7)
		case variesAt(other, edit.At, usual) || isFraction(other.runes, edit.At):
			return 0
		case len(edit.Added) == 0 && strings.Count(other.text, "9") >= 5:
			weight = max(weight, 0.55)
		default:
			weight = max(weight, 0.4)
		}
	}
	return weight
}

// variesAt reports whether usual layouts differ in the length of the run of digits at a place.
func variesAt(layout term, at int, usual []term) bool {
	before := outlineOf(string(layout.runes[:at]))
	return slices.ContainsFunc(usual, func(other term) bool {
		edit, ok := typo.OneEdit(layout.runes, other.runes)
		return ok && outlineOf(other.text) == outlineOf(layout.text) &&
			strings.TrimSuffix(outlineOf(string(layout.runes[:edit.At])), "9") == strings.TrimSuffix(before, "9")
	})
}

// isFraction reports whether a place lies in a long run of digits after a point, whose last zeros are often dropped.
func isFraction(layout []rune, at int) bool {
	const minDigits = 4
	before := string(layout[:at])
	whole := strings.TrimRight(before, "9")
	return strings.HasSuffix(whole, ".") && len(before)-len(whole) >= minDigits
}
