package entity

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/editdistance"
)

const (
	// maxWords is how many words of a long text are compared.
	maxWords = 64
	// wordIndependence discounts every shared word but the rarest, because words come in stock phrases.
	wordIndependence = 0.75
	// phraseEvidence bounds the log odds that long values add to a pair, beyond what rare short ones would.
	phraseEvidence = 5
)

// wordKind marks the words that tell siblings apart. Each kind is a bit, so that kinds can be gathered in a set.
type wordKind uint8

const (
	plainWord  wordKind = 0
	numberWord wordKind = 1 << iota
	// codeWord is a Roman numeral, a letter or two beside a number, or a last single letter, as in "Block B".
	codeWord
	compassWord
)

// word is a run of letters or a run of digits.
type word struct {
	text string
	// weight is the inverse document frequency.
	weight float64
	kind   wordKind
	// shared is the weight with which the word was found in the other phrase, or 0.
	shared float64
}

func (c *comparer) split(field int, phrase string, words []word) []word {
	words = words[:0]
	for text := range strings.FieldsSeq(phrase) {
		if len(words) == maxWords {
			break
		}
		w := word{text: text, weight: math.Log(c.population / max(c.frequency[field][text], 2))}
		if first, _ := utf8.DecodeRuneInString(text); unicode.IsNumber(first) {
			w.kind = numberWord
		}
		words = append(words, w)
	}
	for i, w := range words {
		last := i == len(words)-1
		besideNumber := i > 0 && words[i-1].kind == numberWord || !last && words[i+1].kind == numberWord
		switch {
		case w.kind == numberWord:
		case w.text == "north", w.text == "south", w.text == "east", w.text == "west":
			words[i].kind = compassWord
		case w.text == "ii", w.text == "iii", w.text == "iv",
			besideNumber && len(w.text) <= 2, last && len(w.text) == 1:
			words[i].kind = codeWord
		}
	}
	return words
}

// peers estimates how many records hold, by chance, the shared words of a phrase.
func (c *comparer) peers(field int, words []word) float64 {
	var rarest, total float64
	for _, w := range words {
		rarest, total = max(rarest, w.shared), total+w.shared
	}
	information := rarest + wordIndependence*(total-rarest)
	return max(c.population*math.Exp(-information), 2*math.Exp(-phraseEvidence*c.share[field]))
}

func (c *comparer) equalPhrases(field int, a value) agreement {
	c.left = c.split(field, a.words, c.left)
	for i := range c.left {
		c.left[i].shared = c.left[i].weight
	}
	return agreement{level: equal, peers: float32(max(a.count-2, 0) + min(c.peers(field, c.left), 2))}
}

// comparePhrases compares two unequal phrases by their words, of which the rare ones count most.
// Spelled is their level when compared letter by letter.
func (c *comparer) comparePhrases(field int, a, b value, spelled level) agreement {
	c.left, c.right = c.split(field, a.words, c.left), c.split(field, b.words, c.right)
	align(c.left, c.right)
	left, right := tally(c.left), tally(c.right)
	shared := min(left.shared, right.shared)
	similarity := 2 * shared / (2*shared + left.own + right.own)
	peers := max(a.count, b.count) - 1 + max(c.peers(field, c.left), c.peers(field, c.right))
	switch {
	case (left.ownKinds&right.ownKinds != 0 || otherHouse(c.left, c.right)) &&
		(similarity >= 0.4 || spelled != different):
		return agreement{level: conflict, clash: numberClash}
	case spelled == typo && left.own+right.own == 0:
		return agreement{level: typo, peers: float32(peers)}
	case min(left.own, right.own) == 0 && similarity >= 0.5:
		return agreement{level: near, peers: float32(peers)}
	case spelled == typo:
		return agreement{level: typo, clash: partClash}
	case similarity >= 0.6 && reworded(c.left, c.right, left.rarestShared):
		return agreement{level: variant, peers: float32(peers)}
	case similarity >= 0.6 && min(left.rarestOwn, right.rarestOwn) < min(left.rarestShared, right.rarestShared):
		// Phrases that each have their rarest word to themselves name different things, whatever else they share.
		return agreement{level: variant, clash: partClash, peers: float32(peers)}
	case similarity >= 0.3:
		return agreement{level: overlap, clash: fullClash}
	}
	return agreement{level: different, clash: fullClash}
}

