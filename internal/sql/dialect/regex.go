package dialect

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// regexFlavor is an engine's pattern syntax. Patterns are written from the parsed RE2 pattern with every class
// spelled out, so that no flag, locale or Unicode table of the engine changes what they match.
type regexFlavor struct {
	re2 bool // the engine runs RE2, and takes the pattern as it is
	// prefix sets the flags of RE2 that the engine changes.
	prefix string
	// endText matches only at the very end; ^ must match only at the very start.
	endText string
	// escape writes a character that is not printable, in or out of brackets. Nil means that it stands as it is.
	escape func(rune) string
	// posix means that a group is (...), no repeat is lazy, and a backslash in brackets is just a backslash.
	posix      bool
	lookaround bool
	// backtracks means that an ambiguous pattern can take exponential time, or be given up as not matching.
	backtracks bool
	// longest means that the longest match wins rather than the first alternative.
	longest             bool
	maxRepeat, maxBytes int // 0 means any
}

func bracedHex(c rune) string { return fmt.Sprintf(`\x{%X}`, c) }

func (r *renderer) patternCall(e sqlexpr.Call) fragment {
	source := r.constant(e.Args[1]).Text
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return r.fail(problem.New(problem.Invalid, "the pattern is not valid RE2: %w", err))
	}
	pattern, ok := r.regex.translate(source, tree)
	if !ok {
		return r.unsupported("the pattern %q", source)
	}
	args := []fragment{r.searched(e.Args[0]), r.text(pattern)}
	if e.Fn == sqlexpr.FnRegexReplace {
		replacement := r.constant(e.Args[2]).Text
		if r.regex.re2 {
			replacement = strings.ReplaceAll(replacement, `\`, `\\`)
		} else if strings.ContainsAny(replacement, `\$`) || !r.regex.findsSameMatches(tree) {
			return r.unsupported("replacing the pattern %q", source)
		}
		args = append(args, r.text(replacement))
	}
	return r.form(string(e.Fn), "text", args...)
}

// translate writes a pattern in the flavor, or reports that it cannot.
func (f regexFlavor) translate(source string, tree *syntax.Regexp) (string, bool) {
	if f.re2 {
		if source == "" || strings.Contains(source, "(?<") || strings.Contains(strings.ToLower(source), `\p`) {
			source = tree.String() // older builds of RE2 lack some names and spellings
		}
		return f.prefix + source, f.maxBytes == 0 || len(source) <= f.maxBytes
	}
	w := &patternWriter{regexFlavor: f, ok: f.endText != "" && (!f.backtracks || !isAmbiguous(tree))}
	pattern := w.write(tree)
	return pattern, w.ok && (f.maxBytes == 0 || len(pattern) <= f.maxBytes)
}

type patternWriter struct {
	regexFlavor
	ok bool
}

func (w *patternWriter) need(ability bool, pattern string) string {
	w.ok = w.ok && ability
	return pattern
}

func (w *patternWriter) write(re *syntax.Regexp) string {
	const word = "[0-9A-Z_a-z]"
	switch re.Op {
	case syntax.OpLiteral:
		var text strings.Builder
		for _, c := range re.Rune {
			text.WriteString(w.class(variants(c, re.Flags)))
		}
		return text.String()
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return w.class(rangesOf(re))
	case syntax.OpBeginText:
		return "^"
	case syntax.OpEndText:
		return w.endText
	case syntax.OpBeginLine:
		return w.need(w.lookaround, "(?<![^"+w.member('\n')+"])")
	case syntax.OpEndLine:
		return w.need(w.lookaround, "(?![^"+w.member('\n')+"])")
	case syntax.OpWordBoundary:
		return w.need(w.lookaround, "(?:(?<="+word+")(?!"+word+")|(?<!"+word+")(?="+word+"))")
	case syntax.OpNoWordBoundary:
		return w.need(w.lookaround, "(?:(?<="+word+")(?="+word+")|(?<!"+word+")(?!"+word+"))")
	case syntax.OpCapture:
		return w.write(re.Sub[0])
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return w.repeat(re)
	case syntax.OpConcat:
		return strings.Join(w.each(re.Sub), "")
	case syntax.OpAlternate:
		return w.group(strings.Join(w.each(re.Sub), "|"))
	}
	return w.need(!w.posix, "(?:)")
}

func (w *patternWriter) each(list []*syntax.Regexp) []string {
	parts := make([]string, len(list))
	for i, re := range list {
		parts[i] = w.write(re)
	}
	return parts
}

func (w *patternWriter) group(pattern string) string {
	if w.posix {
		return "(" + pattern + ")"
	}
	return "(?:" + pattern + ")"
}

// repeat writes every repeat as greedy, which changes where a match ends but not whether there is one.
func (w *patternWriter) repeat(re *syntax.Regexp) string {
	body := uncaptured(re.Sub[0])
	text := w.write(body)
	if rangesOf(body) == nil && body.Op != syntax.OpAlternate {
		text = w.group(text)
	}
	switch re.Op {
	case syntax.OpStar:
		return text + "*"
	case syntax.OpPlus:
		return text + "+"
	case syntax.OpQuest:
		return text + "?"
	}
	bounds := strconv.Itoa(re.Min)
	if re.Max < 0 {
		bounds += ","
	} else if re.Max > re.Min {
		bounds += "," + strconv.Itoa(re.Max)
	}
	return w.need(w.maxRepeat == 0 || max(re.Min, re.Max) <= w.maxRepeat, text+"{"+bounds+"}")
}

// class writes a set of characters, given as sorted pairs of bounds.
func (w *patternWriter) class(ranges []rune) string {
	switch {
	case len(ranges) == 0:
		return w.need(w.lookaround, "(?:(?=a)b)")
	case len(ranges) == 2 && ranges[0] == ranges[1]:
		return w.single(ranges[0])
	case slices.Equal(ranges, []rune{0, unicode.MaxRune}):
		return w.group("[^a]|a")
	case ranges[0] == 0 && ranges[len(ranges)-1] == unicode.MaxRune:
		gaps := slices.Clone(ranges[1 : len(ranges)-1])
		for i := 0; i < len(gaps); i += 2 {
			gaps[i], gaps[i+1] = gaps[i]+1, gaps[i+1]-1
		}
		return "[^" + w.members(gaps) + "]"
	}
	return "[" + w.members(ranges) + "]"
}

func (w *patternWriter) single(c rune) string {
	switch {
	case strings.ContainsRune(".*+?()|{}$", c):
		return "[" + w.member(c) + "]" // brackets keep backslashes out of the SQL
	case strings.ContainsRune(`\^[]`, c):
		return `\` + string(c)
	case c == '-' || c == '&' || c == ':':
		return string(c)
	}
	return w.member(c)
}

func (w *patternWriter) members(ranges []rune) string {
	var text, last strings.Builder
	for i := 0; i < len(ranges); i += 2 {
		low, high := ranges[i], ranges[i+1]
		if w.posix && low <= '-' && '-' <= high && (low == '-' || high == '-') {
			last.WriteByte('-') // where nothing can be escaped, a hyphen is itself only at the end
			low, high = withoutHyphen(low, high)
		}
		switch {
		case low > high:
		case low == high:
			text.WriteString(w.member(low))
		default:
			text.WriteString(w.member(low) + "-" + w.member(high))
		}
	}
	return text.String() + last.String()
}

func withoutHyphen(low, high rune) (rune, rune) {
	if low == '-' {
		return low + 1, high
	}
	return low, high - 1
}

// member writes a character as it may stand in brackets.
func (w *patternWriter) member(c rune) string {
	const firstSurrogate, lastSurrogate = 0xD800, 0xDFFF
	switch {
	case c >= firstSurrogate && c <= lastSurrogate:
		return w.need(false, "")
	case w.posix && strings.ContainsRune(`\^[]`, c):
		return w.need(false, "")
	case !w.posix && strings.ContainsRune(`\^[]-&:`, c):
		return `\` + string(c)
	case !unicode.IsPrint(c) && w.escape != nil:
		return w.escape(c)
	}
	return w.need(c != 0, string(c))
}
