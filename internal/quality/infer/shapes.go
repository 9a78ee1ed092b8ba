package infer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/mask"
)

const (
	maxShapes = 4
	maxRuns   = 16
	// usualShare is the share of the rows from which a shape is meant, whatever its values.
	usualShare = 0.05
)

// run is a stretch of digits, a stretch of letters, or one other character.
type run struct {
	class byte // '9', 'a', or 0 for another character
	text  string
}

func runsOf(text string) []run {
	var runs []run
	start := 0
	for i, r := range text {
		var class byte
		switch {
		case '0' <= r && r <= '9':
			class = '9'
		case unicode.IsLetter(r):
			class = 'a'
		}
		if len(runs) == 0 || class == 0 || runs[len(runs)-1].class != class {
			runs, start = append(runs, run{class: class}), i
		}
		runs[len(runs)-1].text = text[start : i+len(string(r))]
	}
	return runs
}

// outline is the same for texts that differ only in what their runs of digits and letters hold.
func outline(runs []run) string {
	var b strings.Builder
	for _, r := range runs {
		if r.class == 0 {
			b.WriteString(r.text)
		} else {
			b.WriteByte(r.class)
		}
	}
	return b.String()
}

// shape gathers the values of one outline.
type shape struct {
	rows int
	// recurring counts the rows whose value is about as common as the field's values generally are.
	recurring int
	slots     []slot
}

// slot counts the rows of each text that fills one run of a shape.
type slot struct {
	class byte
	texts map[string]int
	// anywhere counts them in the later rows too.
	anywhere map[string]int
}

// shapePattern describes codes, such as SKUs and phone numbers, by the few shapes that nearly all of them have.
func (t *table) shapePattern(c *column) *candidate {
	shapes, present := t.shapesOf(c)
	// Fixed letters are spelled out, unless they could be part of a masked value.
	isSensitive := func(text string) bool { return mask.Scrub(text) != text }
	literal := !c.masked && len(c.texts) >= 10 && !slices.ContainsFunc(c.texts, isSensitive)
	var branches, rare, usual []string
	covered := 0
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		s := shapes[name]
		if share(s.rows, present) < usualShare && 2*s.recurring <= s.rows {
			rare = append(rare, name)
			continue
		}
		usual = append(usual, name)
		branch, ok := s.pattern(c, t.formatTolerance(), literal)
		if !ok {
			return nil
		}
		branches, covered = append(branches, branch), covered+s.rows
	}
	if len(branches) == 0 || len(branches) > maxShapes+len(c.commonCodes())/8 || share(covered, present) < 0.8 {
		return nil
	}
	if comeInAnyOrder(tokens(usual), tokens(rare)) {
		return nil
	}
	if len(branches) == 1 {
		return t.matching(c, "^"+branches[0]+"$", likely, "values have the same shape")
	}
	pattern := "^(" + strings.Join(branches, "|") + ")$"
	return t.matching(c, pattern, likely, fmt.Sprintf("values have one of %d shapes", len(branches)))
}

// tokens picks the outlines that hold only letters and digits.
func tokens(outlines []string) []string {
	return slices.DeleteFunc(outlines, func(outline string) bool { return strings.Trim(outline, "9a") != "" })
}

// comeInAnyOrder reports whether a code's letters and digits take turns in more ways, or more often, than someone
// would have designed. Its rare orders are then no faults.
func comeInAnyOrder(usual, rare []string) bool {
	const maxOrders, maxTurns = 3, 8
	return len(usual) > 1 && len(usual)+len(rare) > maxOrders ||
		slices.ContainsFunc(usual, func(outline string) bool { return len(outline) > maxTurns })
}

func (t *table) shapesOf(c *column) (map[string]*shape, int) {
	counts, present := c.countsOf(t.early)
	typical := c.typicalCount()
	shapes := map[string]*shape{}
	for code, n := range counts {
		runs := runsOf(strings.ToValidUTF8(c.texts[code], "?"))
		if len(runs) == 0 || len(runs) > maxRuns {
			continue
		}
		s := shapes[outline(runs)]
		if s == nil {
			s = &shape{}
			for _, r := range runs {
				s.slots = append(s.slots, slot{r.class, map[string]int{}, map[string]int{}})
			}
			shapes[outline(runs)] = s
		}
		s.rows += n
		if typical >= established && c.counts[code] >= max(established, typical/3) && !c.isSlip(int32(code)) {
			s.recurring += n
		}
		for i, r := range runs {
			if s.slots[i].anywhere[r.text] += c.counts[code]; n > 0 {
				s.slots[i].texts[r.text] += n
			}
		}
	}
	return shapes, present
}

