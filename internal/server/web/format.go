package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/console"
)

// nothing stands in a cell that has no figure.
const nothing = "–"

const (
	day           = 24 * time.Hour
	instantLayout = "2006-01-02 15:04:05 MST"
)

func count[N int | int64](n N) string { return console.Number(n) }

func countOf[N int | int64](n N, noun string) string { return console.Count(n, noun) }

func optionalCount(n *int64) string {
	if n == nil {
		return nothing
	}
	return count(*n)
}

// formatCompact writes a number in few characters. It uses a unit, as in 2.5M, only where no digit is lost.
func formatCompact(f float64) string {
	for _, unit := range []struct {
		from, size float64
		suffix     string
	}{{1e12, 1e12, "T"}, {1e9, 1e9, "B"}, {1e6, 1e6, "M"}, {1e5, 1e3, "k"}} {
		if size := math.Abs(f); size >= unit.from && size < 1000*unit.size && math.Mod(f, unit.size/100) == 0 {
			return strconv.FormatFloat(f/unit.size, 'f', -1, 64) + unit.suffix
		}
	}
	return groupDigits(formatDecimal(f, max(2, decimalsFor(f))))
}

// formatValue is formatCompact for a field's value. One of four digits may be a year, so it gets no comma.
func formatValue(f float64) string {
	if math.Abs(f) < 10_000 {
		return strings.ReplaceAll(formatCompact(f), ",", "")
	}
	return formatCompact(f)
}

// decimalsFor is the number of decimals that shows four digits of a number.
func decimalsFor(f float64) int {
	if f == 0 || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0
	}
	return max(0, 3-int(math.Floor(math.Log10(math.Abs(f)))))
}

// formatDecimal rounds to so many decimals at most. It uses an exponent only for the very large and the very small.
func formatDecimal(f float64, decimals int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', decimals, 64), 64) // it reads what it has just written
	if size := math.Abs(rounded); size >= 1e18 || size > 0 && size < 1e-7 {
		return strconv.FormatFloat(rounded, 'g', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// groupDigits puts commas into the whole part of a number.
func groupDigits(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil && n != 0 {
		return count(n) + number[len(whole):]
	}
	return number
}

// formatDuration writes a duration in the one unit that suits it best.
func formatDuration(d time.Duration) string {
	in := func(unit time.Duration, name string) string {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(d)/float64(unit)), ".0") + " " + name
	}
	switch size := d.Abs(); {
	case d == 0:
		return "0 s"
	case size < time.Second:
		return fmt.Sprintf("%d ms", max(1, d.Milliseconds()))
	case size < time.Minute:
		return in(time.Second, "s")
	case size < time.Hour:
		return in(time.Minute, "min")
	case size < 2*day:
		return in(time.Hour, "h")
	}
	return in(day, "d")
}

// formatRelative says how far at lies from now.
func formatRelative(at, now time.Time) string {
	var text string
	switch gap := now.Sub(at).Abs(); {
	case gap < time.Minute && at.After(now):
		return "in under a minute"
	case gap < time.Minute:
		return "just now"
	case gap < time.Hour:
		text = fmt.Sprintf("%d min", gap/time.Minute)
	case gap < 2*day:
		text = fmt.Sprintf("%d h", gap/time.Hour)
	case gap < 60*day:
		text = fmt.Sprintf("%d days", gap/day)
	default:
		return at.UTC().Format(time.DateOnly)
	}
	if at.After(now) {
		return "in " + text
	}
	return text + " ago"
}

// capitalize begins text with a capital letter, unless its first word looks like the name of a file or a field.
func capitalize[S ~string](text S) string {
	first, size := utf8.DecodeRuneInString(string(text))
	if word, _, _ := strings.Cut(string(text), " "); size == 0 || strings.ContainsAny(word, "._/") {
		return string(text)
	}
	return string(unicode.ToUpper(first)) + string(text[size:])
}

// humanize turns a key such as max_age into a label.
func humanize[S ~string](key S) string { return capitalize(strings.ReplaceAll(string(key), "_", " ")) }

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
