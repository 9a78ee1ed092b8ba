package operation

import (
	"strings"
	"time"
)

// Clock gives the time that the operation's rules take for now: that of AsOf, read in zone unless it has an offset,
// or else now.
func (s Settings) Clock(now time.Time, zone *time.Location) time.Time {
	if at, ok := ParseTime(s.AsOf, zone); ok {
		return at
	}
	return now
}

// ParseTime reads a date or a time as people type it, in zone unless it has an offset.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), "T", " ", 1)
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04"} {
		for _, offset := range []string{"", "Z07:00", "Z07"} {
			if at, err := time.ParseInLocation(layout+offset, text, zone); err == nil {
				return at, true
			}
		}
	}
	return time.Time{}, false
}

func (s Settings) checkClock() error {
	if _, ok := ParseTime(s.AsOf, time.UTC); s.AsOf != "" && !ok {
		return invalid("%q is not a time to scan as of", s.AsOf).
			WithCure("write one such as 2024-03-14 or '2024-03-14 06:00'")
	}
	return nil
}
