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
	rest := strings.ToLower(strings.Join(strings.Fields(text), ""))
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
