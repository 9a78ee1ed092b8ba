package rule

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const day = 24 * time.Hour

// ParseDuration reads a length of time such as 90m, 2d, 1h30m or "3 days".
func ParseDuration(text string) (time.Duration, error) {
	const longest = 100 * 365 * day
	wrong := fmt.Errorf("%q is not a duration; write a number and a unit (s, m, h, d or w), as in 90m or 2d", text)
	rest := strings.Join(strings.Fields(text), "")
	if strings.TrimLeft(rest, "0123456789.") == "M" {
		return 0, fmt.Errorf("%q could be minutes or months; write m for minutes, or give the months in days", text)
	}
	rest = strings.ToLower(rest)
	if rest == "" {
		return 0, wrong
	}
	var total float64
	for rest != "" {
		afterNumber := strings.TrimLeft(rest, "0123456789.")
		afterUnit := strings.TrimLeftFunc(afterNumber, unicode.IsLetter)
		amount, err := strconv.ParseFloat(strings.TrimSuffix(rest, afterNumber), 64)
		unit := durationUnit(strings.TrimSuffix(afterNumber, afterUnit))
		if total += amount * float64(unit); err != nil || unit == 0 || total > float64(longest) {
			return 0, wrong
		}
		rest = afterUnit
	}
	return time.Duration(total), nil
}

// parseMonths reads a number of calendar months, such as 1mo, "3 months" or 1y. It is 0 for any other text.
func parseMonths(text string) int {
	const longest = 1200
	text = strings.Join(strings.Fields(text), "")
	unit := strings.TrimLeft(text, "0123456789")
	amount, err := strconv.Atoi(strings.TrimSuffix(text, unit))
	if err != nil || amount == 0 || amount > longest {
		return 0
	}
	if unit == "M" && 12%amount == 0 { // 15M and 30M are more likely meant as minutes
		return amount
	}
	switch strings.ToLower(unit) {
	case "mo", "mon", "month", "months":
		return amount
	case "q", "quarter", "quarters":
		return 3 * amount
	case "y", "yr", "year", "years":
		return 12 * amount
	}
	return 0
}

func durationUnit(name string) time.Duration {
	switch name {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return 7 * day
	}
	return 0
}

// FormatDuration writes a duration in its two largest units, in a form that ParseDuration reads.
func FormatDuration(d time.Duration) string {
	units := []struct {
		length time.Duration
		name   string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}}
	for i, unit := range units[:len(units)-1] {
		if d < unit.length {
			continue
		}
		text := fmt.Sprintf("%d%s", d/unit.length, unit.name)
		if next := units[i+1]; d%unit.length >= next.length {
			text += fmt.Sprintf("%d%s", d%unit.length/next.length, next.name)
		}
		return text
	}
	return fmt.Sprintf("%ds", d/time.Second)
}
