package suspect

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/typo"
)

// maxOriginals bounds the common values or words that each rare one is compared with.
const maxOriginals = 400

// established is how often a value must occur to be surely meant.
const established = 5

// term is a value or a word, with the number of rows that hold it.
type term struct {
	text  string
	runes []rune
	count int
}

// commonestTerms keeps the terms that recur, commonest first.
func commonestTerms(terms []term) []term {
	common := slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.count < 2 })
	slices.SortFunc(common, func(x, y term) int { return cmp.Or(y.count-x.count, strings.Compare(x.text, y.text)) })
	return common[:min(maxOriginals, len(common))]
}

// slipWeight says how much more an edit looks like a slip than like the difference between two things, from 0 to 1.
func slipWeight(right []rune, edit typo.Edit) float64 {
	changed := slices.Concat(edit.Removed, edit.Added)
	hasLetter, hasDigit := slices.ContainsFunc(changed, unicode.IsLetter), slices.ContainsFunc(changed, unicode.IsDigit)
	switch {
	case edit.IsSwap() && (hasLetter || !unicode.IsDigit(changed[0]) || !unicode.IsDigit(changed[1])):
		return 1
	case hasDigit && hasLetter:
		return 0.7
	case hasDigit && edit.IsReplacement():
		return 0
	case hasDigit:
		return 0.5
	case !hasLetter:
		return 0.7
	}
	start, end := edit.At, edit.At+len(edit.Removed)
	for start > 0 && unicode.IsLetter(right[start-1]) {
		start--
	}
	for end < len(right) && unicode.IsLetter(right[end]) {
		end++
	}
	isLast := edit.At+len(edit.Removed) == end
	switch length := end - start; {
	case length == 0 && unicode.IsLower(changed[0]):
		return 0.9
	case length <= 2 || strings.Trim(string(right[start:end]), "IVX") == "":
		return 0.4 // initials, compass points and Roman numerals
	case isLast && !edit.IsReplacement() && unicode.ToLower(changed[0]) == 's':
		return 0.6
	case edit.IsReplacement() && length < 6:
		return 0.3 + 0.1*float64(length-2)
	}
	return 1
}

// likeliestOriginal finds the far commoner term that a term is most likely a slip for.
func likeliestOriginal(t term, common []term) (original term, weight float64) {
	for _, other := range common {
		if other.count < 2*t.count || other.count < 6*t.count && t.count > 1 {
			break
		}
		edit, ok := typo.OneEdit(other.runes, t.runes)
		if !ok {
			continue
		}
		timesCommoner := share(other.count, t.count)
		commonness := 0.55 + 0.3*ramp(timesCommoner, 1, 8) + 0.07*ramp(timesCommoner, 8, 50)
		if w := slipWeight(other.runes, edit) * commonness; w > weight {
			original, weight = other, w
		}
	}
	return original, weight
}

// misspeltValues finds the values that are one slip away from a far commoner one.
func (a *analysis) misspeltValues(c *column) {
	terms := make([]term, len(c.Texts))
	for code, text := range c.Texts {
		terms[code] = term{text, []rune(text), c.counts[code]}
	}
	common := commonestTerms(terms)
	trust := 1 - crowding(common)
	trustInSeldom := 1 - luck(terms, common)
	for code, t := range terms {
		if t.count > max(5, c.present/100) {
			continue
		}
		if original, weight := likeliestOriginal(t, common); weight > 0 {
			if original.count < established {
				weight *= trustInSeldom
			}
			reason := "it is one slip away from a value that " + console.Count(original.count, "row") + " have"
			a.addToValue(c, code, clue{
				source: spelling, weight: trust * weight, reason: reason, suggestion: original.text,
			})
		} else if original, ok := sameButForCase(t, common); ok {
			reason := "it differs only in case or spacing from a value that " +
				console.Count(original.count, "row") + " have"
			a.addToValue(c, code, clue{source: spelling, weight: 0.6, reason: reason, suggestion: original.text})
		}
	}
}

// luck is the share of the near misses of seldom values that chance explains. It is measured on as many values that
// occur once, which have no more claim to be originals than their neighbours.
func luck(terms, common []term) float64 {
	const maxTried = 1000
	seldom := slices.DeleteFunc(slices.Clone(common), func(t term) bool { return t.count >= established })
	single := slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t.count > 1 })
	decoys := slices.Clone(single[:min(len(seldom), len(single)/2)])
	for i := range decoys {
		decoys[i].count = 2
	}
	hits, decoyHits := 0, 0
	for _, t := range single[len(decoys):min(len(single), len(decoys)+maxTried)] {
		if _, weight := likeliestOriginal(t, seldom); weight > 0 {
			hits++
		}
		if _, weight := likeliestOriginal(t, decoys); weight > 0 {
			decoyHits++
		}
	}
	return min(1, share(decoyHits, hits))
}

