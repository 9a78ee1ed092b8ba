package entity

import (
	"math"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/editdistance"
)

// level is how far two values agree.
type level uint8

const (
	equal     level = iota
	typo            // one typing error apart
	near            // a few errors apart, or the same words abbreviated, reordered or in part left out
	variant         // mostly the same words, but each has some of its own
	conflict        // mostly the same words, but another house, model or part number
	overlap         // some words in common
	different       // nothing worth counting in common
	levels
	missing = levels
)

// clash is how a field speaks against a match. It tells duplicates from siblings, such as two branches of a chain.
type clash uint8

const (
	noClash clash = iota
	partClash
	fullClash
	numberClash
)

// maxRunes bounds what an edit distance reads, because it costs the square of the length.
const maxRunes = 64

// agreement is the result of comparing one field of two records.
type agreement struct {
	level level
	clash clash
	// peers is how many records would agree as well by chance. It is 0 where only the level tells.
	peers float32
}

// comparer compares records. It reuses its buffers, so it serves one goroutine.
type comparer struct {
	fields []Field
	// frequency counts, for each field, the records that hold a word. The rarest words are left out.
	frequency []map[string]float64
	// share is each field's part of the information in a record. The shares add up to 1.
	share []float64
	// population is the number of records, with the imagined ones.
	population float64

	left, right []word
}

func (c *comparer) compareRecords(a, b []value, into []agreement) []agreement {
	into = into[:0]
	for field := range c.fields {
		into = append(into, c.compare(field, a[field], b[field]))
	}
	for i := range into {
		for j := range i {
			if into[i].level == different && into[j].level == different && c.swapped(a, b, i, j) {
				into[i] = agreement{level: variant, clash: partClash}
				into[j] = into[i]
			}
		}
	}
	return into
}

// swapped reports whether two fields changed places, as given and family names do. One may have a typing error.
func (c *comparer) swapped(a, b []value, i, j int) bool {
	if c.fields[i].Exact || c.fields[j].Exact || a[i].shape == numberShape || a[j].shape == numberShape {
		return false
	}
	first, second := a[i].words == b[j].words, a[j].words == b[i].words
	return first && (second || spelling(a[j].words, b[i].words) == typo) ||
		second && spelling(a[i].words, b[j].words) == typo
}

func (c *comparer) compare(field int, a, b value) agreement {
	if a.words == "" || b.words == "" {
		return agreement{level: missing}
	}
	x, y := strings.ReplaceAll(a.words, " ", ""), strings.ReplaceAll(b.words, " ", "")
	phrases := a.shape == phraseShape || b.shape == phraseShape
	switch {
	case x == y && phrases:
		return c.equalPhrases(field, a)
	case x == y:
		return agreement{level: equal, peers: float32(a.count)}
	case phrases:
		return c.comparePhrases(field, a, b, spelling(x, y))
	}
	result := agreement{level: different}
	if !c.fields[field].Exact {
		result.level = spelling(x, y)
	}
	switch {
	case a.shape == numberShape && b.shape == numberShape:
		result.clash = numberClash
	case result.level == different:
		result.clash = fullClash
	case digits(x) == digits(y):
	case result.level == typo || strings.HasPrefix(x, y) || strings.HasPrefix(y, x):
		result.clash = partClash
	default:
		// Dates and telephone numbers are often near by chance.
		result.clash = fullClash
	}
	return result
}

// spelling compares two unequal texts letter by letter.
func spelling(x, y string) level {
	if min(len(x), len(y)) < 3 {
		return different
	}
	var bufferA, bufferB [maxRunes]rune
	a, b := appendRunes(bufferA[:0], x), appendRunes(bufferB[:0], y)
	limit := max(1, max(len(a), len(b))/3)
	switch distance := editdistance.Bounded(a, b, limit); {
	case distance <= 1 && max(len(a), len(b)) < maxRunes:
		return typo
	case distance <= limit, strings.HasPrefix(x, y), strings.HasPrefix(y, x):
		return near
	}
	return different
}

func appendRunes(runes []rune, text string) []rune {
	for _, r := range text {
		if len(runes) == maxRunes {
			break
		}
		runes = append(runes, r)
	}
	return runes
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsNumber(r) {
			return r
		}
		return -1
	}, text)
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