// pattern spells the shape. It fails for what reads as words, whose rare forms are no faults.
func (s *shape) pattern(c *column, tolerance float64, literal bool) (string, bool) {
	var pattern strings.Builder
	var hasDigits, hasSpace, hasWords bool
	for i, slot := range s.slots {
		switch slot.class {
		case '9':
			hasDigits = true
			afterPoint := i > 0 && i == len(s.slots)-1 && s.slots[i-1].texts["."] > 0 && len(s.slots) <= 4
			pattern.WriteString(`\d` + slot.digitCount(c, s.rows, tolerance, afterPoint))
		case 'a':
			letters, fixed := slot.letters(s.rows, tolerance, literal)
			hasWords = hasWords || !fixed
			pattern.WriteString(letters)
		default:
			for text := range slot.texts {
				hasSpace = hasSpace || text == " "
				pattern.WriteString(regexp.QuoteMeta(text))
			}
		}
	}
	return pattern.String(), !hasWords || hasDigits && !hasSpace
}

// usualLength gives the length that all but a tolerated share of the rows have.
func (s slot) usualLength(rows int, tolerance float64) (int, bool) {
	lengths := map[int]int{}
	for text, n := range s.texts {
		lengths[len([]rune(text))] += n
	}
	for length, n := range lengths {
		if share(rows-n, rows) <= tolerance {
			return length, true
		}
	}
	return 0, false
}

// digitCount fixes the number of digits only where it cannot be a number that is still growing or happens to be large.
func (s slot) digitCount(c *column, rows int, tolerance float64, afterPoint bool) string {
	length, usual := s.usualLength(rows, tolerance/2)
	padded := 0
	for text, n := range s.texts {
		if len(text) > 1 && text[0] == '0' {
			padded += n
		}
	}
	switch {
	case !usual || afterPoint && padded == 0:
		return "+"
	case share(padded, rows) > tolerance/2 || length >= 3 && c.words.has("zip zipcode postal postcode phone fax ssn"):
		return fmt.Sprintf("{%d}", length)
	case length >= 4 && len(s.texts) >= established:
		return fmt.Sprintf("{%d,}", length)
	}
	return "+"
}

// letters spells a run of letters, and reports whether it is fixed in its text or its length.
func (s slot) letters(rows int, tolerance float64, literal bool) (pattern string, fixed bool) {
	var upper, lower, foreign int
	for text, n := range s.texts {
		if literal && share(rows-n, rows) <= tolerance && !s.hasRival(text) {
			return text, true
		}
		switch {
		case strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }):
			foreign += n
		case text == strings.ToUpper(text):
			upper += n
		case text == strings.ToLower(text):
			lower += n
		}
	}
	class := "[A-Za-z]"
	switch {
	case share(rows-upper, rows) <= tolerance:
		class = "[A-Z]"
	case share(rows-lower, rows) <= tolerance:
		class = "[a-z]"
	case foreign > 0:
		class = `\pL`
	}
	// A few words may be equally long by chance; codes in capitals are meant to be.
	length, usual := s.usualLength(rows, tolerance/2)
	if usual && (len(s.texts) >= 8 || length <= 3 && len(s.texts) >= 2) {
		if length == 1 {
			return class, true
		}
		return fmt.Sprintf("%s{%d}", class, length), true
	}
	return class + "+", false
}

// hasRival reports whether another text fills the run too often to be a slip.
func (s slot) hasRival(usual string) bool {
	for text, n := range s.anywhere {
		if text != usual && n >= max(2*established, s.anywhere[usual]/100) {
			return true
		}
	}
	return false
}

// fixedAlphabet describes tokens of one length whose letters and digits come in any order, such as hashes.
func (t *table) fixedAlphabet(c *column) *candidate {
	const minLength = 6
	counts, present := c.countsOf(t.early)
	whole := slot{texts: map[string]int{}}
	for code, n := range counts {
		whole.texts[c.texts[code]] = n
	}
	length, usual := whole.usualLength(present, t.formatTolerance())
	if !usual || length < minLength || length > 255 || len(c.texts) < MinRows {
		return nil
	}
	for _, alphabet := range []string{"0-9a-f", "0-9A-F", "0-9A-Z", "0-9a-z", "0-9A-Za-z"} {
		pattern := fmt.Sprintf("^[%s]{%d}$", alphabet, length)
		found := t.matching(c, pattern, likely, "values have the same length and alphabet")
		if t.validate(found) {
			return found
		}
	}
	return nil
}
