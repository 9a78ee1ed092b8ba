package entity

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"
)

// The shapes of a value. Only phrases are compared word by word.
const (
	phraseShape = "p" // has a space and a word of three letters
	numberShape = "n" // a short whole number, such as a house number or a year
	otherShape  = "o"
)

// value is one field of a record in normal form.
type value struct {
	shape string
	// count is the number of records with this value.
	count float64
	// words are in lower case, with one space between them. They are empty for a missing value.
	words string
}

// parseRecord reads the packed column of the table of records.
func parseRecord(packed string, into []value) []value {
	into = into[:0]
	for field := range strings.SplitSeq(packed, "|") {
		count, normal, _ := strings.Cut(field, ":")
		n, _ := strconv.Atoi(count) // the engine wrote it from an integer
		into = append(into, value{shape: normal[:1], count: float64(n), words: normal[1:]})
	}
	return into
}

// normalize gives a text's shape, followed by its runs of letters and of digits in lower case with spaces between.
func normalize(text string, exact bool) string {
	text = strings.Trim(text, " ")
	shape := otherShape
	if isShortNumber(text) {
		shape = numberShape
	}
	if exact {
		// Hexadecimal keeps every character apart, and holds no separator.
		return shape + hex.EncodeToString([]byte(text))
	}
	var words strings.Builder
	words.Grow(len(text))
	letters, inNumber := 0, false
	spaced := strings.ContainsFunc(text, unicode.IsSpace)
	for _, r := range text {
		isLetter, isNumber := unicode.IsLetter(r), unicode.IsNumber(r)
		if !isLetter && !isNumber && unicode.IsMark(r) {
			continue
		}
		if startsWord := isLetter && letters == 0 || isNumber && !inNumber; startsWord && words.Len() > 0 {
			words.WriteByte(' ')
		}
		if isLetter || isNumber {
			words.WriteRune(unicode.ToLower(r))
		}
		if letters, inNumber = letters+1, isNumber; !isLetter {
			letters = 0
		}
		if spaced && letters == 3 {
			shape = phraseShape
		}
	}
	return shape + words.String()
}

// isShortNumber reports whether a text is up to five digits, perhaps with one more character, as in "12a".
func isShortNumber(text string) bool {
	rest := strings.TrimLeft(text, "0123456789")
	digits := len(text) - len(rest)
	return digits >= 1 && digits <= 5 && len(rest) <= 1
}