// otherHouse reports whether two phrases start with different numbers before the same word. The numbers may still be
// shared, as in "2 Oak Lane" and "6 Oak Lane Flat 2".
func otherHouse(left, right []word) bool {
	return min(len(left), len(right)) > 1 && left[0].kind == numberWord && right[0].kind == numberWord &&
		left[0].text != right[0].text && left[1].text == right[1].text
}

// reworded reports whether two phrases share a number that is among their rarer words, such as a model number, and
// have their own words in different places. Siblings swap a word in place, as "black" for "white".
func reworded(left, right []word, rarestShared float64) bool {
	isOwn := func(w word) bool { return w.shared == 0 }
	isRareNumber := func(w word) bool { return w.kind == numberWord && len(w.text) > 1 && w.shared >= 0.7*rarestShared }
	return slices.ContainsFunc(left, isRareNumber) && slices.IndexFunc(left, isOwn) != slices.IndexFunc(right, isOwn)
}

// wordTally adds up the weights of the words that a phrase shares with another, and of those that are its own.
type wordTally struct {
	shared, own             float64
	rarestShared, rarestOwn float64
	ownKinds                wordKind
}

func tally(words []word) wordTally {
	var t wordTally
	for _, w := range words {
		t.shared += w.shared
		t.rarestShared = max(t.rarestShared, w.shared)
		if w.shared == 0 {
			t.own += w.weight
			t.rarestOwn = max(t.rarestOwn, w.weight)
			t.ownKinds |= w.kind
		}
	}
	return t
}

// align marks the words that two phrases share. The surest kinds of likeness take their words first.
func align(left, right []word) {
	pairWords(left, right, func(a, b *word) bool { return a.text == b.text })
	pairRuns(left, right)
	pairRuns(right, left)
	pairWords(left, right, misspelled)
	pairWords(left, right, func(a, b *word) bool { return abbreviates(a, b) || abbreviates(b, a) })
}

func pairWords(left, right []word, alike func(a, b *word) bool) {
	for i := range left {
		for j := 0; j < len(right) && left[i].shared == 0; j++ {
			if a, b := &left[i], &right[j]; b.shared == 0 && alike(a, b) {
				a.shared = min(a.weight, b.weight)
				b.shared = a.shared
			}
		}
	}
}

// pairRuns finds words that the other phrase spells as several: "database" as "data base", "ibm" as its full name.
func pairRuns(words, other []word) {
	for i := range words {
		w := &words[i]
		for start := 0; start < len(other) && w.shared == 0 && w.kind != numberWord; start++ {
			run := other[start : start+runLength(w.text, other[start:])]
			for j := range run {
				run[j].shared = w.weight / float64(len(run))
				w.shared = w.weight
			}
		}
	}
}

// runLength is how many of the first words spell text, whole or by their initials. It is 0 unless several do.
func runLength(text string, words []word) int {
	joined, initials := text, text
	for i, w := range words {
		rest, joins := strings.CutPrefix(joined, w.text)
		abbreviated := initials != "" && initials[0] == w.text[0]
		switch {
		case w.shared > 0, !joins && !abbreviated:
			return 0
		case i > 0 && (joins && rest == "" || abbreviated && len(initials) == 1):
			return i + 1
		}
		joined = ""
		if joins {
			joined = rest
		}
		if abbreviated {
			initials = initials[1:]
		} else {
			initials = ""
		}
	}
	return 0
}

func misspelled(a, b *word) bool {
	shorter, longer := min(len(a.text), len(b.text)), max(len(a.text), len(b.text))
	if a.kind == numberWord || b.kind == numberWord || longer < 4 || longer-shorter > 2 {
		return false
	}
	limit := 1
	if shorter >= 8 {
		limit = 2
	}
	var bufferA, bufferB [maxRunes]rune
	return editdistance.Bounded(appendRunes(bufferA[:0], a.text), appendRunes(bufferB[:0], b.text), limit) <= limit
}

// abbreviates reports whether short is the start of long, as "corp" is, or a contraction of it, as "blvd" is.
func abbreviates(short, long *word) bool {
	if long.kind&(numberWord|codeWord) != 0 || short.kind == numberWord ||
		len(short.text) >= len(long.text) || short.text[0] != long.text[0] {
		return false
	}
	if strings.HasPrefix(long.text, short.text) {
		return true
	}
	rest := long.text
	for _, letter := range short.text {
		var found bool
		if _, rest, found = strings.Cut(rest, string(letter)); !found {
			return false
		}
	}
	return short.text[len(short.text)-1] == long.text[len(long.text)-1] || !strings.ContainsAny(short.text[1:], "aeiou")
}
