package dialect

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

func uncaptured(re *syntax.Regexp) *syntax.Regexp {
	for re.Op == syntax.OpCapture {
		re = re.Sub[0]
	}
	return re
}

// variants gives the characters that a literal one matches, as sorted pairs of bounds.
func variants(c rune, flags syntax.Flags) []rune {
	ranges := []rune{c, c}
	if flags&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
			ranges = append(ranges, other, other)
		}
	}
	slices.Sort(ranges)
	return ranges
}

// rangesOf gives the set of a pattern that matches one character, and nil for any other.
func rangesOf(re *syntax.Regexp) []rune {
	switch {
	case re.Op == syntax.OpCharClass:
		return re.Rune
	case re.Op == syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}
	case re.Op == syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return variants(re.Rune[0], re.Flags)
	}
	return nil
}

func contains(re *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return contains(sub, test) })
}

// loops reports whether re repeats its body a varying, and possibly large, number of times.
func loops(re *syntax.Regexp) bool {
	const few = 4
	repeatsOften := re.Op == syntax.OpRepeat && (re.Max < 0 || re.Max > few)
	return re.Op == syntax.OpStar || re.Op == syntax.OpPlus || repeatsOften
}

func varies(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpAlternate:
		return true
	}
	return re.Op == syntax.OpRepeat && re.Min != re.Max
}

// isAmbiguous reports whether a loop may be able to match one text in many ways. It errs towards yes.
func isAmbiguous(re *syntax.Regexp) bool {
	return contains(re, func(loop *syntax.Regexp) bool {
		return loops(loop) && contains(loop.Sub[0], varies) && !isDelimited(uncaptured(loop.Sub[0]))
	})
}

// isDelimited reports whether a loop's body is two parts with no character in common, one of them a single
// character and the other a repeated one, as in (\.[a-z]+)+.
func isDelimited(body *syntax.Regexp) bool {
	if body.Op != syntax.OpConcat || len(body.Sub) != 2 {
		return false
	}
	mark, run := uncaptured(body.Sub[0]), uncaptured(body.Sub[1])
	if rangesOf(mark) == nil {
		mark, run = run, mark
	}
	if rangesOf(mark) == nil || len(run.Sub) != 1 || rangesOf(run.Sub[0]) == nil {
		return false
	}
	return !overlap(rangesOf(mark), rangesOf(run.Sub[0]))
}

func overlap(a, b []rune) bool {
	for i := 0; i < len(a); i += 2 {
		for j := 0; j < len(b); j += 2 {
			if a[i] <= b[j+1] && b[j] <= a[i+1] {
				return true
			}
		}
	}
	return false
}

// findsSameMatches reports whether the flavor's matches begin and end where those of RE2 do. Engines differ on
// empty matches, and on which of several matches wins.
func (f regexFlavor) findsSameMatches(re *syntax.Regexp) bool {
	return !mayBeEmpty(re) && !contains(re, func(part *syntax.Regexp) bool {
		if varies(part) && part.Flags&syntax.NonGreedy != 0 {
			return true
		}
		return f.longest && varies(part) && (part.Op == syntax.OpAlternate || rangesOf(uncaptured(part.Sub[0])) == nil)
	})
}

func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || mayBeEmpty(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	}
	return true
}
