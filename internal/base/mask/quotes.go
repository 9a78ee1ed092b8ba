package mask

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// minQuoteLength leaves out the values that a text is more likely to have by chance.
	minQuoteLength = 3
	maxQuoteWords  = 12
	maxRecorded    = 5000
)

var (
	wordPattern  = lazyPattern(`[\pL\pM\pN]+`)
	ordinaryWord = lazyPattern(`^a+(?:[ ',-]+a+)*$`)
	firstWord    = lazyPattern(`^Aa*(?:[ ',-]+a+)*$`)
	// A figure has its thousands set apart and a fraction, in the English way or in the continental one.
	pointFigure = lazyPattern(`^(\d+|\d{1,3}(?:[,'’_\p{Zs}]\d{2,3})*[,'’_\p{Zs}]\d{3})(?:\.(\d+))?$`)
	commaFigure = lazyPattern(`^(\d+|\d{1,3}(?:[.\p{Zs}]\d{3})+)(?:,(\d+))?$`)
)

// spellings gives a phrase and, for a figure such as 73,519.50, the plain numbers that it may stand for.
func spellings(phrase string) []string {
	all := []string{phrase}
	for _, pattern := range []*regexp.Regexp{pointFigure(), commaFigure()} {
		parts := pattern.FindStringSubmatch(phrase)
		if parts == nil {
			continue
		}
		whole := strings.Join(wordPattern().FindAllString(parts[1], -1), "")
		for _, fraction := range []string{parts[2], strings.TrimRight(parts[2], "0")} {
			if plain := strings.TrimSuffix(whole+"."+fraction, "."); !slices.Contains(all, plain) {
				all = append(all, plain)
			}
		}
	}
	return all
}

// trimToWords drops the signs and punctuation around a value, which people often leave out when they quote it.
func trimToWords(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
}

// Recorder collects the values that a gate masks, so that they can be recognised in comments. It is safe for
// concurrent use.
type Recorder struct {
	mu     sync.Mutex
	values map[string]bool
}

func (r *Recorder) add(value string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.values) >= maxRecorded {
		return
	}
	if value = strings.ToLower(trimToWords(value)); r.values[value] {
		return
	}
	for _, spelling := range spellings(value) {
		if len(spelling) >= minQuoteLength && Shape(spelling) != spelling {
			if r.values == nil {
				r.values = map[string]bool{}
			}
			r.values[spelling] = true
		}
	}
}

// Values gives what was recorded, in the form of Phrases.
func (r *Recorder) Values() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.values))
}

// phraseSpans gives the runs of whole words that could be a quoted value.
func phraseSpans(text string) (spans []span) {
	words := matches(wordPattern(), text)
	for i, first := range words {
		for _, last := range words[i:min(len(words), i+maxQuoteWords)] {
			if last.to-first.from >= minQuoteLength {
				spans = append(spans, span{first.from, last.to})
			}
		}
	}
	return spans
}

// Phrases gives the runs of whole words in a person's text, in lower case, and the numbers that they may stand for.
func Phrases(text string) (phrases []string) {
	for _, s := range phraseSpans(text) {
		phrases = append(phrases, spellings(strings.ToLower(text[s.from:s.to]))...)
	}
	return phrases
}

// ShapeQuotes shapes what a person's text may quote of masked fields: the phrases that are known to be values, and
// those that have one of the fields' shapes and do not look like ordinary words.
func ShapeQuotes(text string, isValue func(phrase string) bool, shapes []string) string {
	isShape := map[string]bool{}
	for _, shape := range shapes {
		isShape[trimToWords(Shape(shape))] = true
	}
	return shapeSpans(text, slices.DeleteFunc(phraseSpans(text), func(s span) bool {
		phrase, before := text[s.from:s.to], strings.TrimRight(text[:s.from], " ")
		startsSentence := before == "" || strings.ContainsAny(before[len(before)-1:], ".!?\n")
		for _, spelling := range spellings(phrase) {
			shape := Shape(spelling)
			isOrdinary := ordinaryWord().MatchString(shape) || startsSentence && firstWord().MatchString(shape)
			if isShape[shape] && !isOrdinary || isValue(strings.ToLower(spelling)) {
				return false
			}
		}
		return true
	}))
}
