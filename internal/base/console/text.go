// Package console lays text out for a terminal, and makes text from a source harmless there.
package console

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Safe writes control characters, direction marks and bytes that are not UTF-8 as escapes, so that a value
// can neither steer a terminal nor forge a line.
func Safe(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || !unicode.IsGraphic(r) {
			quoted := strconv.Quote(text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		} else {
			safe.WriteRune(r)
		}
		text = text[size:]
	}
	return safe.String()
}

// SafeLines is Safe for text whose line breaks and tabs belong to it.
func SafeLines(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}

// Width counts the columns that text takes up.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Cut shortens text to at most that many columns, and marks the cut.
func Cut(text string, columns int) string {
	if Width(text) <= columns {
		return text
	}
	used := 0
	for i, r := range text {
		if used += runeWidth(r); used >= columns {
			return text[:i] + "…"
		}
	}
	return text
}

// Wrap breaks text between words into lines of at most that many columns. Zero or less means no limit.
func Wrap(text string, columns int) []string {
	if columns <= 0 {
		return []string{text}
	}
	var lines, line []string
	used := 0
	for word := range strings.SplitSeq(text, " ") {
		if used > 0 && used+Width(word) > columns {
			lines, line, used = append(lines, strings.Join(line, " ")), nil, 0
		}
		line, used = append(line, word), used+Width(word)+1
	}
	return append(lines, strings.Join(line, " "))
}

// Number writes n with commas between the thousands.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun: "1 row", "2,000 rows", "3 anomalies".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, endsInY := strings.CutSuffix(noun, "y"); endsInY && !strings.HasSuffix(noun, "ay") {
		return Number(n) + " " + stem + "ies"
	}
	return Number(n) + " " + noun + "s"
}

// Percent writes a share so that some never reads as none, nor most as all.
func Percent(part, whole int64) string {
	if whole == 0 {
		return "0%"
	}
	share := 100 * float64(part) / float64(whole)
	switch {
	case part > 0 && share < 0.1:
		return "<0.1%"
	case part < whole && share > 99.9:
		return ">99.9%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", share), ".0") + "%"
}

// Seconds writes a span of time with the precision that its size calls for.
func Seconds(seconds float64) string {
	switch {
	case seconds < 1:
		return fmt.Sprintf("%.0f ms", seconds*1000)
	case seconds < 60:
		return fmt.Sprintf("%.1f s", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}