func sameButForCase(t term, common []term) (term, bool) {
	trimmed := strings.TrimSpace(t.text)
	for _, other := range common {
		if other.count < 8*t.count {
			break
		}
		if strings.EqualFold(trimmed, other.text) {
			return other, true
		}
	}
	return term{}, false
}

// crowding is the share of the well-established terms that look like a slip for another. Among codes it is high,
// and nearness then means little.
func crowding(common []term) float64 {
	const prior = 4
	crowded, all := 0, 0
	for i, t := range common {
		if t.count < established || t.count*20 < common[0].count {
			break
		}
		all++
		if slices.ContainsFunc(common[:i], func(other term) bool {
			edit, ok := typo.OneEdit(other.runes, t.runes)
			return ok && slipWeight(other.runes, edit) >= 0.7
		}) {
			crowded++
		}
	}
	return share(crowded, all+prior)
}

func wordsIn(text string) []string {
	const minLength = 3
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < minLength })
}

// countWords counts, for each word in lower case, the rows of all text columns that hold it.
func countWords(columns []*column) map[string]int {
	counts := map[string]int{}
	for _, c := range columns {
		if c.Kind != Text || c.isProse() {
			continue
		}
		for code, text := range c.Texts {
			for _, word := range wordsIn(text) {
				counts[strings.ToLower(word)] += c.counts[code]
			}
		}
	}
	return counts
}

// isProse reports whether a column holds long free text, in which rare words and odd characters are ordinary.
func (c *column) isProse() bool {
	const maxMeanLength = 80
	length := 0
	for _, text := range c.Texts {
		length += len(text)
	}
	return length > maxMeanLength*len(c.Texts) && c.distinctShare() > 0.5
}

// misspeltWords finds the words that occur once in the table and are one slip away from a common word of their column.
func (a *analysis) misspeltWords(c *column, inTable map[string]int) {
	if c.isProse() {
		return
	}
	counts := map[string]int{}
	for code, text := range c.Texts {
		for _, word := range wordsIn(text) {
			counts[word] += c.counts[code]
		}
	}
	var terms []term
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		terms = append(terms, term{word, []rune(word), counts[word]})
	}
	common := slices.DeleteFunc(commonestTerms(terms), func(t term) bool { return len(t.runes) < 4 || t.count < 3 })
	slips, rare := map[string]clue{}, 0
	for _, t := range terms {
		if t.count > 2 || inTable[strings.ToLower(t.text)] > t.count && (t.count > 1 || !hasInnerCapital(t.runes)) {
			continue
		}
		rare++
		if original, weight := likeliestOriginal(t, common); weight > 0 {
			// The larger the vocabulary, the likelier that a short word has a real one beside it.
			weight *= 1 - (0.15+0.25*ramp(float64(len(common)), 50, 300))*ramp(float64(len(original.runes)), 8, 4)
			reason := "one of its words is a slip away from a word that " +
				console.Count(original.count, "row") + " have"
			slips[t.text] = clue{source: spelling, weight: weight, reason: reason, suggestion: original.text}
		}
	}
	// Some rare words are near a common one by chance. The more slips there are beyond those, the surer each is.
	trust := 1 - 0.5*min(1, nearByChance(terms, common)*float64(rare)/float64(max(1, len(slips))))
	for code, text := range c.Texts {
		for _, word := range wordsIn(text) {
			if found, ok := slips[word]; ok {
				found.weight, found.suggestion = trust*found.weight, strings.Replace(text, word, found.suggestion, 1)
				a.addToValue(c, code, found)
			}
		}
	}
}

// nearByChance estimates how often a rightly spelled word is one slip away from a commoner one. It goes by the words
// that recur a few times.
func nearByChance(terms, common []term) float64 {
	const priorNear, priorWords = 1, 50
	near, all := priorNear, priorWords
	for _, t := range terms {
		if t.count < 3 || t.count > 12 {
			continue
		}
		all++
		if _, weight := likeliestOriginal(term{t.text, t.runes, 1}, common); weight > 0 {
			near++
		}
	}
	return share(near, all)
}

// hasInnerCapital reports whether a word starts with a small letter and goes on with a capital.
func hasInnerCapital(word []rune) bool {
	return len(word) > 1 && unicode.IsLower(word[0]) && unicode.IsUpper(word[1])
}
